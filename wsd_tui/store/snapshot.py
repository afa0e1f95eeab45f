"""The journal as it was last read, kept in the cache so that opening decodes only the lemmas it needs."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from wsd_tui.store.events import Define, Event, Judge, by_clock, note_spellings, questioned

PACKED = Judge, Define
RECENT = 500  # the newest events are never packed, since undo and the history begin with them
_decode = msgspec.msgpack.Decoder(list[Event]).decode


class Position(NamedTuple):
    """How far a journal file has been read."""

    inode: int = 0
    changed: int = 0
    offset: int = 0
    lines: int = 0
    checksum: int = 0

    def checked(self, path: Path) -> Position | None:
        """The position in today's file, or None unless that still begins with what was read."""
        try:
            stat = path.stat()
            if (stat.st_ino, stat.st_ctime_ns) == (self.inode, self.changed) and stat.st_size >= self.offset:
                return self
            with path.open("rb") as stream:
                same = zlib.crc32(stream.read(self.offset)) == self.checksum
        except OSError:
            return None
        return self._replace(inode=stat.st_ino, changed=stat.st_ctime_ns) if same else None


class Snapshot(Struct, frozen=True):
    positions: dict[str, Position] = {}  # by file name
    loose: list[Event] = []
    packed: dict[str, bytes] = {}  # by lemma: its older judgements and senses
    horizon: int = 0  # no packed event has a later clock
    asked: dict[str, int] = {}  # by annotator: the questions among the packed events
    spellings: dict[str, tuple[int, str]] = {}  # of their names

    def unpacked(self, lemma: str) -> list[Event]:
        return _decode(zlib.decompress(self.packed[lemma])) if lemma in self.packed else []

    def extended(self, positions: dict[str, Position], loose: Iterable[Event]) -> Snapshot:
        """With these loose events in place of its own, and the older of them packed."""
        events = sorted(loose, key=by_clock)
        kept: list[Event] = []
        older: defaultdict[str, list[Event]] = defaultdict(list)
        for event in events[:-RECENT]:
            (older[event.word.lemma] if isinstance(event, PACKED) else kept).append(event)
        packed = {
            lemma: zlib.compress(msgspec.msgpack.encode(self.unpacked(lemma) + more), 1)
            for lemma, more in older.items()
        }
        asked = Counter(self.asked) + questioned(events[:-RECENT])
        horizon = max(self.horizon, events[-RECENT - 1].clock)
        spellings = dict(self.spellings)
        note_spellings(spellings, events)
        return Snapshot(positions, kept + events[-RECENT:], self.packed | packed, horizon, dict(asked), spellings)
