"""Taking in a copy of the project that was labelled elsewhere. A merge is the union of the two sets of events."""

import shutil
from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

from wsd_tui import settings
from wsd_tui.domain import WsdError, counted, some
from wsd_tui.files import replacing
from wsd_tui.store.events import Add, Define, Judge, by_clock
from wsd_tui.store.store import Store
from wsd_tui.workspace import Workspace


class Merged(NamedTuple):
    events: int  # that were new
    notes: list[str]


def _changes(store: Store, other: Store) -> dict[Hashable, tuple[Judge | Define, object]]:
    """For each person's answer, each ruling and each sense, the last that only `store` did to it, and the result."""
    changes: dict[Hashable, tuple[Judge | Define, object]] = {}
    for answer in store.events(Judge):
        said = answer.judgement
        if said.label and not other.journal.holds(answer):
            changes[said.item, None if answer.ruling else said.annotator.casefold()] = answer, said.label
    for edit in store.events(Define):
        if not other.journal.holds(edit):
            for field in edit.changed or ():
                changes[edit.word.lemma, edit.sense.id, field] = edit, getattr(edit.sense, field)
    return changes


def _conflicts(space: Workspace, copy: Store) -> list[Judge | Define]:
    """The later of each two changes with which the copies ended differently."""
    here, there = _changes(space.store, copy), _changes(copy, space.store)
    return [
        max(event, there[subject][0], key=by_clock)
        for subject, (event, result) in here.items()
        if subject in there and there[subject][1] != result
    ]


def _copy_items(copy: Store, store: Store) -> None:
    """Those of adds that were taken back too, since labels on this side may keep some of their items."""
    for add in copy.journal.events():
        if (
            isinstance(add, Add)
            and not store.item_files.holds(add.file)
            and (copy.live(add) or copy.item_files.holds(add.file))
        ):
            if copy.live(add):
                copy.item_files.index(add.file)  # refuses a damaged file
            with copy.item_files.open(add.file) as source, replacing(store.item_files.path(add.file)) as target:
                shutil.copyfileobj(source, target)


def merge(space: Workspace, other: Path) -> Merged:
    """Take in a copy's events, with their own ids and clocks."""
    theirs = settings.load(other)
    for name in ("language", "senses"):
        if getattr(theirs, name) != getattr(space.settings, name):
            raise WsdError(f"{other}: has {name} = {getattr(theirs, name)}, so it is no copy of this project")
    store, copy = space.store, Store(other, cached=False)
    store.refresh()
    _copy_items(copy, store)
    conflicts = _conflicts(space, copy)
    space.upgrade()
    count = store.adopt(copy.journal.events())
    twins = [sense for lemma in list(store.lemmas()) for sense in store.inventory(lemma).namesakes()]
    notes = [
        f"{s.word} now has two senses called '{s.name}'; rename or merge them with `wsd-tui senses`." for s in twins
    ]
    names = [
        space.item_name(event) if isinstance(event, Judge) else f"the sense '{event.sense.name}' of {event.word}"
        for event in conflicts
    ]
    if names:
        notes.append(f"Changed on both sides, where the later counts: {some(dict.fromkeys(names), 20)}.")
    if count and (renamed := store.ids().renamed):
        notes.append(f"The copies gave one id to different items, which are now called {some(sorted(renamed))}.")
    if count and (kept := sum(len(store.kept(word)) for word in store.words())):
        notes.append(f"Removed on one side but labelled on the other, so they stay: {counted(kept, 'item')}.")
    return Merged(count, copy.journal.damage[:3] + notes)
