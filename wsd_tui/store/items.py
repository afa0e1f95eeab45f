"""A word's items, read one at a time through an index."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from wsd_tui.domain import Item, Record
from wsd_tui.store.item_files import FORM, KEY, OFFSET, ItemFiles
from wsd_tui.store.item_keys import Numbers, keys_of, number, numbers, scrambled


class Items:
    """A word's items in one role. A repeat of a sentence is another use of the same item."""

    def __init__(
        self,
        item_files: ItemFiles,
        files: Sequence[str],
        seed: int = 0,
        without: Numbers | None = None,
        without_forms: Collection[str] = (),
        keep: Iterable[str] = (),
        *,
        kept: Mapping[str, set[str]] = {},
        moved: Mapping[str, Numbers] = {},
        raw: Collection[str] = (),
    ) -> None:
        """Leave out the keys `without`, and the items in `without_forms` unless they are in `keep`.

        `kept` has further files, each with the only keys that count in it, and `moved` the keys that have left
        a file. The items of the `raw` files were found in raw text, which the first release did not write down.
        """
        indexes = [item_files.index(file) for file in files]
        for place, file in enumerate(files):
            if file in moved:
                indexes[place] = indexes[place][~np.isin(indexes[place][:, KEY], moved[file])]
        for file, keys in kept.items():
            index = item_files.index(file)
            earlier = np.concatenate([each[:, KEY] for each in indexes[len(files) :]] or [numbers([])])
            indexes.append(index[np.isin(index[:, KEY], numbers(keys)) & ~np.isin(index[:, KEY], earlier)])
        files = [*files, *kept]
        self._item_files, self._files, self._seed, self._raw = item_files, files, seed, raw
        index = indexes[0] if len(indexes) == 1 else np.concatenate([*indexes, np.empty((0, 4), np.uint64)])
        file_numbers = np.repeat(np.arange(len(files), dtype=np.int32), [len(each) for each in indexes])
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
    def _keys(self) -> Numbers:
        return np.sort(self.index[:, KEY])

    @cached_property
    def _rows(self) -> NDArray[np.intp]:
        """Where each of the sorted keys is in the index."""
        return np.argsort(self.index[:, KEY], kind="stable")

    def _in_random_order(self, seed: int) -> tuple[Numbers, Numbers]:
        keys = self._keys
        earlier_uses = np.arange(self.uses) - keys.searchsorted(keys)
        ranks = scrambled(keys + earlier_uses.astype(np.uint64), seed)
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
        return self.uses - int(np.count_nonzero(self._keys[1:] == self._keys[:-1]))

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
        wanted = numbers(keys)
        return self._keys.searchsorted(wanted, "right") - self._keys.searchsorted(wanted, "left")

    def get(self, keys: Iterable[str]) -> list[Item]:
        return [record.item for record in self._at(self._rows[self._keys.searchsorted(numbers(keys))])]

    def _at(self, rows: NDArray[np.intp]) -> list[Record]:
        """The records at rows of the index."""
        found: dict[int, Record] = {}
        for file_number in set(self._file_numbers[rows].tolist()):
            file = self._files[file_number]
            with self._item_files.open(file) as stream:
                for row in np.sort(rows[self._file_numbers[rows] == file_number]).tolist():
                    stream.seek(int(self.index[row, OFFSET]))
                    record = found[row] = self._item_files.decoded(file, stream.readline())
                    if file in self._raw and not record.item.found:
                        found[row] = replace(record, item=replace(record.item, found=True))
        return [found[row] for row in rows.tolist()]

    def records(self, keys: Iterable[str] | None = None, file: str = "") -> Iterator[Record]:
        """Every use, or every use of some items, in the order in which they were added; perhaps of one file only."""
        rows = np.arange(self.uses) if keys is None else np.flatnonzero(np.isin(self.index[:, KEY], numbers(keys)))
        if file:
            rows = rows[self._file_numbers[rows] == self._files.index(file)]
        for start in range(0, len(rows), 2000):
            yield from self._at(rows[start : start + 2000])
