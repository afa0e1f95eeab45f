"""Word documents. They have no lines or pages until they are printed, so a place is the number of a paragraph."""

import io
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from wsd_tui.domain import Passage
from wsd_tui.formats.documents.code import is_code
from wsd_tui.formats.documents.paragraphs import CODE, MENUS, MONOSPACED, Paragraph, as_code, passages
from wsd_tui.formats.input_file import InputFile
from wsd_tui.formats.reading import MAX_MARKUP, Unreadable

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# Deleted and moved text, and the second copy that Word keeps of a text box.
_GONE = (f"{_W}del", f"{_W}moveFrom", "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")
_CODE_STYLE = re.compile(r"\bcode|source text|verbatim|preformatted|listing|macro|teletype", re.I)
_HEADING_STYLE = re.compile("heading|title|caption", re.I)
_CONTENTS_STYLE = re.compile(r"(?:toc|contents|index) \d", re.I)


class _Style(NamedTuple):
    name: str = ""
    font: str = ""


class _Run(NamedTuple):
    text: str
    named_code: bool  # by its style
    monospaced: bool


def read(infile: InputFile) -> Iterator[Passage]:
    infile.recognise("Word")
    data, sizes = infile.archive
    if sum(size for name, size in sizes.items() if name.endswith(".xml")) > MAX_MARKUP:
        raise infile.too_large(MAX_MARKUP)
    try:
        found = list(_paragraphs(data))
    except Exception:  # python-docx has no error class: damage surfaces as whatever it breaks
        raise Unreadable(f"{infile.name}: the document is damaged; open it and save it again as docx") from None
    return passages(_prose(found, infile), infile, "paragraph ")


def _paragraphs(data: io.BytesIO) -> Iterator[tuple[str, list[_Run]]]:
    """The name of each paragraph's style, and its runs. Footnotes follow the body, and running heads are left."""
    import docx
    from docx.oxml import parse_xml

    document = docx.Document(data)
    styles = {style.style_id: style for style in document.styles}

    @cache
    def style_of(style_id: str | None) -> _Style:
        style: Any = styles.get(style_id or "")
        name, font = style.name or "" if style else "", ""
        for _ in range(20):  # styles may be based on each other in a circle
            if style is not None and not font:
                font, style = style.font.name or "", style.base_style
        return _Style(name, font)

    notes = [rel.target_part.blob for rel in document.part.rels.values() if rel.reltype.endswith("notes")]
    parts: list[Any] = [document.element, *map(parse_xml, notes)]
    for part in parts:
        for paragraph in part.iter(f"{_W}p"):
            if next(paragraph.iterancestors(*_GONE), None) is not None:
                continue
            outer, runs = style_of(paragraph.style), []
            for run in paragraph.iter(f"{_W}r"):
                if next(run.iterancestors(f"{_W}p", *_GONE)) is paragraph:
                    inner = style_of(run.style)
                    font = (run.rPr is not None and run.rPr.rFonts_ascii) or inner.font or outer.font
                    runs.append(_Run(run.text, bool(_CODE_STYLE.search(inner.name)), bool(MONOSPACED.search(font))))
            yield outer.name, runs


def _prose(found: list[tuple[str, list[_Run]]], infile: InputFile) -> Iterator[Paragraph]:
    runs = [run for _, each in found for run in each]
    # In a typescript, the font says nothing.
    typed = sum(len(run.text) for run in runs if run.monospaced) > 0.9 * sum(len(run.text) for run in runs)
    in_code = False
    for number, (style, each) in enumerate(found, 1):
        text = "".join(as_code(r.text) if r.named_code or (r.monospaced and not typed) else r.text for r in each)
        if not text.strip():
            continue
        was_in_code = in_code
        in_code = bool(_CODE_STYLE.search(style)) or is_code(text.strip())
        if in_code:
            infile.reading.passed[CODE] += not was_in_code
        elif _CONTENTS_STYLE.fullmatch(style):
            infile.reading.passed[MENUS] += 1
        else:
            yield Paragraph([(number, line) for line in text.split("\n")], bool(_HEADING_STYLE.search(style)))
