"""A TinyDB storage and table that only ever append, since stock TinyDB rewrites its file in place.

Each writing process has a file of its own, so there are no locks. A line is one batch of documents, and
counts only once all of it is there: a batch is stored whole or not at all.
"""

import os
import time
import uuid
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import msgspec
from tinydb import TinyDB
from tinydb.storages import Storage
from tinydb.table import Table

from wsd_tui.domain import WsdError
from wsd_tui.files import make_folder, share, sync_folder
from wsd_tui.store.cache import Cache
from wsd_tui.store.events import Event
from wsd_tui.store.snapshot import RECENT, Position, Snapshot

TABLE = "events"
_decode = msgspec.json.Decoder(list[Event]).decode


def _is_whole(line: bytes) -> bool:
    """An editor may drop the last line feed. No shorter part of a line is a JSON list, so this is no cut-off write."""
    try:
        return isinstance(msgspec.json.decode(line), list)
    except ValueError, RecursionError:
        return False


class JournalStorage(Storage):
    """The union of the journal's files. With no folder it lives in memory."""

    def __init__(self, folder: Path | None, cache: Path | None = None) -> None:
        self.folder, self._cache = folder, cache
        self.loose: dict[str, Event] = {}  # all events but the snapshot's packed ones
        self.damage: list[str] = []
        self.cut_off: set[str] = set()  # files that end in a write which was never acknowledged
        self._fresh: list[Event] = []
        self._packed_ids: dict[str, set[str]] = {}
        self._path: Path | None = None
        self._written = bytearray()  # all that this process has stored
        self._open()

    def _open(self) -> None:
        """A snapshot serves only while every file begins as it did, and is made only of what files hold."""
        snapshots, user = Cache(self._cache, "snapshots"), os.path.expanduser("~")  # nobody can replace another's
        self.snapshot = snapshots.get(user, "", Snapshot) or Snapshot()
        positions = self.snapshot.positions.items()
        self._read = {name: now for name, old in positions if self.folder and (now := old.checked(self.folder / name))}
        if len(self._read) < len(positions):
            self.snapshot, self._read = Snapshot(), {}
        self._fresh += self.snapshot.loose
        self.loose.update({event.id: event for event in self._fresh})
        self.follow()
        if self._cache and len(self.loose) > len(self.snapshot.loose) + RECENT and not self.damage:
            snapshots.put(user, "", self.snapshot.extended(self._read, self.loose.values()))

    def events(self) -> Iterator[Event]:
        """All that there are, in no order."""
        yield from list(self.loose.values())
        for lemma in self.snapshot.packed:
            yield from self.snapshot.unpacked(lemma)

    def holds(self, event: Event) -> bool:
        if event.clock > self.snapshot.horizon:
            return event.id in self.loose
        lemma = event.word.lemma
        if lemma not in self._packed_ids:
            self._packed_ids[lemma] = {each.id for each in self.snapshot.unpacked(lemma)}
        return event.id in self.loose or event.id in self._packed_ids[lemma]

    def read(self) -> dict[str, dict[str, Any]]:
        self.follow()
        return {TABLE: msgspec.json.decode(msgspec.json.encode({event.id: event for event in self.events()}))}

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
        inode, _, offset, number, checksum = self._read.get(entry.name, Position())
        if inode != stat.st_ino or stat.st_size < offset:
            offset = number = checksum = 0
        if stat.st_size == offset:
            return
        self.cut_off.discard(entry.path)
        with open(entry.path, "rb") as stream:
            stream.seek(offset)
            for line in stream:
                if not line.endswith(b"\n") and not _is_whole(line):
                    self.cut_off.add(entry.path)
                    break
                offset, number, checksum = offset + len(line), number + line.endswith(b"\n"), zlib.crc32(line, checksum)
                try:
                    self._take(_decode(line) if line.strip() else [])
                except ValueError, RecursionError:
                    self.damage.append(
                        f"{entry.path}:{number}: damaged line, passed over; restore it from a backup or delete it"
                    )
        self._read[entry.name] = Position(stat.st_ino, stat.st_ctime_ns, offset, number, checksum)

    def _take(self, events: list[Event]) -> None:
        for event in events:
            if not self.holds(event):
                self.loose[event.id] = event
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
            if len(events) > 10 * RECENT:
                with suppress(OSError):
                    JournalStorage(self.folder, self._cache)  # makes a snapshot, so that the next to open need not
        self._take(events)

    def close(self) -> None:
        """Write this process's events again if their file has been removed or replaced."""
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
            new = path is None
            if new:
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
