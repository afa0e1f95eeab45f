"""The same regression for many rows, in linear time: on the vectors and only the commonest sparse columns."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from wsd_tui.features.rows import Array, Rows
from wsd_tui.learning.geometry import GRID, Linear, Space
from wsd_tui.learning.regression import BIAS, RIDGE, common_rows

_WIDTH = 1536
_BLOCK = 500


def _same(first: Array, second: Array) -> bool:
    """The last digits of a product depend on the size of its batch."""
    return first.shape == second.shape and np.allclose(first, second, rtol=0, atol=1e-12)


class Moments(NamedTuple):
    """The products of the features of some rows, and of those features with the targets."""

    rows: Rows
    targets: Array
    weights: Array
    space: Space
    columns: Array
    gram: Array
    sums: Array

    @classmethod
    def of_blocks(cls, rows: Rows, targets: Array, weights: Array, space: Space, known: Self | None) -> Self:
        """Those of the whole blocks at the start of `rows`. They are `known` until another block is full."""
        size = len(rows) // _BLOCK * _BLOCK or len(rows)
        rows, targets, weights = rows[:size], targets[:size], weights[:size]
        same_rows = known is not None and common_rows(known.rows, rows) == size == len(known.rows)
        if known and same_rows and _same(known.targets, targets) and _same(known.weights, weights):
            return known
        columns, counts = np.unique(rows.columns, return_counts=True)
        columns = np.sort(columns[np.argsort(-counts, kind="stable")[: max(_WIDTH - rows.dense.shape[1], _WIDTH // 2)]])
        width = space.embed(rows[:1]).dense.shape[1] + len(columns) + 1
        gram, sums = RIDGE * np.eye(width), np.zeros((width, targets.shape[1]))
        return cls(rows[:0], targets[:0], weights[:0], space, columns, gram, sums).extended(rows, targets, weights)

    def _features(self, rows: Rows, start: int) -> Iterator[tuple[slice, Array]]:
        for block in (slice(first, first + _BLOCK) for first in range(start, len(rows), _BLOCK)):
            points = self.space.embed(rows[block])
            sparse = points.narrowed(self.columns).toarray() * points.scales[:, None]
            yield block, np.hstack([points.dense / GRID, sparse, np.full((len(points), 1), BIAS**0.5)])

    def extended(self, rows: Rows, targets: Array, weights: Array) -> Self:
        """Those of `rows`, which begin with these."""
        gram, sums = self.gram.copy(), self.sums.copy()
        for block, features in self._features(rows, len(self.rows)):
            roots = np.sqrt(weights[block, None])
            features *= roots
            gram += features.T @ features
            sums += features.T @ (roots * targets[block])
        return self._replace(rows=rows, targets=targets, weights=weights, gram=gram, sums=sums)

    def linear(self) -> Linear:
        weights, width = np.linalg.solve(self.gram, self.sums), len(self.gram) - len(self.columns) - 1
        small = weights.astype(np.float32)
        return Linear(small[:width] / GRID, self.columns, small[width:-1], BIAS**0.5 * weights[-1])

    def left_out(self) -> Array:
        inverse, predictions = np.linalg.inv(self.gram), np.empty_like(self.targets)
        weights, inverse = inverse @ self.sums, inverse.astype(np.float32)
        for block, features in self._features(self.rows, 0):
            leverage = (features.astype(np.float32) @ inverse * features).sum(axis=1, keepdims=True)
            leverage *= self.weights[block, None]
            predictions[block] = (features @ weights - leverage * self.targets[block]) / (1 - leverage)
        return predictions
