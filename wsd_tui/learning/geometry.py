"""The space in which the uses of a word are compared, and linear functions over it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import Self

import numpy as np

from wsd_tui.features.rows import Array, Rows, ranges, unit

SPARSE_WEIGHT = 0.3  # beside vectors
_LANDMARKS, _NEARNESS = 1.6, 6  # their weight beside the target's vector, and how far the nearest stands out
_CELLS = 100_000  # of a kernel that are worked on at once
_SIEVE = 4095
GRID = 2048
"""Vectors are rounded to whole numbers at this length. Float32 then sums their products without error, so
a similarity is the same in any batch and on any processor."""


def cosine_scales(rows: Rows) -> Array:
    """What brings each sparse row to length one."""
    return np.asarray(1 / np.sqrt(np.maximum(rows.sizes, 1)))


def _no_landmarks() -> Array:
    return np.zeros((0, 0))


class Space:
    """The kernel is the cosine of vectors around `centre`, plus a share of that of the sparse features."""

    def __init__(self, centre: Callable[[], Array], landmarks: Callable[[], Array] = _no_landmarks) -> None:
        """Both are found when needed, since a word with no label can do without them.

        `landmarks` are the vectors of the word's senses in WordNet. Uses that are nearest to the same one are alike,
        whatever the project's own senses are.
        """
        self.centre, self.landmarks = cache(centre), cache(landmarks)

    @classmethod
    def around(cls, rows: Rows) -> Self:
        return cls.sampled(lambda: rows)

    @classmethod
    def sampled(cls, sample: Callable[[], Rows], landmarks: Callable[[], Array] = _no_landmarks) -> Self:
        def centre() -> Array:
            """A few rows are drawn towards the origin, or each would be opposite to the others."""
            vectors = space._widened(sample().dense)
            return np.asarray(vectors.sum(axis=0, dtype=float) / (len(vectors) + 4), np.float32)

        space = cls(centre, landmarks)
        return space

    def _widened(self, dense: Array) -> Array:
        if not (dense.size and self.landmarks().size):
            return dense
        cosines = dense[:, : self.landmarks().shape[1]].astype(float) @ self.landmarks().T
        return np.hstack([dense, _LANDMARKS * unit(np.exp(_NEARNESS * cosines))], dtype=np.float32)

    def embed(self, rows: Rows) -> Points:
        dense = self._widened(rows.dense)
        whole = np.rint(GRID * unit(dense - self.centre() if dense.size and self.centre().size else dense))
        return Points(whole.astype(np.float32, copy=False), rows.columns, rows.ends)


@dataclass(frozen=True, eq=False)
class Points(Rows):
    """Rows in a Space."""

    @cached_property
    def scales(self) -> Array:
        """What each point's sparse ones stand for."""
        return np.asarray(np.sqrt((SPARSE_WEIGHT if self.dense.shape[1] else 1) / np.maximum(self.sizes, 1)))

    @cached_property
    def postings(self) -> tuple[Array, Array, Array]:
        """The distinct columns, the points that have each of them, and the ends of those lists."""
        # Sorting one array of pairs is several times quicker than an indirect sort.
        pairs = np.sort(self.columns.astype(np.int64) << 32 | np.repeat(np.arange(len(self)), self.sizes))
        columns = (pairs >> 32).astype(np.int32)
        edges = np.ones(len(pairs) + 1, bool)
        edges[1:-1] = columns[1:] != columns[:-1]
        return columns[edges[:-1]], pairs.astype(np.int32), np.flatnonzero(edges)

    @cached_property
    def _sieve(self) -> Array:
        """By their low bits, the columns that may be among these. It spares most of a binary search."""
        sieve = np.zeros(_SIEVE + 1, bool)
        sieve[self.columns & _SIEVE] = True
        return sieve

    def kernel(self, others: Points) -> Array:
        """A row for each of `others`, and a column for each of these."""
        kernel = np.divide(others.dense @ self.dense.T, GRID**2, dtype=float)
        if self.columns.size and others.columns.size:
            step = 1 + _CELLS // len(self)
            for start in range(0, len(others), step):
                part = others[start : start + step] if step < len(others) else others
                kernel[start : start + step] += self._common(part) * part.scales[:, None] * self.scales
        return np.asarray(kernel)

    def gram(self) -> Array:
        """The kernel of a few points with each other."""
        _, owners, ends = self.postings
        sizes = ends[1:] - ends[:-1]
        shared = sizes > 1
        table = np.zeros((np.count_nonzero(shared), len(self)), np.float32)
        table[np.arange(len(table)).repeat(sizes[shared]), owners[shared.repeat(sizes)]] = 1
        common = table.T @ table
        np.fill_diagonal(common, self.sizes)
        return np.asarray(self.dense @ self.dense.T / GRID**2 + common * self.scales[:, None] * self.scales)

    def _common(self, others: Points) -> Array:
        """How many columns each of `others` has in common with each of these."""
        columns, owners, ends = self.postings
        likely = np.flatnonzero(self._sieve[others.columns & _SIEVE])
        places = np.searchsorted(columns[:-1], others.columns[likely])
        found = columns[places] == others.columns[likely]
        starts = ends[places[found]]
        sizes = ends[places[found] + 1] - starts
        rows = np.repeat(np.arange(len(others)), others.sizes)[likely[found]]
        cells = np.repeat(rows * len(self), sizes) + owners[ranges(starts, sizes)]
        return np.bincount(cells, minlength=len(others) * len(self)).reshape(len(others), -1)


@dataclass(frozen=True, eq=False)
class Linear:
    """A score for each class. Each array of weights has a column for each class."""

    dense: Array
    columns: Array  # the sparse columns that have weights, in ascending order
    sparse: Array
    bias: Array

    @classmethod
    def constant(cls, bias: Array) -> Self:
        nothing = np.zeros((0, len(bias)), np.float32)
        return cls(nothing, np.zeros(0, np.int32), nothing, bias)

    def scores(self, rows: Rows, scales: Array) -> Array:
        """In float64, whose rounding errors vanish in a float32 result. `scales` multiplies the sparse rows."""
        scores = np.zeros((len(rows), len(self.bias))) + self.bias
        if self.dense.size and len(rows):
            scores += rows.dense.astype(float) @ self.dense.astype(float)
        if self.columns.size:
            scores += rows.narrowed(self.columns) @ self.sparse.astype(float) * scales[:, None]
        return scores

    def terms(self, row: Rows, scale: float, index: int) -> dict[int, float]:
        """What each column of one row, and its vector as -1, adds to one class over the mean of all."""
        contrast = np.eye(len(self.bias))[index] - 1 / len(self.bias)
        places = row.narrowed(self.columns).indices
        weights = self.sparse[places] @ contrast * scale
        terms = dict(zip(self.columns[places].tolist(), weights.tolist(), strict=True))
        return terms | ({-1: float(row.dense[0] @ self.dense @ contrast)} if self.dense.size else {})

    def arrays(self, prefix: str) -> dict[str, Array]:
        return {f"{prefix}_{field.name}": getattr(self, field.name) for field in fields(self)}

    @classmethod
    def restore(cls, arrays: Mapping[str, Array], prefix: str) -> Self:
        return cls(*(arrays[f"{prefix}_{field.name}"] for field in fields(cls)))
