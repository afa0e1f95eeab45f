"""Text, tables and JSON as people have them, and every export."""

import csv
import datetime
import gzip
import io
import json
import sys
import textwrap
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from tinydb import TinyDB

from wsd_tui.domain import MAX_SENSES, Item, Passage, Prediction, Record, Sense, Token, Word, WsdError
from wsd_tui.formats import WRITERS, Reading, from_dict, read, read_answers, read_senses, to_wire, write, write_table
from wsd_tui.formats.reading import MAX_LINE, MAX_UNPACKED

BANK = Word("bank", "n")
RECORD = Record(Item("=1+1 at the bank", ((12, 16),), *BANK, "n7", extra={"year": "1999"}), ("01",))
SENTENCES = [
    "The bank raised its rates on Monday and lowered them again before the week was out.",
    "Nobody at the Bank of Elsewhere would say why a long-standing rule had been dropped.",
    "We sat on the bank.",
]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="in.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def pipe(monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(SENTENCES),
        " ".join(SENTENCES),
        "\r\n\r\n".join(SENTENCES),
        *(textwrap.fill(" ".join(SENTENCES), width) for width in (25, 40, 58, 72)),
    ],
)
def test_every_line_layout_gives_the_same_sentences(saved, text):
    passages = list(read([saved(text, "a.txt")]))
    assert [passage.text for passage in passages] == SENTENCES
    assert (passages[1].before, passages[1].after) == (SENTENCES[0], SENTENCES[2])
    assert passages[1].origin.endswith(f"a.txt:{text[: text.index('Nobody')].count(chr(10)) + 1}")


@pytest.mark.parametrize(
    "lines",
    [
        ["the bank is shut", "we sat on a bank", "what a steep bank"],
        ["Text", "It is shut."],
        ["Images, text, and sound are kept.", "So are maps, plans, and notes."],
        ["[sic] was all it said.", "<b>Bold</b> it was."],
    ],
)
def test_text_is_not_mistaken_for_something_else(saved, lines):
    assert [passage.text for passage in read([saved("\n".join(lines), "a.txt")])] == lines


def test_a_folder_gives_its_own_text_only(saved, tmp_path):
    for name in ("b.txt", "a/z.txt", ".hidden", "p/wsd.toml", "p/journal/x", "p/items/x", "p/own.txt", "x.key"):
        saved(f"In {name}", name)
    saved(b"\x89PNG\r\n\0\0\0", "c.png")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    reading = Reading()
    assert [passage.text for passage in read([tmp_path], reading)] == ["In a/z.txt", "In b.txt", "In p/own.txt"]
    assert [note.partition(": ")[0][-5:] for note in reading.left_out] == ["c.png", "x.key"]


TABLE = "Sentence,Headword,POS,Sense\nDie Bänke sind naß – leider.,Bank,NN,1.10\n"


@pytest.mark.parametrize(
    "content",
    [
        *(TABLE.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        gzip.compress(TABLE.encode()),
        TABLE.replace(",", ";").replace("\n", "\r\n").encode(),
        TABLE.replace(",", "\t").replace("\n", "\r").encode(),
        TABLE.replace(",", ", ").replace("Headword", "HEAD WORD").encode(),
        ("Sentences\n,,,\n" + TABLE + ",,,\n\n").encode(),
        workbook(Data=[["My title"], [], *(line.split(",") for line in TABLE.splitlines())]),
        json.dumps(list(csv.DictReader(TABLE.splitlines())), indent=2).encode(),
    ],
    ids=range(11),
)
def test_ordinary_mess_from_a_pipe(monkeypatch, content):
    pipe(monkeypatch, content)
    reading = Reading("de")
    (record,) = read(["-"], reading)
    assert record.item == Item("Die Bänke sind naß – leider.", ((4, 9),), "Bank", "n")
    assert record.senses == ("1.10",)
    assert list(reading.recognised) == ["stdin"]


@pytest.mark.parametrize(
    "table",
    [
        "text\nTwo [[banks]] shut.",
        "text\nTwo <b>banks</b> shut.",
        "text\nTwo *banks* shut.",
        "text,lemma\n<b>Two banks shut.</b>,bank.n",
        "text,start,end\nTwo banks shut.,4.0,9.0",
        "text,spans\nTwo banks shut.,4-9",
        "text,lemma\nTwo banks shut.,bank.n",
        "text,target\nTwo banks shut.,banks",
        "Left context,KWIC,Right context\nTwo ,banks, shut.",
    ],
)
def test_ways_to_give_a_target(saved, table):
    (record,) = read([saved(table)], Reading(words=[Word("shut", "v"), BANK]))
    assert record.item == Item("Two banks shut.", ((4, 9),), *BANK)


def test_rows_without_a_target_are_passages(saved):
    (passage,) = read([saved("Beispiel,year\nIt shut [sic].,1999")], Reading(words=[BANK]))
    assert isinstance(passage, Passage)
    assert (passage.text, passage.extra) == ("It shut [sic].", {"year": "1999"})


def test_two_uses_are_two_items(saved):
    records = read([saved("id,text,lemma\nx,A bank by a bank.,bank")])
    assert [(r.item.id, r.item.spans) for r in records] == [("x", ((2, 6),)), ("x#2", ((12, 16),))]


def test_tsv_need_not_quote(saved):
    (record,) = read([saved('text\tlemma\n"No," said the bank.\tbank\n', "a.tsv")])
    assert record.item.text == '"No," said the bank.'


def test_columns_and_sheets_can_be_named(saved):
    path = saved(workbook(A=[["text"], ["Not this."]], B=[["Q", "W"], ["A bank.", "bank"]]), "a.xlsx")
    (record,) = read([path], Reading(sheet="b", columns={"text": "Q", "lemma": "w"}))
    assert record.item.form == "bank"
    with pytest.raises(WsdError, match="no column 'Z'"):
        list(read([path], Reading(columns={"lemma": "Z"})))
    with pytest.raises(WsdError, match=r"no sheet 'C'.*'A', 'B'"):
        list(read([path], Reading(sheet="C")))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,lemma,start,end\n😀 a bank is,bank,5,9", r"a.csv:2: .*'ank '.*UTF-16"),
        ("a.csv", "text,lemma,spans\nA bank,bank,2-60", "a.csv:2: the offsets"),
        ("a.csv", 'text,lemma\n"A\nbank",bank\nA river,bank', "a.csv:4: 'bank' is not in the text"),
        ("a.csv", "text,lemma,sense\nA bank by a bank,bank,1", "occurs 2 times"),
        ("a.csv", "text,lemma\nWell, a bank,bank", "a.csv:2: more cells"),
        ("a.csv", 'text,lemma\n"A bank,bank\nA bank,bank', "a.csv:2: quotation marks"),
        ("a.csv", "foo,bar\n1,2", "'foo', 'bar'.*--columns"),
        ("a.csv", "text,sense\nA bank,1", "--lemma"),
        ("a.jsonl", '{"text": "a"}\n{"text": a}', "a.jsonl:2: not valid JSON"),
        ("a.json", '[\n{"text": "a"},\n]', "a.json:3: not valid JSON"),
        ("a.jsonl", '{"text": "A bank", "lemma": "bank", "sense": 1.10}', "put it in quotes"),
        ("a.jsonl", '{"text": "a", "x": ' + "[" * 101 + "]" * 101 + "}", "nested more than 100"),
        ("a.json", "[" * 100_000, "nested more than 100"),
        ("a.txt", "Bänke ".encode() + b"\xe4", "a.txt:1: .*save it as UTF-8"),
        ("a.gz", gzip.compress(b"A bank.\n" * 9)[:-9], "cut short"),
        ("a.xlsx", b"PK\x03\x04 and no more", "damaged"),
        ("a.xlsx", workbook(A=[["lemma", "sense"], ["bank", datetime.date(2020, 10, 1)]]), "a.xlsx:2: .* as text"),
        ("a.xml", "<?xml version='1.0'?><feed/>", "not Senseval"),
    ],
    ids=range(18),
)
def test_refusals_name_the_place_and_the_cause(saved, name, content, message):
    with pytest.raises(WsdError, match=message):
        list(read([saved(content, name)]))


def test_bad_rows_can_be_left_out(saved):
    reading = Reading(skip_bad=True)
    assert len(list(read([saved("text,lemma\nA river,bank\nA bank,bank")], reading))) == 1
    assert ["in.csv:2" in note for note in reading.left_out] == [True]


def test_limits(saved):
    with pytest.raises(WsdError, match=r"a.txt:1: over 10,000,000 characters"):
        list(read([saved("a" * (MAX_LINE + 1), "a.txt")]))
    with pytest.raises(WsdError, match="over 256 MB"):
        list(read([saved(gzip.compress(b"\n" * (1 << 20)) * 300, "a.gz")]))
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.infolist()[0].file_size = MAX_UNPACKED + 1
    with pytest.raises(WsdError, match="over 256 MB"):
        list(read([saved(data.getvalue(), "a.xlsx")]))
    with pytest.raises(WsdError, match="limit of 1,000"):
        read_senses(saved("lemma,sense\n" + "".join(f"bank,{n}\n" for n in range(MAX_SENSES + 1))))


def test_reading_streams(monkeypatch):
    pipe(monkeypatch, b"We sat on the bank.\n" * 500_000)
    assert next(read(["-"])).text == "We sat on the bank."
    assert sys.stdin.buffer.tell() < 2 << 20


def test_sense_names_stay_text(saved):
    names = ["1", "01", "1.0", "1.10", "NA"]
    path = saved("Headword;Sense ID;Definition\n" + "".join(f"C++;{name};x\n" for name in names))
    assert read_senses(path) == list(read([path])) == [Sense("C++", "", name, "x") for name in names]


def test_german_sense_table_in_a_workbook(saved):
    rows = [["Stichwort", "Wortart", "Nr.", "Bedeutung", "Beispiel"], ["Tu\u0308r", "Substantiv", 1, "Tor", "a | b"]]
    assert read_senses(saved(workbook(A=rows), "a.xlsx")) == [Sense("Tür", "n", "1", "Tor", ("a", "b"))]


@pytest.mark.parametrize("foot", ["Total,,2,", "TOTAL:,,,", ",,Total,2", "Summe,,2,2.5", "Total: 2 senses"])
def test_a_row_of_totals_is_no_sense(saved, foot):
    reading = Reading()
    senses = read_senses(saved(f"lemma,pos,sense,uses\nbank,n,1,7\nbank,n,2,5\n{foot}\n,,,\n"), reading)
    assert senses == [Sense(*BANK, "1"), Sense(*BANK, "2")]
    assert [note.rpartition("in.csv")[2] for note in reading.left_out] == [":4: a row of totals"]


@pytest.mark.parametrize("rows", ["total,1,\ntotal,2,", "bank,1,\ntotal,1,the whole", "total,1,\nbank,1,", "total,1,"])
def test_total_may_be_a_headword(saved, rows):
    assert len(read_senses(saved(f"lemma,sense,gloss\n{rows}"))) == len(rows.splitlines())


def test_a_headword_carries_down(saved, tmp_path):
    table = "lemma,pos,sense\nbank,n,1\n,,2\n,v,3\n,,4\nrun,,1\n,,2"
    book = openpyxl.Workbook()
    for line in table.splitlines():
        book.active.append(line.split(","))
    for cells in ("A2:A5", "B2:B3", "B4:B5", "A6:A7"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    for path in (saved(table), tmp_path / "a.xlsx"):
        senses = [f"{sense.word} {sense.name}" for sense in read_senses(path)]
        assert senses == ["bank.n 1", "bank.n 2", "bank.v 3", "bank.v 4", "run 1", "run 2"]
    with pytest.raises(WsdError, match=r"in.csv:2: has no lemma"):
        read_senses(saved("lemma,sense\n,1\nbank,2"))


@pytest.mark.parametrize(
    ("lemma", "sentence", "encoding"),
    [
        ("ключ", "Ключ лежал на столе.", "cp1251"),
        ("bank", "Это берег.", "cp1251"),
        ("κλειδί", "Το κλειδί είναι στο τραπέζι.", "cp1253"),
        ("pièce", "Cette pièce vaut £5.", "cp1252"),
    ],
)
def test_windows_code_pages(saved, lemma, sentence, encoding):
    table = f"lemma,sense,gloss\n{lemma},1,{sentence}\n"
    assert read_senses(saved(table.encode(encoding))) == [Sense(lemma, "", "1", sentence)]
    assert [passage.text for passage in read([saved(sentence.encode(encoding), "a.txt")])] == [sentence]


@pytest.mark.parametrize(("lines", "encoding"), [(900, "cp1252"), (1100, "utf-8")])
def test_the_first_accent_may_come_late(saved, lines, encoding):
    path = saved((f"{'A bank ' * 142}shut.\n" * lines + "Die Tür ist zu.\n").encode(encoding), "a.txt")
    assert list(read([path]))[-1].text == "Die Tür ist zu."


def test_a_sense_may_not_repeat(saved):
    with pytest.raises(WsdError, match=r"in.csv:4: .* already at .*in.csv:2"):
        read_senses(saved("lemma,sense\nbank,1\nBank,1\nbank,1"))


def test_a_guess_is_never_read_as_a_label():
    wire = to_wire(Record(RECORD.item), Prediction("01", 0.9))
    assert (wire["predicted"], wire["confidence"], "sense" in wire) == ("01", 0.9, False)
    assert from_dict(wire | {"reason": "audit"}, "here", Reading()) == [Record(RECORD.item, place="here")]


def test_dicts_from_python():
    value = {"text": "A bank", "spans": [(2, 6)], "lemma": "bank", "sense": float("nan"), "label": 3}
    (record,) = from_dict(value, "here", Reading())
    assert (record.senses, record.item.extra) == ((), {"label": 3})
    (record,) = from_dict(value | {"tokens": [{"start": 2.0, "end": 6.0}]}, "here", Reading())
    assert record.item.tokens == (Token(2, 6),)
    with pytest.raises(WsdError, match=r"^here: "):
        from_dict(value | {"other": object()}, "here", Reading())


def test_answers(monkeypatch):
    pipe(monkeypatch, '{"id": "a", "sense": "ü"}\r\n\r\n{"id": "b", "outcome": "skip"}'.encode("utf-16"))
    assert list(read_answers("-")) == [
        ("stdin:1", {"id": "a", "sense": "ü"}),
        ("stdin:3", {"id": "b", "outcome": "skip"}),
    ]


AWKWARD = st.lists(
    st.sampled_from(
        [*"\"',;|=+-@\t\r\n <>&\\\0\x1b\x85\u2028\ufeff\ufffe😀ü", "_x000D_", "[[a]]", "?>", '["', "U", "1.10"]
    ),
    max_size=5,
).map("".join)


@st.composite
def records(draw):
    left, middle, right, note, name = (draw(AWKWARD) for _ in range(5))
    text = f"{left} gave {middle} up {right}"
    spans = ((len(left) + 1, len(left) + 5), (len(text) - len(right) - 3, len(text) - len(right) - 1))
    senses = tuple(draw(st.lists(AWKWARD.map(str.strip).filter(bool), max_size=2, unique=True)))
    outcome = None if senses else draw(st.sampled_from([None, "none", "not-word", "skip"]))
    item = Item(text, spans, "give up", draw(st.sampled_from(["v", ""])), name, before=note)
    return Record(item, senses, outcome, "ann", draw(st.booleans()), note, "here")


@pytest.mark.parametrize("format", [name for name in WRITERS if name != "key"])
@settings(max_examples=40)
@given(st.lists(records(), min_size=1, max_size=3))
def test_export_then_import_changes_nothing(tmp_path_factory, format, originals):
    path = tmp_path_factory.mktemp("export") / "out"
    assert write([(record, Prediction("guess", 0.5)) for record in originals], format, path) == len(originals)
    assert [to_wire(record) for record in read([path])] == [to_wire(record) for record in originals]
    if format == "senseval":
        assert len(etree.parse(path).findall(".//head")) == len(originals)


@pytest.mark.parametrize("format", WRITERS)
def test_an_empty_export_reads_as_nothing(tmp_path, format):
    assert write([], format, tmp_path / "out") == 0
    assert list(read([tmp_path / "out"])) == []


def test_other_fields_that_look_like_ours_stay_the_users(tmp_path):
    item = Item("A bank", ((2, 6),), *BANK, extra={"Outcome": "won", "sense ": "x", "definition": "y"})
    write([(Record(item), None)], None, tmp_path / "a.csv")
    assert [record.item for record in read([tmp_path / "a.csv"])] == [item]


def test_an_unlabelled_repeat_gains_no_label_from_the_key(tmp_path):
    write([(RECORD, None), (Record(RECORD.item), None)], None, tmp_path / "a.xml")
    assert [record.senses for record in read([tmp_path / "a.xml"])] == [("01",), ()]


def test_other_tools_can_read_the_exports(tmp_path):
    for name in ("a.json", "a.xml", "a.conllu", "a.csv", "a.xlsx"):
        write([(RECORD, None)], None, tmp_path / name)
    with TinyDB(tmp_path / "a.json") as database:
        assert database.all() == [to_wire(RECORD)]
    assert (tmp_path / "a.key").read_text() == "bank.n n7 01\n"
    assert "7\tbank\tbank\t_\t_\t_\t_\t_\t_\tSense=01\n" in (tmp_path / "a.conllu").read_text()
    assert (tmp_path / "a.csv").read_text().splitlines() == [
        "id,text,spans,lemma,pos,sense,year",
        'n7,\'=1+1 at the bank,"[[12,16]]",bank,n,01,1999',
    ]
    cell = openpyxl.load_workbook(tmp_path / "a.xlsx").active["B2"]
    assert (cell.value, cell.data_type) == (RECORD.item.text, "s")


@pytest.mark.parametrize(("name", "label"), [("a.xml", 'senseid="{}"'), ("a.conllu", "Sense={}")])
def test_a_label_edited_in_a_corpus_export_counts(tmp_path, name, label):
    path = tmp_path / name
    write([(RECORD, None)], None, path)
    path.write_text(path.read_text().replace(label.format("01"), label.format("02")))
    assert next(read([path])).senses == ("02",)


def test_key_lines_and_reports_on_stdout(capsys):
    write([(RECORD, Prediction("river bank")), (RECORD, Prediction()), (RECORD, None)], "key", None)
    write_table(["sense", "change"], [["@home", -0.5]], None)
    assert capsys.readouterr().out.splitlines() == ["n7 river_bank", "n7 U", "n7 01", "sense,change", "'@home,-0.5"]


@pytest.mark.parametrize("format", WRITERS)
def test_a_file_is_never_overwritten_or_half_written(saved, tmp_path, format):
    def failing():
        yield RECORD, None
        raise OSError(28, "No space left on device")

    path = saved("old")
    with pytest.raises(WsdError, match="--force"):
        write([(RECORD, None)], format, path)
    with pytest.raises(WsdError, match="No space left"):
        write(failing(), format, path, force=True)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(path.name, "old")]


def test_the_language_chooses_among_code_pages_and_an_encoding_can_be_named(saved):
    table = "lemma,sense,gloss\nzamek,1,łącznik do ubrań\n"
    assert read_senses(saved(table.encode("cp1250")), Reading("pl"))[0].gloss == "łącznik do ubrań"
    for text, language, encoding in [("La città è più bella.", "it", None), ("Die Tür ist zu.", "de", "cp850")]:
        path = saved(text.encode(encoding or "cp1252"), "a.txt")
        assert [passage.text for passage in read([path], Reading(language, encoding=encoding))] == [text]
    with pytest.raises(WsdError, match="no encoding 'rot13'"):
        Reading(encoding="rot13")
