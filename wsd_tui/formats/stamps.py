"""The stamp on an exported row. It tells, when the row comes back, how old its label is and what was edited."""

import re
from typing import NamedTuple, Self

from wsd_tui.domain import Record, digest

FIELD = "label_stamp"
MARKS = ("judgement", "ruling", "disputed", "ask_again")  # what else an export says of a row
_WRITTEN = re.compile(r"([jr])([0-9a-f]{1,15})-([0-9a-f]{6})([0-9a-f]{4})([0-9a-f]{4})([01])")


def _of_label(record: Record) -> str:
    return digest(sorted(name.casefold() for name in record.senses), record.outcome)[:6]


def _of_note(note: str) -> str:
    return digest(note.split())[:4]  # a spreadsheet may change its line ends


class Stamp(NamedTuple):
    ruling: bool
    place: int  # of the label in the order of events; 0 if the row has none
    label: str  # these two are hashes of what was exported
    note: str
    flag: bool

    @classmethod
    def of(cls, record: Record, place: int, ruling: bool) -> Self:
        return cls(ruling, place, _of_label(record), _of_note(record.note), record.flag)

    @classmethod
    def parse(cls, text: object) -> Self | None:
        found = _WRITTEN.fullmatch(str(text).strip().lower())
        if not found or found[5] != digest(found[1], found[2])[:4]:  # dragging a cell down counts its digits up
            return None
        return cls(found[1] == "r", int(found[2], 16), found[3], found[4], found[6] == "1")

    def __str__(self) -> str:
        kind, place = "r" if self.ruling else "j", f"{self.place:x}"
        return f"{kind}{place}-{self.label}{self.note}{digest(kind, place)[:4]}{self.flag:d}"

    def same_label(self, record: Record) -> bool:
        return self.label == _of_label(record)

    def same_note(self, record: Record) -> bool:
        return self.note == _of_note(record.note)
