"""Adding a large text behind the annotator's screen: its start at once, and the rest in a worker."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from wsd_tui.corpus.add import add
from wsd_tui.corpus.new_items import Added
from wsd_tui.domain import digest, some
from wsd_tui.files import files_under
from wsd_tui.formats import Reading
from wsd_tui.store.cache import Cache
from wsd_tui.store.events import Add, Unfinished
from wsd_tui.workspace import Workspace

LARGE = 1 << 20  # bytes of input, above which the rest is added behind the first screen
FIRST = 200


class Rest(NamedTuple):
    """An add that a worker is to finish."""

    files: Sequence[Path]
    options: dict[str, Any]
    stamp: str


def _stats(paths: Sequence[Path]) -> list[tuple[str, int, int]]:
    files = (file for path in paths if path.exists() for file in files_under(path))
    return [(str(file.resolve()), (stat := file.stat()).st_size, stat.st_mtime_ns) for file in files]


def _state(space: Workspace, stamp: str) -> str:
    return digest(stamp, *(event.id for event in space.store.events(Add)))


def _add(space: Workspace, rest: Rest, **more: Any) -> Added:
    options = dict(rest.options)
    adding = {name: options.pop(name) for name in ("lemmas", "top", "role", "id_prefix")}
    reading = Reading(space.settings.language, labels=not options.pop("without_labels"), **options)
    space.store.refresh()
    return add(space, rest.files, reading, **adding, **more)


def begin(space: Workspace, files: Sequence[Path], options: dict[str, Any]) -> tuple[Added | None, Rest | None]:
    """Add small files whole, and only the start of large ones. Unchanged files are not read again."""
    stats = _stats(files)
    rest = Rest(files, options, digest(stats, options))
    regular = all(path.is_file() or path.is_dir() for path in files)
    if not files or (regular and Cache(space.store.cache, "launches").get("last", _state(space, rest.stamp), bool)):
        return None, None
    at_once = options["top"] or options["role"] != "pool" or options.get("machine")
    if not regular or sum(size for _, size, _ in stats) <= LARGE or at_once:
        return finish(space, rest), None
    stored = msgspec.to_builtins(options, enc_hook=lambda path: str(path.resolve()))
    start = Unfinished(paths=space.relative(files), options=stored, stamp=digest(stats))
    if not any((event.stamp, event.options) == (start.stamp, stored) for event in space.store.events(Unfinished)):
        _add(space, rest, first=FIRST, unfinished=start)
    return None, rest


def finish(space: Workspace, rest: Rest) -> Added:
    added = _add(space, rest)
    Cache(space.store.cache, "launches").put("last", _state(space, rest.stamp), True)
    return added


def interrupted(space: Workspace) -> Rest | None:
    """An add that was left unfinished, if its files are as they were. A stranger's journal may name any file."""
    events = space.store.events(Unfinished)
    if events:
        space.store.item_files.tidy()
    for event in events:
        files = [Path(os.path.relpath(path)) for path in space.resolved(event.paths)]
        stats = _stats(files)
        if digest(stats) == event.stamp:
            options = event.options | {"key": event.options.get("key") and Path(event.options["key"])}
            return Rest(files, options, digest(stats, options))
    return None


def unfinished(space: Workspace) -> list[str]:
    """A line for each add of which only the start is stored."""
    notices = []
    for event in space.store.events(Unfinished):
        files = space.resolved(event.paths)
        names = [os.path.relpath(path) for path in files]
        command = shlex.join(["wsd-tui", "add", *names, *(f"--lemma={each}" for each in event.options["lemmas"])])
        if not all(path.exists() for path in files):
            remedy = f"it is no longer there, so put it back and run `{command}`"
        elif digest(_stats(files)) != event.stamp:
            remedy = f"it has changed since, so run `{command}`"
        else:
            remedy = f"the annotator adds the rest while it is open, and so does `{command}`"
        notices.append(f"Only the start of {some(names)} has been added; {remedy}.")
    return notices
