"""The same paragraphs laid out as each kind of document, among lists, code and page furniture."""

import html
import re
import textwrap

SUFFIXES = (".txt", ".md", ".html", ".rst", ".docx", ".pdf")
MARK = "zqz"  # every line of code and of furniture has this, so that a use from there can be told


def code(word):
    return [f"def {MARK}_total({word}):", f"    {MARK} = {word} + 1  # add the {word} up", f"    return {word}, {MARK}"]


def write(path, paragraphs, word, font=None):
    """`word` goes into the code, the menus and the running heads. A PDF needs a font's file for more than Latin-1."""
    sections = [
        (f"Part {number}", paragraphs[start : start + 3]) for number, start in enumerate(range(0, len(paragraphs), 3))
    ]
    if path.suffix == ".docx":
        _word(path, sections, word)
    elif path.suffix == ".pdf":
        _pdf(path, sections, word, font)
    else:
        writer = {".txt": _text, ".md": _markdown, ".html": _html, ".rst": _rst}[path.suffix]
        path.write_text("\n\n".join(writer(sections, word)) + "\n", "utf-8")
    return path


def _fill(text, width=72, **options):
    return textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False, **options)


def _emphasised(text, word, before, after):
    return re.sub(rf"(?<= ){word}(?= )", before + word + after, text, count=1)


def _escaped(text):
    return re.sub(r"([!-/:-@\[-`{-~])", lambda mark: mark[0] if mark[0] in ",'\"?;%/$" else "\\" + mark[0], text)


def _text(sections, word):
    for number, (title, (*body, last)) in enumerate(sections):
        yield f"{title}\n{'=' * len(title)}"
        yield from (_fill(paragraph, 60 + number % 3 * 9) for paragraph in body)
        yield "- one\n- two\n" + _fill(last, initial_indent="- ", subsequent_indent="  ")
        yield textwrap.indent("\n".join(code(word)), "    ")


def _markdown(sections, word):
    for title, (*body, last) in sections:
        yield f"## {title}"
        yield from (_fill(_emphasised(_escaped(paragraph), word, "**", "**")) for paragraph in body)
        yield "- one\n- two\n" + _fill(_escaped(last), initial_indent="- ", subsequent_indent="  ")
        yield "\n".join(["```python", *code(word), "```"])


def _rst(sections, word):
    for title, (*body, last) in sections:
        yield f"{title}\n{'=' * len(title)}"
        yield from (_fill(_emphasised(_escaped(paragraph), word, "*", "*")) for paragraph in body)
        yield "- one\n- two\n" + _fill(_escaped(last), initial_indent="- ", subsequent_indent="  ")
        yield ".. code-block:: python\n\n" + textwrap.indent("\n".join(code(word)), "   ")


def _html(sections, word):
    yield f"<!DOCTYPE html><html><head><meta charset='utf-8'><script>let {word} = {MARK};</script></head><body>"
    yield f"<nav><a href='/'>The {word} of {MARK}</a></nav>"
    for title, (*body, last) in sections:
        yield f"<h2>{title}</h2>"
        yield from (f"<p>{_fill(_emphasised(html.escape(each), word, '<b>', '</b>'))}</p>" for each in body)
        yield f"<ul><li>one<li>two<li>{html.escape(last)}</ul>"
        yield "<pre>" + "\n".join(code(word)) + "</pre>"
    yield f"<footer>This {word} belongs to {MARK}.</footer></body></html>"


def _word(path, sections, word):
    import docx

    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = f"The {word} of {MARK}"
    for title, (*body, last) in sections:
        document.add_heading(title, 2)
        for paragraph in body:
            written = document.add_paragraph()
            for number, part in enumerate(paragraph.partition(word)):
                written.add_run(part).bold = number == 1
        for point in ("one", "two", last):
            document.add_paragraph(point, "List Bullet")
        for line in code(word):
            document.add_paragraph().add_run(line).font.name = "Consolas"
    document.save(path)


def _pdf(path, sections, word, font):
    from fpdf import FPDF

    family = "body" if font else "Times"

    class Manual(FPDF):
        def header(self):
            self.set_font(family, size=9)
            self.cell(0, 14, f"The {word} of {MARK}", new_x="LMARGIN", new_y="NEXT")

        def footer(self):
            self.set_y(-14)
            self.set_font(family, size=9)
            self.cell(0, 8, f"Page {self.page_no()}", align="C")

    pdf = Manual()
    pdf.set_margins(28, 12)
    if font:
        pdf.add_font(family, fname=font)
    pdf.add_page()

    def put(text, face=family, size=11, gap=3):
        pdf.set_font(face, size=size)
        pdf.multi_cell(0, 5, text, new_x="LMARGIN", new_y="NEXT")
        pdf.ln(gap)

    for title, (*body, last) in sections:
        put(title, size=14)
        for paragraph in body:
            put(paragraph)
        put("- one\n- two\n- " + last)
        put("\n".join(code(word if word.isascii() else "x")), "Courier", 10)
    pdf.output(path)
