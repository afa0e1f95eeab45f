import json
from unittest import mock

import pytest
from conftest import answer

from wsd_tui import Project, WsdError
from wsd_tui.domain import Word
from wsd_tui.engine.checks import Checks

BANK = Word("bank", "n")


@pytest.fixture
def llm(project):
    return Project.open(project.folder, annotator="llm")


def exported(project):
    return {row["id"]: (row["sense"], row["annotator"], row.get("machine", False)) for row in project.export()}


def test_a_script_with_one_answer_earns_no_accuracy_and_comes_to_an_end(project, llm):
    while rows := llm.next(40, with_senses=True):
        llm.label(({"id": row["id"], "sense": row["senses"][0]["name"]} for row in rows), machine=True)
    status = project.status()
    assert (status.labelled, status.machine_labelled, status.machines["llm"].labels) == (0, 270, 270)
    assert (status.accuracy.estimate, status.accuracy.n, status.advice.stop) == (None, 0, False)


def test_a_machine_is_measured_on_the_audit_sample_and_counts_in_the_export(project, llm, truth):
    project.add([{"text": "Nobody labelled this [[bank]].", "lemma": "bank.n", "id": "new", "sense": "row"}])
    llm.label(({"id": key, "sense": sense} for key, sense in truth.items()), machine=True)
    answer(project, truth, 12, mode="audit")
    status = project.status()
    assert (status.machines["llm"].accuracy.estimate, status.covers.annotators.keys()) == (1, {"ann"})
    assert status.exported.estimate > 0.9 > status.accuracy.estimate
    assert project.agreement().overall.items == 0


def test_a_person_overrules_any_number_of_machines_before_or_after(project, llm):
    llm.label("en-p154", "money", machine=True)
    project.label("en-p154", "row")
    Project.open(project.folder, annotator="other").label("en-p154", "money", machine=True)
    assert exported(project) == {"en-p154": ("row", "ann", False)}
    assert project.status().disputed == 0
    project.undo()
    assert exported(project) == {"en-p154": ("money", "other", True)}


def test_machine_labels_teach_less_than_a_persons(project, llm, truth):
    keys = [key for key, sense in truth.items() if sense == "river"][:3]
    item = [{"text": project.item(keys[0]).text}]

    def river():
        trainer = project.space.engine.trainer(BANK)
        project.store.refresh()
        place = [sense.name for sense in trainer.senses].index("river")
        return trainer.model().probabilities(trainer.rows([project.item(keys[0])]))[0, place]

    before = river()
    llm.label(({"id": key, "sense": "river"} for key in keys), machine=True)
    by_machine = river()
    assert project.tag(item)[0]["predicted"] == "river"
    project.label({"id": key, "sense": "river"} for key in keys)
    assert before < by_machine < river()


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "xml", "conllu"])
def test_they_stay_machine_labels_when_read_back(project, llm, tmp_path, suffix):
    llm.label("en-p154", "row", machine=True)
    project.label("en-p006", "money")
    project.export(path := tmp_path / f"out.{suffix}")
    other = Project.create(tmp_path / "other", encoder="none", senses="none")
    other.add(path)
    assert exported(other) == exported(project) == {"en-p154": ("row", "llm", True), "en-p006": ("money", "ann", False)}
    assert (project.add(path).labels, other.add(path).labels, other.status().labelled) == (0, 0, 1)


def test_a_row_that_a_person_corrects_in_the_export_is_theirs(project, llm, tmp_path):
    llm.label("en-p154", "money", machine=True)
    project.export(path := tmp_path / "out.csv")
    path.write_text(path.read_text().replace(",money,", ",row,"))
    project.add(path)
    assert exported(project) == {"en-p154": ("row", "ann", False)}


def test_they_are_never_gold(project, llm, tmp_path):
    llm.label("en-p154", "row", machine=True)
    project.export(path := tmp_path / "out.jsonl")
    project.export(key := tmp_path / "out.key")
    assert key.read_text() == ""
    for refused in (
        lambda: project.add(path, role="gold"),
        lambda: project.add(path, role="gold", machine=True),
        lambda: project.evaluate(path),
        project.evaluate,
        lambda: llm.label("en-p154", "row", machine=True, adjudicate=True),
    ):
        with pytest.raises(WsdError):
            refused()


def test_a_column_of_the_users_that_is_called_machine_is_kept(project):
    project.add({"text": "The [[bank]] of lathes.", "lemma": "bank.n", "sense": "row", "machine": "lathe"})
    assert (project.status().labelled, project.export()[0]["input_machine"]) == (1, "lathe")


def test_the_commands_record_them_under_a_name(project, cli):
    where = "-p", project.folder
    (row,) = cli("next", "--with-senses", "--lemma", "bank.n", *where).rows()
    assert row["senses"][0] == {"name": "money", "gloss": project.senses("bank.n")[0].gloss}
    cli("label", "-", "--machine", "--annotator", "llm", *where, stdin=json.dumps(row | {"sense": "money"}))
    new = {"id": "n", "text": "A bank of fog.", "spans": [[2, 6]], "lemma": "bank", "pos": "n", "sense": "mass"}
    cli("add", "-", "--machine", *where, stdin=json.dumps(new))
    assert exported(project) == {row["id"]: ("money", "llm", True), "n": ("mass", "machine", True)}
    assert "llm: too few audit items" in cli("status", *where).stdout


def cued(tmp_path, count):
    (table := tmp_path / "s.csv").write_text("lemma,sense\nbank,a\nbank,b\nshore,a\nshore,b\n")
    project = Project.create(tmp_path / "p", senses=table, encoder="none", annotator="ann")
    truth = {str(n): "ab"[n % 2] for n in range(count)}
    cues = {"a": "loan", "b": "reeds"}
    project.add({"id": n, "text": f"[[bank]] {cues[sense]} w{n}", "lemma": "bank"} for n, sense in truth.items())
    return project, truth


@pytest.mark.parametrize(("machine", "count"), [(True, 60), (False, 60), (True, 1100)])
def test_anyone_can_check_anyones_labels_once(tmp_path, machine, count):
    project, truth = cued(tmp_path, count)
    wrong = {"0": "b", "1": "a", "2": "b"}
    other = Project.open(project.folder, annotator="other")
    other.label(({"id": key, "sense": sense} for key, sense in (truth | wrong).items()), machine=machine)
    rows = project.next(3, mode="check")
    assert {row["id"]: row["doubted"]["sense"] for row in rows} == wrong
    project.label(row | {"sense": truth[row["id"]]} for row in rows)
    assert wrong.keys().isdisjoint(row["id"] for row in project.next(10, mode="check"))
    assert (project.status().disputed, project.agreement().overall.items) == (0 if machine else 3, 0)


def test_a_large_project_gives_its_first_checks_before_every_lemma_is_rated(tmp_path, monkeypatch):
    monkeypatch.setattr("wsd_tui.engine.checks.AT_ONCE", 50)
    project, truth = cued(tmp_path, 60)
    shores = {f"s{n}": "ab"[n % 2] for n in range(40)}
    project.add({"id": key, "text": f"[[shore]] {sense * 4} {key}", "lemma": "shore"} for key, sense in shores.items())
    given = truth | shores | {"0": "b", "s0": "b"}
    Project.open(project.folder, annotator="other").label({"id": key, "sense": each} for key, each in given.items())
    with mock.patch.object(Checks, "_rated", autospec=True, side_effect=Checks._rated) as rated:
        assert [row["id"] for row in project.next(mode="check")] == ["0"]
    assert rated.call_count == 1
    asked = [row["id"] for row in project.next(200, mode="check")]
    assert (asked[:2], sorted(asked)) == (["0", "s0"], sorted(given))


def test_the_usual_queue_asks_what_is_unlabelled_and_then_checks_the_machine(tmp_path):
    project, truth = cued(tmp_path, 40)
    project.configure(audit_share=0)
    llm = Project.open(project.folder, annotator="llm")
    llm.label(({"id": key, "sense": sense} for key, sense in (truth | {"5": "a"}).items() if key != "0"), machine=True)
    assert [(row["id"], row["reason"]) for row in project.next(2)] == [("0", "model"), ("5", "check")]


def test_a_few_blind_answers_refute_a_machine_that_always_gives_one_sense(tmp_path):
    project, truth = cued(tmp_path, 400)
    Project.open(project.folder, annotator="llm").label(({"id": key, "sense": "a"} for key in truth), machine=True)
    project.label({"id": row["id"], "sense": "b"} for row in project.next(4, mode="audit"))
    assert project.tag([{"text": "bank reeds"}])[0]["predicted"] == "b"
    assert all(row["doubted"]["annotator"] == "llm" for row in project.next(20, mode="check"))
