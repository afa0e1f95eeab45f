"""Items that move between the parts of speech of a lemma."""

import shutil

import pytest

from wsd_tui import Project, WsdError
from wsd_tui.annotation.moves import other_pos
from wsd_tui.domain import Word

NOUN, VERB = Word("return", "n"), Word("return", "v")
TEXT = "The birds will return at dawn.\nThe return on the bond was poor.\nShe returned the book.\n"


@pytest.fixture
def verbs(tmp_path):
    (table := tmp_path / "senses.csv").write_text(
        "lemma,pos,sense\nreturn,v,go\nreturn,v,give\nreturn,n,yield\nreturn,n,way\n"
    )
    (tmp_path / "text.txt").write_text(TEXT)
    project = Project.create(tmp_path / "p", senses=table, encoder="none", annotator="ann")
    project.add(tmp_path / "text.txt", lemmas="return.v")
    return project


def pools(project):
    """The second word of each sentence, by the word whose pool it is in, as a new process sees it."""
    found = {}
    for row in Project.open(project.folder).export(everything=True):
        found.setdefault(row["pos"], set()).add(row["text"].split()[1])
    assert {word.pos: uses for word, uses in project.store.words().items()} == {p: len(s) for p, s in found.items()}
    return found


def id_of(project, word):
    return next(row["id"] for row in project.export(everything=True) if word in row["text"])


def test_a_move_keeps_the_id_and_can_be_undone_or_reversed(verbs):
    bond = id_of(verbs, "bond")
    for _ in range(2):
        assert verbs.move(bond, "noun").word == NOUN
        assert pools(verbs) == {"v": {"birds", "returned"}, "n": {"return"}}
        verbs.move(bond, "v")
        assert pools(verbs) == {"v": {"birds", "return", "returned"}}
    assert verbs.undo() == "the move of an item to return.v"
    verbs.label(bond, "yield")
    assert [(row["pos"], row["sense"]) for row in verbs.export()] == [("n", "yield")]


def test_adding_the_text_again_leaves_a_moved_item_where_it_is(verbs, tmp_path):
    verbs.move(id_of(verbs, "bond"), "n")
    for lemma in ("return.v", "return.n"):
        assert verbs.add(tmp_path / "text.txt", lemmas=lemma).added == 0
    assert pools(verbs) == {"v": {"birds", "returned"}, "n": {"return"}}


@pytest.mark.parametrize("named", [False, True])
def test_a_moved_item_goes_with_its_add(verbs, tmp_path, named):
    verbs.move(id_of(verbs, "bond"), "n")
    assert verbs.remove([tmp_path / "text.txt"] if named else ()) == 3
    assert not verbs.store.words()


def test_moves_that_cannot_be_are_refused(verbs):
    with pytest.raises(WsdError, match="no form of the noun"):
        verbs.move(id_of(verbs, "book"), "n")
    with pytest.raises(WsdError, match="no part of speech"):
        verbs.move(id_of(verbs, "bond"), "x")
    Project.open(verbs.folder, annotator="bo").label(id_of(verbs, "bond"), "go")
    with pytest.raises(WsdError, match="bo has labelled"):
        verbs.move(id_of(verbs, "bond"), "n")


@pytest.mark.parametrize("label_first", [False, True])
def test_a_move_in_one_copy_loses_no_label_of_another(verbs, tmp_path, label_first):
    copy, bond = Project.open(shutil.copytree(verbs.folder, tmp_path / "copy"), annotator="bo"), id_of(verbs, "bond")
    steps = [lambda: verbs.move(bond, "n"), lambda: copy.label(bond, "go")]
    for step in steps[:: -1 if label_first else 1]:
        step()
    verbs.label(bond, "yield")
    verbs.merge(copy.folder)
    assert {(row["pos"], row["sense"]) for row in verbs.export()} == {("n", "yield"), ("v", "go")}


def test_the_other_part_of_speech_is_one_that_the_lemma_has(verbs):
    item = verbs.item(id_of(verbs, "bond"))
    assert [other_pos(verbs.space, item, likeliest) for likeliest in ("varn", "")] == ["n", "n"]


def test_a_second_part_of_speech_takes_its_uses_by_the_tagger(tmp_path, shared):
    (text := tmp_path / "text.txt").write_text(TEXT + "A return was expected.\n")
    project = Project.create(tmp_path / "p", encoder="none", source="none")
    project.add(text, lemmas="return.v")
    project.label(id_of(project, "expected"), outcome="not-word")
    assert project.add(text, lemmas="return.n").moved == 1
    assert [item["text"] for item in project.next(5, lemma="return.n")] == ["The return on the bond was poor."]
    assert len(project.export()) == 1
    project.remove()
    assert project.store.words() == {VERB: 4}
