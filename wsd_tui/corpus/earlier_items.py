"""Recognising a use that the project already holds in a sentence that was cut differently.

An item is known by its sentence. When sentences come out otherwise, after an upgrade or with another `--lines`, adding
a file again would ask for its labels again. So the earlier item stands for the new one.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wsd_tui.domain import Item, Lines, Role, Word
from wsd_tui.store.items import Items
from wsd_tui.store.store import Store
from wsd_tui.text.forms import form_of
from wsd_tui.text.spelling import shared_start

RULES = 2  # raise it with any change to how text is cut into sentences
_CONTEXT = 60  # letters on either side that are compared
_NEAR = 12  # lines
# What a reader of plain text kept, and a reader of markup leaves out.
_MARKUP = re.compile(r"\]\([^()\s]*\)|<[^<>]*>|:[\w:]+:(?=`)|&\w+;|\[\^?#?\d*\]_?|^\s*\d+[.)]\s|[\W_]")


class _Side(NamedTuple):
    letters: str  # from the target outwards, into the neighbouring sentence
    own: int  # how many of them are in its own sentence


class _Use(NamedTuple):
    left: _Side
    right: _Side
    form: str
    file: str
    line: int
    id: str
    key: str

    @classmethod
    def of(cls, item: Item) -> _Use:
        start, end = item.spans[0][0], item.spans[-1][1]
        left = _side(_letters(item.text[:start])[::-1], _letters(item.before)[::-1])
        right = _side(_letters(item.text[end:]), _letters(item.after))
        file, _, line = item.origin.rpartition(":")
        place = Path(file).name, int(line) if line.isdecimal() else 0
        return cls(left, right, form_of(item), *place, item.id, item.key)


def _letters(text: str) -> str:
    return _MARKUP.sub("", text).casefold()


def _side(own: str, neighbour: str) -> _Side:
    return _Side((own + neighbour)[:_CONTEXT], min(len(own), _CONTEXT))


def _same(old: _Use, new: _Use) -> bool:
    """The shorter sentence lies in the longer. Unless they have one place, its neighbour must go on as that does."""
    if old.form.casefold() != new.form.casefold() or new.id not in ("", old.id):
        return False
    near = old.file == new.file and abs(old.line - new.line) <= _NEAR
    for ours, theirs in ((old.left, new.left), (old.right, new.right)):
        shorter, longer = sorted([ours.own, theirs.own])
        if shared_start(ours.letters, theirs.letters) < (shorter if near else min(longer, shorter + 10)):
            return False
    return True


class EarlierItems:
    """One lemma's earlier items: those in the project, and the labelled ones of adds that were taken back."""

    def __init__(self, store: Store, lemma: str, role: Role, lines: Lines | None) -> None:
        adds = [add for add in store.all_adds(lemma) if add.role == role and (add.rules, add.lines) != (RULES, lines)]
        live = {add.file for add in adds if store.live(add)}
        labelled = {key for word in Word(lemma).siblings() if adds for key in store.ledger(word).judgements}
        gone = {add.file for add in adds if labelled and store.item_files.holds(add.file)} - live
        self._items = Items(store.item_files, sorted(live | gone))
        records = [
            Items(store.item_files, sorted(live)).records(),
            Items(store.item_files, sorted(gone)).records(labelled),
        ]
        self._uses = [_Use.of(record.item) for each in records for record in each]
        self._keys = {use.key for use in self._uses}
        self._taken: set[int] = set()
        # In these orders, the uses that are most like a new one on either side stand next to its place.
        self._orders = [
            sorted((use.left.letters, number) for number, use in enumerate(self._uses)),
            sorted((use.right.letters, number) for number, use in enumerate(self._uses)),
        ]

    def earlier(self, item: Item) -> Item | None:
        """The stored item that is this use, unless it is this very item."""
        if not self._uses:
            return None
        new = _Use.of(item)
        for number in sorted(
            self._candidates(new), key=lambda n: (self._uses[n].key != new.key, abs(self._uses[n].line - new.line))
        ):
            old = self._uses[number]
            if number not in self._taken and _same(old, new) and (old.key == new.key or new.key not in self._keys):
                self._taken.add(number)
                return None if old.key == new.key else self._items.get([old.key])[0]
        return None

    def _candidates(self, new: _Use) -> Iterator[int]:
        for order, side in zip(self._orders, (new.left, new.right), strict=True):
            place = bisect_left(order, (side.letters, 0))
            yield from (number for _, number in order[max(place - 4, 0) : place + 12])
