"""Vectors and analyses, cached by content in shards that are written once. No locks are needed.

A shard is the size of its index, the index, and the values. Each value has a checksum that covers its key
too, so anything damaged is a miss. A cache that cannot be written is no error.
"""

import os
import uuid
import zlib
from collections import OrderedDict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from wsd_tui.files import replacing, safe_name

_Index = dict[str, tuple[int, int, int]]  # a value's offset, size and checksum

_SMALL = 256  # a shard with fewer values is merged with others like it,
_MOST_SMALL = 24  # once there are this many
_MOST_KEYS = 100_000


class Shards:
    """Bytes by key, with a folder for each word."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._indexes: OrderedDict[str, dict[str, _Index]] = OrderedDict()
        self._keys = 0

    def get(self, word: str, keys: Iterable[str]) -> dict[str, bytes]:
        """The values that are there."""
        folder, missing = self._folder / safe_name(word), set(keys)
        found: dict[str, bytes] = {}
        for name, index in self._shards(word).items():
            here = index.keys() & missing
            if here:
                found |= _read(folder / name, index, here)
                missing -= here & found.keys()
        return found

    def put(self, word: str, values: Mapping[str, bytes]) -> None:
        folder = self._folder / safe_name(word)
        small = {name: index for name, index in self._shards(word).items() if len(index) < _SMALL}
        if len(small) < _MOST_SMALL:
            small = {}
        merged: dict[str, bytes] = {}
        for name, index in small.items():
            # A shard that cannot be removed, such as another user's, must not be copied again and again.
            with suppress(OSError):
                old = _read(folder / name, index, index)
                (folder / name).unlink()
                merged |= old
        with suppress(OSError):
            _write(folder / f"{uuid.uuid4().hex}.shard", merged | dict(values))

    def _shards(self, word: str) -> dict[str, _Index]:
        folder = self._folder / safe_name(word)
        try:
            names = [name for name in os.listdir(folder) if name.endswith(".shard")]
        except OSError:
            return {}
        known = self._indexes.pop(word, {})
        shards = self._indexes[word] = {name: known.get(name) or _index(folder / name) for name in names}
        self._keys += _count(shards) - _count(known)
        while self._keys > _MOST_KEYS and len(self._indexes) > 1:
            self._keys -= _count(self._indexes.popitem(last=False)[1])
        return shards


def _count(shards: dict[str, _Index]) -> int:
    return sum(map(len, shards.values()))


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))


def _write(path: Path, values: Mapping[str, bytes]) -> None:
    index: _Index = {}
    offset = 0
    for key, value in values.items():
        index[key] = offset, len(value), _checksum(key, value)
        offset += len(value)
    header = msgspec.msgpack.encode(index)
    with replacing(path, durable=False) as stream:
        stream.writelines([len(header).to_bytes(4), header, *values.values()])


def _index(path: Path) -> _Index:
    with suppress(OSError, ValueError), path.open("rb") as stream:
        length, whole = int.from_bytes(stream.read(4)), path.stat().st_size
        index = msgspec.msgpack.decode(stream.read(min(length, whole)), type=_Index)
        return {
            key: (4 + length + offset, size, checksum)
            for key, (offset, size, checksum) in index.items()
            if 0 <= offset <= offset + size <= whole
        }
    return {}


def _read(path: Path, index: _Index, keys: Iterable[str]) -> dict[str, bytes]:
    values = {}
    with suppress(OSError), path.open("rb") as stream:
        for key in sorted(keys, key=index.__getitem__):
            offset, size, checksum = index[key]
            stream.seek(offset)
            value = stream.read(size)
            if _checksum(key, value) == checksum:
                values[key] = value
    return values
