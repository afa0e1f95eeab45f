"""Web pages, without their menus, scripts and footers."""

import re
from collections.abc import Iterator
from typing import Any

from wsd_tui.domain import Passage
from wsd_tui.formats.documents.code import is_code
from wsd_tui.formats.documents.paragraphs import CODE, MENUS, Paragraph, as_code, is_all_code, is_closed, passages
from wsd_tui.formats.input_file import InputFile
from wsd_tui.formats.reading import MAX_MARKUP, MAX_NESTING
from wsd_tui.text.spelling import word_set

LINE = "data-wsd-line"  # in HTML that was made from another format: the line in that one

_HEADINGS = word_set("h1 h2 h3 h4 h5 h6 dt th caption summary")
_BLOCKS = _HEADINGS | word_set("""
    html body main article section div p blockquote address center ul ol dl li dd table tr td hr figure figcaption
    details fieldset form header aside
""")
_INLINE_CODE = word_set("code tt kbd samp var math")
_CODE_BLOCKS = word_set("pre xmp listing")
_UNSEEN = word_set("head script style noscript template svg iframe object select textarea button dialog rt")
_MENU_TAGS = word_set("nav footer menu")
_MENU_ROLES = word_set("navigation banner contentinfo search menu menubar complementary")
_MENU_NAME = re.compile(
    r"(?:(?:site|page|main|top|side|md|wy|mw)[-_]?)?(?:nav|navbar|navigation|nav(?:header|footer)|menu|sidebar"
    r"|sphinxsidebar|footer|breadcrumbs?|toc|toctree-wrapper|related|cookies?(?:[-_]\w+)?|masthead|editsection)",
    re.I,
)
_CODE_CLASSES = word_set("literal filename command envar")
_CODE_BLOCK_CLASSES = word_set("programlisting screen cmdsynopsis funcsynopsis listingblock code codeblock sourcecode")
_MARK_CLASSES = word_set("headerlink footnote-reference footnote-ref footnote-backref footnoteref sr-only")
_HIDDEN = re.compile(r"display\s*:\s*none")


def read(infile: InputFile) -> Iterator[Passage]:
    infile.recognise("HTML")
    return passages(paragraphs(infile.text(MAX_MARKUP), infile), infile)


def paragraphs(html: str, infile: InputFile, own_lines: bool = True) -> list[Paragraph]:
    """Unless a page has its `own_lines`, those in the LINE attributes count."""
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True)
    root: Any = etree.fromstring(html.encode(), parser)
    if root is None:
        return []
    page = _Page(infile, own_lines, len(root.xpath("string(body)")))
    page.visit(root, 0)
    page.end_paragraph()
    return page.paragraphs


class _Page:
    def __init__(self, infile: InputFile, own_lines: bool, size: int) -> None:
        self.paragraphs: list[Paragraph] = []
        self._source, self._own_lines, self._size = infile, own_lines, size
        self._line = 1
        self._lines: list[tuple[int, list[str]]] = []
        self._linked = 0  # characters of the paragraph that are in links
        self._in_link = self._in_heading = self._in_code = False
        self._after_break = False

    def visit(self, element: Any, depth: int) -> None:
        if depth > MAX_NESTING:
            raise self._source.too_deep()
        tag, classes = element.tag, set(element.get("class", "").lower().split())
        if self._own_lines:
            self._line = max(self._line, element.sourceline or 0)
        elif element.get(LINE, "").isdecimal():
            self._line = int(element.get(LINE))
        if self._is_unseen(element, classes):
            self._line += sum(text.count("\n") for text in element.itertext())
        elif self._is_code_block(element, classes):
            self._leave_out(element, CODE)
        elif self._is_menu(element, classes):
            self._leave_out(element, MENUS)
        elif tag == "br":
            self._line_break()
        else:
            self._enter(element, classes, depth)

    def _enter(self, element: Any, classes: set[str], depth: int) -> None:
        tag, outer = element.tag, (self._in_link, self._in_heading, self._in_code)
        if tag in _BLOCKS:
            self.end_paragraph()
        self._in_link |= tag == "a" and "href" in element.attrib
        self._in_heading |= tag in _HEADINGS
        self._in_code |= tag in _INLINE_CODE or (tag not in _BLOCKS and not classes.isdisjoint(_CODE_CLASSES))
        self._write(element.text)
        for child in element:
            self.visit(child, depth + 1)
            self._write(child.tail)
        if tag in _BLOCKS:
            self.end_paragraph()
        self._in_link, self._in_heading, self._in_code = outer

    @staticmethod
    def _is_unseen(element: Any, classes: set[str]) -> bool:
        """True also of the mark of a footnote, which is no part of its sentence."""
        if element.tag in _UNSEEN or "hidden" in element.attrib or _HIDDEN.search(element.get("style", "")):
            return True
        return not classes.isdisjoint(_MARK_CLASSES) or (element.tag == "sup" and element.find(".//a") is not None)

    @staticmethod
    def _is_code_block(element: Any, classes: set[str]) -> bool:
        if "fragment" in classes:  # Doxygen's name for one
            return element.find("div[@class='line']") is not None
        return element.tag in _CODE_BLOCKS or (element.tag in _BLOCKS and not classes.isdisjoint(_CODE_BLOCK_CLASSES))

    def _is_menu(self, element: Any, classes: set[str]) -> bool:
        if element.tag in _MENU_TAGS or element.get("role") in _MENU_ROLES:
            return True
        if element.tag in ("header", "aside"):  # an article's own, or a note in the text, is part of it
            inside = next(element.iterancestors("article", "main", "section"), None) is not None
            return not inside and element.get("role") != "note"
        if element.tag not in ("div", "ul", "ol", "table", "td", "p"):
            return False
        named = any(map(_MENU_NAME.fullmatch, [*classes, element.get("id", "")]))
        # A name may also tell of a menu beside the text, or be that of a section about menus.
        return named and "section" not in classes and len(element.xpath("string()")) < 0.9 * self._size

    def _leave_out(self, element: Any, why: str) -> None:
        self.end_paragraph()
        self._source.reading.passed[why] += 1
        self._line += sum(text.count("\n") for text in element.itertext())

    def _line_break(self) -> None:
        """A <br> may wrap a sentence, so the text after it decides. Two of them end a paragraph."""
        if self._after_break:
            self.end_paragraph()
        self._after_break = True

    def _write(self, text: str | None) -> None:
        for number, part in enumerate(text.split("\n") if text else ()):
            self._line += number > 0
            if self._after_break and part.strip():
                if part.lstrip()[0].islower():
                    self._lines.append((self._line, []))
                else:
                    self.end_paragraph()
                self._after_break = False
            if number or not self._lines:
                self._lines.append((self._line, []))
            self._lines[-1][1].append(as_code(part) if self._in_code else part)
            self._linked += len(part.strip()) if self._in_link else 0

    def end_paragraph(self) -> None:
        lines = [(line, "".join(parts)) for line, parts in self._lines]
        text = " ".join(" ".join(part for _, part in lines).split())
        if text and self._linked > 0.8 * len(text) and not is_closed(text) and not self._in_heading:
            self._source.reading.passed[MENUS] += 1
        elif text and (is_all_code(text) or is_code(text)):
            self._source.reading.passed[CODE] += not self._in_heading
        elif text:
            self.paragraphs.append(Paragraph(lines, self._in_heading))
        self._lines, self._linked, self._after_break = [], 0, False
