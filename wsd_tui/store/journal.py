"""A TinyDB storage and table that only ever append, since stock TinyDB rewrites its file in place.

Each writing process has a file of its own, so there are no locks. A line is one batch of documents, and
counts only once its line feed is there: a batch is stored whole or not at all.
"""

import os
import time
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import msgspec
from tinydb import TinyDB
from tinydb.storages import Storage
from tinydb.table import Table

from wsd_tui.domain import WsdError
from wsd_tui.files import make_folder, share, sync_folder
from wsd_tui.store.events import Event

TABLE = "events"
_decode = msgspec.json.Decoder(list[Event]).decode


class JournalStorage(Storage):
    """The union of the journal's files. With no folder it lives in memory."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.events: dict[str, Event] = {}
        self.damage: list[str] = []
        self._fresh: list[Event] = []
        self._read: dict[str, tuple[int, int, int]] = {}  # file name: inode, bytes read, lines read
        self._path: Path | None = None
        self._written = bytearray()  # all that this process has stored

    def read(self) -> dict[str, dict[str, Any]]:
        self.follow()
        return {TABLE: msgspec.json.decode(msgspec.json.encode(self.events))}

    def write(self, data: dict[str, dict[str, Any]]) -> None:
        raise WsdError("the journal is never rewritten; record an undo instead")

    def follow(self) -> None:
        """Read what any process has appended since the last call."""
        if self.folder is None or not self.folder.is_dir():
            return
        for entry in os.scandir(self.folder):
            if entry.name.endswith(".jsonl"):
                with suppress(FileNotFoundError):
                    self._follow_file(entry)

    def _follow_file(self, entry: os.DirEntry[str]) -> None:
        stat = entry.stat()
        inode, offset, number = self._read.get(entry.name, (0, 0, 0))
        if inode != stat.st_ino or stat.st_size < offset:
            offset = number = 0
        if stat.st_size == offset:
            return
        with open(entry.path, "rb") as stream:
            stream.seek(offset)
            for line in stream:
                if not line.endswith(b"\n"):
                    break
                offset += len(line)
                number += 1
                try:
                    self._take(_decode(line) if line.strip() else [])
                except (ValueError, RecursionError):
                    self.damage.append(
                        f"{entry.path}:{number}: damaged line, passed over; restore it from a backup or delete it"
                    )
        self._read[entry.name] = (stat.st_ino, offset, number)

    def _take(self, events: list[Event]) -> None:
        for event in events:
            if event.id not in self.events:
                self.events[event.id] = event
                self._fresh.append(event)

    def fresh(self) -> list[Event]:
        """The events that were read or appended since the last call."""
        events, self._fresh = self._fresh, []
        return events

    def append(self, events: list[Event]) -> None:
        """Return only once the events are on the disk."""
        if self.folder is not None:
            line = msgspec.json.encode(events) + b"\n"
            self._store(self.folder, line)
            self._written += line
        self._take(events)

    def close(self) -> None:
        if self.folder is not None and self._written and self.folder.parent.is_dir() and not self._intact():
            self._store(self.folder, b"")

    def _intact(self) -> bool:
        """Whether our file still holds what we wrote: a `git checkout` can replace or delete it."""
        try:
            return self._path is not None and self._path.stat().st_size == len(self._written)
        except OSError:
            return False

    def _store(self, folder: Path, line: bytes) -> None:
        path = self._path if self._intact() else None
        try:
            if new := path is None:
                make_folder(folder)
                line = bytes(self._written) + line  # repeating an event is harmless; losing one is not
            path = path or folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:12]}.jsonl"
            with path.open("xb" if new else "ab") as stream:
                if new:
                    share(path)
                stream.write(line)
                stream.flush()
                os.fsync(stream.fileno())
            if new:
                sync_folder(folder)
        except OSError as error:
            if path is not None:
                with suppress(OSError):
                    os.truncate(path, 0 if new else len(self._written))
            raise WsdError(
                f"{folder}: not saved ({error.strerror}); free some space or make it writable, then try again"
            ) from None
        self._path = path


class JournalTable(Table):
    """Inserts cost the same however many documents there are. Queries are TinyDB's own."""

    document_id_class = str  # type: ignore[assignment]

    def insert(self, document: Mapping[str, Any]) -> Any:
        return self.insert_multiple([document])[0]

    def insert_multiple(self, documents: Iterable[Mapping[str, Any]]) -> list[Any]:
        events = msgspec.convert([{"id": uuid.uuid4().hex, **each} for each in documents], list[Event])
        cast(JournalStorage, self.storage).append(events)
        return [event.id for event in events]


class Journal(TinyDB):
    table_class = JournalTable
    default_storage_class = JournalStorage  # type: ignore[assignment]
    default_table_name = TABLE

    def table(self, name: str, **kwargs: Any) -> Table:
        return super().table(name, cache_size=0)  # other processes write too, so no query is remembered
