import random

import pytest
from conftest import SAMPLES, answer

from wsd_tui import Project, Tagger, WsdError
from wsd_tui.domain import Word

BANK = Word("bank", "n")
GOLD = SAMPLES / "en-gold.jsonl"


def made_up(count, seed=0, lemma="bank", noise=0.0):
    """Items whose sense follows from one word, except for a share of them."""
    chance = random.Random(seed)
    for n in range(count):
        sense = chance.choice("ab")
        cue = {"a": "loan", "b": "reeds"}[chance.choice("ab") if chance.random() < noise else sense]
        text = f"{lemma} {cue} w{seed}x{n}"
        yield {"id": f"{lemma}{seed}-{n}", "text": text, "spans": [[0, len(lemma)]], "lemma": lemma, "sense": sense}


@pytest.fixture
def toy(tmp_path):
    (table := tmp_path / "s.csv").write_text("lemma,sense\nbank,a\nbank,b\nonly,a\n")
    return Project.create(tmp_path / "p", senses=table, encoder="none", annotator="ann")


def fill(project, *batches):
    rows = [row for batch in batches for row in batch]
    project.add(rows, without_labels=True)
    return {row["id"]: row["sense"] for row in rows}


def test_next_is_repeatable_and_has_the_audit_share_blind(project):
    rows = project.next(100)
    assert rows == Project.open(project.folder, annotator="ann").next(100)
    assert len({row["id"] for row in rows}) == 100
    audits = [row for row in rows if row["reason"] == "audit"]
    assert sum(row["reason"] == "audit" for row in rows[:25]) == 10
    assert all(("predicted" in row) != (row in audits) and "sense" not in row for row in rows)
    assert len(project.next(1000)) == 270
    assert sorted(row["lemma"] for row in project.next(per_lemma=3)) == sorted(3 * [w.lemma for w in project.words()])


def test_labels_are_all_or_nothing_and_can_be_repeated(project, truth):
    good = [{"id": key, "sense": truth[key]} for key in list(truth)[:3]]
    with pytest.raises(WsdError, match="answer 4"):
        project.label([*good, {"id": "en-p009", "sense": "no such"}])
    assert project.export() == []
    assert (project.label(good), project.label(good)) == (3, 0)


def test_a_skip_trains_nothing_and_comes_back_last(toy):
    fill(toy, made_up(4))
    first = toy.next()[0]["id"]
    toy.label(first, outcome="skip")
    assert [row["id"] for row in toy.next(9)][3:] == [first]
    assert toy.status().labelled == 0


def test_not_this_word_is_learnt_and_tagged_null(toy):
    truth = fill(toy, made_up(30))
    toy.label(
        {"id": key, "sense": "a"} if sense == "a" else {"id": key, "outcome": "not-word"}
        for key, sense in truth.items()
    )
    rows = toy.tag([{"text": "bank reeds"}, {"text": "bank loan"}])
    assert [row["predicted"] for row in rows] == [None, "a"]


def test_it_works_from_no_senses_and_with_a_sense_added_at_label_40(tmp_path):
    project = Project.create(tmp_path / "p", senses="none", encoder="none")
    truth = fill(project, made_up(120))
    assert project.next()[0]["predicted"] is None
    for key in [key for key, sense in truth.items() if sense == "a"][:40]:
        project.label(key, "a")
    assert len(project.next(3)) == 3
    project.label({"id": key, "sense": "b"} for key in [key for key, sense in truth.items() if sense == "b"][:5])
    assert [row["predicted"] for row in project.tag([{"text": "bank reeds"}, {"text": "bank loan"}])] == ["b", "a"]


def test_a_prediction_depends_on_neither_its_batch_nor_a_later_add(tmp_path, truth, english_encoder):
    project = Project.create(tmp_path / "p", senses=SAMPLES / "en-senses.csv")
    project.add(SAMPLES / "en-pool.jsonl", without_labels=True)
    answer(project, truth, 12)
    together = project.tag(GOLD)
    project.add(SAMPLES / "en-news.txt")
    assert [project.tag(row)[0] for row in together[:20]] == together[:20]
    assert project.evaluate(GOLD).accuracy > project.evaluate(GOLD).baselines["commonest sense"] + 0.25


def test_an_exported_tagger_gives_the_same_tags_without_the_corpus(project, truth, tmp_path):
    answer(project, truth, 30)
    project.export_model(folder := tmp_path / "tagger")
    for source in (GOLD, SAMPLES / "en-news.txt"):
        assert Tagger.load(folder).tag(source) == project.tag(source)
    shipped = b"".join(path.read_bytes() for path in folder.iterdir())
    assert not any(row["text"][:25].encode() in shipped for row in project.export())
    next(folder.glob("bank-n-*")).write_bytes(b"x")
    with pytest.raises(WsdError, match=r"bank\.n is missing or damaged"):
        Tagger.load(folder).tag(GOLD)


def test_there_is_no_figure_until_there_is_a_fair_sample(toy):
    truth = fill(toy, made_up(400, noise=0.4))
    answer(toy, truth, 20)
    assert toy.status().accuracy.estimate is None
    answer(toy, truth, 30, mode="audit")
    accuracy = toy.status().accuracy
    assert accuracy.n >= 30
    assert accuracy.low < 0.8 < accuracy.high  # the best that any model can do


def test_imports_bulk_labels_and_one_sense_words_do_not_inflate_the_estimate(toy):
    truth = fill(toy, made_up(400, noise=1.0), [row | {"sense": "a"} for row in made_up(400, lemma="only")])
    toy.add(list(made_up(60, seed=1)))
    word = Word("bank")
    toy.label_lines(word, [key for key in toy.store.items(word) if key not in toy.store.labels(word)], (":a",))
    assert toy.status().accuracy.n < 10
    rows = toy.next(80, mode="audit")
    assert {row["lemma"] for row in rows} == {"bank"}
    toy.label({"id": row["id"], "sense": truth[row["id"]]} for row in rows)
    assert toy.status().accuracy.high < 0.75


def test_after_an_add_the_estimate_waits_for_the_new_items(toy):
    truth = fill(toy, made_up(100))
    answer(toy, truth, 40, mode="audit")
    assert toy.status().accuracy.estimate > 0.9
    truth = fill(toy, made_up(900, seed=1, noise=1.0))
    assert toy.status().accuracy.estimate is None
    answer(toy, truth, 60, mode="audit")
    assert toy.status().accuracy.high < 0.8


def test_skipped_audit_items_are_shown_as_a_share(toy):
    truth = fill(toy, made_up(100))
    rows = toy.next(20, mode="audit")
    toy.label(
        {"id": r["id"], "outcome": "skip"} if n < 5 else {"id": r["id"], "sense": truth[r["id"]]}
        for n, r in enumerate(rows)
    )
    assert (toy.status().audit_skipped, toy.status().accuracy.n) == (0.25, 15)


def test_frequencies_are_of_the_corpus_and_not_of_the_labels(toy):
    rows = [row for n, row in enumerate(made_up(600)) if row["sense"] == "a" or n % 6 == 0]
    truth = fill(toy, rows)
    for sense in "ab":
        toy.label({"id": key, "sense": sense} for key in [k for k in truth if truth[k] == sense][:20])
    share = sum(sense == "a" for sense in truth.values()) / len(truth)
    assert toy.status().lemmas[0].senses[0].frequency.estimate == pytest.approx(share, abs=0.08)


def test_advice_gives_its_reason_and_ends_nothing(toy):
    truth = fill(toy, made_up(300))
    answer(toy, truth, 3)
    assert not toy.status().advice.stop
    toy.configure(label_budget=3)
    assert "budget" in toy.status().advice.reason
    toy.configure(label_budget=0)
    answer(toy, truth, 20)
    assert (toy.status().advice.stop, toy.status().lemmas[0].state) == (False, "stable")
    answer(toy, truth, 35)
    assert (toy.status().advice.stop, toy.status().lemmas[0].state, len(toy.next(5))) == (True, "stable", 5)


def test_the_check_queue_starts_with_the_wrong_labels(toy):
    truth = fill(toy, made_up(60))
    wrong = set(list(truth)[:3])
    toy.label({"id": key, "sense": "ba"["ab".index(sense)] if key in wrong else sense} for key, sense in truth.items())
    assert {row["id"] for row in toy.next(3, mode="check")} == wrong


def test_majo_asks_about_all_below_the_threshold_before_it_retrains(tmp_path, truth):
    project = Project.create(
        tmp_path / "p", senses=SAMPLES / "en-senses.csv", preset="majo", analyser="plain", audit_share=0
    )
    project.add(SAMPLES / "en-pool.jsonl", lemmas="bank", without_labels=True)
    answer(project, truth, 5)
    while len({row["sense"] for row in project.export()}) < 2:
        answer(project, truth, 1)
    round_ = project.next(100)
    assert 2 < len(round_) <= 55
    assert all(row["confidence"] < 0.9 for row in round_)
    project.label(round_[0]["id"], truth[round_[0]["id"]])
    assert {(row["id"], row["confidence"]) for row in project.next(100)} == {
        (row["id"], row["confidence"]) for row in round_[1:]
    }


def test_sense_edits_reach_labels_model_and_exports_and_undo(project, truth):
    project.label([{"id": key, "sense": sense} for key, sense in truth.items() if sense in ("money", "river", "row")])

    def exported():
        return [row["sense"] for row in project.export()]

    before = exported()
    project.edit_senses.rename(BANK, "money", "finance")
    project.edit_senses.merge(BANK, "row", "river")
    assert exported() == [{"money": "finance", "row": "river"}.get(sense, sense) for sense in before]
    assert {row["predicted"] for row in project.tag(GOLD) if row["lemma"] == "bank"} <= {"finance", "river"}
    count = project.edit_senses.split(BANK, "finance", [("firm", "the company"), ("branch", "")])
    project.configure(audit_share=0)
    asked = [row for row in project.next(100) if row["reason"] == "split"]
    assert count == before.count("money") == len(asked)
    assert {truth[row["id"]] for row in asked} == {"money"}
    assert len(exported()) == len(before)
    for _ in range(3):
        Project.open(project.folder, annotator="ann").undo()
    assert exported() == before


def test_a_table_imported_again_shows_changed_glosses_first_and_drops_nothing(project, truth, cli, tmp_path):
    key = next(key for key in truth if truth[key] == "river")
    project.label(key, "river")
    (tmp_path / "new.csv").write_text("lemma,pos,sense,gloss\nbank,n,money,a slope\nbank,n,tilt,a turn\n")
    refused = cli("senses", "import", "new.csv", "-p", project.folder, code=1)
    assert "would become 'a slope'" in refused.stderr
    assert len(project.senses("bank.n")) == 5
    cli("senses", "import", "new.csv", "--yes", "-p", project.folder)
    assert (len(project.senses("bank.n")), project.export()[0]["sense"]) == (6, "river")


def test_source_examples_in_the_pool_are_no_audit_items(toy):
    rows = list(made_up(40))
    fill(toy, rows)
    toy.add(rows[:30], role="source")
    assert {row["id"] for row in toy.next(40, mode="audit")} == {row["id"] for row in rows[30:]}


def test_the_model_does_not_pick_from_the_start_of_the_audits_order(toy):
    fill(toy, made_up(4000))
    audit = {key for _, key in toy.space.queue.audit.order()[:200]}
    assert len(audit.intersection(toy.space.engine.window(Word("bank"))[0])) < 100  # a quarter, by chance


def test_audit_labels_train_the_model_but_do_not_steer_the_questions(toy):
    truth = fill(toy, made_up(200))
    answer(toy, truth, 5)
    trainer = toy.space.engine.trainer(Word("bank"))
    answer(toy, truth, 2, mode="audit")
    assert (trainer.model().label_count, trainer.guide().label_count) == (7, 5)


@pytest.mark.parametrize("strategy", ["default", "margin", "least-confidence"])
def test_the_next_questions_are_those_that_the_labels_say_nothing_about(toy, strategy):
    toy.configure(strategy=strategy, audit_share=0)
    toy.add(list(made_up(20)))
    strange = [row | {"text": f"bank tilts q{n}"} for n, row in enumerate(made_up(3, seed=2))]
    fill(toy, made_up(100, seed=1), strange)
    assert toy.next()[0]["id"] in {row["id"] for row in strange}


def test_source_examples_teach_before_and_beside_the_labels(toy):
    toy.add(list(made_up(40)), role="source")
    probes = [{"text": "bank reeds"}, {"text": "bank loan"}]
    assert [row["predicted"] for row in toy.tag(probes)] == ["b", "a"]
    toy.add([row for row in made_up(6, seed=1) if row["sense"] == "a"])
    assert [row["predicted"] for row in toy.tag(probes)] == ["b", "a"]
