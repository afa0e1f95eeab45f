"""Documents as people have them: whole sentences of prose, and nothing from code or menus."""

import io
import subprocess
import sys
import textwrap
import zipfile

import docx
import layouts
import pytest
from fpdf import FPDF
from hypothesis import given
from hypothesis import strategies as st

from wsd_tui import Project
from wsd_tui.domain import Word, WsdError
from wsd_tui.formats import Reading, read, reading
from wsd_tui.text import sentences
from wsd_tui.text.finder import Finder

SENTENCES = [
    "The council said that it would hear every tenant in all North Kent before it asked the bank for a loan.",
    "See para. 4 of the rules, which say that a well-known bank must keep approx. ten clerks in each of its halls.",
    "Nobody at the bank would say why.",
]


@pytest.fixture
def uses(tmp_path):
    """The sentences in which "bank" is found, in a file with some content."""

    def find(content, name="a.txt", places=False, **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        items = Finder([Word("bank", "n")], "en").find(read([path], Reading(**options)))
        return [(item.origin.rpartition(":")[2], item.text) if places else item.text for item in items]

    return find


@pytest.mark.parametrize("suffix", layouts.SUFFIXES)
def test_every_format_gives_the_same_sentences(uses, tmp_path, suffix):
    layouts.write(tmp_path / f"a{suffix}", [" ".join(SENTENCES)] * 45, "bank")
    assert uses(None, f"a{suffix}") == SENTENCES * 45


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.txt", "Title\n\nIt rained. The\nbank shut, and `bank` is its code. A bank\nopened.", 3),
        (
            "a.md",
            "---\ntitle: bank\n---\nIt rained. The\n[bank](x/bank) shut, and `bank` is its code. A *bank*\nopened.",
            4,
        ),
        (
            "a.rst",
            "T\n=\n\n.. function:: bank(a)\n\n   It rained. The\n"
            "   `bank <x>`_ shut, and :func:`bank` is its code. A bank\n   opened.",
            6,
        ),
        (
            "a.html",
            "<title>bank</title>\n<p>\nIt rained. The\n"
            "<a href=bank>bank</a> shut, and <code>bank</code> is its code. A bank<br>opened.",
            3,
        ),
    ],
)
def test_markup_goes_and_inline_code_stays_but_is_no_target(uses, name, content, line):
    code = "`bank`" if name == "a.txt" else "bank"
    first = f"The bank shut, and {code} is its code."
    assert uses(content, name, places=True) == [(str(line), first), (str(line + 1), "A bank opened.")]


@pytest.mark.parametrize(
    "furniture",
    [
        "<nav>Our bank is here.</nav>",
        "<div class='sidebar'><p>Our bank is here.</p></div>",
        "<div role=navigation>Our bank is here.</div>",
        "<ul><li><a href=x>The bank</a></ul>",
        "<header>Our bank is here.</header><footer>Our bank is here.</footer>",
        "<script>bank</script><style>.bank {}</style><!-- bank --><p hidden>A bank.</p>",
    ],
)
def test_a_pages_furniture_is_left_out(uses, furniture):
    page = f"<!doctype html><body>{furniture}<p>It rained. The bank<sup><a href=n>1</a></sup> shut.</p>"
    assert uses(page, "page") == ["The bank shut."]


@pytest.mark.parametrize(
    "code",
    [
        "    bank = open_bank(3)\n    print(bank)",
        "    bank open now",
        "$ bank --open",
        "```\nThe bank is shut.\n```",
        "int main() {\n  // Open the bank.\n  open(bank);\n}",
        "| bank | 3 |\n| loan | 4 |",
        "The bank . . . . . . . . 14",
    ],
)
def test_code_in_plain_text_is_left_out(uses, code):
    assert uses(f"Type this:\n\n{code}\n\n    The bank shut, as a quotation says.\n") == [
        "The bank shut, as a quotation says."
    ]


@given(st.integers(30, 100), st.sampled_from(["", "    ", "> "]), st.sampled_from(["", "- ", "12. "]))
def test_any_margin_and_indent(tmp_path_factory, width, indent, bullet):
    wrapped = textwrap.fill(
        " ".join(SENTENCES), width, initial_indent=indent + bullet, subsequent_indent=indent + " " * len(bullet)
    )
    path = tmp_path_factory.getbasetemp() / "wrapped.txt"
    path.write_text(f"Title\n=====\n\n- one\n- two\n\n{wrapped}\n")
    assert [passage.text for passage in read([path])] == ["Title", "one", "two", *SENTENCES]


def test_headlines_stay_apart_and_lines_can_be_told(uses):
    headlines = [f"Town bank warns after record flood number {n}" + "?" * (n % 9 == 7) for n in range(40)]
    assert uses("\n".join(headlines)) == headlines
    assert uses("we saw the\nbank", lines="wrapped") == ["we saw the bank"]
    assert uses("We saw the\nbank.\nbank = 3", lines="separate") == ["bank.", "bank = 3"]


@pytest.mark.parametrize(
    ("language", "broken", "joined"),
    [
        ("en", "inter-\nest", "interest"),
        ("en", "bank-\nruptcy", "bankruptcy"),
        ("en", "well-\nknown", "well-known"),
        ("en", "bank-\nowned", "bank-owned"),
        ("en", "Anglo-\nSaxon", "Anglo-Saxon"),
        ("en", "pre-\nand post-war", "pre- and post-war"),
        ("en", "ban\xad\nker", "banker"),
        ("de", "Garten-\nbank", "Gartenbank"),
        ("zh", "银\n行", "银行"),
    ],
)
def test_words_broken_at_the_end_of_a_line(tmp_path, language, broken, joined):
    (path := tmp_path / "a.md").write_text(f"A {broken} here.", "utf-8")
    assert [passage.text for passage in read([path], Reading(language))] == [f"A {joined} here."]


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "It is in para. 4 of the act.| Smith et al. [2011] say so.| It weighs approx. Ten tons."),
        ("en", "I use .NET daily.| We keep misc. papers, e.g. The Times.| It shut.|Nobody came."),
        ("en", "We sat on the bank.| 20 people came.| It is written in C.| The rest is by Dr. A. Lee."),
        ("en", '"It was left open.| Then it shut.| "We saw it.'),
        ("en", "the bank shut .| he said so ."),
        ("de", "Sie stellt im 4. Quartal ein.| Er kam 1990.| Er wurde 4.| Dann ging er, vgl. Abs. 3."),
        ("hr", "Došao je 4. svibnja.| Otišao je."),
        ("zh", "我去银行。|他也去了。"),
    ],
)
def test_where_sentences_end(language, marked):
    assert sentences.split(marked.replace("|", ""), language) == [part.strip() for part in marked.split("|")]


@given(st.text(' .!?"«aB4\n(…。', max_size=40))
def test_cutting_loses_no_character(text):
    assert "".join("".join(sentences.split(text, "de")).split()) == "".join(text.split())


def test_text_without_punctuation_stays_small(tmp_path):
    text = "and then we went down to the bank once more " * 2000
    (tmp_path / "a.txt").write_text(text)
    project = Project.create(tmp_path / "p", senses="none", encoder="none")
    assert project.add(tmp_path / "a.txt", lemmas="bank.n").hits == {"bank.n": {"bank": 2000}}
    assert sum(file.stat().st_size for file in tmp_path.glob("p/items/*/*")) < 20 * len(text)


def test_word_reads_changes_as_accepted_and_tables_too(uses, tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("The ")
    for change, text in (("w:del", "old bank "), ("w:ins", "new bank ")):
        paragraph._p.append(wrapper := docx.oxml.OxmlElement(change))
        wrapper.append(paragraph.add_run(text)._r)
    paragraph.add_run("shut.")
    document.add_table(1, 1).cell(0, 0).text = "A bank opened."
    document.save(tmp_path / "a.docx")
    found = uses(None, "a.docx", places=True)
    assert found == [("paragraph 1", "The new bank shut."), ("paragraph 2", "A bank opened.")]


def pdf(*pages, password=None):
    document = FPDF()
    document.set_font("Times", size=11)
    if password:
        document.set_encryption(password, password)
    for lines in pages:
        document.add_page()
        for y, size, text in lines:
            document.set_font_size(size)
            document.text(25, y, text)
    return bytes(document.output())


def test_a_sentence_runs_past_a_footnote_a_page_number_and_a_running_head(uses):
    first = "It rained all day. The men who built the old wall had long feared that the"
    head = (15, 9, "A history of the bank")
    pages = [head, (250, 11, first), (262, 8, "A note on it."), (285, 11, "1")], [head, (35, 11, "bank would shut.")]
    assert uses(pdf(*pages), "a.pdf", places=True) == [("page 1", first[19:] + " bank would shut.")]


def zipped(**sizes):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for size in sizes.values():
            archive.writestr("word/document.xml", "")
            archive.infolist()[-1].file_size = size
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", lambda: pdf([], []), "no text.*OCR"),
        ("a.pdf", lambda: pdf([(30, 11, "A bank.")], password="x"), "locked"),
        ("a.pdf", lambda: pdf([(30, 11, "A bank.")])[:200], "damaged"),
        ("a.pdf", lambda: pdf(*[[]] * (reading.MAX_PAGES + 1)), "over 5,000 pages"),
        ("a.docx", lambda: zipped(body=0), "damaged"),
        ("a.docx", lambda: zipped(body=reading.MAX_MARKUP + 1), "over 64 MB"),
        ("a.md", lambda: "a" * (reading.MAX_LIGHT_MARKUP + 1), "over 8 MB"),
        ("a.md", lambda: ">" * 500 + " A bank.", "too deep"),
        ("a.html", lambda: "<div>" * 5000 + "A bank.", "too deep"),
        ("a.rst", lambda: "\n\n".join(" " * n + "A bank." for n in range(400)), "too deep"),
    ],
    ids=range(10),
)
def test_refusals_name_the_cause(uses, name, content, cause):
    with pytest.raises(WsdError, match=f"{name}: .*{cause}"):
        uses(content(), name)


def test_restructuredtext_takes_in_no_other_file(uses, tmp_path):
    (tmp_path / "secret.txt").write_text("The bank is secret.")
    assert uses(f".. include:: {tmp_path / 'secret.txt'}\n\nThe bank shut.", "a.rst") == ["The bank shut."]


def test_a_folder_of_manuals(cli, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "a.md").write_text("# The bank\n\nThe old bank shut. We sat on the bank.\n\n    bank = 1\n")
    (folder / "scan.pdf").write_bytes(pdf([]))
    (folder / "site.js").write_text("// The bank is shut.\n")
    (folder / "index.json").write_text('[{"bank": 1}]')
    (folder / "sizes.csv").write_text("bank,size\n1,2\n")
    cli("init", "--senses", "none", "--encoder", "none")
    said = cli("add", "docs", "--top", "1").stdout
    for part in (
        "a.md: Markdown",
        "scan.pdf: ",
        "site.js: ",
        "index.json: ",
        "sizes.csv: ",
        "1 blocks of",
        "1 uses in head",
    ):
        assert part in said
    assert [row["text"] for row in cli("export", "--all").rows()] == ["The old bank shut.", "We sat on the bank."]
    assert "Added 1 pool item, 2 already there" in cli("add", "docs", "--lemma", "bank").stdout


def test_help_and_opening_load_no_reader(project):
    script = f"""if 1:
        import sys
        import wsd_tui.cli.app, wsd_tui.tui.app, wsd_tui.session.session
        from wsd_tui import Project
        Project.open({str(project.folder)!r}).next()
        print(*sys.modules)"""
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"docutils", "docx", "pypdfium2", "mdit_py_plugins", "langcodes", "lxml"}.isdisjoint(loaded)
