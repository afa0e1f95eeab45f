"""Files and folders: listing them, and writing so that a crash leaves the old state or the new one."""

import os
import re
import socket
import stat
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from wsd_tui.domain import WsdError, digest

FILE_NAME = "wsd.toml"
GROUPS = "groups.json"  # a coarse inventory: like WordNet, it is copied into the journal a word at a time
_LONGEST_WRITE = 24 * 3600  # seconds
PROJECT_PARTS = ("journal", "items", "cache", GROUPS)


def safe_name(text: str) -> str:
    """A file name for any text: readable, and distinct even where letter case is ignored."""
    return f"{re.sub('[^a-z0-9]+', '-', text.lower())[:32].strip('-') or 'x'}-{digest(text)}"


def make_folder(path: Path) -> None:
    """Make a folder and its parents. In a shared project they are as open as the folder above."""
    if path.is_dir():
        return
    make_folder(path.parent)
    with suppress(FileExistsError):
        path.mkdir()
        if _in_project(path):
            path.chmod(stat.S_IMODE(path.parent.stat().st_mode))


def share(path: Path) -> None:
    """In a shared project's folders, which are sticky, others can read a new file whatever the umask."""
    mode = path.parent.stat().st_mode
    if mode & stat.S_ISVTX and _in_project(path):
        path.chmod(stat.S_IMODE(path.stat().st_mode) | mode & 0o044)


def _in_project(path: Path) -> bool:
    return path.name == FILE_NAME or any((folder / FILE_NAME).exists() for folder in path.parents)


def sync_folder(path: Path) -> None:
    """Make the names in a folder durable."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """An error in writing, such as a full disk, does not say where by itself."""
    try:
        yield
    except OSError as error:
        if not error.filename or str(error.filename).endswith(".partial"):
            error.filename = str(path)
        raise


def partial_name() -> str:
    """A name for a file that is being written. It says by whom, so that one that is left behind can be told."""
    return f".{digest(socket.gethostname())}-{os.getpid()}-{uuid.uuid4().hex}.partial"


def remove_strays(partials: Iterable[Path]) -> None:
    """Delete what killed processes left behind. On another machine, only its age tells."""
    for path in partials:
        with suppress(OSError):
            owner = re.match(rf"\.{digest(socket.gethostname())}-(\d+)-", path.name)
            if (owner and not _is_running(int(owner[1]))) or time.time() - path.stat().st_mtime > _LONGEST_WRITE:
                path.unlink()


def _is_running(process: int) -> bool:
    try:
        if os.name == "posix":  # elsewhere this would end it
            os.kill(process, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True


def keep_permissions(old: Path, new: Path) -> None:
    """What replaces a private file is private too."""
    with suppress(FileNotFoundError):
        before = old.stat()
        mode = stat.S_IMODE(before.st_mode)
        try:
            if before.st_gid != new.stat().st_gid:
                os.chown(new, -1, before.st_gid)
        except PermissionError:
            mode &= ~stat.S_IRWXG
        new.chmod(mode)


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Write a file that takes the place of `path` only once it is whole. Caches need not be durable."""
    make_folder(path.parent)
    partial = path.with_name(partial_name())
    try:
        with naming(path), partial.open("xb") as stream:
            keep_permissions(path, partial)
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        partial.replace(path)
        share(path)
        if durable:
            sync_folder(path.parent)
    finally:
        partial.unlink(missing_ok=True)


def files_under(path: Path) -> Iterator[Path]:
    """A file itself, or a folder's files in order, without hidden ones and any project's own."""
    return _walk(path, set()) if path.is_dir() else iter([path])


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() in seen:  # by way of a link
        return
    seen.add(folder.resolve())
    try:
        children = sorted(folder.iterdir())
    except OSError as error:
        raise WsdError(f"{folder}: {error.strerror}; check its permissions") from None
    own = (FILE_NAME, *PROJECT_PARTS) if folder / FILE_NAME in children else ()
    for child in children:
        if child.name.startswith((".", "~$")) or child.name in own:  # Office's lock files start with ~$
            continue
        if child.is_dir():
            yield from _walk(child, seen)
        elif child.is_file():
            yield child
