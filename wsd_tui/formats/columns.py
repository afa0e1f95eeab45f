"""Dividing a row into our fields and the user's own. A column may have one of our names and mean something else."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any

from wsd_tui.formats import fields
from wsd_tui.formats.reading import Reading

_WIRE = frozenset(fields.WIRE)
_OFFSET = re.compile(r"\s*-?\d+(\.0+)?\s*")
_OF_A_TEXT = ("text", "id", "before", "after", "origin", "tokens")
_SPELT_BY_US = (*_OF_A_TEXT, "spans", "lemma", "pos", "left", "right")


@dataclass
class Fields:
    ours: dict[str, Any]  # by our names for them
    extra: dict[str, Any]  # by their own
    as_text: Fields | None = None  # the row as a text to search, should its columns not be what they seem


def _not_kept(names: Container[str]) -> frozenset[str]:
    return _WIRE.union(fields.DETAILS) if "predicted" in names else _WIRE


def of_object(value: dict[str, Any], reading: Reading) -> Fields:
    names = list(value)
    if "text" in value and "spans" in value and "lemma" in value and not reading.columns:
        # Our own layout: any other field is the user's, whatever its name suggests.
        if not reading.keep_columns:
            return Fields(dict(value), {name: other for name, other in value.items() if name not in _not_kept(value)})
        found = {name: index for index, name in enumerate(names) if name in _WIRE}
    else:
        found = fields.match(names, reading.columns)
    return divided(names, list(value.values()), found, reading)


def divided(names: list[str], values: list[Any], found: Mapping[str, int], reading: Reading) -> Fields:
    """`found` has the index of each field that the names suggest."""
    used = _WIRE
    if "spans" not in found:
        used |= {"start", "end", "keyword"} if "text" in found else {"left", "keyword", "right"}
    ours = {field: values[index] for field, index in found.items() if field in used}
    if "text" in ours and "lemma" not in ours:
        for field in _impostors(ours, reading):
            del ours[field]

    def others(taken: set[int]) -> dict[str, Any]:
        return {name: values[index] for index, name in enumerate(names) if name and index not in taken}

    if not reading.keep_columns:
        extra = others({found[field] for field in ours})
        return Fields(ours, {name: value for name, value in extra.items() if name not in _not_kept(names)})
    is_item = not ours.keys().isdisjoint(["lemma", "spans", "start", "keyword"])
    spelt = _SPELT_BY_US if is_item else _OF_A_TEXT
    extra = others({found[field] for field in ours if field in spelt or (field == "keyword" and "text" not in ours)})
    if "lemma" in names:  # an item, as we write them: its label is not passed on, nor an earlier guess
        stale = ("sense", "outcome", *(("predicted", "confidence", *fields.DETAILS) if "predicted" in names else ()))
        return Fields(ours, {name: value for name, value in extra.items() if name not in stale})
    if "text" not in ours or reading.columns.keys() - {"text", "id"}:
        return Fields(ours, extra)
    bare = {field: ours[field] for field in ("text", "id") if isinstance(ours.get(field), str | int)}
    return Fields(ours, extra, Fields(bare, others({found[field] for field in bare})))


def _impostors(ours: dict[str, Any], reading: Reading) -> list[str]:
    """The fields that cannot be what they are called, such as a `start` that holds a date."""
    found: list[str] = []
    offsets = [field for field in ("start", "end") if field in ours]
    if len(offsets) == 1 or not all(_OFFSET.fullmatch(str(ours[field] or 0)) for field in offsets):
        found += offsets
    form = str(ours.get("keyword") if "keyword" in ours else "").strip()
    in_text = form.casefold() in str(ours["text"]).casefold() and any(map(str.isalpha, form))
    if form and not (in_text and (not reading.keep_columns or reading.known(form))):
        found.append("keyword")
    return found
