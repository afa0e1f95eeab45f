"""What divides a corpus: the fields that came with its items, and their files and folders."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from pathlib import PurePath
from typing import NamedTuple, Self

from wsd_tui.domain import Item, WsdError, some

PLACES = ("file", "folder")
NO_VALUE = "(none)"
_NUMBER = re.compile(r"-?\d{1,15}(?:[.,]\d{1,9})?")
_DATES = (
    re.compile(r"(?P<year>\d{4})[-/](?P<month>\d\d?)(?:[-/]\d\d?(?:[T ].*)?)?"),
    re.compile(r"\d\d?\.(?P<month>\d\d?)\.(?P<year>\d{4})"),
    re.compile(r"\d\d?/\d\d?/(?P<year>\d{4})"),  # which of the others is the month depends on the country
)


class NoSuchField(WsdError):
    def __init__(self, name: str, there: list[str]) -> None:
        super().__init__(f"no item has a field '{name}'; there are {some(there, 20)}")
        self.name = name


def file_of(origin: str) -> str:
    return origin.rpartition(":")[0] or origin


def names(items: Iterable[Item]) -> list[str]:
    found = dict.fromkeys(name for item in items for name in item.extra or ())
    return [*(name for name in found if name != "sentence_id"), *(name for name in PLACES if name not in found)]


def known(name: str, items: Iterable[Item]) -> str:
    """A field's name as the items spell it."""
    there = names(items)
    for each in sorted(there, key=name.__ne__):
        if each.casefold() == name.casefold():
            return each
    raise NoSuchField(name, there)


def of_file(field: str, file: str) -> str:
    return file if field == "file" else str(PurePath(file).parent) if field == "folder" and file else ""


def value(item: Item, field: str) -> str:
    if item.extra and field in item.extra:
        return "" if item.extra[field] is None else str(item.extra[field]).strip()
    return of_file(field, file_of(item.origin))


def number(text: str) -> Decimal | None:
    """A number, or a date's year."""
    date = _date(text)
    return Decimal(date["year"]) if date else Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _date(text: str) -> re.Match[str] | None:
    return next(filter(None, (shape.fullmatch(text) for shape in _DATES)), None)


def natural(text: str) -> list[object]:
    """A key by which "part 2" comes before "part 10"."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d{1,18})", text.casefold()))]


class Group(NamedTuple):
    position: float | None  # on an axis, if the field has an order
    name: str


class Division(NamedTuple):
    field: str
    group: Callable[[str], Group]  # of a value

    @classmethod
    def parse(cls, spec: str, items: list[Item]) -> Self:
        """From "genre", "year:10", "date:year" or "date:month"."""
        name, colon, step = (spec, "", "") if spec in names(items) or ":" not in spec else spec.rpartition(":")
        field, step = known(name.strip(), items), step.strip().lower()
        width = Decimal(1) if step in ("year", "month") else number(step)
        if colon and not (width and width > 0):
            raise WsdError(f"'{step}' is no range; write {field}:10 for numbers or years, or {field}:month for dates")

        def group(text: str) -> Group:
            at, date = number(text), _date(text)
            if not text or (at is None and not colon):
                return Group(None, text or NO_VALUE)
            if at is None or (step == "month" and not (date and "month" in date.groupdict())):
                raise WsdError(f"the {field} '{text}' is no number or date such as 2024-03-31; give {field} alone")
            if step == "month" and date:
                return Group(float(at) + (int(date["month"]) - 1) / 12, f"{at}-{int(date['month']):02}")
            if not colon and not date:
                return Group(float(at), f"{at.normalize():f}")
            size = width or Decimal(1)
            start = (at / size).to_integral_value("ROUND_FLOOR") * size
            last = start + size - (size % 1 == 0)
            return Group(float(start), f"{start:f}" if last == start else f"{start:f}–{last:f}")

        return cls(field, group)
