"""Answer keys: a line for each instance, with its id and its senses."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

from wsd_tui.domain import Outcome, Record, WsdError
from wsd_tui.formats.input_file import InputFile, opened
from wsd_tui.formats.reading import Row
from wsd_tui.formats.wire import name_of

SUFFIXES = (".key", ".key.txt")
_OUTCOMES: dict[str, Outcome] = {"U": "none", "P": "not-word"}  # unassignable, proper name
_WEIGHT = re.compile(r"/(\d+|\d*\.\d+)$")
_NO_WEIGHT = re.compile(r"/(0+|0*\.0+)$")


def label(answers: Iterable[str]) -> dict[str, Any]:
    """The senses that answers name, or else the outcome, as fields of a Record."""
    names = list(dict.fromkeys(filter(None, map(name_of, answers))))
    senses = tuple(name for name in names if name not in _OUTCOMES)
    if senses:
        return {"senses": senses}
    return {"outcome": _OUTCOMES[names[0]]} if names else {}


def answers(record: Record) -> list[str]:
    """A label as a key spells it."""
    names = record.senses or [name for name, outcome in _OUTCOMES.items() if outcome == record.outcome]
    return [spelt(name) for name in names]


def spelt(name: str) -> str:
    return re.sub("[\\s\0-\x1f\x7f-\x9f\ufffe\uffff]", "_", name)


class Key:
    """The answers to one corpus file, and the ids of its instances."""

    def __init__(self, infile: InputFile, or_only_one: bool = False) -> None:
        self._reading, self._name = infile.reading, infile.name
        self._lines: dict[tuple[str, ...], list[str]] = {}
        self._groups: dict[str, set[str]] = {}  # what stands before each id
        self._uses: Counter[str] = Counter()
        self._answered = False
        self.path = (self._reading.key or _beside(infile.path, or_only_one)) if self._reading.labels else None
        if self.path:
            with opened(self.path, self._reading) as key:
                for line in key.lines():
                    parts = line.partition("!!")[0].split()
                    if len(parts) > 1:
                        self._lines.setdefault((parts[0], parts[1]), []).extend(parts[2:])
                        self._lines[parts[0],] = parts[1:]
                        self._groups.setdefault(parts[1], set()).add(parts[0])
            self._reading.keys_read.add(self.path.resolve())

    @property
    def described(self) -> str:
        return f", key {self.path.name}" if self.path else ""

    def answers(self, group: str, instance: str, inline: Iterable[str] = ()) -> list[str]:
        """The answers to an instance of a lexelt or a text. Its own yield only to a key that was named."""
        if not self._reading.labels:
            return []
        listed = self._lines.get((group, instance)) or self._lines.get((instance,), [])
        if not listed and len(groups := self._groups.get(instance, ())) == 1:  # "art" for the lexelt "art.n"
            listed = self._lines[*groups, instance]
        self._answered |= bool(listed)
        listed = [_WEIGHT.sub("", answer) for answer in listed if not _NO_WEIGHT.search(answer)]
        return (listed or list(inline)) if self._reading.key else (list(inline) or listed)

    def unique(self, instance: str) -> str:
        """An id as it is, or numbered if the file has used it before."""
        self._uses[instance] += 1
        return f"{instance}#{self._uses[instance]}" if instance and self._uses[instance] > 1 else instance

    def check_used(self) -> None:
        if self.path and not self._answered:
            problem = f"{self.path}: answers no instance of {self._name}; give that file's own key"
            if self._reading.key:
                raise WsdError(problem)
            if self._lines:
                self._reading.left_out.append(f"{problem} with --key")


def _beside(path: Path | None, or_only_one: bool) -> Path | None:
    if path is None:
        return None
    name = path.name.removesuffix(".gz")
    stem = Path(name).stem.removesuffix(".data")
    for candidate in (f"{name}.key", f"{stem}.key", f"{stem}.gold.key.txt", f"{stem}.key.txt"):
        if path.with_name(candidate).is_file():
            return path.with_name(candidate)
    others = list(path.parent.glob("*.key")) if or_only_one else []
    return others[0] if len(others) == 1 else None


def write(rows: Iterable[Row], stream: BinaryIO) -> None:
    for record, prediction in rows:
        names = answers(record) if prediction is None else [spelt(prediction.predicted or "U")]
        if names and (prediction or not record.machine):  # a key could not mark a machine's label
            stream.write(f"{spelt(record.item.id or record.item.key)} {' '.join(names)}\n".encode())
