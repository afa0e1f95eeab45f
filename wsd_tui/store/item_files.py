"""The item files, which never change once they are written, and their indexes."""

import hashlib
import io
import os
from array import array
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np

from wsd_tui.domain import Item, Record, Word, WsdError, digest
from wsd_tui.files import make_folder, naming, partial_name, remove_strays, replacing, safe_name, share, sync_folder
from wsd_tui.store.cache import VERSION
from wsd_tui.store.item_keys import Numbers, number
from wsd_tui.text.forms import form_of

KEY, ID, FORM, OFFSET = range(4)  # the columns of an index
_decode = msgspec.json.Decoder(Record).decode


def _entry(item: Item, key: str, offset: int) -> tuple[int, int, int, int]:
    return int(key, 16), number(item.id), number(form_of(item)), offset


class ItemFiles:
    """The item files of a project. With no folder, or as a fork, it keeps new ones in memory."""

    def __init__(self, folder: Path | None, cache: Path | None) -> None:
        self.folder, self._cache = folder, cache
        self.in_memory = folder is None
        self.memory: dict[str, bytes] = {}
        self._indexes: dict[str, Numbers] = {}

    def fork(self) -> ItemFiles:
        copy = ItemFiles(self.folder, self._cache)
        copy.in_memory, copy.memory, copy._indexes = True, dict(self.memory), dict(self._indexes)
        return copy

    def path(self, file: str) -> Path:
        """Names come from a journal that may be a stranger's, so they cannot lead out of the project."""
        if self.folder is None or len(Path(file).parts) != 2 or ".." in file or Path(file).anchor:
            raise WsdError(f"the journal names an item file '{file}' that cannot be; run `wsd-tui doctor`")
        return self.folder / "items" / file

    def tidy(self) -> None:
        if self.folder is not None and not self.in_memory:
            remove_strays(self.folder.glob("items/*/.*.partial"))

    def holds(self, file: str) -> bool:
        return file in self.memory or (self.folder is not None and self.path(file).exists())

    def open(self, file: str) -> BinaryIO:
        if file in self.memory:
            return io.BytesIO(self.memory[file])
        try:
            return self.path(file).open("rb")
        except FileNotFoundError:
            raise WsdError(
                f"{self.path(file)}: missing; restore it, or `remove` its add and add the text again"
            ) from None

    def lines(self, file: str) -> Iterator[tuple[int, Record]]:
        """A file's records, each with its offset."""
        offset = 0
        with self.open(file) as stream:
            for line in stream:
                yield offset, self.decoded(file, line)
                offset += len(line)

    def decoded(self, file: str, line: bytes) -> Record:
        try:
            return _decode(line)
        except ValueError:
            raise WsdError(
                f"{self.path(file)}: damaged; restore it, or `remove` its add and add the text again"
            ) from None

    def index(self, file: str) -> Numbers:
        if file not in self._indexes:
            index = self._stored_index(file)
            if index is None:
                entries = (_entry(record.item, record.item.key, at) for at, record in self.lines(file))
                self.keep_index(file, array("Q", (value for entry in entries for value in entry)))
            else:
                self._indexes[file] = index
        return self._indexes[file]

    def _index_path(self, cache: Path, file: str) -> Path:
        with self.open(file) as stream:
            return cache / "index" / digest(VERSION, file, stream.seek(0, io.SEEK_END))

    def _stored_index(self, file: str) -> Numbers | None:
        with suppress(OSError, ValueError):
            if self._cache is not None:
                values = np.fromfile(self._index_path(self._cache, file), np.uint64)
                if len(values) > 1 and ~values[:-1].sum() == values[-1]:
                    return values[:-1].reshape(-1, 4)
        return None

    def keep_index(self, file: str, entries: array[int]) -> None:
        values = np.frombuffer(entries, np.uint64)
        self._indexes[file] = values.reshape(-1, 4)
        if self._cache is not None and not self.in_memory:
            with suppress(OSError), replacing(self._index_path(self._cache, file), durable=False) as stream:
                stream.write(values.tobytes() + (~values.sum()).tobytes())  # with a check sum


class ItemWriter:
    """One word's share of an add. The file is named by its content, so two copies of it are one."""

    def __init__(self, item_files: ItemFiles, word: Word) -> None:
        self.count = 0
        self._item_files = item_files
        self._name = safe_name(str(word))
        self._partial = f"{self._name}/{partial_name()}"
        self._buffer = bytearray()
        self._entries = array("Q")
        self._size = 0
        self._hash = hashlib.blake2b(digest_size=8)

    def write(self, record: Record, key: str) -> None:
        line = msgspec.json.encode(record) + b"\n"
        self._entries.extend(_entry(record.item, key, self._size))
        self._hash.update(line)
        self._buffer += line
        self._size += len(line)
        self.count += 1
        if len(self._buffer) > 1 << 16 and not self._item_files.in_memory:
            self._spill(durable=False)

    def _spill(self, *, durable: bool) -> None:
        path = self._item_files.path(self._partial)
        make_folder(path.parent)
        # Opened anew each time, since an add may have thousands of words.
        with naming(path.parent), path.open("ab") as stream:
            stream.write(self._buffer)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        self._buffer.clear()

    def finish(self) -> str:
        file = f"{self._name}/{self._hash.hexdigest()}.jsonl"
        if self._item_files.in_memory:
            self._item_files.memory[file] = bytes(self._buffer)
        else:
            self._spill(durable=True)
            share(self._item_files.path(self._partial))
            self._item_files.path(self._partial).replace(self._item_files.path(file))
            sync_folder(self._item_files.path(file).parent)
        self._item_files.keep_index(file, self._entries)
        return file

    def discard(self) -> None:
        if not self._item_files.in_memory:
            with suppress(OSError):
                self._item_files.path(self._partial).unlink()
                self._item_files.path(self._partial).parent.rmdir()
