"""Small results kept between runs. A damaged file is a miss, and a cache that cannot be written is no error."""

import zlib
from contextlib import suppress
from pathlib import Path

import msgspec

from wsd_tui.domain import digest
from wsd_tui.files import replacing, safe_name

VERSION = 9  # raise it with any change to the models, the events or what else is cached


def _seal(stamp: str, content: bytes) -> bytes:
    return digest(VERSION, stamp, zlib.crc32(content)).encode()


class Cache:
    def __init__(self, cache: Path | None, name: str) -> None:
        self._folder = cache and cache / name

    def get[T](self, name: str, stamp: str, kind: type[T]) -> T | None:
        """The value that was put under this name, if it was with the same stamp."""
        if self._folder is not None:
            with suppress(OSError, ValueError):
                stored, _, value = (self._folder / safe_name(name)).read_bytes().partition(b"\n")
                if stored == _seal(stamp, value):
                    return msgspec.msgpack.decode(value, type=kind)
        return None

    def put(self, name: str, stamp: str, value: object) -> None:
        if self._folder is not None:
            with suppress(OSError), replacing(self._folder / safe_name(name), durable=False) as stream:
                content = msgspec.msgpack.encode(value)
                stream.writelines([_seal(stamp, content), b"\n", content])
