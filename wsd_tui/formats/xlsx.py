"""Excel workbooks."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time
from itertools import islice
from typing import Any, BinaryIO

from wsd_tui.domain import WsdError
from wsd_tui.formats import table
from wsd_tui.formats.input_file import InputFile
from wsd_tui.formats.reading import Entry, shown

_MAX_ROWS, _MAX_CELL = 1_048_576, 32_767  # Excel's own limits
_WIDE = ("text", "gloss", "example", "left", "right")
# A workbook spells a character that XML would lose as _x001B_.
_TO_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ESCAPED = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_")


class Percentage(float):
    """A share that a workbook shows as a percentage."""


@contextmanager
def _refusing_damage(infile: InputFile) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and such, which we do not read
            yield
    except WsdError:
        raise
    except Exception:  # openpyxl has no error class: damage surfaces as whatever it breaks
        raise WsdError(f"{infile.name}: the workbook is damaged; open it and save it again as xlsx") from None


def _value(cell: Any, typed: bool) -> Any:
    """A cell as it is shown. A date stays one, since it may be a sense name that Excel took for a date."""
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value)
    if typed:
        return value
    if type(value) in (int, float):
        digits = re.fullmatch(r"0+(?:\.(0+))?", cell.number_format or "")
        if digits:
            padded = f"{value:0{len(digits[0])}.{len(digits[1] or '')}f}"
            if float(padded) == value:
                return padded
        return str(value).removesuffix(".0")
    return value if isinstance(value, date | time) else "" if value is None else str(value)


def rows(infile: InputFile, sheet: Any, *, typed: bool = False) -> Iterator[tuple[int, list[Any]]]:
    """Unless `typed`, a number is the text that it is shown as."""
    sheet.reset_dimensions()  # other programs often state them wrongly
    numbered = enumerate(islice(sheet.iter_rows(), _MAX_ROWS), 1)
    while True:
        with _refusing_damage(infile):
            batch = [(line, [_value(cell, typed) for cell in cells]) for line, cells in islice(numbered, 100)]
        if not batch:
            return
        yield from batch


def tables(infile: InputFile, senses: bool) -> list[tuple[Any, table.Header]]:
    """The sheets to read, with their headers."""
    from openpyxl import load_workbook

    (data, _), reading = infile.archive, infile.reading
    with _refusing_damage(infile):
        sheets = load_workbook(data, read_only=True, data_only=True, keep_links=False).worksheets
    if reading.sheet is not None:
        titles = [sheet.title for sheet in sheets]
        sheets = [sheet for sheet in sheets if sheet.title.strip().lower() == reading.sheet.strip().lower()]
        if not sheets:
            raise WsdError(f"{infile.name}: no sheet {shown(reading.sheet)}; give one of {shown(titles)}")
    tops = [(sheet, list(islice(rows(infile, sheet), table.TITLE_ROWS))) for sheet in sheets]
    found = [(sheet, header) for sheet, top in tops if (header := table.find_header(top, reading))]
    if not found:
        raise table.no_header(infile.name, [row for _, top in tops for row in top])
    found.sort(key=lambda pair: (pair[0].sheet_state != "visible", pair[1].holds_items == senses))
    # Senses are often kept on a sheet for each part of speech; a second sheet of items is often a copy.
    inventory = [pair for pair in found if pair[0].sheet_state == "visible" and not pair[1].holds_items]
    chosen = inventory if senses and inventory else found[:1]
    infile.recognise(f"xlsx, sheet {', '.join(shown(sheet.title) for sheet, _ in chosen)}, {chosen[0][1].layout}")
    others = [sheet for sheet, header in found if (sheet, header) not in chosen]
    reading.left_out += [f"{infile.name}: sheet {shown(other.title)}; read it with --sheet" for other in others]
    return chosen


def read(infile: InputFile, senses: bool) -> Iterator[tuple[str, Entry]]:
    chosen = tables(infile, senses)
    for sheet, header in chosen:
        name = f"{infile.name}[{sheet.title}]" if len(chosen) > 1 else infile.name
        yield from table.read(name, header, rows(infile, sheet), infile.reading, senses)


def write(lines: Iterable[Sequence[Any]], stream: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet("wsd-tui")
    sheet.freeze_panes = "A2"

    wrapped = Alignment(wrap_text=True, vertical="top")

    def styled(value: Any, line: int) -> Any:
        if isinstance(value, Percentage):
            cell = WriteOnlyCell(sheet, float(value))
            cell.number_format = "0.0%"
            return cell
        return text(value, line) if isinstance(value, str) else value

    def text(value: str, line: int) -> Any:
        value = _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        if len(value) > _MAX_CELL or line > _MAX_ROWS:
            raise WsdError(f"row {line}: Excel holds {_MAX_ROWS:,} rows and {_MAX_CELL:,} characters a cell; use CSV")
        cell = WriteOnlyCell(sheet, value)
        cell.data_type, cell.number_format = "s", "@"  # text, also once it is edited
        if len(value) > 14:
            cell.alignment = wrapped
        return cell

    try:
        for line, cells in enumerate(lines, 1):
            for column, name in enumerate(cells if line == 1 else (), 1):
                sheet.column_dimensions[get_column_letter(column)].width = 70 if name.startswith(_WIDE) else 14
            sheet.append([styled(cell, line) for cell in cells])
    except BaseException:
        sheet.close()
        raise
    book.save(stream)
