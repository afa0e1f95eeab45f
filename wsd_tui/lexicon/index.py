"""A read-only map in the user's cache, built once from a resource that is slow to read."""

import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterable
from contextlib import closing

from msgspec import msgpack

from wsd_tui.domain import WsdError
from wsd_tui.files import replacing, safe_name
from wsd_tui.resources import installation

IndexRows = Iterable[tuple[str, object]]

VERSION = 3  # raise it when any builder's rows change
_STAMP = "\0stamp"


def _bytes(key: str) -> bytes:
    return key.encode("utf-8", "surrogatepass")


class Index:
    """Opens in a millisecond, serves any thread, and builds itself anew when it is stale or damaged."""

    def __init__(self, source: str, stamp: str, build: Callable[[], IndexRows]) -> None:
        self._source = source
        self._path = installation.cache_folder() / "indexes" / f"{safe_name(f'{VERSION} {source}')}.sqlite"
        self._stamp = stamp
        self._build = build
        self._lock = threading.Lock()
        try:
            self._connect()
            fresh = self._fetch(_STAMP) == msgpack.encode(stamp)
        except sqlite3.DatabaseError:
            fresh = False
        if not fresh:
            self._rebuild()

    def get[T](self, key: str, decoder: msgpack.Decoder[T]) -> T | None:
        with self._lock:
            try:
                value = self._fetch(key)
            except sqlite3.DatabaseError:
                self._rebuild()
                value = self._fetch(key)
        return None if value is None else decoder.decode(value)

    def _connect(self) -> None:
        # Immutable: SQLite then takes no locks, which a home folder on NFS may lack.
        address = f"{self._path.as_uri()}?mode=ro&immutable=1"
        self._database = sqlite3.connect(address, uri=True, check_same_thread=False)

    def _fetch(self, key: str) -> bytes | None:
        row = self._database.execute("SELECT value, crc FROM map WHERE key = ?", (_bytes(key),)).fetchone()
        if row is None:
            return None
        value, crc = row
        if not isinstance(value, bytes) or zlib.crc32(value) != crc:
            raise sqlite3.DatabaseError("wrong checksum")
        return value

    def _rebuild(self) -> None:
        try:
            rows = {_bytes(key): msgpack.encode(value) for key, value in self._build()}
        except (ValueError, LookupError, SyntaxError) as error:  # XML errors are SyntaxErrors
            raise WsdError(f"{self._source}: damaged or in another format ({error!r}); get another copy") from None
        rows[_bytes(_STAMP)] = msgpack.encode(self._stamp)
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute("CREATE TABLE map (key BLOB PRIMARY KEY, value BLOB, crc INTEGER) WITHOUT ROWID")
            checked = ((key, rows[key], zlib.crc32(rows[key])) for key in sorted(rows))
            database.executemany("INSERT INTO map VALUES (?, ?, ?)", checked)
            database.commit()
            with installation.writing("WSD_TUI_CACHE"), replacing(self._path, durable=False) as stream:
                stream.write(database.serialize())
        self._connect()
