"""reStructuredText, with the roles and directives that Sphinx adds and docutils does not know."""

import re
import textwrap
from collections.abc import Iterator
from functools import cache
from typing import Any

from wsd_tui.domain import Passage
from wsd_tui.formats.documents.paragraphs import CODE, Paragraph, as_code, is_all_code, numbered, passages
from wsd_tui.formats.input_file import InputFile
from wsd_tui.formats.reading import MAX_DEPTH, MAX_LIGHT_MARKUP, Unreadable
from wsd_tui.text.spelling import word_set

_MOST_MARKS = 5000
_ROLE = re.compile(r":([\w:.+-]+):`[~!]?(.*?)(\s*<[^<>]+>)?`", re.DOTALL)
_PROSE_ROLES = word_set("term dfn abbr guilabel menuselection index")
_DIRECTIVE = re.compile(r"\.\. +([\w:.-]+) ?::(.*)")
_NO_PROSE = re.compile(
    "code|test|literal|include|toctree|contents|math|graph|uml|mermaid|plot|production|python|console|prompt|raw"
    "|highlight|index|summary|table|image|meta|role|exec|output|jupyter"
)
_TEXT_AT_ONCE = word_set("seealso todo impl-detail")  # these have no arguments before their text
_INLINE_CODE = word_set("literal math option_string option_argument")
_CODE_BLOCKS = word_set("literal_block doctest_block math_block")
_UNSEEN = word_set("comment substitution_definition raw footnote_reference label image target")
_HEADINGS = word_set("title subtitle rubric term field_name")


@cache
def _settings() -> Any:
    from docutils.frontend import get_default_settings
    from docutils.parsers.rst import Parser

    settings = get_default_settings(Parser)
    # A document may name other files and addresses to take in. None is read.
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5
    settings.syntax_highlight = "none"
    return settings


def read(infile: InputFile) -> Iterator[Passage]:
    infile.recognise("reStructuredText")
    text = infile.text(MAX_LIGHT_MARKUP)
    _check_size(text, infile)
    try:
        found = list(_Document(infile).paragraphs(text, 0, 0))
    except RecursionError:
        raise infile.too_deep() from None
    return passages(found, infile)


def _check_size(text: str, infile: InputFile) -> None:
    """The time that docutils takes grows with the square of a line's length, and of a paragraph's markup."""
    marks = 0
    for number, line in numbered(1, text):
        marks = marks + line.count("*") + line.count("`") if line.strip() else 0
        if len(line.expandtabs()) > _settings().line_length_limit or marks > _MOST_MARKS:
            raise Unreadable(f"{infile.name}:{number}: too long a line or paragraph for reStructuredText; split it")


class _Document:
    def __init__(self, infile: InputFile) -> None:
        self._source = infile
        self._substitutions: dict[str, Any] = {}
        self._line = 1  # some nodes have none

    def paragraphs(self, text: str, lines_before: int, depth: int) -> Iterator[Paragraph]:
        from docutils.parsers.rst import Parser
        from docutils.utils import new_document

        document = new_document(self._source.name, _settings())
        Parser().parse(text, document)
        self._substitutions |= document.substitution_defs
        return self._blocks(document, lines_before, depth)

    def _blocks(self, parent: Any, lines_before: int, depth: int) -> Iterator[Paragraph]:
        from docutils.nodes import TextElement

        if depth > MAX_DEPTH:
            raise self._source.too_deep()
        for node in parent.children:
            if node.tagname == "system_message":
                yield from self._unknown(node, lines_before, depth)
            elif node.tagname in _CODE_BLOCKS:
                self._source.reading.passed[CODE] += 1
            elif node.tagname in _UNSEEN:
                continue
            elif not isinstance(node, TextElement):
                yield from self._blocks(node, lines_before, depth + 1)
            elif not is_all_code(text := self._inline(node)):
                if node.line:
                    self._line = lines_before + node.line - (node.tagname == "title")  # its line is its underline's
                yield Paragraph(numbered(self._line, text), node.tagname in _HEADINGS)

    def _unknown(self, message: Any, lines_before: int, depth: int) -> Iterator[Paragraph]:
        """The prose in a directive that docutils has refused, which it quotes in its message."""
        quoted = message.children[-1]
        directive = _DIRECTIVE.match(quoted.astext()) if quoted.tagname == "literal_block" else None
        if directive is None:
            return
        if _NO_PROSE.search(directive[1]):
            self._source.reading.passed[CODE] += "code" in directive[1]
            return
        _, *lines = quoted.astext().split("\n")
        start = lines_before + message.get("line", 1)
        if directive[1] in _TEXT_AT_ONCE:
            body, start = directive[2].strip() + "\n" + textwrap.dedent("\n".join(lines)), start - 1
        elif directive[1].startswith(("version", "deprecated")):
            body = textwrap.dedent("\n".join(lines))
        else:
            arguments = next((index for index, line in enumerate(lines) if not line.strip()), len(lines))
            body, start = textwrap.dedent("\n".join(lines[arguments:])), start + arguments
        if body.strip():
            yield from self.paragraphs(body, start, depth + 1)

    def _inline(self, node: Any) -> str:
        if node.tagname == "#text":
            return str(node.astext())
        if node.tagname in _UNSEEN and not (node.tagname == "target" and node.children):
            return ""
        if node.tagname in _INLINE_CODE:
            return as_code(node.astext())
        if node.tagname == "substitution_reference":
            replacement = self._substitutions.get(node["refname"])
            return str(replacement.astext()) if replacement else as_code(node.astext())
        if node.tagname == "problematic" and (role := _ROLE.fullmatch(node.astext())):
            is_prose = role[1] in _PROSE_ROLES or (role[3] and role[1] in ("ref", "doc"))
            return role[2] if is_prose else as_code(role[2])
        text = ""
        for child in node.children:
            text = text.rstrip(" ") if child.tagname == "footnote_reference" else text + self._inline(child)
        return text
