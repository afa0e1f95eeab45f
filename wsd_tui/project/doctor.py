"""Checking a project, and making its cache again."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from wsd_tui import plugins
from wsd_tui.domain import WsdError
from wsd_tui.features.base import make_feature
from wsd_tui.project import launching
from wsd_tui.project.workspace import Workspace
from wsd_tui.resources import Finding
from wsd_tui.store.events import Add
from wsd_tui.store.store import Store


def rebuild(space: Workspace, folder: Path) -> None:
    """Delete the cache, and what killed adds left behind. Indexes come back now, vectors when needed."""
    if (cache := folder / "cache").is_symlink():
        raise WsdError(f"{cache}: is a link, so it may hold other things; empty it yourself")
    shutil.rmtree(cache, ignore_errors=True)
    space.store.shelf.tidy()
    space.reopen()
    for add in space.store.events(Add):
        with suppress(WsdError):  # `check` reports it
            space.store.shelf.index(add.file)


def check(space: Workspace, folder: Path) -> Iterator[Finding]:
    """A finding with no `where` is a fault."""
    store = Store(folder, cached=False)
    yield from (Finding("journal", "", damage) for damage in store.journal.damage)
    if not store.journal.damage:
        yield Finding("journal", f"{len(store.journal.loose):,} events", "")
    for path in sorted(store.journal.cut_off):
        yield Finding("journal", f"{path} ends in a write that was cut off; it had not been confirmed", "")
    yield from (Finding("items", "", notice) for notice in launching.unfinished(space))
    try:
        plugins.check("learners", space.settings.learner)
        space.analyser.analyse([""])
        for spec in space.settings.features:
            make_feature(spec)
    except WsdError as error:
        yield Finding("settings", "", str(error))
    uses = 0
    for done, add in enumerate(adds := store.events(Add)):
        space.progress("Checking item files", done, len(adds))
        try:
            if (count := sum(1 for _ in store.shelf.lines(add.file))) != add.count:
                raise WsdError(f"{store.shelf.path(add.file)}: has {count:,} of its {add.count:,} lines; restore it")
            uses += count
        except WsdError as error:
            yield Finding("items", "", str(error))
    yield Finding("items", f"{uses:,} readable", "")
    if not os.access(journal if (journal := folder / "journal").exists() else folder, os.W_OK):
        yield Finding("folder", "", f"{folder}: you cannot write there, so you cannot label; ask its owner")


def encoder(space: Workspace) -> Finding:
    try:
        space.featuriser.load_encoder(download=False)
    except WsdError as error:
        return Finding("encoder", "", f"{error}; `wsd-tui setup` fetches it")
    return Finding("encoder", space.settings.encoder, "")
