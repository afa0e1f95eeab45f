"""The default learner: kernel ridge regression on what the prior gets wrong."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property, partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from wsd_tui.features.rows import Array, Rows
from wsd_tui.learning.base import Learner, Model, Task, one_thread, softmax
from wsd_tui.learning.bounded import Moments
from wsd_tui.learning.geometry import Linear, Space, centre_of, cosine_scales
from wsd_tui.learning.prior import prior_of
from wsd_tui.learning.regression import MOST_EXACT, Basis, Pool


def _prior_scores(prior: Linear, rows: Rows) -> Array:
    """Centred, so that zero is the score of an average sense."""
    scores = prior.scores(rows, cosine_scales(rows))
    return np.asarray(scores - scores.sum(axis=1, keepdims=True) / max(scores.shape[1], 1))


def _expected(prior: Array) -> Array:
    """What the regression corrects: the prior's probabilities, softened since the domain may be new."""
    return softmax(prior / 2)


class Blend(NamedTuple):
    """The weights that turn the prior and the regression's correction into calibrated probabilities."""

    prior: float
    expected: float
    correction: float
    rarity: float

    @classmethod
    def after(cls, labels: float) -> "Blend":
        """Fitted by maximum likelihood to simulated annotation of English and German pools.

        In the long run only the regression's own estimate counts, so labels overrule any prior.
        """
        if not labels:
            return cls(1.0, 0.0, 0.0, 0.0)
        early, late = labels / (labels + 5), labels / (labels + 150)
        fitted = np.array([1.3 - 0.6 * early, 4.2 * early - 1.7, 7.0, 0.16 + 0.13 * early])
        return cls(*((1 - late) * fitted + late * np.array([0, 7.0, 7.0, 0])).tolist())

    def probabilities(self, prior: Array, expected: Array, correction: Array, counts: Array) -> Array:
        """Null classes come last, and have no prior. `counts` are the labels of each class."""
        scores = self.correction * correction
        scores[:, : prior.shape[1]] += self.prior * prior + self.expected * expected
        # The regression overrates a sense that happens to have many of the first few labels.
        scores -= self.rarity * np.log(counts + 0.3)
        return softmax(scores).astype(np.float32, copy=False)


class RidgeModel(Model):
    """The correction is kept as weights of features, so it holds none of the rows it was trained on."""

    def __init__(
        self, classes: tuple[str, ...], prior: Linear, space: Space, counts: Array, correction: Callable[[], Linear]
    ) -> None:
        self.classes, self.prior, self.space, self.counts = classes, prior, space, counts
        self.blend = Blend.after(round(counts.sum()))
        self._correction = correction
        self.reads_sparse = bool(self.blend.correction or prior.columns.size)

    @cached_property
    def correction(self) -> Linear:
        return self._correction()

    @one_thread()
    def probabilities(self, rows: Rows) -> Array:
        prior = _prior_scores(self.prior, rows)
        correction = np.zeros((len(rows), len(self.classes)))
        if self.blend.correction:
            points = self.space.embed(rows)
            correction = self.correction.scores(points, points.scales)
        return self.blend.probabilities(prior, _expected(prior), correction, self.counts)

    def weights(self, row: Rows, class_id: str) -> dict[int, float]:
        index, points = self.classes.index(class_id), self.space.embed(row)
        terms = self.correction.terms(points, points.scales[0], index)
        terms = {column: self.blend.correction * weight for column, weight in terms.items()}
        if index < len(self.prior.bias):
            before = self.prior.terms(row, cosine_scales(row)[0], index)
            for column, weight in before.items():
                terms[column] = terms.get(column, 0.0) + self.blend.prior * weight
        return terms

    def arrays(self) -> dict[str, Array]:
        arrays = {"classes": np.array(self.classes, str), **self.prior.arrays("prior")}
        if self.blend.correction:
            arrays |= {"centre": self.space.centre(), "counts": self.counts, **self.correction.arrays("correction")}
        return arrays


class _ExactModel(RidgeModel):
    """Ranks a pool through its kernel with the labelled rows, to which each label adds only one row."""

    def __init__(self, learner: "RidgeLearner", classes: tuple[str, ...], basis: Basis, targets: Array) -> None:
        self.errors = errors = _errors(basis.prior, targets)
        super().__init__(classes, learner.prior, learner.space, targets.sum(axis=0), partial(basis.linear, errors))
        self._learner, self._basis = learner, basis
        self._surveys: WeakKeyDictionary[Rows, Array] = WeakKeyDictionary()

    def survey(self, pool: Rows) -> Array:
        surveyed = self._surveys.get(pool)
        if surveyed is None:
            surveyed = self._surveys[pool] = self._survey(pool)
        return surveyed

    def _survey(self, pool: Rows) -> Array:
        known, prior, expected = self._learner.pool(pool)
        # Classes run along the slow axis, where sums over a few of them are much quicker.
        correction = known.predictions(self._basis, self.errors)
        return self.blend.probabilities(prior, expected, correction.T, self.counts.astype(np.float32))

    def covariance(self, pool: Rows, places: Array) -> Array:
        return self._learner.pool(pool)[0].covariance(self._basis, places)


def _errors(prior: Array, targets: Array) -> Array:
    errors = targets.copy()
    errors[:, : prior.shape[1]] -= _expected(prior)
    return errors


class RidgeLearner(Learner):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        dense = [spec for spec in task.specs if task.featuriser.encodes([spec])]
        self.space = Space(lambda: centre_of(task.featuriser.rows(task.sample, dense)))
        with one_thread():
            self.prior = prior_of(task)
        self._basis = Basis.empty(self.space, len(task.senses))
        self._moments: Moments | None = None
        self._pool: tuple[Pool, Array, Array] | None = None

    @staticmethod
    def restore(arrays: Mapping[str, Array]) -> Model:
        classes = tuple(arrays["classes"].tolist())
        space, counts = Space(lambda: arrays.get("centre", np.zeros(0))), arrays.get("counts", np.zeros(len(classes)))
        nothing = Linear.constant(np.zeros(len(classes)))
        correction = Linear.restore(arrays, "correction") if "counts" in arrays else nothing
        return RidgeModel(classes, Linear.restore(arrays, "prior"), space, counts, lambda: correction)

    def pool(self, rows: Rows) -> tuple[Pool, Array, Array]:
        """What is remembered of the pool that was last ranked, with its prior scores and `_expected` of them."""
        if self._pool is None or self._pool[0].rows is not rows:
            prior = np.asfortranarray(_prior_scores(self.prior, rows), np.float32)
            self._pool = Pool(rows, self.space), prior, _expected(prior)
        return self._pool

    def train(self, rows: Rows, targets: Array, classes: tuple[str, ...]) -> Model:
        if self.task.settings.adaptation == "source":
            unchanged = _ExactModel(self, classes, self._basis, targets[:0])
            unchanged.left_out = partial(unchanged.probabilities, rows)
            return unchanged
        counts = targets.sum(axis=0)
        if len(rows) <= MOST_EXACT:
            basis = self._basis.moved_to(rows, self.space, partial(_prior_scores, self.prior))
            if not self._basis.begins_with(basis):  # a fit of earlier labels, for a curve, is not kept
                self._basis = basis
            exact = _ExactModel(self, classes, basis, targets)
            model: RidgeModel = exact
            prior = basis.prior
            corrections: Callable[[], Array] = partial(basis.left_out, exact.errors)
        else:
            prior = _prior_scores(self.prior, rows)
            errors = _errors(prior, targets)
            blocks = Moments.of_blocks(rows, errors, self.space, self._moments)
            if self._moments is None or len(self._moments.rows) <= len(rows):
                self._moments = blocks
            model = RidgeModel(classes, self.prior, self.space, counts, lambda: blocks.extended(rows, errors).linear())

            def corrections() -> Array:
                return blocks.extended(rows, errors).left_out()

        @cache
        @one_thread()
        def left_out() -> Array:
            blend = Blend.after(max(len(targets) - 1, 0))
            return blend.probabilities(prior, _expected(prior), corrections(), counts - targets)

        model.left_out = left_out
        return model
