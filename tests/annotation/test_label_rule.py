"""Which label counts, whatever is added, removed, merged or undone around it."""

import csv
import os
import random
import shutil
import signal
import time
from unittest import mock

import histories
import pytest

from wsd_tui import Project, WsdError
from wsd_tui.domain import Sense, Word

BANK = Word("bank", "n")


@pytest.fixture
def ana(tmp_path):
    (tmp_path / "senses.csv").write_text("lemma,pos,sense,gloss\nbank,n,money,a lender\nbank,n,river,\nbank,n,row,\n")
    (tmp_path / "items.csv").write_text("id,text,lemma\n" + "".join(f"{i},The [[bank]] {i}.,bank.n\n" for i in "abc"))
    options = {"senses": tmp_path / "senses.csv", "encoder": "none", "audit_share": 0}
    project = Project.create(tmp_path / "p", annotator="ana", **options)
    project.add(tmp_path / "items.csv")
    return project


def as_(project, name):
    return Project.open(project.folder, annotator=name)


def copy_of(project, name="ana"):
    return Project.open(shutil.copytree(project.folder, project.folder.with_name("copy")), annotator=name)


def labels(project, field="sense"):
    return {row["id"]: row[field] for row in project.export(everything=True) if field in row}


def edited(project, **changes):
    """An export with some cells changed, as {"a": {"sense": "row"}}."""
    project.export(path := project.folder.with_name(f"{time.time_ns()}.csv"), everything=True)
    with path.open(newline="") as stream:
        rows = [row | changes.get(row["id"], {}) for row in csv.DictReader(stream)]
    with path.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.mark.parametrize("first", range(0, 60, 20))
def test_random_histories_agree_with_the_model(first):
    for seed in range(first, first + 20):
        histories.run(seed)


def test_a_correction_can_go_back_to_an_earlier_label_once(ana):
    ana.label("a", "money")
    ana.label("a", "river")
    ana.add(corrected := edited(ana, a={"sense": "money"}))
    assert labels(ana) == {"a": "money"}
    ana.label("a", "row")
    ana.add(corrected)
    assert labels(ana) == {"a": "row"}


@pytest.mark.parametrize("stamped", [True, False])
def test_a_file_never_overrides_an_answer_given_after_it_was_saved(ana, stamped):
    ana.label("a", "money")
    path = edited(ana, a={"sense": "river"} | ({} if stamped else {"label_stamp": ""}))
    os.utime(path, (time.time() - 60,) * 2)
    ana.label("a", "row")
    assert "answered after the file was saved" in ana.add(path).left_out[0]
    assert labels(ana) == {"a": "row"}


def test_a_file_without_stamps_brings_nothing_old_back(ana):
    ana.label([{"id": "a", "sense": "money"}, {"id": "b", "sense": "river"}])
    ana.label("c", "row")
    old = [{name: value for name, value in row.items() if name != "label_stamp"} for row in ana.export()]
    ana.undo()
    ana.edit_senses.split(BANK, "money", [("money", "the firm"), ("building", "")])
    ana.edit_senses.rename(BANK, "river", "shore")
    ana.edit_senses.rename(BANK, "row", "river")
    ana.label("a", "building")
    assert ana.add(old).labels == 0
    assert labels(ana) == {"a": "building", "b": "shore"}


def test_notes_and_flags_are_corrected_in_a_spreadsheet(ana):
    ana.label("a", "money", note="mine", flag=True)
    as_(ana, "ben").label("a", "money", note="his")
    old = edited(ana)
    ana.add(edited(ana, a={"note": "changed | his", "flag": ""}, b={"note": "no idea", "flag": "x"}))
    ana.add(old)
    assert (labels(ana, "note"), labels(ana, "flag")) == ({"a": "changed | his", "b": "no idea"}, {"b": True})
    ana.add(edited(ana, a={"note": ""}))
    assert (labels(ana, "note"), labels(ana)) == ({"b": "no idea"}, {"a": "money"})


def test_an_export_fills_a_new_project_and_comes_out_the_same(ana, tmp_path):
    ana.label("a", "money", note="odd", flag=True)
    as_(ana, "ben").label("a", "river")
    ana.label("a", "row", adjudicate=True)
    for number, options in enumerate([{}, {"judgements": True}]):
        new = Project.create(tmp_path / str(number), senses=tmp_path / "senses.csv", encoder="none", annotator="cy")
        new.add(ana.export(**options))
        assert new.export(**options) == ana.export(**options)


def test_a_dispute_is_counted_marked_and_settled_by_a_correction(ana, cli):
    ana.label("a", "money")
    as_(ana, "ben").label("a", "river")
    as_(ana, "ANA").label("b", "river")
    ana.label("b", "row")
    assert (ana.status().disputed, labels(ana, "disputed"), labels(ana)) == (1, {"a": True}, {"b": "row"})
    assert "--adjudicate" in cli("export", "-p", ana.folder).stderr
    assert "Disputed" in cli("status", "-p", ana.folder).stdout
    ana.add(edited(ana, a={"sense": "row"}))
    rows = cli("export", "--judgements", "-p", ana.folder).rows()
    assert [(row["annotator"], row["sense"], "ruling" in row) for row in rows if row["id"] == "a"] == [
        ("ana", "money", False),
        ("ben", "river", False),
        ("ana", "row", True),
    ]


def test_items_that_share_an_id_after_a_merge_each_get_their_own(ana):
    copy = copy_of(ana)
    for project, text in ((ana, "A bank failed."), (copy, "A muddy bank.")):
        project.add({"id": "1", "text": text, "lemma": "bank.n", "sense": "row"})
    theirs = copy.export()
    ana.merge(copy.folder)
    first, _ = ids = [row["id"] for row in ana.export()]
    with pytest.raises(WsdError, match=" or ".join(ids)):
        ana.label("1", "money")
    ana.label(first, "money")
    again = ana.add([*theirs, *ana.export()])
    assert (again.added, again.repeats, list(labels(ana).values())) == (0, 0, ["money", "row"])


def test_edits_of_one_sense_in_two_copies_both_hold_and_a_gloss_can_be_put_back(ana):
    copy = copy_of(ana)
    ana.edit_senses.rename(BANK, "money", "finance")
    copy.edit_senses.regloss(BANK, "money", "a firm")
    for project, gloss in ((ana, "a building"), (copy, "a bench")):
        project.edit_senses.take_table([Sense(*BANK, "4", gloss)])
    ana.merge(copy.folder)
    found = [(sense.name, sense.gloss) for sense in ana.senses("bank")]
    assert [found[0], *found[3:]] == [("finance", "a firm"), ("4", "a building"), ("4 (2)", "a bench")]
    assert ana.edit_senses.take_table([Sense(*BANK, "money", "a lender")]).lagging == 1
    ana.edit_senses.take_table([Sense(*BANK, "money", "a lender")], reword=True)
    assert ana.senses("bank")[0].gloss == "a lender"


def test_undo_takes_the_last_step_after_the_clock_was_put_back(ana):
    with mock.patch("time.time", return_value=time.time() + 86400):
        ana.label("a", "money")
    ana.label("b", "river")
    ana.undo()
    assert labels(ana) == {"a": "money"}


def test_an_item_that_is_asked_again_is_offered_the_parts(ana):
    ana.label([{"id": "a", "sense": "money"}, {"id": "b", "sense": "river"}, {"id": "c", "sense": "river"}])
    ana.edit_senses.split(BANK, "money", [("firm", ""), ("building", "")])
    assert labels(ana, "ask_again") == {"a": True}
    (asked,) = ana.next()
    assert (asked["reason"], asked["predicted"] in ("firm", "building")) == ("split", True)


def test_answered_items_are_not_held_and_held_ones_are_named(ana, cli):
    ana.configure(shared=True)
    ana.next(3)
    assert "hold 3 items" in cli("next", "-p", ana.folder, "--annotator", "ben").stderr
    ana.label("a", outcome="skip")
    assert [row["id"] for row in as_(ana, "ben").next(3)] == ["a"]


def test_an_export_keeps_its_mode_and_needs_a_suffix_that_is_written(ana, cli, tmp_path):
    ana.export(path := tmp_path / "out.csv")
    path.chmod(0o600)
    ana.export(path, force=True)
    assert path.stat().st_mode & 0o777 == 0o600
    for command in (["export"], ["senses", "list"]):
        assert "cannot write .docx" in cli(*command, "-o", "entry.docx", "-p", ana.folder, code=1).stderr
    cli("export", "-o", "labels.txt", "--format", "key", "-p", ana.folder)


@pytest.mark.skipif(os.name != "posix", reason="it forks")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_200_kills_leave_each_step_whole_or_absent(ana, tmp_path):
    rows = [{"id": f"n{n}", "text": f"[[Bank]] {n} shut.", "lemma": "bank.n", "sense": "money"} for n in range(150)]
    copy = copy_of(ana)
    copy.add(rows)
    ana.label([{"id": i, "sense": "money"} for i in "abc"])
    steps = {
        "merge": lambda project: project.merge(copy.folder),
        "split": lambda project: project.edit_senses.split(BANK, "money", [("firm", ""), ("building", "")]),
        "undo": lambda project: project.undo(),
        "add": lambda project: project.add(rows),
        "remove": lambda project: project.remove(force=True),
    }

    def state(folder):
        project = Project.open(folder)
        assert not project.store.journal.damage
        exported = [(row["id"], row["sense"], "ask_again" in row) for row in project.export()]
        return exported, project.store.senses(BANK), len(project.store.items(BANK))

    def attempt(step, patience):
        """The state after a step that is killed after so many seconds, and how long it ran."""
        shutil.rmtree(folder := tmp_path / "attempt", ignore_errors=True)
        project = Project.open(shutil.copytree(ana.folder, folder), annotator="ana")
        started = time.perf_counter()
        if (child := os.fork()) == 0:
            try:
                step(project)
            finally:
                os._exit(0)
        if patience is not None:
            time.sleep(patience)
            os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        return time.perf_counter() - started, state(folder)

    chance, before, outcomes = random.Random(0), state(ana.folder), set()
    for name, step in steps.items():
        taken, after = attempt(step, None)
        assert after != before
        for _ in range(10 if name == "remove" else 50):
            found = attempt(step, chance.random() * taken)[1]
            assert found in (before, after), name
            outcomes.add(found == after)
    assert outcomes == {True, False}
