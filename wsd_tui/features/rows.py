"""The features of many items, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Array = NDArray[Any]

COLUMNS = 2**20
"""The width of the sparse rows, into which the names of features are hashed."""


def grown(array: Array, more: Array) -> Array:
    """A matrix with more rows; if they are wider, the old ones end in zeros."""
    result = np.zeros((len(array) + len(more), more.shape[1]), more.dtype)
    result[: len(array), : array.shape[1]] = array
    result[len(array) :] = more
    return result


def unit(vectors: Array) -> Array:
    """The vectors along the last axis at length one; zero stays zero."""
    return np.asarray(vectors / (np.sqrt(np.square(vectors).sum(axis=-1, keepdims=True)) + 1e-12))


def ranges(starts: Array, sizes: Array) -> Array:
    """The numbers of several ranges, one after another."""
    offsets = (starts - sizes.cumsum() + sizes).repeat(sizes)
    return np.asarray(offsets + np.arange(len(offsets)))


def _ends(sizes: Array) -> Array:
    ends = np.zeros(len(sizes) + 1, np.int32)
    sizes.cumsum(out=ends[1:])
    return ends


@dataclass(frozen=True, eq=False)
class Rows:
    """The encoder's vectors, and ones in hashed columns.

    These are the parts of a SciPy matrix, since making one would take most of the time that a label costs.
    """

    dense: Array  # it has no columns without an encoder
    columns: Array  # each row's sparse columns in ascending order, one row after another
    ends: Array  # 0, then where each row's columns end
    cues: Array | None = None  # of each row's word class, if the encoder knows those; see word_classes.py

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, places: slice | Sequence[int] | Array) -> Self:
        if isinstance(places, slice) and places.step is None:
            start, stop, _ = places.indices(len(self))
            ends = self.ends[start : max(start, stop) + 1]
            columns, ends = self.columns[ends[0] : ends[-1]], ends - ends[0]
        else:
            places = places if isinstance(places, slice | np.ndarray) else np.array(places, int)
            sizes = self.sizes[places]
            columns, ends = self.columns[ranges(self.ends[:-1][places], sizes)], _ends(sizes)
        return type(self)(self.dense[places], columns, ends, None if self.cues is None else self.cues[places])

    @cached_property
    def sizes(self) -> Array:
        """How many sparse features each row has."""
        return np.asarray(self.ends[1:] - self.ends[:-1])

    @property
    def sparse(self) -> csr_array:
        return _ones(self.columns, self.ends, COLUMNS)

    def narrowed(self, columns: Array) -> csr_array:
        """The sparse part with only these columns, which are in ascending order."""
        places = np.searchsorted(columns, self.columns)
        kept = np.concatenate((columns, [-1]))[places] == self.columns
        return _ones(places[kept].astype(np.int32), _ends(kept)[self.ends], len(columns))

    @classmethod
    def of(cls, dense: Array | None, columns: Sequence[Array], cues: Array | None = None) -> Self:
        """Rows from each item's columns, which may come in any order and more than once."""
        starts = np.arange(0, (len(columns) + 1) * COLUMNS, COLUMNS)
        cells = starts[:-1].repeat([*map(len, columns)]) if columns else starts[:0]
        cells += np.concatenate([cells[:0], *columns], dtype=cells.dtype, casting="unsafe")
        cells.sort()
        cells = np.concatenate([cells[:1], cells[1:][cells[1:] != cells[:-1]]])
        vectors = np.zeros((len(columns), 0), np.float32) if dense is None else dense
        return cls(vectors, (cells % COLUMNS).astype(np.int32), cells.searchsorted(starts).astype(np.int32), cues)

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        first, *rest = [part for part in parts if len(part)] or parts[:1]
        if not rest:
            return first
        return cls(
            grown(first.dense, np.concatenate([part.dense for part in rest])),
            np.concatenate([part.columns for part in (first, *rest)]),
            _ends(np.concatenate([part.sizes for part in (first, *rest)])),
            None if first.cues is None else np.concatenate([p.cues for p in (first, *rest) if p.cues is not None]),
        )


NO_ROWS = Rows.of(None, [])


def _ones(columns: Array, ends: Array, width: int) -> csr_array:
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(columns), np.float32), columns, ends), shape=(len(ends) - 1, width))
