"""Checking a project, and making its cache again."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from wsd_tui import plugins
from wsd_tui.corpus import background_add
from wsd_tui.domain import WsdError
from wsd_tui.features.base import make_feature
from wsd_tui.resources.installation import Finding
from wsd_tui.store.events import Add
from wsd_tui.store.store import Store
from wsd_tui.workspace import Workspace


def rebuilt(space: Workspace, folder: Path) -> Workspace:
    """Delete the cache, and what killed adds left behind. Indexes come back now, vectors when needed."""
    cache = folder / "cache"
    if cache.is_symlink():
        raise WsdError(f"{cache}: is a link, so it may hold other things; empty it yourself")
    shutil.rmtree(cache, ignore_errors=True)
    space.store.item_files.tidy()
    space = Workspace.open(folder, space.annotator, space.progress)
    for add in space.store.events(Add):
        with suppress(WsdError):  # `check` reports it
            space.store.item_files.index(add.file)
    return space


def check(space: Workspace, folder: Path) -> Iterator[Finding]:
    """A finding with no `where` is a fault."""
    store = Store(folder, cached=False)
    yield from (Finding("journal", "", damage) for damage in store.journal.damage)
    if not store.journal.damage:
        yield Finding("journal", f"{len(store.journal.loose):,} events", "")
    for path in sorted(store.journal.cut_off):
        yield Finding("journal", f"{path} ends in a write that was cut off; it had not been confirmed", "")
    yield from (Finding("items", "", notice) for notice in background_add.unfinished(space))
    try:
        plugins.check("learners", space.settings.learner)
        space.analyser.analyse([""])
        for spec in space.settings.features:
            make_feature(spec)
    except WsdError as error:
        yield Finding("settings", "", str(error))
    uses = 0
    adds = store.events(Add)
    for done, add in enumerate(adds):
        space.progress("Checking item files", done, len(adds))
        try:
            count = sum(1 for _ in store.item_files.lines(add.file))
            if count != add.count:
                raise WsdError(
                    f"{store.item_files.path(add.file)}: has {count:,} of its {add.count:,} lines; restore it"
                )
            uses += count
        except WsdError as error:
            yield Finding("items", "", str(error))
    yield Finding("items", f"{uses:,} readable", "")
    journal = folder / "journal"
    if not os.access(journal if journal.exists() else folder, os.W_OK):
        yield Finding("folder", "", f"{folder}: you cannot write there, so you cannot label; ask its owner")


def encoder(space: Workspace) -> Finding:
    try:
        space.featuriser.load_encoder(download=False)
    except WsdError as error:
        return Finding("encoder", "", f"{error}; `wsd-tui setup` fetches it")
    return Finding("encoder", str(space.featuriser.choice), "")
