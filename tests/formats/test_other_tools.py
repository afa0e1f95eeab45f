"""Files that other tools wrote, and columns that only share a name with ours."""

import json

import pytest

from wsd_tui import Project
from wsd_tui.domain import WsdError
from wsd_tui.formats import Reading, read

TEXT = "The bank is on a bank in Kent."
SENSEVAL = '<lexelt item="art.n"><instance id="a1"><context>The <head>art</head> of {}.</context></instance></lexelt>'


def labels(project):
    return sorted((row["spans"][0], row["sense"]) for row in project.export())


@pytest.mark.parametrize(
    "fields",
    [
        {"label": [[4, 8, "money"], [17, 21, "river"], [25, 29, "PLACE"]]},
        {
            "entities": [
                {"start_offset": 4, "end_offset": 8, "label": "money"},
                {"start_offset": 17, "end_offset": 21, "label": "river"},
            ]
        },
        {
            "spans": [{"start": 4, "end": 8, "label": "money"}, {"start": 17, "end": 21, "label": "river"}],
            "answer": "accept",
            "tokens": [{"text": "The"}],
        },
    ],
)
def test_labelled_spans(project, fields):
    project.add({"id": 7, "text": TEXT} | fields)
    assert labels(project) == [([4, 8], "money"), ([17, 21], "river")]
    assert sorted(row["id"] for row in project.export()) == ["7", "7#2"]


def test_a_span_in_a_long_text_gets_its_sentence_and_a_shifted_one_is_refused(project):
    filler = "It rained all day. " * 40
    project.add({"text": filler + TEXT, "labels": [[len(filler) + 4, len(filler) + 8, "money"]]})
    assert [(row["text"], row["before"]) for row in project.export()] == [(TEXT, "It rained all day.")]
    with pytest.raises(WsdError, match="'ank '"):
        project.add({"text": TEXT, "labels": [[5, 9, "money"]]}, lemmas="bank.n")


def test_prodigys_verdicts(project):
    rows = [
        {"text": f"Bank {verdict} shut.", "lemma": "bank.n", "label": "money", "answer": verdict}
        for verdict in ("accept", "reject", "ignore")
    ]
    rows.append({"text": TEXT, "spans": [{"start": 17, "end": 21}], "accept": ["river"], "answer": "accept"})
    assert project.add(rows).left_out == ["2 labels in rows that are marked reject or ignore"]
    assert labels(project) == [([0, 4], "money"), ([17, 21], "river")]


def test_dwug(tmp_path):
    header = "lemma\tpos\tdate\tidentifier\tdescription\tcontext\tindexes_target_token\tindexes_target_sentence\n"
    (path := tmp_path / "uses.csv").write_text(f'{header}bank_nn\tnn1\t1701\tu1\t \t"A banque, he said.\t3:9\t0:19\n')
    (record,) = read([path])
    assert (record.item.id, str(record.item.word), record.item.form) == ("u1", "bank.n", "banque")
    assert record.item.extra["date"] == "1701"


@pytest.mark.parametrize("line", ["art.n a1 craft/4 trick/0", "art a1 craft", "a1 craft/0.5"])
def test_keys(tmp_path, line):
    (tmp_path / "a.xml").write_text(SENSEVAL.format("it"))
    (tmp_path / "a.key").write_text(line)
    assert [record.senses for record in read([tmp_path])] == [("craft",)]


def test_a_key_that_answers_nothing_is_reported(tmp_path):
    (tmp_path / "a.xml").write_text(SENSEVAL.format("it"))
    (tmp_path / "a.key").write_text("art.n b7 craft")
    list(read([tmp_path / "a.xml"], reading := Reading()))
    assert ["a.key: answers no instance" in note for note in reading.left_out] == [True]


@pytest.mark.parametrize(("encoding", "word"), [("iso-8859-2", "Łódź"), ("iso-8859-15", "5€"), ("koi8-r", "да")])
def test_xml_has_the_encoding_that_it_declares(tmp_path, encoding, word):
    (path := tmp_path / "a.xml").write_text(
        f"<?xml version='1.0' encoding='{encoding}'?>" + SENSEVAL.format(word), encoding
    )
    assert [record.item.text for record in read([path])] == [f"The art of {word}."]


def test_other_names_of_wordnets_senses(shared, tmp_path):
    project = Project.create(tmp_path / "p", source="none", encoder="none")
    names = {
        "huge.a": ["huge.s.01", "huge%3:00:01:large:00"],
        "bank.n": ["depository_financial_institution.n.01", "Bank.n.02"],
    }
    project.add(
        {"text": f"{n} {word[:-2]}", "lemma": word, "sense": name}
        for word in names
        for n, name in enumerate(names[word])
    )
    assert [row["sense"] for row in project.export()] == ["bank%1:14:00::"] * 2 + ["huge%5:00:01:large:00"] * 2
    with pytest.raises(WsdError, match="versions of NLTK"):
        project.add({"text": "The last man.", "lemma": "last.a", "sense": "last.s.04"})


@pytest.mark.parametrize(
    "columns",
    [
        {"label": "bug", "reason": "refund", "note": "call back", "start": "2024-01-01", "target": "0"},
        {"start": "2019", "end": "2021", "term": "autumn", "outcome": "won", "flag": "red"},
        {"target": "shut", "pos": "3", "confidence": "high", "before": "May", "sense": "none"},
        {"spans": "wide", "word": "yes", "tokens": "3", "annotator": "bo"},
    ],
)
def test_tag_keeps_columns_that_share_our_names(project, tmp_path, columns):
    row = {"id": "1", "text": "The bank shut."} | columns
    (tmp_path / "a.csv").write_text(",".join(row) + "\n" + ",".join(row.values()))
    (tmp_path / "a.jsonl").write_text(json.dumps(row))
    for tagged in project.tag([tmp_path / "a.csv", tmp_path / "a.jsonl"]) or [None]:
        assert (tagged["id"][0], tagged["lemma"], tagged["spans"]) == ("1", "bank", [[4, 8]])
        assert {name: tagged.get(f"input_{name}", tagged[name]) for name in columns} == columns


def test_add_is_not_misled_by_them_either(project):
    assert project.add({"text": "That bank shut.", "start": "2024-01-01", "target": 0}).added == 1
