"""The default learner: kernel ridge regression on what the prior gets wrong."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np

from wsd_tui.domain import NULL_CLASSES
from wsd_tui.features.encoder import shipped
from wsd_tui.features.rows import Array, Rows
from wsd_tui.learning import blend
from wsd_tui.learning.base import Learner, Model, Task, one_thread
from wsd_tui.learning.blend import Blend
from wsd_tui.learning.bounded import Moments
from wsd_tui.learning.geometry import Linear, Space, cosine_scales
from wsd_tui.learning.prior import Prior, prior_of
from wsd_tui.learning.regression import MOST_EXACT, Basis, Pool


class RidgeModel(Model):
    """The correction is kept as weights of features, so it holds none of the rows it was trained on."""

    def __init__(
        self,
        classes: tuple[str, ...],
        prior: Prior,
        space: Space,
        counts: Array,
        weights: Blend,
        correction: Callable[[], Linear],
    ) -> None:
        self.classes, self.prior, self.space, self.counts, self.blend = classes, prior, space, counts, weights
        self._correction = correction
        self.reads_sparse = bool(self.blend.correction or prior.linear.columns.size)
        self.weighs_outcomes = prior.outcomes is not None

    @cached_property
    def correction(self) -> Linear:
        return self._correction()

    @one_thread()
    def probabilities(self, rows: Rows) -> Array:
        scores = self.prior.scores(rows)
        correction = np.zeros((len(rows), len(self.classes)))
        if self.blend.correction:
            points = self.space.embed(rows)
            correction = self.correction.scores(points, points.scales)
        return self.prior.blended(self.blend, scores, correction, self.counts)

    def weights(self, row: Rows, class_id: str) -> dict[int, float]:
        index, points = self.classes.index(class_id), self.space.embed(row)
        terms = self.correction.terms(points, points.scales[0], index)
        terms = {column: self.blend.correction * weight for column, weight in terms.items()}
        if index < len(self.prior.linear.bias):
            before = self.prior.linear.terms(row, cosine_scales(row)[0], index)
            for column, weight in before.items():
                terms[column] = terms.get(column, 0.0) + self.blend.prior * weight
        return terms

    def arrays(self) -> dict[str, Array]:
        arrays = {"classes": np.array(self.classes, str), **self.prior.arrays()}
        if self.blend.correction:
            arrays |= {"blend": np.array(self.blend), "landmarks": self.space.landmarks()}
            arrays |= {"centre": self.space.centre(), "counts": self.counts, **self.correction.arrays("correction")}
        return arrays


class _ExactModel(RidgeModel):
    """Ranks a pool through its kernel with the labelled rows, to which each label adds only one row."""

    def __init__(self, learner: RidgeLearner, classes: tuple[str, ...], basis: Basis, targets: Array) -> None:
        self.errors = errors = learner.prior.errors(basis.prior, targets / basis.weights[:, None])
        counts, weights = targets.sum(axis=0), learner.schedule.after(round(targets.sum(), 3))
        super().__init__(classes, learner.prior, learner.space, counts, weights, partial(basis.linear, errors))
        self._learner, self._basis = learner, basis
        self._surveys: WeakKeyDictionary[Rows, Array] = WeakKeyDictionary()

    def survey(self, pool: Rows) -> Array:
        surveyed = self._surveys.get(pool)
        if surveyed is None:
            surveyed = self._surveys[pool] = self._survey(pool)
        return surveyed

    def _survey(self, pool: Rows) -> Array:
        known, scores, expected = self._learner.pool(pool)
        # Classes run along the slow axis, where sums over a few of them are much quicker.
        correction = known.predictions(self._basis, self.errors)
        return self.prior.blended(self.blend, scores, correction.T, self.counts.astype(np.float32), expected)

    def covariance(self, pool: Rows, places: Array) -> Array:
        return self._learner.pool(pool)[0].covariance(self._basis, places)


class RidgeLearner(Learner):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        dense = [spec for spec in task.specs if task.featuriser.encodes([spec])]
        for_senses = bool(dense) and task.featuriser.choice.for_senses

        def landmarks() -> Array:
            training = task.featuriser.choice.training
            return shipped.of_lemma(training, task.word.lemma).vectors if for_senses else np.zeros((0, 0))

        self.space = Space.sampled(lambda: task.featuriser.rows(task.sample, dense), landmarks)
        with one_thread():
            self.prior = prior_of(task)
        self.outcomes = NULL_CLASSES if self.prior.outcomes else ()
        self.schedule = blend.FOR_SENSES if for_senses else blend.PLAIN
        self._basis = Basis.empty(self.space, len(task.senses) + len(self.outcomes))
        self._moments: Moments | None = None
        self._pool: tuple[Pool, Array, Array] | None = None

    @staticmethod
    def restore(arrays: Mapping[str, Array]) -> Model:
        classes = tuple(arrays["classes"].tolist())
        space = Space(lambda: arrays.get("centre", np.zeros(0)), lambda: arrays.get("landmarks", np.zeros(0)))
        counts = arrays.get("counts", np.zeros(len(classes)))
        nothing = Linear.constant(np.zeros(len(classes)))
        correction = Linear.restore(arrays, "correction") if "counts" in arrays else nothing
        weights = Blend(*arrays["blend"].tolist()) if "blend" in arrays else blend.PLAIN.after(round(counts.sum()))
        return RidgeModel(classes, Prior.restore(arrays), space, counts, weights, lambda: correction)

    def pool(self, rows: Rows) -> tuple[Pool, Array, Array]:
        """What is remembered of the pool that was last ranked, with its prior scores and what they expect."""
        if self._pool is None or self._pool[0].rows is not rows:
            scores = np.asfortranarray(self.prior.scores(rows), np.float32)
            self._pool = Pool(rows, self.space), scores, self.prior.expected(scores)
        return self._pool

    def train(self, rows: Rows, targets: Array, classes: tuple[str, ...]) -> Model:
        if self.task.settings.adaptation == "source":
            unchanged = _ExactModel(self, classes, self._basis, targets[:0])
            unchanged.left_out = partial(unchanged.probabilities, rows)
            return unchanged
        counts, weights = targets.sum(axis=0), targets.sum(axis=1).round(6)
        weights[weights == 0] = 1  # a label of no class that the word has
        if len(rows) <= MOST_EXACT:
            basis = self._basis.moved_to(rows, weights, self.space, self.prior.scores)
            if not self._basis.begins_with(basis):  # a fit of earlier labels, for a curve, is not kept
                self._basis = basis
            exact = _ExactModel(self, classes, basis, targets)
            model: RidgeModel = exact
            scores = basis.prior
            corrections: Callable[[], Array] = partial(basis.left_out, exact.errors)
        else:
            scores = self.prior.scores(rows)
            errors = self.prior.errors(scores, targets / weights[:, None])
            blocks = Moments.of_blocks(rows, errors, weights, self.space, self._moments)
            if self._moments is None or len(self._moments.rows) <= len(rows):
                self._moments = blocks
            moments = partial(blocks.extended, rows, errors, weights)
            terms = self.schedule.after(round(counts.sum()))
            model = RidgeModel(classes, self.prior, self.space, counts, terms, lambda: moments().linear())

            def corrections() -> Array:
                return moments().left_out()

        @cache
        @one_thread()
        def left_out() -> Array:
            terms = self.schedule.after(weights.sum() - weights.min(initial=1) if len(weights) else 0)
            return self.prior.blended(terms, scores, corrections(), counts - targets)

        model.left_out = left_out
        return model
