"""Rows as they are, for `tag --rows`: no row is left out, and no cell is changed."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from wsd_tui.domain import Record, WsdError
from wsd_tui.formats import columns, delimited, fields, jsonl, table, wire, xlsx
from wsd_tui.formats.input_file import InputFile, opened
from wsd_tui.formats.reading import Reading, shown
from wsd_tui.formats.recognise import files_in, is_document
from wsd_tui.formats.writing import format_of, output

FORMATS = ("jsonl", "csv", "tsv", "xlsx")


class Row(NamedTuple):
    cells: dict[str, Any]
    text: str | list[Record]  # or the item that it is, if it marks its own target
    from_csv: bool = False


def read(paths: Iterable[Path], reading: Reading) -> Iterator[Row]:
    for file in (file for path in paths for file in ([path] if str(path) == "-" else files_in(path, reading.output))):
        with opened(file, reading) as infile:
            yield from _rows(infile)


def _rows(infile: InputFile) -> Iterator[Row]:
    reading = infile.reading
    if infile.zipped and infile.suffix != ".docx":
        sheet, header = xlsx.tables(infile, senses=False)[0]
        yield from _of_table(infile, header, xlsx.rows(infile, sheet, typed=True))
    elif is_document(infile):
        raise WsdError(f"{infile.name}: a document has no rows; tag it without --rows")
    elif jsonl.recognises(infile):
        has_text = False
        for number, (place, value) in enumerate(jsonl.values(infile)):
            cells = value if isinstance(value, dict) else {"text": value}
            found = fields.match(list(cells), reading.columns)
            has_text |= "text" in found
            if not (has_text or number):
                raise WsdError(f"{place}: no field holds the text; name it with --columns text=NAME")
            yield _row(cells, found, place, reading)
    elif found_header := delimited.find_header(infile, expected=infile.suffix in delimited.SUFFIXES):
        found_rows = _of_table(infile, found_header[1], delimited.rows(infile, *found_header, verbatim=True))
        yield from (row._replace(from_csv=True) for row in found_rows)
    elif "\0" in infile.head:
        raise infile.not_text()
    else:
        infile.recognise("lines")
        yield from (Row({"text": text}, text) for text in (line.rstrip("\r\n") for line in infile.lines()))


def _of_table(infile: InputFile, header: table.Header, rows: table.NumberedRows) -> Iterator[Row]:
    if "text" not in header.found:
        raise WsdError(f"{infile.name}: no column of {shown(header.names)} is the text; give --columns text=HEADER")
    table.check(f"{infile.name}:{header.line}", header, infile.reading, senses=False)
    names = header.names
    names = [f"{name}.{names[:n].count(name)}" if name in names[:n] else name for n, name in enumerate(names)]
    for line, cells in rows:
        place = f"{infile.name}:{line}"
        if line > header.line and any(cell not in ("", None) for cell in cells[len(names) :]):
            infile.reading.bad(
                f"{place}: more cells than the header's {len(names)}; quote text that holds the separator"
            )
        elif line > header.line:
            padded = [*cells, *[""] * len(names)]
            yield _row(dict(zip(names, padded, strict=False)), header.found, place, infile.reading)


def _row(cells: dict[str, Any], found: dict[str, int], place: str, reading: Reading) -> Row:
    values = list(cells.values())
    text = values[found["text"]] if "text" in found else None
    if not isinstance(text, str):
        return Row(cells, "")
    if (
        text.strip()
        and "lemma" in found
        and any(values[found[name]] not in ("", None) for name in {"spans", "start"} & {*found})
    ):
        own = wire.from_fields(columns.divided(list(cells), values, found, reading), place, reading)
        return Row(cells, [each for each in own if isinstance(each, Record)] or text)
    return Row(cells, text)


def write(
    rows: Iterable[tuple[Row, list[dict[str, Any]]]], format: str | None, path: Path | None, *, force: bool
) -> int:
    """Each row with `uses` added, and how many there were. A cell that a CSV file already held is not escaped."""
    format, count, verbatim = format_of(path, format), 0, True
    if format not in FORMATS:
        raise WsdError(f"rows cannot be written as {format}; use one of {', '.join(FORMATS)}")

    def joined() -> Iterator[dict[str, Any]]:
        nonlocal count, verbatim
        for row, uses in rows:
            count, verbatim = count + 1, verbatim and row.from_csv
            yield {"input_uses" if name == "uses" else name: cell for name, cell in row.cells.items()} | {"uses": uses}

    with output(path, force) as stream:
        if format == "jsonl":
            stream.writelines(jsonl.one_line(row).encode() + b"\n" for row in joined())
        elif format == "xlsx":
            xlsx.write(table.of_dicts(joined(), ()), stream)
        else:
            header = next(lines := table.of_dicts(joined(), ()))  # which reads all rows
            delimited.write(chain([header], lines), stream, "," if format == "csv" else "\t", verbatim=verbatim)
    return count
