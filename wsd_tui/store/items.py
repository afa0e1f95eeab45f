"""Items, kept per word in files that never change, and read one at a time through an index."""

import hashlib
import io
import os
import uuid
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np
from numpy.typing import NDArray

from wsd_tui.domain import Item, Record, Word, WsdError, digest
from wsd_tui.files import make_folder, naming, replacing, safe_name, share, sync_folder
from wsd_tui.text.finder import form_of

Numbers = NDArray[np.uint64]
KEY, ID, FORM, OFFSET = range(4)  # the columns of an index
_decode = msgspec.json.Decoder(Record).decode


@lru_cache(maxsize=4096)
def number(text: str) -> int:
    """What stands for an id or a form in an index."""
    return int(digest(text), 16) if text else 0


def numbers(keys: Iterable[str]) -> Numbers:
    return np.frombuffer(bytes.fromhex("".join(keys)), ">u8").astype(np.uint64)


def keys_of(values: Numbers) -> list[str]:
    return [f"{value:016x}" for value in values.tolist()]


def scrambled(values: Numbers, seed: int) -> Numbers:
    """SplitMix64: a rank for each value that is random, yet the same in every copy of a project."""
    values = values + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def _entry(item: Item, key: str, offset: int) -> tuple[int, int, int, int]:
    return int(key, 16), number(item.id), number(form_of(item)), offset


class Shelf:
    """The item files of a project. With no folder, or as a fork, it keeps new ones in memory."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.in_memory = folder is None
        self.memory: dict[str, bytes] = {}
        self._indexes: dict[str, Numbers] = {}

    def fork(self) -> "Shelf":
        copy = Shelf(self.folder)
        copy.in_memory, copy.memory, copy._indexes = True, dict(self.memory), dict(self._indexes)
        return copy

    def path(self, file: str) -> Path:
        """Names come from a journal that may be a stranger's, so they cannot lead out of the project."""
        if self.folder is None or len(Path(file).parts) != 2 or ".." in file or Path(file).anchor:
            raise WsdError(f"the journal names an item file '{file}' that cannot be; run `wsd-tui doctor`")
        return self.folder / "items" / file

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

    def _index_path(self, folder: Path, file: str) -> Path:
        with self.open(file) as stream:
            return folder / "cache" / "index" / digest(file, stream.seek(0, io.SEEK_END))

    def _stored_index(self, file: str) -> Numbers | None:
        with suppress(OSError, ValueError):
            if self.folder is not None:
                values = np.fromfile(self._index_path(self.folder, file), np.uint64)
                if len(values) > 1 and ~values[:-1].sum() == values[-1]:
                    return values[:-1].reshape(-1, 4)
        return None

    def keep_index(self, file: str, entries: "array[int]") -> None:
        values = np.frombuffer(entries, np.uint64)
        self._indexes[file] = values.reshape(-1, 4)
        if self.folder is not None and not self.in_memory:
            with suppress(OSError), replacing(self._index_path(self.folder, file), durable=False) as stream:
                stream.write(values.tobytes() + (~values.sum()).tobytes())  # with a check sum


class ItemWriter:
    """One word's share of an add. The file is named by its content, so two copies of it are one."""

    def __init__(self, shelf: Shelf, word: Word) -> None:
        self.count = 0
        self._shelf = shelf
        self._name = safe_name(str(word))
        self._partial = f"{self._name}/.{uuid.uuid4().hex}.partial"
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
        if len(self._buffer) > 1 << 16 and not self._shelf.in_memory:
            self._spill(durable=False)

    def _spill(self, *, durable: bool) -> None:
        path = self._shelf.path(self._partial)
        make_folder(path.parent)
        with (
            naming(path.parent),
            path.open("ab") as stream,
        ):  # opened anew each time: an add may have thousands of words
            stream.write(self._buffer)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        self._buffer.clear()

    def finish(self) -> str:
        file = f"{self._name}/{self._hash.hexdigest()}.jsonl"
        if self._shelf.in_memory:
            self._shelf.memory[file] = bytes(self._buffer)
        else:
            self._spill(durable=True)
            share(self._shelf.path(self._partial))
            self._shelf.path(self._partial).replace(self._shelf.path(file))
            sync_folder(self._shelf.path(file).parent)
        self._shelf.keep_index(file, self._entries)
        return file

    def discard(self) -> None:
        if not self._shelf.in_memory:
            with suppress(OSError):
                self._shelf.path(self._partial).unlink()
                self._shelf.path(self._partial).parent.rmdir()


class Items:
    """A word's items in one role. A repeat of a sentence is another use of the same item."""

    def __init__(
        self,
        shelf: Shelf,
        files: Sequence[str],
        seed: int = 0,
        without: Numbers | None = None,
        without_forms: Collection[str] = (),
        keep: Iterable[str] = (),
    ) -> None:
        """Leave out the keys `without`, and the items in `without_forms` unless they are in `keep`."""
        self._shelf, self._files, self._seed = shelf, files, seed
        indexes = [shelf.index(file) for file in files]
        index = np.concatenate([*indexes, np.empty((0, 4), np.uint64)])
        file_numbers = np.repeat(np.arange(len(files)), [len(each) for each in indexes])
        wanted = np.ones(len(index), bool)
        if without_forms:
            forms = np.array([number(form) for form in without_forms], np.uint64)
            wanted &= ~np.isin(index[:, FORM], forms) | np.isin(index[:, KEY], numbers(keep))
        if without is not None and len(without):
            wanted &= ~np.isin(index[:, KEY], without)
        self.index = index if wanted.all() else index[wanted]
        self._file_numbers = file_numbers[wanted]
        self.uses = len(self.index)

    @cached_property
    def _by_key(self) -> tuple[Numbers, NDArray[np.intp]]:
        rows = np.argsort(self.index[:, KEY], kind="stable")
        return self.index[rows, KEY], rows

    @cached_property
    def _repeat(self) -> NDArray[np.intp]:
        """For each use, in key order, how many uses of the same item come before it."""
        keys, places = self._by_key[0], np.arange(self.uses)
        first = np.concatenate([[True], keys[1:] != keys[:-1]])[: self.uses]
        return places - np.maximum.accumulate(np.where(first, places, 0))

    def _in_random_order(self, seed: int) -> tuple[Numbers, Numbers]:
        keys = self._by_key[0]
        ranks = scrambled(keys + self._repeat.astype(np.uint64), seed)
        order = np.argsort(ranks)
        return ranks[order], keys[order]

    @cached_property
    def audit_order(self) -> tuple[Numbers, Numbers]:
        """The rank and key of every use, by rank. Any start of this order is a fair sample of uses."""
        return self._in_random_order(self._seed)

    @cached_property
    def _order(self) -> Numbers:
        """Not the audit's, so that the part of a pool that the model picks from is independent of that sample."""
        return self._in_random_order(~self._seed)[1]

    @cached_property
    def _distinct(self) -> int:
        return int((self._repeat == 0).sum())

    def __len__(self) -> int:
        return self._distinct

    def __iter__(self) -> Iterator[str]:
        """Each item's key once, in a random order."""
        seen: set[str] = set()
        for start in range(0, self.uses, 256):
            for key in keys_of(self._order[start : start + 256]):
                if key not in seen:
                    seen.add(key)
                    yield key

    def __contains__(self, key: str) -> bool:
        return bool(self.counts([key])[0])

    def counts(self, keys: Iterable[str]) -> NDArray[np.intp]:
        """How often each item occurs; 0 for one that is not here."""
        wanted, known = numbers(keys), self._by_key[0]
        return known.searchsorted(wanted, "right") - known.searchsorted(wanted, "left")

    def get(self, keys: Iterable[str]) -> list[Item]:
        known, rows = self._by_key
        return [record.item for record in self.at(rows[known.searchsorted(numbers(keys))])]

    def at(self, rows: NDArray[np.intp]) -> list[Record]:
        """The records at rows of the index."""
        found: dict[int, Record] = {}
        for file_number in set(self._file_numbers[rows].tolist()):
            file = self._files[file_number]
            with self._shelf.open(file) as stream:
                for row in np.sort(rows[self._file_numbers[rows] == file_number]).tolist():
                    stream.seek(int(self.index[row, OFFSET]))
                    found[row] = self._shelf.decoded(file, stream.readline())
        return [found[row] for row in rows.tolist()]

    def records(self, keys: Iterable[str] | None = None) -> Iterator[Record]:
        """Every use, or every use of some items, in the order in which they were added."""
        rows = np.arange(self.uses) if keys is None else np.flatnonzero(np.isin(self.index[:, KEY], numbers(keys)))
        for start in range(0, len(rows), 2000):
            yield from self.at(rows[start : start + 2000])
