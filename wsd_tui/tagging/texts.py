"""Whole texts as passages, and what is found in those as uses with offsets into the text as it was given."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from wsd_tui.domain import Item, Passage, Prediction, Record, WsdError
from wsd_tui.formats.documents.paragraphs import with_neighbours
from wsd_tui.formats.wire import LONG_PASSAGE, guess_fields
from wsd_tui.text import sentences

Text = str | list[Record]
"""Raw, or with its targets marked."""

_BROKEN = re.compile("[\ud800-\udfff]")
_PARAGRAPH = re.compile(r"\S[^\n]*(?:\n[^\S\n]*\S[^\n]*)*")


def as_text(value: object, number: int) -> str:
    """A missing value or a number, as a column may hold, has no word in it."""
    if isinstance(value, bytes | Mapping | list | tuple) or hasattr(value, "as_py"):
        raise WsdError(f"text {number} is of type {type(value).__name__}; give strings, such as one column of a table")
    return str(value) if isinstance(value, str) else ""


def entries(text: Text, number: int, language: str) -> Iterator[Passage | Record]:
    """Each has the text's number and its own offset as its origin."""
    if not isinstance(text, str):
        yield from (replace(record, item=replace(record.item, origin=f"{number} 0")) for record in text)
        return
    text = text if text.isascii() else _BROKEN.sub("\ufffd", text)
    if len(text) <= LONG_PASSAGE:
        yield from [Passage(text.strip(), origin=f"{number} {len(text) - len(text.lstrip())}")] * bool(text.strip())
        return
    yield from with_neighbours(
        Passage(paragraph[0][start:end], origin=f"{number} {paragraph.start() + start}")
        for paragraph in _PARAGRAPH.finditer(text)
        for start, end in sentences.spans(re.sub(r"\s", " ", paragraph[0]), language)
    )


def use(item: Item, prediction: Prediction) -> tuple[int, dict[str, Any]]:
    """A use as a dict, after the number of its text."""
    number, offset = map(int, item.origin.split())
    spans = [[offset + start, offset + end] for start, end in item.spans]
    place = {"start": spans[0][0], "end": spans[-1][1], "spans": spans, "form": item.form}
    return number, place | {"lemma": item.lemma, "pos": item.pos} | guess_fields(prediction, every=True)
