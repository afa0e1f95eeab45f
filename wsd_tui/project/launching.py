"""What `annotate FILE` does before its screen opens: as little as will put an item on it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from wsd_tui.domain import digest
from wsd_tui.files import files_under
from wsd_tui.project.project import Project
from wsd_tui.store.cache import Cache
from wsd_tui.store.events import Add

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
        project.add(files, first=FIRST, **adding)
        return None, rest
    return finish(project, rest), None
