"""Writing items and reports: to standard output, or to a file that appears whole or not at all."""

import io
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from wsd_tui.domain import WsdError
from wsd_tui.files import replacing
from wsd_tui.formats import conllu, delimited, jsonl, keys, senseval, table, xlsx
from wsd_tui.formats.reading import Row, shown

Writer = Callable[[Iterable[Row], BinaryIO], None]

_TABLES: dict[str, Callable[[Iterable[Sequence[Any]], BinaryIO], None]] = {
    "csv": delimited.write,
    "tsv": partial(delimited.write, delimiter="\t"),
    "xlsx": xlsx.write,
}


def _as_table(name: str) -> Writer:
    return lambda rows, stream: _TABLES[name](table.cells(rows), stream)


WRITERS: dict[str, Writer] = {
    "jsonl": jsonl.write,
    **{name: _as_table(name) for name in _TABLES},
    "senseval": senseval.write,
    "conllu": conllu.write,
    "tinydb": jsonl.write_tinydb,
    "key": keys.write,
}
_BY_SUFFIX = {f".{name}": name for name in WRITERS} | {".xml": "senseval", ".json": "tinydb", ".ndjson": "jsonl"}
_NEVER_TEXT = (".gz", ".zip", ".xls", ".ods", ".doc", ".docx", ".odt", ".pdf")
_CONTROL = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f\x7f]|\r(?!\n)|\xc2[\x80-\x9f]")


def _check_suffix(path: Path, suffixes: Collection[str]) -> None:
    if path.suffix and path.suffix.lower() not in suffixes:
        raise WsdError(f"{path}: cannot write {path.suffix} files; use one of {', '.join(suffixes)}")


class _Terminal(io.BytesIO):
    """Standard output where a person reads it. A terminal would obey the control characters in their text."""

    def write(self, data: Any) -> int:
        sys.stdout.buffer.write(_CONTROL.sub("\ufffd".encode(), bytes(data)))
        return len(data)


def format_of(path: Path | None, format: str | None) -> str:
    """The one that was named, or else the suffix's."""
    path = None if path == Path("-") else path
    if path and (not format or path.suffix.lower() in _NEVER_TEXT):
        _check_suffix(path, _BY_SUFFIX)
    format = format or _BY_SUFFIX.get(path.suffix.lower() if path else "", "jsonl")
    if format not in WRITERS:
        raise WsdError(f"{shown(format)} is not a format; use one of {', '.join(WRITERS)}")
    if format == "xlsx" and path is None and sys.stdout.isatty():
        raise WsdError("a workbook cannot be shown in a terminal; name a file with -o")
    return format


def write(rows: Iterable[Row], format: str | None, path: Path | None, *, force: bool = False) -> int:
    """Write items with their labels and predictions, and count them. No path means standard output."""
    format, path = format_of(path, format), None if path == Path("-") else path
    count = 0

    def counted() -> Iterator[Row]:
        nonlocal count
        for row in rows:
            count += 1
            yield row

    with output(path, force) as stream:
        if format == "senseval" and path:
            key = path.with_suffix(".key") if path.suffix.lower() == ".xml" else Path(f"{path}.key")
            with output(key, force) as key_stream:
                senseval.write(counted(), stream, key_stream)
                stream.flush()  # a full disk must show before the key is in place
        else:
            WRITERS[format](counted(), stream)
    return count


def write_table(
    header: Sequence[str], rows: Iterable[Sequence[Any]], path: Path | None, *, force: bool = False
) -> None:
    """Write a report as CSV, TSV or xlsx, as the file's name says."""
    if path:
        _check_suffix(path, [f".{name}" for name in _TABLES])
    writer = _TABLES.get(path.suffix.lower()[1:] if path else "", delimited.write)
    with output(path, force) as stream:
        writer([header, *rows], stream)


@contextmanager
def output(path: Path | None, force: bool) -> Iterator[BinaryIO]:
    if path is None or path == Path("-"):
        sys.stdout.flush()
        yield _Terminal() if sys.stdout.isatty() else sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        if path.exists() and not path.is_file():
            raise WsdError(f"{path}: is a folder or a device; name a file")
        if path.exists() and not force:
            raise WsdError(f"{path}: already exists; choose another name, or replace it with --force")
        with replacing(path.resolve()) as stream:
            yield stream
    except OSError as error:
        raise WsdError(f"{path}: {error.strerror or error}; nothing was written, so try another place") from None
