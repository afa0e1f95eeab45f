"""Kernel ridge regression that takes one more row cheaply, and knows each row's left-out prediction."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from wsd_tui.features.rows import NO_ROWS, Array, Rows, grown
from wsd_tui.learning.geometry import GRID, Linear, Points, Space

RIDGE = 0.3
BIAS = 0.3  # the kernel's constant, through which a label tells how common its sense is
MOST_EXACT = 1500

_serials = itertools.count()


def _agreement(first: Array, second: Array) -> int:
    """How many leading rows two arrays share."""
    size = min(len(first), len(second))
    differs = first[:size] != second[:size]
    return int(np.argmax(differs.reshape(size, -1).any(axis=1))) if differs.any() else size


def common_rows(first: Rows, second: Rows) -> int:
    if not (len(first) and len(second)):
        return 0
    columns = _agreement(first.columns, second.columns)
    sparse = min(_agreement(first.ends, second.ends), int(first.ends.searchsorted(columns, "right"))) - 1
    return min(sparse, _agreement(first.dense, second.dense))


@dataclass(frozen=True, eq=False)
class Basis:
    """The training rows, with all that follows from them whatever their classes."""

    rows: Rows
    points: Points
    prior: Array
    weights: Array  # a lighter row has a larger ridge, as a noisier observation would
    whitener: Array  # the inverse of the Cholesky factor of the kernel plus the ridge
    serials: Array  # equal in two bases for as long as one was grown from the other

    @classmethod
    def empty(cls, space: Space, senses: int) -> Self:
        return cls(
            NO_ROWS, space.embed(NO_ROWS), np.zeros((0, senses)), np.zeros(0), np.zeros((0, 0)), np.zeros(0, int)
        )

    def __len__(self) -> int:
        return len(self.serials)

    def begins_with(self, other: Basis) -> bool:
        return _agreement(self.serials, other.serials) == len(other)

    def moved_to(self, rows: Rows, weights: Array, space: Space, prior: Callable[[Rows], Array]) -> Basis:
        """The basis of `rows`. Nothing is computed again for the leading rows that it shares with this one."""
        kept = min(common_rows(self.rows, rows), _agreement(self.weights, weights))
        old = self.whitener[:kept, :kept]
        if kept == len(rows):
            return Basis(rows, self.points[:kept], self.prior[:kept], weights, old, self.serials[:kept])
        added = rows[kept:]
        new = space.embed(added)
        points = Points(grown(self.points.dense[:kept], new.dense), rows.columns, rows.ends)
        kernel = new.kernel(points) + BIAS
        cross = old @ kernel[:kept]
        corner = np.linalg.inv(np.linalg.cholesky(kernel[kept:] + np.diag(RIDGE / weights[kept:]) - cross.T @ cross))
        whitener = grown(old, np.concatenate([-corner @ (cross.T @ old), corner], axis=1))
        serials = np.append(self.serials[:kept], np.full(len(new), next(_serials)))
        return Basis(rows, points, np.concatenate([self.prior[:kept], prior(added)]), weights, whitener, serials)

    def solve(self, targets: Array) -> Array:
        """The weight of each row's kernel function, for each column of targets."""
        return np.asarray(((self.whitener @ targets).T @ self.whitener).T)

    def left_out(self, targets: Array) -> Array:
        return np.asarray(targets - self.solve(targets) / np.square(self.whitener).sum(axis=0)[:, None])

    def linear(self, targets: Array) -> Linear:
        """The regression as weights of features."""
        dual = self.solve(targets)
        columns, owners, ends = self.points.postings
        dense = self.points.dense.T @ dual / GRID**2
        sparse = np.add.reduceat((dual * self.points.scales[:, None])[owners], ends[:-1])
        return Linear(dense.astype(np.float32), columns, sparse.astype(np.float32), BIAS * dual.sum(axis=0))


class Pool:
    """Rows that are ranked after each label, and their kernel with the training rows so far."""

    def __init__(self, rows: Rows, space: Space) -> None:
        self.rows, self._space = rows, space
        self._serials = np.zeros(0, int)
        self._kernel = np.zeros((0, len(rows)), np.float32)
        self._last = self._serials, np.zeros((0, 0)), np.zeros(1, np.float32)  # serials, targets and their predictions

    @cached_property
    def points(self) -> Points:
        return self._space.embed(self.rows)

    def kernel(self, basis: Basis) -> Array:
        kept = _agreement(self._serials, basis.serials)
        if kept < len(basis):
            added = self.points.kernel(basis.points[kept:]) + BIAS
            self._kernel, self._serials = grown(self._kernel[:kept], added.astype(np.float32)), basis.serials
        return self._kernel[: len(basis)]

    def predictions(self, basis: Basis, targets: Array) -> Array:
        """A row for each column of targets. Each further training row only adds a term to the last answer."""
        serials, before, known = self._last
        kept = len(serials)
        if (
            before.shape[1] != targets.shape[1]
            or min(_agreement(serials, basis.serials), _agreement(before, targets)) < kept
        ):
            kept, known = 0, np.zeros(1, np.float32)
        whitener = basis.whitener[kept:]
        factors = [(whitener @ targets).T.astype(np.float32), whitener.astype(np.float32), self.kernel(basis)]
        self._last = basis.serials, targets, known + np.linalg.multi_dot(factors)
        return self._last[2]

    def covariance(self, basis: Basis, places: Array) -> Array:
        """The posterior covariance of some rows, the regression being read as a Gaussian process."""
        points, explained = self.points[places], basis.whitener @ self.kernel(basis)[:, places]
        return np.asarray(points.gram() + BIAS - explained.T @ explained)
