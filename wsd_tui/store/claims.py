"""Who is looking at which items, so that two annotators are not handed the same one.

A claim is a file in the cache. It needs no lock, and lapses unless its holder keeps renewing it.
"""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from wsd_tui.files import make_folder, safe_name, share

LAPSE = 120.0  # seconds


class Claims:
    def __init__(self, project: Path | None, annotator: str) -> None:
        """A project in memory has no other annotators."""
        self._path = project and project / "cache" / "claims" / safe_name(annotator.casefold())

    def hold(self, keys: Iterable[str]) -> None:
        """Claim these items, and give up any others."""
        if self._path is None:
            return
        with suppress(OSError):
            new = not self._path.is_file() or self._path.is_symlink()
            if new:
                self._path.unlink(missing_ok=True)
                make_folder(self._path.parent)
            # In place, since replacing or emptying a file makes some file systems wait for the disk.
            with self._path.open("xb" if new else "r+b") as stream:
                stream.truncate(stream.write(" ".join([*keys, ""]).encode() or b" "))
            if new:
                share(self._path)

    def release(self, keys: Iterable[str]) -> None:
        with suppress(OSError, ValueError):
            held, done = self._path.read_text().split() if self._path else [], set(keys)
            if not done.isdisjoint(held):
                self.hold(key for key in held if key not in done)

    def of_others(self) -> set[str]:
        keys: set[str] = set()
        if self._path is None:
            return keys
        with suppress(OSError), os.scandir(self._path.parent) as entries:
            for entry in entries:
                with suppress(OSError, ValueError):
                    if entry.name != self._path.name and time.time() - entry.stat().st_mtime < LAPSE:
                        keys.update(Path(entry).read_text().split())
        return keys
