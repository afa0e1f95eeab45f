"""Markdown, by way of the HTML that it stands for, since it may hold some."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from wsd_tui.domain import Passage
from wsd_tui.formats.documents import html
from wsd_tui.formats.documents.paragraphs import passages
from wsd_tui.formats.input_file import InputFile
from wsd_tui.formats.reading import MAX_DEPTH, MAX_LIGHT_MARKUP

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# What site generators add. Their blocks of code become fences, and their other lines go.
_CODE_TAG = re.compile(r"^[ \t]*(?:\{%-? *(?:end)?highlight\b.*%\}|\{\{< */?highlight\b.*>\}\})[ \t]*$", re.M)
_OTHER_TAG = re.compile(r"^[ \t]*(?::::.*|\{%.*%\}|\{\{[<%].*[>%]\}\}|\{:.*\}|> *\[![A-Z]+\])[ \t]*$", re.M)


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt
    from mdit_py_plugins import admon, deflist, footnote, front_matter

    parser = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 2}).enable(["table", "strikethrough"])
    for plugin in (
        admon.admon_plugin,
        deflist.deflist_plugin,
        footnote.footnote_plugin,
        front_matter.front_matter_plugin,
    ):
        parser.use(plugin)
    return parser


def read(infile: InputFile) -> Iterator[Passage]:
    infile.recognise("Markdown")
    parser = _parser()
    text = _OTHER_TAG.sub("", _CODE_TAG.sub("```", infile.text(MAX_LIGHT_MARKUP)))
    found: dict[str, object] = {}
    tokens = parser.parse(text, found)
    for token in tokens:
        if token.level > MAX_DEPTH:
            raise infile.too_deep()
        if token.type == "html_block" and token.map:
            token.content = f'<hr {html.LINE}="{token.map[0] + 1}">{token.content}'
        elif token.map and token.nesting == 1:
            token.hidden = False  # the paragraphs of a tight list
            token.attrSet(html.LINE, token.map[0] + 1)
    page = parser.renderer.render(tokens, parser.options, found)
    return passages(html.paragraphs(page, infile, own_lines=False), infile)
