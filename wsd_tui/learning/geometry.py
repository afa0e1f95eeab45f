"""The space in which the uses of a word are compared, and linear functions over it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from wsd_tui.features.base import Array, Rows, unit

if TYPE_CHECKING:
    from scipy.sparse import csr_array

GRID = 2048
"""Vectors are rounded to whole numbers at this length. Float32 then sums their products without error, so
a similarity is the same in any batch and on any processor."""


def vectors(rows: Rows) -> Array:
    """The dense part of rows; it has no columns without an encoder."""
    return np.zeros((len(rows), 0), np.float32) if rows.dense is None else rows.dense


def lengths(sparse: "csr_array") -> Array:
    """The length of each sparse row, and 1 for an empty one."""
    return np.asarray(np.sqrt(np.maximum(np.diff(sparse.indptr), 1)))


def narrowed(sparse: "csr_array", columns: Array) -> "csr_array":
    """Only these columns, which are in ascending order."""
    from scipy.sparse import csr_array

    places = np.searchsorted(columns, sparse.indices)
    kept = np.append(columns, -1)[places] == sparse.indices
    ends = np.append(0, np.cumsum(kept))[sparse.indptr]
    parts = np.ones(ends[-1], np.float32), places[kept].astype(np.int32), ends.astype(np.int32)
    return csr_array(parts, shape=(sparse.shape[0], len(columns)))


@dataclass(frozen=True, eq=False)
class Space:
    """The kernel is the cosine of centred vectors plus `sparse_weight` times that of the sparse features."""

    centre: Array
    sparse_weight: float = 0.3

    @classmethod
    def around(cls, rows: Rows) -> Self:
        dense = vectors(rows)
        # A few rows are drawn towards the origin, or each would be opposite to the others.
        centre = dense.sum(axis=0, dtype=float) / (len(dense) + 4)
        return cls(centre.astype(np.float32)) if centre.size else cls(centre, 1.0)

    def embed(self, rows: Rows) -> "Points":
        dense = vectors(rows)
        whole = np.rint(GRID * unit(dense - self.centre if self.centre.size == dense.shape[1] else dense))
        return Points(whole.astype(np.float32, copy=False), rows.sparse, self.sparse_weight)


@dataclass(frozen=True, eq=False)
class Points:
    dense: Array
    sparse: "csr_array"
    sparse_weight: float

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, places: slice | Array) -> "Points":
        return Points(self.dense[places], self.sparse[places], self.sparse_weight)

    @cached_property
    def scales(self) -> Array:
        """What each row's sparse ones stand for."""
        return np.asarray(self.sparse_weight**0.5 / lengths(self.sparse))

    @cached_property
    def postings(self) -> tuple[Array, "csr_array"]:
        """The columns that are in use, and a row for each with the points that have it."""
        from scipy.sparse import csr_array

        columns, places = np.unique(self.sparse.indices, return_inverse=True)
        parts = self.sparse.data, places.astype(np.int32), self.sparse.indptr
        return columns, csr_array(parts, shape=(len(self), len(columns))).T.tocsr()

    def kernel(self, others: "Points") -> Array:
        """A row for each of `others`, and a column for each of these."""
        kernel = (others.dense @ self.dense.T).astype(float) / GRID**2
        if self.sparse.nnz and others.sparse.nnz:
            columns, postings = self.postings
            common = (narrowed(others.sparse, columns) @ postings).toarray()
            kernel += common * others.scales[:, None] * self.scales
        return np.asarray(kernel)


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

    def scores(self, dense: Array, sparse: "csr_array", scales: Array) -> Array:
        """In float64, whose rounding errors vanish in a float32 result. `scales` multiplies the sparse rows."""
        scores = np.zeros((len(dense), len(self.bias))) + self.bias
        if self.dense.size and len(dense):
            scores += dense.astype(float) @ self.dense.astype(float)
        if self.columns.size:
            scores += narrowed(sparse, self.columns) @ self.sparse.astype(float) * scales[:, None]
        return scores

    def terms(self, dense: Array, sparse: "csr_array", scale: float, index: int) -> dict[int, float]:
        """What each column of one row, and its vector as -1, adds to one class over the mean of all."""
        contrast = np.eye(len(self.bias))[index] - 1 / len(self.bias)
        places = narrowed(sparse, self.columns).indices
        weights = self.sparse[places] @ contrast * scale
        terms = dict(zip(self.columns[places].tolist(), weights.tolist(), strict=True))
        return terms | ({-1: float(dense[0] @ self.dense @ contrast)} if self.dense.size else {})

    def arrays(self, prefix: str) -> dict[str, Array]:
        return {f"{prefix}_{field.name}": getattr(self, field.name) for field in fields(self)}

    @classmethod
    def restore(cls, arrays: Mapping[str, Array], prefix: str) -> Self:
        return cls(*(arrays[f"{prefix}_{field.name}"] for field in fields(cls)))
