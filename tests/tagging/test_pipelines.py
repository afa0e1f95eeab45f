import csv
import io
import json
import multiprocessing
import pickle
import shutil
import subprocess
import sys
from datetime import datetime
from itertools import count, islice

import pandas
import pytest
from conftest import SAMPLES, absent
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from wsd_tui import Project, Tagger, WsdError
from wsd_tui.domain import Word
from wsd_tui.tagging import processes

RIVER = "We fished from the river bank."


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("p") / "p", senses=SAMPLES / "en-senses.csv", encoder="none")
    project.add([SAMPLES / "en-pool.jsonl", {"text": RIVER, "lemma": "bank.n", "sense": "river"}])
    return project


@pytest.fixture(scope="module")
def tagger(taught):
    return Tagger(taught)


def test_each_string_gets_its_uses_with_offsets_into_it(tagger, taught):
    long = "\n  " + "Nothing here. " * 40 + "\r\n\r\nShe gave the\nplan up. 😀 " + RIVER
    texts = ["  " + RIVER, "", None, float("nan"), "No hit.", "\ud83d [[bank]] <b>bank</b>", long]
    found = list(tagger.pipe(texts))
    assert [[text[a:b] for use in uses for a, b in use["spans"]] for text, uses in zip(texts, found, strict=True)] == [
        ["bank"], [], [], [], [], ["bank", "bank"], ["gave", "up", "bank"],
    ]  # fmt: skip
    (row,) = taught.tag({"text": RIVER})
    assert (found[0][0]["predicted"], found[0][0]["confidence"]) == ("river", row["confidence"])
    assert found[0][0]["gloss"] == row["gloss"] == taught.senses("bank")[1].gloss


@given(
    st.lists(
        st.sampled_from(["bank", "Banks", " ", "\n", "\r\n\n", ". ", "é", "x" * 200, "\u2028", "\xa0"]), max_size=30
    )
)
def test_offsets_hold_in_any_text(tagger, pieces):
    (uses,) = tagger.pipe([text := "".join(pieces)])
    assert all(text[use["start"] : use["end"]] == use["form"] for use in uses)
    assert [use["start"] for use in uses] == sorted({use["start"] for use in uses})


def test_it_is_lazy(tagger):
    numbers = count()
    assert len(list(islice(tagger.pipe(f"The bank {n}." for n in numbers), 3))) == 3
    assert next(numbers) < 50


def test_a_column_or_a_frame_will_do(tagger):
    frame = pandas.DataFrame({"text": [RIVER, None, ""], "year": [1, 2, 3]})
    assert [len(uses) for uses in tagger.pipe(frame["text"])] == [1, 0, 0]
    assert [(row["predicted"], row["year"]) for row in tagger.tag(frame)] == [("river", 1)]
    for wrong in (RIVER, frame, [b"bank"], [{"text": RIVER}]):
        with pytest.raises(WsdError, match="column"):
            list(tagger.pipe(wrong))


def test_a_null_has_its_reason_and_alternatives_come_in_order(tagger):
    ((sure,),), ((unsure,),) = (tagger.pipe([RIVER], threshold=level, alternatives=2) for level in (0, 1))
    assert (sure["null_reason"], unsure["predicted"], unsure["null_reason"]) == (None, None, "below-threshold")
    assert unsure["alternatives"] == [
        {"name": "river", "gloss": sure["gloss"], "confidence": sure["confidence"]},
        sure["alternatives"][0],
    ]
    assert sure["alternatives"][0]["confidence"] >= sure["alternatives"][1]["confidence"]
    assert tagger.tag({"text": "A [[cat]].", "lemma": "cat"})[0]["null_reason"] == "unknown-word"


def test_details_of_a_guess_are_not_read_back_but_a_users_gloss_is(tagger, project):
    project.add(
        [*tagger.tag({"text": "My bank.", "id": "a"}, alternatives=1), {"text": "A bank.", "id": "b", "gloss": "mine"}]
    )
    assert (project.item("a").extra, project.item("b").extra["gloss"]) == ({"sentence_id": "a"}, "mine")


def test_synsets_have_nltks_names(tmp_path, shared):
    from nltk.corpus import wordnet

    project = Project.create(tmp_path / "p", encoder="none", source="none", analyser="plain")
    for word in (Word("bank", "n"), Word("give up", "v"), Word("bright", "a"), Word("hard", "r"), Word("us", "n")):
        for sense in project.space.lexicon.senses(word):
            assert project.space.lexicon.synset(word, sense.name) == wordnet.lemma_from_key(sense.name).synset().name()
    (row,) = project.tag({"text": "The [[stamina]].", "lemma": "stamina.n"})
    assert (row["synset"], row["gloss"]) == ("stamina.n.01", "enduring strength and energy")


def uses_of(job):
    return list(job[0].pipe([job[1]]))


def test_a_pickle_holds_the_models_and_works_under_spawn(taught, tmp_path):
    taught.export_model(tmp_path / "model")
    exported = pickle.dumps(Tagger.load(tmp_path / "model"))
    shutil.rmtree(tmp_path / "model")
    taggers = [pickle.loads(exported), Tagger(taught)]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(uses_of, [(each, RIVER) for each in taggers]) == 2 * [list(Tagger(taught).pipe([RIVER]))]
    assert b"night guard" not in exported


def test_other_processes_give_the_same_and_need_no_guard_in_the_script(taught, tmp_path, monkeypatch):
    texts = [f"{RIVER} It is spring {n}." for n in range(1500)]
    monkeypatch.setattr(processes, "PATIENCE", 0)
    assert list(Tagger(taught, 2).pipe(texts)) == list(Tagger(taught, 1).pipe(texts))
    taught.export_model(tmp_path / "model")
    (script := tmp_path / "script.py").write_text(
        "from wsd_tui import Tagger\nfrom wsd_tui.tagging import processes\nprocesses.PATIENCE = 0\nprint('once')\n"
        f"print(sum(map(len, Tagger.load('model', processes=2).pipe([{RIVER!r}] * 1500))))"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("once\n1500\n", "")


def test_labels_that_others_give_meanwhile_change_nothing(project, truth, monkeypatch):
    monkeypatch.setattr(processes, "PATIENCE", 0)
    Project.open(project.folder).label({"id": key, "sense": sense} for key, sense in truth.items())
    assert len({uses[0]["confidence"] for uses in Tagger(project, 2).pipe([RIVER] * 400)}) == 1


TABLE = [
    ["", "Text", "amount", "sense", "uses"],
    ["0", f"  {RIVER} ", "-5", "mine", "a"],
    ["1", "", "=1+1", "", ""],
    ["2", "No hit,\nin two lines.", "'=x", "007", ""],
    ["", "", "", "", ""],
    ["4", "Total", " 1.10", "", ""],
]


def test_every_row_of_a_table_comes_back_untouched(taught, cli, tmp_path):
    with (tmp_path / "in.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows(TABLE)
    cli("tag", "in.csv", "--rows", "-o", "out.csv", "-p", taught.folder)
    header, *rows = csv.reader(io.StringIO((tmp_path / "out.csv").read_text()))
    assert (header, [row[:-1] for row in rows]) == ([*TABLE[0][:-1], "input_uses", "uses"], TABLE[1:])
    assert [[(use["start"], use["predicted"]) for use in json.loads(row[-1])] for row in rows] == [
        [(27, "river")],
        *[[]] * 4,
    ]
    assert "rows without text" in cli("tag", "in.csv", "-p", taught.folder).stderr


def test_a_workbook_keeps_its_numbers_and_dates(taught, cli, tmp_path):
    book, given = Workbook(), [("text", "n", "day"), (RIVER, 1.5, datetime(2020, 1, 2)), (None, 2, None)]
    for row in given:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    cli("tag", "in.xlsx", "--rows", "-o", "out.xlsx", "-p", taught.folder)
    assert [row[:3] for row in load_workbook(tmp_path / "out.xlsx").active.values] == given


def test_lines_and_json_rows(taught, cli):
    where = "tag", "-", "--rows", "-p", taught.folder
    rows = cli(*where, "--alternatives", 1, stdin=f"=No hit.\n\n{RIVER}\n").rows()
    assert [(row["text"], len(row["uses"])) for row in rows] == [("=No hit.", 0), ("", 0), (RIVER, 1)]
    assert len(rows[2]["uses"][0]["alternatives"]) == 1
    assert "'=No hit." in cli(*where, "--format", "csv", stdin="=No hit.\n").stdout
    given = [
        {"text": None, "a": {"b": 1}},
        {"other": 2},
        {"text": "bank bank", "spans": [[5, 9]], "lemma": "bank", "pos": "n"},
    ]
    rows = cli(*where, stdin="\n".join(map(json.dumps, given))).rows()
    assert ([[use["start"] for use in row.pop("uses")] for row in rows], rows) == ([[], [], [5]], given)
    assert "--columns text=" in cli(*where, stdin='{"body": "bank"}\n', code=1).stderr


def test_the_spacy_component_survives_to_disk(taught, tmp_path):
    try:
        import spacy
    except ImportError:
        absent("spaCy is not installed")
    taught.export_model(tmp_path / "model")
    nlp = spacy.blank("en")
    nlp.add_pipe("wsd_tui", config={"model": str(tmp_path / "model")})
    nlp.to_disk(tmp_path / "nlp")
    shutil.rmtree(tmp_path / "model")
    river, gave = spacy.load(tmp_path / "nlp").pipe([RIVER, "She gave the plan up."])
    assert [(span.text, span.label_, span._.sense) for span in river.spans["senses"]] == [("bank", "river", "river")]
    assert [token.text for token in gave if token._.sense] == ["gave", "up"]
    assert spacy.tokens.Doc(nlp.vocab).from_bytes(river.to_bytes())[5]._.use["gloss"]
