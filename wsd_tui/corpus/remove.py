"""Taking an add back."""

import os
from collections.abc import Sequence
from pathlib import Path

from wsd_tui.domain import Word, WsdError, some
from wsd_tui.store.events import Add, Judge, Undo, Unfinished, by_clock
from wsd_tui.store.items import Items
from wsd_tui.store.store import Store
from wsd_tui.workspace import Workspace


def _readable(store: Store, files: list[str]) -> Items | None:
    """An add is also taken back because its file is lost."""
    try:
        return Items(store.item_files, files)
    except WsdError:
        return None


def _carried(store: Store, move: Add, leaving: list[Add], live: list[Add]) -> bool:
    """Whether a person moved an item out of an add that is taken back, so that it goes too."""
    sources = [add for add in live if add.word.lemma == move.word.lemma and add.role == "pool" and not add.moves]
    going = _readable(store, [add.file for add in sources if add in leaving])
    moved = _readable(store, [move.file])
    return not move.setup and going is not None and moved is not None and bool(going.counts(moved).all())


def remove(space: Workspace, paths: Sequence[Path] = (), words: Sequence[Word] = (), *, force: bool = False) -> int:
    """Take back the adds of some files or words, or else the last add. Returns how many uses went.

    Labels given by hand stay in the journal, and count again if their items are added again.
    """
    store, wanted = space.store, {path.resolve() for path in paths}
    store.refresh()
    live = store.events(Add)
    partly_kept = [add for word in store.words() if store.kept(word) for add in store.removed_adds(word)]
    kept = {add.word: len(store.kept(add.word)) for add in partly_kept}
    everything = sorted([*live, *partly_kept], key=by_clock)
    last = [event.batch for event in everything if event.setup or not event.moves][-1:]
    adds = [
        event
        for event in everything
        if (not words or event.word in words) and (not wanted or wanted.intersection(space.resolved(event.paths)))
        if words or wanted or event.batch in last
    ]
    adds += [event for event in everything if event.moves and event not in adds and _carried(store, event, adds, live)]
    if not adds:
        known = dict.fromkeys(os.path.relpath(path) for event in everything for path in space.resolved(event.paths))
        raise WsdError(f"no add matches; those so far read {some(known) or 'no file'}")
    others = {path for event in adds for path in space.resolved(event.paths)} - wanted if wanted else ()
    if others:
        raise WsdError(f"that add also read {some(map(os.path.relpath, others))}; name all its files to take it back")
    batches = {event.batch for event in adds}
    imported, seen, given = [], [], set()
    for word in {event.word for event in adds if event.role == "pool"}:
        staying = [e.file for e in live if e.word == word and e.role == "pool" and e not in adds]
        rest = Items(store.item_files, staying)
        leaving = _readable(store, [event.file for event in adds if event.word == word])
        for event in store.events(Judge, word):
            key = event.judgement.item
            if event.batch in batches and event.judgement.reason == "import":
                imported.append(event.id)
            elif key not in rest and (leaving is None or key in leaving):
                seen.append(event.id)
                if event.judgement.label:
                    given.add(key)
    unfinished = [event.id for event in store.events(Unfinished) if event.batch in batches]
    if given and not force:
        raise WsdError(f"{len(given):,} of these items have been labelled since; --force removes them all the same")
    space.record([Undo(targets=(*(event.id for event in adds), *imported, *unfinished), seen=tuple(seen))], setup=True)
    return sum(event.count for event in adds if event in live and not event.moves) + sum(
        kept[word] for word in {add.word for add in adds if add not in live}
    )
