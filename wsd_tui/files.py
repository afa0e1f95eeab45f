"""Writing files so that a crash leaves the old state or the new one, never half of either."""

import os
import re
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from wsd_tui.domain import digest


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
        if any((folder / "wsd.toml").exists() for folder in path.parents):
            path.chmod(stat.S_IMODE(path.parent.stat().st_mode))


def sync_folder(path: Path) -> None:
    """Make the names in a folder durable."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Write a file that takes the place of `path` only once it is whole. Caches need not be durable."""
    make_folder(path.parent)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("xb") as stream:
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        partial.replace(path)
        if durable:
            sync_folder(path.parent)
    finally:
        partial.unlink(missing_ok=True)
