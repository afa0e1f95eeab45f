import os
import shutil
import tempfile
import time
from pathlib import Path

import pytest
from conftest import SAMPLES, answer

from wsd_tui import Project
from wsd_tui.domain import Word

BANK = Word("bank", "n")


def shared_project(folder):
    project = Project.create(folder, senses=SAMPLES / "en-senses.csv", encoder="none", shared=True, overlap=6)
    project.add(SAMPLES / "en-pool.jsonl", lemmas="bank", without_labels=True)
    return project


@pytest.fixture
def people(tmp_path):
    folder = shared_project(tmp_path / "p").folder
    return [Project.open(folder, annotator=name) for name in ("ann", "bob", "cy")]


def test_people_get_different_items_but_the_same_blind_overlap(people):
    ann, bob = (person.next(20) for person in people[:2])
    both = {row["id"] for row in ann} & {row["id"] for row in bob}
    assert both == {row["id"] for row in ann if row["reason"] == "overlap"}
    assert len(both) == 6
    assert not any("predicted" in row for row in ann if row["id"] in both)


def test_a_claim_lapses(people):
    first = people[0].next(5)
    for path in (people[0].folder / "cache" / "claims").iterdir():
        os.utime(path, (time.time() - 600,) * 2)
    assert people[1].next(5) == first


def test_an_overlap_item_is_asked_of_all_and_others_answers_stay_hidden(people, truth):
    ann, bob, _ = people
    answer(ann, truth, 20)
    assert sum(row["reason"] == "overlap" for row in bob.next(30)) == 6
    listing = bob.concordance(BANK, "is:labelled")
    assert (len(listing.hidden), len(listing.lines)) == (6, 14)


def test_the_label_is_the_ruling_else_the_majority_and_none_on_a_tie(people):
    ann, bob, cy = people
    key = ann.next()[0]["id"]

    def label():
        return [row["sense"] for row in ann.export()]

    ann.label(key, "money")
    bob.label(key, "river")
    assert label() == []
    assert key not in {row["id"] for row in ann.next(100)}
    cy.label(key, "river")
    assert label() == ["river"]
    cy.label(key, "row", adjudicate=True)
    assert (label(), ann.agreement().overall.raw, ann.disputes()) == (["row"], pytest.approx(1 / 3), [])


def test_agreement_is_undefined_where_it_is(people, cli):
    for row in people[0].next(3):
        for person in people[:2]:
            person.label(row["id"], "money")
    (found,) = cli("agreement", "--json", "-p", people[0].folder).rows()
    assert (found["overall"]["raw"], found["overall"]["alpha"], found["overall"]["pairs"][0]["kappa"]) == (
        1,
        None,
        None,
    )
    assert "undefined" in cli("agreement", "-p", people[0].folder).stdout


def test_merging_twice_or_in_either_order_gives_the_same(people, truth, tmp_path):
    ann = people[0]
    cy = Project.open(shutil.copytree(ann.folder, tmp_path / "away"), annotator="cy")
    answer(ann, truth, 8)
    answer(cy, truth, 12)
    for person in (ann, cy):
        person.add(SAMPLES / "en-news.txt", lemmas="bank")
        person.edit_senses.add(BANK, "tilt")
    cy.edit_senses.rename(BANK, "money", "finance")
    ann.edit_senses.merge(BANK, "row", "mass")
    cy.edit_senses.merge(BANK, "mass", "row")
    first, second = (shutil.copytree(p.folder, tmp_path / f"{p.annotator}-copy") for p in (ann, cy))
    assert ann.merge(second)[0] > 12
    assert ann.merge(second)[0] == 0
    cy.merge(first)
    ann, cy = (Project.open(person.folder) for person in (ann, cy))
    assert ann.export(everything=True) == cy.export(everything=True)
    assert (ann.senses("bank"), ann.store.words()) == (cy.senses("bank"), {BANK: 74})


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="only root can act as two accounts")
def test_two_accounts_share_a_project_whatever_their_umask(truth):
    def as_account(uid, umask, work):
        if (child := os.fork()) == 0:
            try:
                os.umask(umask)
                os.setgroups([])
                os.setgid(uid)
                os.setuid(uid)
                work(Project.open(folder, annotator=str(uid)))
                os._exit(0)
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0

    def work(project):
        project.add([{"text": f"A bank for {project.annotator}.", "lemma": "bank", "pos": "n", "sense": "money"}])
        for _ in range(5):
            key = next(row["id"] for row in project.next(3) if row["reason"] != "overlap")
            project.label(key, truth[key])
        project.status()

    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o755)
        work(shared_project(Path(scratch, "warm")))  # the accounts may be unable to read this Python's modules
        folder = shared_project(Path(scratch, "p")).folder
        for uid, umask in ((61001, 0o022), (61002, 0o077), (61001, 0o022)):
            as_account(uid, umask, work)
        assert len(Project.open(folder).export()) == 17
        assert {path.stat().st_uid for path in (folder / "journal").iterdir()} == {0, 61001, 61002}


def test_a_ruling_whose_sense_is_split_is_exported_and_asked_again(people):
    ann, bob, cy = people
    key = ann.next(3)[1]["id"]
    ann.label(key, "money")
    bob.label(key, "river")
    cy.label(key, "row", adjudicate=True)
    cy.edit_senses.split(BANK, "row", [("row", ""), ("panel", "")])
    cy.add(exported := cy.export())
    assert [row["sense"] for row in exported] == ["row"]
    assert [row["id"] for row in ann.next(9) if row["reason"] == "split"] == [key]
    ann.label(key, "panel")
    assert [row["sense"] for row in cy.export()] == ["panel"]


def test_senses_given_one_name_in_two_copies_stay_apart(people, tmp_path):
    ann = people[0]
    cy = Project.open(shutil.copytree(ann.folder, tmp_path / "away"), annotator="cy")
    ann.edit_senses.add(BANK, "new", "a tilt")
    cy.edit_senses.add(BANK, "new", "a shot in pool")
    assert "two senses called 'new'" in ann.merge(cy.folder)[1][0]
    ann.edit_senses.merge(BANK, "new (2)", "new")
    assert [sense.name for sense in ann.senses("bank")][5:] == ["new"]


@pytest.mark.parametrize("ruling", [False, True])
@pytest.mark.parametrize("into_copy", [False, True])
@pytest.mark.parametrize("busy", [0, 5])
def test_a_merge_keeps_the_later_of_two_changes_however_busy_the_copies_were(
    project, truth, tmp_path, ruling, into_copy, busy
):
    copy = Project.open(shutil.copytree(project.folder, tmp_path / "copy"), annotator="ben" if ruling else "ann")
    copy.label({"id": key, "sense": sense} for key, sense in list(truth.items())[:busy])
    copy.label("en-p154", "mass", adjudicate=ruling)
    copy.edit_senses.rename(BANK, "money", "cash")
    time.sleep(0.01)
    project.edit_senses.rename(BANK, "money", "finance")
    project.label("en-p154", "row", adjudicate=ruling)
    first, second = (copy, project) if into_copy else (project, copy)
    (note,) = first.merge(second.folder)[1]
    assert "en-p154, the sense 'finance' of bank.n" in note and first.senses("bank")[0].name == "finance"
    assert second.merge(first.folder)[1] == []
    assert first.export() == second.export()
    assert {row["id"]: row["sense"] for row in first.export()}["en-p154"] == "row"


@pytest.mark.parametrize("busy", [2, 1200])
def test_undo_after_a_merge_takes_back_what_was_done_last(project, tmp_path, busy):
    copy = Project.open(shutil.copytree(project.folder, tmp_path / "copy"), annotator="ann")
    copy.add([{"id": f"n{n}", "text": f"[[Bank]] {n} shut.", "lemma": "bank.n"} for n in range(busy)])
    copy.label({"id": f"n{n}", "sense": "money"} for n in range(busy))
    time.sleep(0.01)
    project.label("en-p154", "row")
    project.merge(copy.folder)
    Project.open(project.folder)  # which packs the older events
    merged = Project.open(project.folder, annotator="ann")
    assert bool(merged.store.journal.snapshot.packed) == (busy > 1000)
    assert merged.undo() == "the answer for en-p154 (bank.n)"
    assert len(merged.export()) == busy
    assert merged.undo() == f"{busy:,} labels"
