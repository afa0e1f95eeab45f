"""Taking in a copy of the project that was labelled elsewhere."""

import shutil
from collections import defaultdict
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import NamedTuple

from wsd_tui import settings
from wsd_tui.domain import WsdError
from wsd_tui.files import replacing
from wsd_tui.project.workspace import Workspace, some
from wsd_tui.store.events import Add, Define, Judge, Undo, by_clock
from wsd_tui.store.store import Store


class Change(NamedTuple):
    event: Judge | Define
    subject: Hashable
    value: object

    def rank(self) -> tuple[object, ...]:
        """The copies' logical clocks have run apart, so the time of day decides. Any edit beats a sense as it came."""
        return not (isinstance(self.event, Define) and self.event.setup), self.event.time, by_clock(self.event)


def _changes(store: Store, other: Store) -> dict[Hashable, list[Change]]:
    """For each person's answer, each ruling and each sense, what only `store` did to it, oldest first."""
    changes = [
        Change(e, (e.judgement.item, None if e.ruling else e.judgement.annotator), e.judgement.label)
        for e in store.events(Judge)
        if e.judgement.label
    ]
    changes += [Change(e, (e.word.lemma, e.sense.id), e.sense) for e in store.events(Define)]
    found = defaultdict(list)
    for change in changes:
        if not other.journal.holds(change.event):
            found[change.subject].append(change)
    return found


def _conflicts(ours: Store, theirs: Store) -> Iterator[tuple[Judge | Define, list[str]]]:
    """Where the copies ended differently: the later event, and the other side's that would outrank it by clock."""
    here, there = _changes(ours, theirs), _changes(theirs, ours)
    for subject in filter(there.__contains__, here):
        losing, (*_, last) = sorted([here[subject], there[subject]], key=lambda side: side[-1].rank())
        if losing[-1].value != last.value:
            yield last.event, [each.event.id for each in losing if by_clock(each.event) > by_clock(last.event)]


def merge(space: Workspace, other: Path) -> tuple[int, list[str]]:
    """Take in a copy's events, with their own ids and clocks. Returns how many were new, and notes."""
    theirs = settings.load(other)
    for name in ("language", "senses"):
        if getattr(theirs, name) != getattr(space.settings, name):
            raise WsdError(f"{other}: has {name} = {getattr(theirs, name)}, so it is no copy of this project")
    copy = Store(other, cached=False)
    for add in copy.journal.events():
        if isinstance(add, Add) and copy.live(add) and not space.store.shelf.path(add.file).exists():
            copy.shelf.index(add.file)  # refuses a damaged file
            with copy.shelf.open(add.file) as source, replacing(space.store.shelf.path(add.file)) as target:
                shutil.copyfileobj(source, target)
    conflicts = list(_conflicts(space.store, copy))
    count = space.store.adopt(copy.journal.events())
    outdated = tuple(each for _, ids in conflicts for each in ids)
    space.record([Undo(targets=outdated)] if outdated else [], setup=True)
    twins = [sense for lemma in space.store.lemmas() for sense in space.store.inventory(lemma).namesakes()]
    notes = [
        f"{s.word} now has two senses called '{s.name}'; rename or merge them with `wsd-tui senses`." for s in twins
    ]
    if names := [
        space.item_name(event) if isinstance(event, Judge) else f"the sense '{event.sense.name}' of {event.word}"
        for event, _ in conflicts
    ]:
        notes.append(f"Changed on both sides, where the later counts: {some(dict.fromkeys(names), 20)}.")
    return count, copy.journal.damage[:3] + notes
