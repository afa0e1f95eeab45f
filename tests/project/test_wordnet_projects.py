"""Projects that start from WordNet and SemCor."""

import os
import shutil

import pytest
from conftest import SAMPLES

from wsd_tui import Project, Tagger
from wsd_tui.domain import Word

NEWS = SAMPLES / "en-news.txt"


@pytest.fixture
def general(tmp_path, shared):
    return Project.create(tmp_path / "p", encoder="none")


def test_top_takes_frequent_ambiguous_content_words(general):
    assert (general.settings.source, general.settings.analyser) == ("semcor", "nltk")
    general.add(NEWS, top=5)
    words = general.store.words()
    assert {Word("bank", "n"), Word("spring", "n"), Word("charge", "v")} <= words.keys()
    assert len(words) == 5
    assert all(len(general.store.senses(word)) > 1 and word.lemma not in ("be", "in", "have") for word in words)


def test_one_sense_words_are_never_queued_and_unseen_words_are_tagged(general):
    general.add({"text": "The ferryman has a bank."}, lemmas=["ferryman.n", "bank.n"])
    assert [row["lemma"] for row in general.next(9)] == ["bank"]
    rows = general.tag({"text": "The ferryman deposited blorfs in the river."}, all_words=True)
    assert [(row["lemma"], bool(row["predicted"])) for row in rows] == [
        ("ferryman", True),
        ("deposit", True),
        ("blorfs", False),
        ("river", True),
    ]


def test_an_exported_tagger_tags_all_words_alike(general, tmp_path):
    general.add(NEWS, lemmas="bank.n")
    general.label({"id": row["id"], "sense": "bank%1:17:01::"} for row in general.next(5))
    general.export_model(tmp_path / "m")
    text = {"text": "The bank says that it will close its doors."}
    assert Tagger.load(tmp_path / "m").tag(text, all_words=True) == general.tag(text, all_words=True)


def test_another_project_serves_as_source(project, truth, tmp_path):
    project.label({"id": key, "sense": sense} for key, sense in truth.items())
    table, gold = SAMPLES / "en-senses.csv", SAMPLES / "en-gold.jsonl"
    adapted, bare = (
        Project.create(tmp_path / str(n), senses=table, encoder="none", source=s)
        for n, s in enumerate([project.folder, "none"])
    )
    assert adapted.evaluate(gold).accuracy > bare.evaluate(gold).accuracy


def test_coarse_senses_group_the_source_examples(tmp_path, shared):
    project = Project.create(tmp_path / "p", senses=shared / "ontonotes-wsj" / "sense-inventories", encoder="none")
    assert any("2.1" in note for note in project.notes)
    added = project.add({"text": "The board approved the plan."}, lemmas="approve.v")
    assert "map onto the coarse senses" in added.notes[-1]
    assert project.next()[0]["predicted"] in ("1", "2")


def test_with_wordnet_alone_it_starts_from_glosses(tmp_path, shared, cli):
    (tmp_path / "data" / "corpora").mkdir(parents=True)
    shutil.copy(shared.parent / "nltk_data" / "corpora" / "wordnet.zip", tmp_path / "data" / "corpora")
    only = os.environ | {"NLTK_DATA": str(tmp_path / "data"), "HOME": str(tmp_path)}
    said = cli("init", "--encoder", "none", env=only).stderr
    assert "starts from glosses alone" in said
    assert "setup --from" in said
    cli("add", NEWS, "--lemma", "bank.n", env=only)
    assert cli("next", env=only).rows()[0]["predicted"].startswith("bank%")


def test_letter_case_makes_no_second_word(general):
    row = {"text": "Bank shares fell.", "spans": [[0, 4]], "pos": "n", "sense": "bank%1:14:00::"}
    general.add(row | {"lemma": "bank"}, role="gold")
    general.add(row | {"lemma": "Bank"}, without_labels=True)
    assert general.next() == []
