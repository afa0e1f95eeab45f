"""CSV and TSV."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, BinaryIO

from wsd_tui.domain import WsdError
from wsd_tui.formats import table
from wsd_tui.formats.input_file import InputFile
from wsd_tui.formats.reading import MAX_LINE, Entry, shown

SUFFIXES = (".csv", ".tsv")
_DELIMITERS = {",": "CSV", "\t": "TSV", ";": "CSV with semicolons", "|": "CSV with bars"}
# An apostrophe keeps a spreadsheet from running a cell. Those already there get one more, to undo it by.
_FORMULA = re.compile(r"'*+(?:[\t\r]|\s*+[=+\-@])")


def _rows(
    lines: Iterable[str], name: str, *, verbatim: bool = False, **dialect: Any
) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))
    reader = csv.reader(lines, **dialect)
    line = 1
    try:
        for cells in reader:
            yield (
                line,
                cells
                if verbatim
                else [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells],
            )
            line = reader.line_num + 1
    except csv.Error as error:
        raise WsdError(
            f"{name}:{line}: quotation marks do not pair up ({shown(str(error))}); "
            "put the cell in quotes, and double those inside it"
        ) from None


def _top(infile: InputFile, delimiter: str) -> list[tuple[int, list[str]]]:
    lines = io.StringIO(infile.head[:100_000], newline="")
    return list(islice(_rows(lines, infile.name, delimiter=delimiter, skipinitialspace=True), table.TITLE_ROWS))


def find_header(infile: InputFile, expected: bool) -> tuple[str, table.Header] | None:
    """The delimiter and the header. Unless a table is expected, prose must not pass for one."""
    tops = {delimiter: _top(infile, delimiter) for delimiter in _DELIMITERS}
    candidates = []
    for delimiter, top in tops.items():
        header = table.find_header(top, infile.reading)
        if header and (expected or _tabular(header, top, _spaced(infile, delimiter, header))):
            candidates.append((delimiter, header))
    if expected and not candidates:
        raise table.no_header(infile.name, [top[0] for top in tops.values() if top])
    return max(candidates, key=lambda pair: (len(pair[1].found), len(pair[1].names)), default=None)


def _spaced(infile: InputFile, delimiter: str, header: table.Header) -> bool:
    """Whether a space follows every delimiter of the header."""
    line = next(islice(io.StringIO(infile.head, newline=""), header.line - 1, None))
    return line.count(f"{delimiter} ") >= len(header.names) - 1 > 0


def _tabular(header: table.Header, top: list[tuple[int, list[str]]], spaced: bool) -> bool:
    if spaced:  # as in "words, sentences, and more"
        return len(header.found) == len(header.names)
    widths = [len(cells) for line, cells in top if line > header.line and cells]
    regular = 2 * widths.count(len(header.names)) > len(widths)
    if len(header.found) > 1:
        return regular or len(header.found) >= min(3, len(header.names))
    return regular and header.line == 1 and len(header.names) > 1 and len(set(widths)) == 1


def _quoted(infile: InputFile) -> bool:
    """Whether a TSV file quotes its cells. Many do not, and their sentences may start with a quote."""
    for ending in ("", '"') if infile.continues else ("",):  # the head may end inside a quoted cell
        with suppress(csv.Error):
            list(csv.reader(io.StringIO(infile.head + ending, newline=""), delimiter="\t", strict=True))
            return True
    return False


def rows(infile: InputFile, delimiter: str, header: table.Header, *, verbatim: bool = False) -> table.NumberedRows:
    infile.recognise(f"{_DELIMITERS[delimiter]}, {header.layout}")
    return _rows(
        (line if number >= header.line else "" for number, line in enumerate(infile.lines(), 1)),
        infile.name,
        delimiter=delimiter,
        verbatim=verbatim,
        strict=True,
        # Otherwise a space at the start of a cell is text, which offsets count.
        skipinitialspace=_spaced(infile, delimiter, header),
        quoting=csv.QUOTE_MINIMAL if delimiter != "\t" or _quoted(infile) else csv.QUOTE_NONE,
    )


def read(infile: InputFile, delimiter: str, header: table.Header, senses: bool) -> Iterator[tuple[str, Entry]]:
    return table.read(infile.name, header, rows(infile, delimiter, header), infile.reading, senses)


def write(lines: Iterable[Sequence[Any]], stream: BinaryIO, delimiter: str = ",", *, verbatim: bool = False) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(stream), delimiter=delimiter)
    for cells in lines:
        runs = (not verbatim and isinstance(cell, str) and _FORMULA.match(cell) for cell in cells)
        writer.writerow([f"'{cell}" if would_run else cell for cell, would_run in zip(cells, runs, strict=True)])
