"""The default learner: kernel ridge regression on what the prior gets wrong."""

import threading
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from wsd_tui.features.base import Array, Rows
from wsd_tui.learning.base import Learner, Model, Task, one_thread, softmax
from wsd_tui.learning.geometry import Linear, Space, lengths, vectors
from wsd_tui.learning.prior import prior_of
from wsd_tui.learning.regression import MOST_EXACT, Basis, Pool, bounded


class Blend(NamedTuple):
    """How the prior's probabilities and the regression's correction become calibrated probabilities."""

    log_prior: float
    prior: float
    correction: float
    floor: float

    @classmethod
    def after(cls, labels: int) -> "Blend":
        if not labels:
            return cls(1.0, 0.0, 0.0, 1e-4)
        learnt = labels / (labels + 5)
        return cls(1 - 0.8 * learnt, 4 * learnt, 3 + 2.5 * learnt, 0.02)

    def probabilities(self, prior: Array, correction: Array) -> Array:
        """Null classes come last, and have a correction but no prior."""
        scores = self.correction * correction
        senses = prior.shape[1]
        scores[:, :senses] += self.log_prior * np.log1p(prior / self.floor) + self.prior * prior
        return softmax(scores).astype(np.float32, copy=False)


def _prior_probabilities(prior: Linear, rows: Rows) -> Array:
    return softmax(prior.scores(vectors(rows), rows.sparse, 1 / lengths(rows.sparse)))


class RidgeModel(Model):
    """The correction is kept as weights of features, so it holds nothing of the rows it was trained on."""

    def __init__(
        self,
        classes: tuple[str, ...],
        prior: Linear,
        space: Space,
        blend: Blend,
        correction: Callable[[], Linear],
    ) -> None:
        self.classes, self.prior, self.space, self.blend = classes, prior, space, blend
        self._correction = correction

    @cached_property
    def correction(self) -> Linear:
        return self._correction()

    def probabilities(self, rows: Rows) -> Array:
        with one_thread():
            if self.blend.correction:
                points = self.space.embed(rows)
                correction = self.correction.scores(points.dense, points.sparse, points.scales)
            else:
                correction = np.zeros((len(rows), len(self.classes)))
            return self.blend.probabilities(_prior_probabilities(self.prior, rows), correction)

    def weights(self, row: Rows, class_id: str) -> dict[int, float]:
        index, points = self.classes.index(class_id), self.space.embed(row)
        terms = self.correction.terms(points.dense, row.sparse, points.scales[0], index)
        terms = {column: self.blend.correction * weight for column, weight in terms.items()}
        if index < len(self.prior.bias):
            for column, weight in self.prior.terms(
                vectors(row), row.sparse, 1 / lengths(row.sparse)[0], index
            ).items():
                terms[column] = terms.get(column, 0.0) + self.blend.log_prior * weight
        return terms

    def arrays(self) -> dict[str, Array]:
        return {
            "classes": np.array(self.classes, str),
            "centre": self.space.centre if self.blend.correction else np.zeros(0),
            "numbers": np.array([self.space.sparse_weight, *self.blend]),
            **self.prior.arrays("prior"),
            **self.correction.arrays("correction"),
        }


class _ExactModel(RidgeModel):
    """Ranks a pool through its kernel with the labelled rows, of which each label adds only one row."""

    def __init__(
        self, learner: "RidgeLearner", classes: tuple[str, ...], basis: Basis, errors: Array
    ) -> None:
        dual = basis.solve(errors)
        blend = Blend.after(len(basis))
        super().__init__(classes, learner.prior, learner.space, blend, lambda: basis.linear(dual))
        self._learner, self._basis, self._dual = learner, basis, dual

    def survey(self, pool: Rows) -> Array:
        known = self._learner.pool(pool)
        # Classes run along the slow axis, where sums over a few of them are much quicker.
        correction = self._dual.T.astype(np.float32) @ known.kernel(self._basis)
        return self.blend.probabilities(known.prior, correction.T)

    def covariance(self, pool: Rows, places: Array) -> Array:
        return self._learner.pool(pool).covariance(self._basis, places)


class RidgeLearner(Learner):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        featuriser = task.featuriser
        self.space = Space.around(
            featuriser.rows(task.sample, [s for s in task.specs if featuriser.encodes([s])])
        )
        if featuriser.encodes(task.specs):
            self.space = Space(self.space.centre)
        with one_thread():
            self.prior = prior_of(task)
        self._lock = threading.Lock()
        self._basis = Basis.empty(self.space, len(task.senses))
        self._pool: Pool | None = None

    @staticmethod
    def restore(arrays: Mapping[str, Array]) -> Model:
        sparse_weight, *blend = arrays["numbers"].tolist()
        prior, correction = Linear.restore(arrays, "prior"), Linear.restore(arrays, "correction")
        space = Space(arrays["centre"], sparse_weight)
        return RidgeModel(tuple(arrays["classes"].tolist()), prior, space, Blend(*blend), lambda: correction)

    def pool(self, rows: Rows) -> Pool:
        with self._lock:
            if self._pool is None or self._pool.rows is not rows:
                prior = np.asfortranarray(_prior_probabilities(self.prior, rows), np.float32)
                self._pool = Pool(rows, self.space.embed(rows), prior)
            return self._pool

    def train(self, rows: Rows, targets: Array, classes: tuple[str, ...]) -> Model:
        if self.task.settings.adaptation == "source":
            model: RidgeModel = _ExactModel(self, classes, self._basis, targets[:0])
            model.left_out = lambda: model.probabilities(rows)
            return model
        errors = targets.copy()
        if len(rows) <= MOST_EXACT:
            with self._lock:
                basis = self._basis.moved_to(
                    rows, self.space, lambda new: _prior_probabilities(self.prior, new)
                )
                if not self._basis.begins_with(basis):  # a fit of earlier labels, for a curve, is not kept
                    self._basis = basis
            prior = basis.prior
            errors[:, : prior.shape[1]] -= prior
            model = _ExactModel(self, classes, basis, errors)

            def left_out() -> Array:
                return basis.left_out(errors)
        else:
            prior = _prior_probabilities(self.prior, rows)
            errors[:, : prior.shape[1]] -= prior
            correction, left_out = bounded(self.space.embed(rows), errors)
            model = RidgeModel(classes, self.prior, self.space, Blend.after(len(rows)), lambda: correction)
        blend = model.blend
        model.left_out = cache(one_thread()(lambda: blend.probabilities(prior, left_out())))
        return model
