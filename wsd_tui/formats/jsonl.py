"""JSON Lines, JSON documents, and the JSON file of a TinyDB database."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, BinaryIO

import msgspec

from wsd_tui.domain import Passage, Record, WsdError
from wsd_tui.formats import fields, wire
from wsd_tui.formats.input_file import InputFile
from wsd_tui.formats.reading import Reading, Row, Unreadable

_LINE_SUFFIXES = (".jsonl", ".ndjson")
_START = re.compile(r'\s*+(?:\[\s*+)?\{\s*+["}]|\s*+\[\s*+\]\s*+$')
_WHOLE_LINE = re.compile(r"\s*+\{[^\r\n]*\}[ \t]*+[\r\n]")


def recognises(infile: InputFile) -> bool:
    return infile.suffix in (".json", *_LINE_SUFFIXES) or bool(_START.match(infile.head))


def decoded(text: str, name: str, line: int) -> list[Any]:
    """The JSON values in a text that starts at a line of a file."""
    try:
        return msgspec.json.Decoder().decode_lines(text)
    except RecursionError:
        raise WsdError(f"{name}:{line}: {wire.TOO_DEEP}") from None
    except ValueError as error:
        problem, _, byte = str(error).removeprefix("JSON is malformed: ").partition(" (byte ")
        line += text.rstrip().encode()[: int(byte[:-1]) if byte else None].count(b"\n")
        remedy = "write null for NaN" if re.search(r"[:,\[] ?NaN\b", text) else "correct it"
        raise Unreadable(f"{name}:{line}: not valid JSON ({problem}); {remedy}") from None


def values(infile: InputFile) -> Iterator[tuple[str, Any]]:
    """Each object in a file, after its place."""
    listed = infile.head.lstrip().startswith("[")
    if not listed and (infile.suffix in _LINE_SUFFIXES or _WHOLE_LINE.match(infile.head)):
        infile.recognise("JSON Lines")
        for number, line in enumerate(infile.lines(), 1):
            try:
                found = decoded(line.lstrip("\ufeff").strip(), infile.name, number)
            except WsdError as error:
                infile.reading.bad(str(error))
                continue
            for value in _unwrapped(found, infile.reading):
                yield f"{infile.name}:{number}", value
    else:
        infile.recognise("JSON")
        found = decoded(infile.text(), infile.name, 1)
        for number, value in enumerate(_unwrapped(found, infile.reading), 1):
            yield f"{infile.name}:item {number}", value


def _unwrapped(found: list[Any], reading: Reading) -> Iterator[Any]:
    """The entries of lists, of {"items": [...]} and of TinyDB's {"items": {"1": ...}}."""
    for value in found:
        if isinstance(value, list):
            yield from ({"text": entry} if isinstance(entry, str) else entry for entry in value)
        elif (
            isinstance(value, dict)
            and "text" not in value
            and not fields.match(list(value), reading.columns).keys() & {"id", "text", "lemma", "keyword"}
            and (tables := [table for table in map(_entries, value.values()) if table is not None])
            and (any(tables) or len(tables) == len(value))
        ):
            for table in tables:
                yield from table
        else:
            yield value


def _entries(table: Any) -> list[Any] | None:
    entries = list(table.values()) if isinstance(table, dict) else table
    return entries if isinstance(entries, list) and all(isinstance(one, dict) for one in entries) else None


def read(infile: InputFile) -> Iterator[Record | Passage]:
    found = values(infile)
    if infile.suffix == ".json":  # it may well hold something else, such as a folder's metadata
        opening = list(islice(found, 50))
        columns = infile.reading.columns
        texts = sum(isinstance(v, dict) and fields.holds_items(fields.match(list(v), columns)) for _, v in opening)
        if 2 * texts <= len(opening) > 0:
            raise Unreadable(f"{infile.name}: has no text; name its field with --columns text=NAME")
        found = chain(opening, found)
    for place, value in found:
        yield from wire.from_object(value, place, infile.reading)


def write(rows: Iterable[Row], stream: BinaryIO) -> None:
    for row in rows:
        stream.write(one_line(wire.to_wire(*row)).encode() + b"\n")


def one_line(value: Any) -> str:
    """JSON with no character that a terminal obeys, that XML forbids or that any tool ends a line at."""
    text = msgspec.json.encode(value).decode()
    return re.sub("[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def write_tinydb(rows: Iterable[Row], stream: BinaryIO) -> None:
    # In ASCII, since TinyDB opens its file in the locale's encoding.
    stream.write(b'{"_default": {')
    for number, row in enumerate(rows, 1):
        stream.write(f'{"," if number > 1 else ""}\n"{number}": {json.dumps(wire.to_wire(*row))}'.encode())
    stream.write(b"\n}}\n")
