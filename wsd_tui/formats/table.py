"""Tables of items or of senses, whether their rows come from CSV or from a workbook."""

import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise, starmap
from typing import Any, NamedTuple

import msgspec

from wsd_tui.domain import Prediction, Record, Sense, Word, WsdError
from wsd_tui.formats import columns, fields, wire
from wsd_tui.formats.reading import Entry, Reading, Row, Unreadable, shown

NumberedRows = Iterable[tuple[int, list[Any]]]
"""The cells of each row, after its line number."""

TITLE_ROWS = 30  # how far down the header may be
_ALWAYS = ("id", "text", "spans", "lemma", "pos", "sense")
_TOTAL = re.compile(r"(?i:(?:grand )?totals?|sum|summe|(?:ins)?gesamt(?:summe|ergebnis)?)(?::? \d.*|:)?")
_AMOUNT = re.compile(r"[\d\s.,%-]+|\d+ (?i:senses|rows|words|lemmas|items)")


class Header(NamedTuple):
    line: int
    names: list[str]
    found: dict[str, int]

    @property
    def holds_items(self) -> bool:
        return fields.holds_items(self.found)

    @property
    def layout(self) -> str:
        named = (f"{field}={shown(self.names[index])}" for field, index in self.found.items())
        return f"{'items' if self.holds_items else 'sense table'} ({', '.join(named)})"


def find_header(rows: NumberedRows, reading: Reading) -> Header | None:
    """The row that names most fields, among those that name enough of them."""
    headers = []
    for line, cells in rows:
        if tuple(cells[: len(_ALWAYS)]) == _ALWAYS and not reading.columns:
            # Our own layout: any other column is the user's, whatever its name suggests.
            found = {field: cells.index(field) for field in fields.WIRE if field in cells}
            return Header(line, list(map(str, cells)), found)
        names = [str(cell).strip() for cell in cells]
        found = fields.match(names, reading.columns)
        defines = "gloss" in found or ("lemma" in found and not found.keys() & {"spans", "start"})
        if fields.holds_items(found) or ("sense" in found and defines):
            headers.append(Header(line, names, found))
    return max(headers, key=lambda header: len(header.found), default=None)


def no_header(name: str, rows: NumberedRows) -> Unreadable:
    widest = max((cells for _, cells in rows), key=lambda cells: sum(map(bool, cells)), default=[])
    return Unreadable(
        f"{name}: no header names a text column, or lemma and sense columns (found {shown(widest)}); "
        "add a header row, or name the columns as in --columns text=HEADER or lemma=HEADER,sense=HEADER"
    )


def read(name: str, header: Header, rows: NumberedRows, reading: Reading, senses: bool) -> Iterator[tuple[str, Entry]]:
    """The entries under a header, each after its place. With `senses`, it must be a sense table."""
    check(f"{name}:{header.line}", header, reading, senses)
    body = _without_total(_body(header, rows), name, reading)
    holds_items = header.holds_items and not senses
    width = len(header.names)
    for line, cells in body if holds_items else _carried_down(body, header.found):
        place = f"{name}:{line}"
        if _filled(cells[width:]):
            reading.bad(f"{place}: more cells than the header's {width}; quote text that holds the separator")
        elif holds_items:
            row = columns.divided(header.names, cells[:width], header.found, reading)
            row.ours["sense"] = _names(row.ours.get("sense"))
            row.extra = {column: str(cell) for column, cell in row.extra.items() if cell != ""}
            yield from ((place, entry) for entry in wire.from_fields(row, place, reading))
        else:
            try:
                yield place, _sense({field: cells[index] for field, index in header.found.items()}, reading)
            except WsdError as error:
                reading.bad(f"{place}: {error}")


def _filled(cells: list[Any]) -> list[str]:
    return [text for cell in cells if (text := str(cell).strip())]


def _body(header: Header, rows: NumberedRows) -> NumberedRows:
    """The rows that hold something, each at least as wide as the header."""
    for line, cells in rows:
        if line <= header.line or not _filled(cells):
            continue
        if [str(cells[0]).lstrip("\ufeff"), *cells[1:]] != header.names:  # joined files repeat it
            yield line, cells + [""] * (len(header.names) - len(cells))


def _without_total(rows: NumberedRows, name: str, reading: Reading) -> NumberedRows:
    """Leave out a last row that sums the table up."""
    above: list[Any] = []
    for row, following in pairwise(chain(rows, [None])):
        assert row is not None
        line, cells = row
        if following is None and _is_total(_filled(cells), _filled(above)):
            reading.left_out.append(f"{name}:{line}: a row of totals")
        else:
            yield row
        above = cells


def _is_total(cells: list[str], above: list[str]) -> bool:
    """A row of totals has rows above it, and is not one more sense of the word "total"."""
    first, *rest = cells
    return bool(above and first not in above and _TOTAL.fullmatch(first) and all(map(_AMOUNT.fullmatch, rest)))


def _carried_down(rows: NumberedRows, found: dict[str, int]) -> NumberedRows:
    """A headword and its part of speech hold for the rows below that leave them blank, as merged cells do."""
    carried = [found[field] for field in ("lemma", "pos") if field in found] if "lemma" in found else []
    above: list[Any] = []
    for line, cells in rows:
        for column in carried:
            if not above or str(cells[column]).strip():
                break  # a new headword does not inherit a part of speech
            cells[column] = above[column]
        above = cells
        yield line, cells


def check(place: str, header: Header, reading: Reading, senses: bool) -> None:
    for theirs in reading.columns.values() if header.holds_items else ():
        if not fields.match(header.names, {"tokens": theirs}).keys() >= {"tokens"}:
            raise WsdError(f"{place}: no column {shown(theirs)} in {shown(header.names)}; correct --columns")
    for index in header.found.values():
        if header.names.count(header.names[index]) > 1:
            raise WsdError(f"{place}: two columns are called {shown(header.names[index])}; rename one")
    if senses and "sense" not in header.found:
        raise WsdError(f"{place}: no column of senses; name it as in --columns sense=HEADER")


def _names(cell: Any) -> Any:
    """A cell holds one sense, or several as a JSON list."""
    if isinstance(cell, str) and cell.startswith('["'):
        with suppress(ValueError):
            return msgspec.json.decode(cell, type=list[str])
    return cell


def _sense(ours: dict[str, Any], reading: Reading) -> Sense:
    word: Word = reading.words[0] if "lemma" not in ours and len(reading.words) == 1 else wire.word_of(ours)
    name = wire.name_of(ours["sense"])
    if not word.lemma or not name:
        raise WsdError(f"has no {'sense' if word.lemma else 'lemma'}; fill it in, or delete the row")
    examples = re.split(r"[|\r\n]", str(ours.get("examples") or ours.get("text", "")))
    return Sense(
        *word,
        name,
        gloss=" ".join(str(ours.get("gloss", "")).split()),
        examples=tuple(filter(None, map(str.strip, examples))),
        shared=wire.is_true(ours.get("shared")),
    )


def _flat(record: Record, prediction: Prediction | None) -> dict[str, Any]:
    row = wire.to_wire(record, prediction)
    if record.item.tokens:
        del row["tokens"]
    if len(record.senses) == 1 and _names(row["sense"]) != row["sense"]:
        row["sense"] = [row["sense"]]
    return row


def cells(rows: Iterable[Row]) -> Iterator[Sequence[Any]]:
    """A header and a row for each item."""
    return of_dicts(starmap(_flat, rows), _ALWAYS)


def of_dicts(rows: Iterable[dict[str, Any]], first: Sequence[str]) -> Iterator[Sequence[Any]]:
    """A header that begins with `first`, and the rows. They wait on disk until every column is known."""
    names = dict.fromkeys(first)
    with tempfile.TemporaryFile() as spool:
        count = 0
        for row in rows:
            names |= dict.fromkeys(row)
            pickle.dump(row, spool)
            count += 1
        spool.seek(0)
        body = (pickle.load(spool) for _ in range(count))
        yield from chain([list(names)], ([_cell(row.get(name)) for name in names] for row in body))


def _cell(value: Any) -> Any:
    return msgspec.json.encode(value).decode() if isinstance(value, list | dict | bool) else value
