import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree, html
from markdown_it import MarkdownIt
from openpyxl import load_workbook
from scipy.stats import chi2_contingency

from wsd_tui import Project, WsdError
from wsd_tui.domain import Item
from wsd_tui.lexicography.collocates import log_likelihood
from wsd_tui.lexicography.fields import Division
from wsd_tui.lexicography.query import conditions

NASTY = '=<script>alert(1)</script> & [a](http://x.example) *b* | \x1b[31m "q"'
SHAPES = {
    "money": "The central bank raised its loan rate on day {}.",
    "river": "We fished from the banks of the river on day {}.",
}


def empty(folder):
    (table := folder / "s.csv").write_text(
        "lemma,pos,sense,gloss\nbank,n,money,a lender\nbank,n,river,a slope\nbank,n,row,\n"
    )
    return Project.create(folder / "p", senses=table, encoder="none", annotator="ann")


@pytest.fixture
def corpus(tmp_path):
    """Money has 20% of the uses in the 1980s, and 80% in the 1990s. The two genres are alike."""
    project, rows = empty(tmp_path), []
    for n in range(400):
        year = 1980 + n // 20
        sense = "money" if (n % 5 == 0) == (year < 1990) else "river"
        rows.append({"text": SHAPES[sense].format(n), "Year": year, "genre": "ab"[n % 2]})
    project.add([*rows, {"text": "No target is in these seven words.", "Year": 1985, "genre": "a"}], lemmas="bank.n")
    for mode, count in ("model", 6), ("audit", 40):
        project.label(
            {"id": r["id"], "sense": "money" if "loan" in r["text"] else "river"}
            for r in project.next(count, mode=mode)
        )
    return project


def test_parts_have_counts_shares_rates_and_a_test(corpus):
    rows = {(row["sense"], row["group"]): row for row in corpus.sense_report(by="year:10")}
    assert len(rows) == 6
    for group, share, words in (("1980–1989", 0.2, 40 * 10 + 160 * 11 + 7), ("1990–1999", 0.8, 160 * 10 + 40 * 11)):
        row = rows["money", group]
        assert (row["low"] < share < row["high"], row["p"] < 0.001) == (True, True)
        assert row["frequency"] == pytest.approx(share, abs=0.03)
        assert row["per million"] == pytest.approx(1e6 * row["count"] / words, rel=0.01)
    assert min(row["p"] for row in corpus.sense_report(by="genre")) > 0.5
    assert corpus.sense_report()[0].keys() < row.keys()
    quick = corpus.compare("bank", "year:10", 50)
    assert (quick.whole, quick.ordered, [part.uses for part in quick.parts]) == (False, True, [200, 200])


def test_a_field_that_no_item_has_is_refused_with_those_there_are(corpus):
    with pytest.raises(WsdError, match="'decade'; there are Year, genre, file, folder"):
        corpus.sense_report(by="decade")
    with pytest.raises(WsdError, match="'a' is no number"):
        corpus.sense_report(by="genre:10")


def test_a_repeated_sentence_counts_in_each_of_its_files(tmp_path):
    project = empty(tmp_path)
    for name, count in ("old", 1), ("new", 3):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text("The bank shut.\n\n" * count + f"It is {name}.")
    project.add([tmp_path / "old", tmp_path / "new"])
    project.label(project.next()[0]["id"], "money")
    found = {part.name[-3:]: part.senses["money"] for part in project.compare("bank", "folder").parts}
    assert {name: (each.count, round(each.per_million)) for name, each in found.items()} == {
        "old": (1, 166667),
        "new": (3, 250000),
    }


@pytest.mark.parametrize(
    ("spec", "value", "name"),
    [
        ("x:10", "1987", "1980–1989"),
        ("x:10", 1987.0, "1980–1989"),
        ("x:10", "-3", "-10–-1"),
        ("x:0.5", "1,7", "1.5–2.0"),
        ("x", "2024-03-31T10:00:00", "2024"),
        ("x:month", "31.3.2024", "2024-03"),
        ("x:5", "3/31/2024", "2020–2024"),
        ("x:10", "", "(none)"),
    ],
)
def test_ranges(spec, value, name):
    assert Division.parse(spec, [Item("", (), "", extra={"x": value})]).group(str(value)).name == name


def test_collocates_lead_to_their_lines(corpus):
    corpus.configure(audit_share=0)
    found = corpus.collocates("bank").senses
    assert ("central ~ raised", "pattern", 200) in [(each.text, each.kind, each.count) for each in found["money"]]
    assert ("the ~s of" in [each.text for each in found["river"]], found["row"]) == (True, [])
    assert not {"central", "day", "the"} & {each.text for each in found["money"]}
    for each in found["river"]:
        lines = corpus.concordance("bank", f'sense:river with:"{each.text}"').lines
        assert len(lines) == each.count > each.labelled > 0


def test_a_parse_gives_relations(tmp_path):
    project, rows = empty(tmp_path), []
    for n in range(8):
        verb, sense = ("rob", "money") if n % 2 else ("dig", "river")
        text = f"{verb} one two three four five {n} bank"
        tokens = [{"start": 0, "end": 3, "dep": "root"}, {"start": 30, "end": 34, "head": 0, "dep": "obj"}]
        rows.append({"text": text, "spans": [[30, 34]], "lemma": "bank", "pos": "n", "sense": sense, "tokens": tokens})
    project.add(rows)
    assert [(each.text, each.kind) for each in project.collocates("bank").senses["money"]] == [
        ("obj of rob", "relation")
    ]


def test_the_score_is_dunnings():
    expected = chi2_contingency([[30, 70], [5, 195]], correction=False, lambda_="log-likelihood").statistic
    assert (log_likelihood(30, 100, 5, 200), log_likelihood(5, 200, 30, 100)) == (pytest.approx(expected), 0)


LINES = {
    "a": "The bank keeps my money.",
    "b": "Banks of fog kept rolling in.",
    "c": "A bank offers a well-kept vault at 10:30.",
    "d": "The housekeeper left the bank of the Straße.",
}


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    project = empty(tmp_path_factory.mktemp("lines"))
    project.add(
        (
            {"id": key, "text": text, "year": 1990 + 5 * n, "my field": key}
            for n, (key, text) in enumerate(LINES.items())
        ),
        lemmas="bank.n",
    )
    project.mark("c", star=True, note="fine")
    return project


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("bank of", "cd"),
        ('"bank of"', "d"),
        ("“BANK of”", "d"),
        ("keep", "ad"),
        ("keep*", "a"),
        ("*keep*", "ad"),
        ("fog|vault", "bc"),
        ('"my money"|"of fog"', "ab"),
        ("bank* of", "bcd"),
        ("the * keeps", "a"),
        ("-kept", "ad"),
        ('bank -"bank of" -fog', "ac"),
        ("form:banks", "b"),
        ("-form:bank|x", "b"),
        ("YEAR:1995", "b"),
        ("year:1995..2000", "bc"),
        ("year:199*", "ab"),
        ('"my field":a|d', "ad"),
        ("10:30", "c"),
        ("well-kept", "c"),
        ("strasse", "d"),
        ("is:starred is:noted", "c"),
        ("(", ""),
    ],
)
def test_filters(lines, query, found):
    assert "".join(row["id"] for row in lines.concordance_rows("bank", lines.concordance("bank", query))) == found


@pytest.mark.parametrize("query", ['"bank of', "a|", "|", "form:", "genre:news", "is:good", '""', "a*b*c*d*e"])
def test_a_filter_that_cannot_be_understood_says_so(lines, query):
    with pytest.raises(WsdError):
        lines.concordance("bank", query)


@given(st.text(' "|*-:a(\\.é', max_size=12))
def test_any_filter_is_understood_or_refused(lines, query):
    try:
        assert len(lines.concordance("bank", query).lines) <= 4
    except WsdError as error:
        assert "\n" not in str(error)
    else:
        assert bool(list(conditions(query))) == bool(query.strip())


def test_the_command_sorts_shows_guesses_and_writes_lines(corpus, cli, tmp_path):
    where = "concordance", "bank", "-p", corpus.folder, "--filter", "is:unlabelled", "--sort", "form"
    assert "% money" in cli(*where, "-n", 5).stdout
    cli(*where, "-o", "lines.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "lines.csv").read_text())))
    assert [row["target"] for row in rows] == sorted(row["target"] for row in rows)
    assert (rows[-1]["predicted"], rows[-1]["sense"], rows[-1]["source"][:4]) == ("river", "", "item")
    cli("mark", rows[-1]["id"], "--star", "-p", corpus.folder)
    assert corpus.sense_report()[1]["source 1"] == rows[-1]["source"]
    assert "central ~ raised" in cli("collocates", "bank", "-p", corpus.folder).stdout


def test_examples_are_starred_or_else_whole_varied_and_unflagged(tmp_path):
    project = empty(tmp_path)
    texts = [
        "The bank lent her the money for a small house.",
        "The bank lent him the money for a small house.",
        "Every bank in town was closed for the long holiday.",
        "My aunt has worked at that bank since she left school.",
        "Nobody at the bank would answer the telephone that day.",
        "bank charges (see 4.2",
        "The bank " + "and so on " * 20 + "failed.",
    ]
    project.add({"id": str(n), "text": text, "lemma": "bank.n", "sense": "money"} for n, text in enumerate(texts))
    project.mark("4", flag=True)

    def chosen():
        return [texts.index(project.sense_report()[0][f"example {n}"].replace("[[bank]]", "bank")) for n in (1, 2, 3)]

    assert sorted(chosen()) in ([0, 2, 3], [1, 2, 3])
    project.mark("5", star=True)
    assert chosen()[0] == 5
    project.undo()
    assert 5 not in chosen()


@pytest.fixture
def hostile(tmp_path):
    project = empty(tmp_path)
    project.edit_senses.regloss("bank", "money", NASTY)
    rows = (
        {"text": f"{NASTY} bank {n}", "spans": [[len(NASTY) + 1, len(NASTY) + 5]], "lemma": "bank", "pos": "n"}
        for n in range(6)
    )
    project.add(
        row | {"sense": "river" if n else "money", "origin": NASTY, "part": NASTY + "ab"[n % 2]}
        for n, row in enumerate(rows)
    )
    return project


def written(project, path, **options):
    project.write_report(path, by="part", **options)
    return path.read_bytes()


def test_text_stays_text_in_a_page_and_in_markdown(hostile, tmp_path):
    page = written(hostile, tmp_path / "e.html", order=["frequency"]).decode()
    markdown = MarkdownIt().enable("table").render(written(hostile, tmp_path / "e.md", order=["river"]).decode())
    for tree in map(html.fromstring, (page, markdown)):
        assert not tree.xpath("//script | //a | //img | //link | //*[@src or @href]")
        assert NASTY.replace("\x1b", "␛") in tree.text_content()
        assert [each.text_content().split()[1] for each in tree.iter("h2")] == ["river", "money", "part"]
        assert {len(row) for row in tree.iter("tr")} == {4}
    assert "<svg" in page


def test_the_xml_has_what_tei_lex_0_requires(hostile, tmp_path):
    root = etree.fromstring(written(hostile, tmp_path / "e.xml"))

    def find(path):
        return root.xpath(path, namespaces={"t": "http://www.tei-c.org/ns/1.0"})

    assert find(
        "/t:TEI[@type='lex-0']/t:teiHeader[.//t:availability/t:licence][t:profileDesc//t:language[@ident][@role]]"
    )
    assert find("//t:entry[@xml:id][@xml:lang='en']/t:form[@type='lemma']/t:orth/text()") == ["bank"]
    assert len(find("//t:sense[@xml:id][t:usg[@type='frequency']][t:cit[@type='example'][t:bibl]]")) == 2
    assert "".join(find("//t:quote")[0].itertext()) == NASTY.replace("\x1b", "␛") + " bank 0"


def test_the_workbook_has_percentages_wrapped_cells_and_no_formula(hostile, tmp_path):
    header, first, *_ = load_workbook(io.BytesIO(written(hostile, tmp_path / "e.xlsx"))).active.iter_rows()
    cells = {name.value: cell for name, cell in zip(header, first, strict=True)}
    assert (cells["frequency"].number_format, cells["example 1"].alignment.wrap_text) == ("0.0%", True)
    assert {cells[name].data_type for name in ("group", "gloss", "source 1")} == {"s"}


def test_wordnet_senses_go_by_their_words_and_gloss(tmp_path, shared):
    project = Project.create(tmp_path / "p", encoder="none", source="none", analyser="plain")
    project.add({"text": "The bank lent it.", "lemma": "bank.n", "sense": "bank%1:14:00::"})
    project.write_report(path := tmp_path / "e.md")
    assert "## 1. depository financial institution, banking concern\n\na financial institution" in path.read_text()


def test_a_word_without_senses_has_an_empty_report(tmp_path):
    project = Project.create(tmp_path / "p", senses="none", encoder="none")
    project.add([{"text": f"The bank {n}.", "year": n} for n in range(4)], lemmas="bank.n")
    project.write_report(tmp_path / "e.html", by="year")
    assert (project.sense_report(by="year"), project.collocates("bank").senses) == ([], {})


def test_brackets_in_raw_rows_are_text(tmp_path):
    project = empty(tmp_path)
    texts = ["Fix [[name]] at the bank.", "[armhf] Fix the bank [ Burbank ]"]
    project.add([{"text": text} for text in texts], lemmas="bank.n")
    assert sorted((row["text"], row["spans"]) for row in project.next(5)) == [
        (texts[0], [[20, 24]]),
        (texts[1], [[16, 20]]),
    ]


def test_marked_items_know_their_file_and_have_no_rate_even_if_added_with_raw_text(tmp_path):
    project = empty(tmp_path)
    (tmp_path / "a.txt").write_text("The bank shut.")
    for name in "bc":
        (tmp_path / f"{name}.csv").write_text(f"text,lemma,sense\nThe [[bank]] {name}.,bank.n,money\n")
    project.add([tmp_path / name for name in ("b.csv", "a.txt", "c.csv")])
    rows = [row for row in project.sense_report(by="file") if row["sense"] == "money"]
    assert [(row["group"][-5:], row["per million"] is None) for row in rows] == [
        ("a.txt", False),
        ("b.csv", True),
        ("c.csv", True),
    ]
    assert (project.sense_report()[0]["per million"], project.status().covers.of_words) == (None, None)
    assert len(project.concordance("bank", "file:b.*").lines) == 1
