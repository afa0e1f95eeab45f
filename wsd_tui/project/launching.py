"""What `annotate FILE` does before its screen opens: as little as will put an item on it."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from wsd_tui.domain import digest
from wsd_tui.files import files_under
from wsd_tui.project.project import Project
from wsd_tui.project.workspace import Workspace, some
from wsd_tui.store.cache import Cache
from wsd_tui.store.events import Add, Unfinished

if TYPE_CHECKING:
    from wsd_tui.project.staging import Added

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


def _state(project: Project, stamp: str) -> str:
    return digest(stamp, *(add.id for add in project.store.events(Add)))


def finish(project: Project, rest: Rest) -> "Added":
    added = project.add(rest.files, **rest.options)
    Cache(project.store.cache, "launches").put("last", _state(project, rest.stamp), True)
    return added


def interrupted(project: Project) -> Rest | None:
    """An add that was left unfinished, if its files are as they were. A stranger's journal may name any file."""
    events = project.store.events(Unfinished)
    if events:
        project.store.shelf.tidy()
    for event in events:
        files = [Path(os.path.relpath(path)) for path in project.resolved(event.paths)]
        if digest(stats := _stats(files)) == event.stamp:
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


def prepare(
    project: Project, files: Sequence[Path], options: dict[str, Any], adding: dict[str, Any]
) -> tuple["Added | None", Rest | None]:
    """Check `options` against the project, and add what is new. Unchanged files are not read again."""
    from wsd_tui.project.creating import check_agree, sense_file, source_file

    given = {name: value for name, value in options.items() if name != "group"}
    check_agree(given, project)
    table, source = sense_file(given), source_file(given)
    stats = _stats(files)
    rest = Rest(files, adding, digest(stats, adding))
    if table and not project.has_lexicon:
        from wsd_tui.formats import read_senses
        from wsd_tui.project.senses import import_table

        import_table(project, read_senses(table, project.reading()), setup=True)
    if source:
        project.add(source, role="source")
    regular = all(path.is_file() or path.is_dir() for path in files)
    if not files or (regular and Cache(project.store.cache, "launches").get("last", _state(project, rest.stamp), bool)):
        return None, None
    if regular and sum(size for _, size, _ in stats) > LARGE and not adding["top"] and adding["role"] == "pool":
        options = msgspec.to_builtins(adding, enc_hook=lambda path: str(path.resolve()))
        start = Unfinished(paths=project.relative(files), options=options, stamp=digest(stats))
        known = any(each.stamp == start.stamp and each.options == options for each in project.store.events(Unfinished))
        if not known:
            project.add(files, first=FIRST, unfinished=start, **adding)
        return None, rest
    return finish(project, rest), None
