"""Who is looking at which items, so that two annotators are not handed the same one.

A claim is a file in the cache. It needs no lock, and lapses unless its holder keeps renewing it.
"""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from wsd_tui.files import replacing, safe_name

LAPSE = 120.0  # seconds


class Claims:
    def __init__(self, project: Path, annotator: str) -> None:
        self._path = project / "cache" / "claims" / safe_name(annotator)

    def hold(self, keys: Iterable[str]) -> None:
        """Claim these items, and give up any others."""
        with suppress(OSError), replacing(self._path, durable=False) as stream:
            stream.write(" ".join(keys).encode())

    def of_others(self) -> set[str]:
        keys: set[str] = set()
        for path in self._path.parent.glob("[!.]*"):
            with suppress(OSError, ValueError):
                if path != self._path and time.time() - path.stat().st_mtime < LAPSE:
                    keys.update(path.read_text().split())
        return keys
