"""The papers' learners: MaJo's maximum entropy, and the linear SVM of Zhong, Ng and Chan (2008)."""

import warnings
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from wsd_tui.features.rows import Array, Rows
from wsd_tui.learning.base import Learner, Model, Task, one_thread, shares, softmax
from wsd_tui.learning.geometry import Linear

MOST_SOURCE = 2000
_VECTOR_LENGTH = 5.0  # about that of a sparse row, so that neither part drowns the other
_UNSEEN = -4.0


class LinearModel(Model):
    def __init__(self, classes: tuple[str, ...], linear: Linear) -> None:
        self.classes, self.linear = classes, linear

    def scores(self, rows: Rows) -> Array:
        return self.linear.scores(rows, np.ones(len(rows)))

    def probabilities(self, rows: Rows) -> Array:
        return softmax(self.scores(rows)).astype(np.float32)

    def weights(self, row: Rows, class_id: str) -> dict[int, float]:
        return self.linear.terms(row, 1.0, self.classes.index(class_id))

    def arrays(self) -> dict[str, Array]:
        return {"classes": np.array(self.classes, str), **self.linear.arrays("linear")}


class SvmModel(LinearModel):
    def confidence(self, pool: Rows) -> Array:
        return np.asarray(self.scores(pool).max(axis=1), np.float32)


class LinearLearner(Learner):
    """Any linear classifier of scikit-learn's, with the four ways of using a source."""

    model = LinearModel
    sharpness = 1.0  # turns the classifier's scores into log probabilities

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        source = task.source[:: -(-len(task.source) // MOST_SOURCE) or 1] if len(task.senses) > 1 else []
        items = [item for item, _ in source]
        self._source = task.featuriser.rows(items, task.specs, common=task.settings.source == "semcor")
        self._source_labels = [label for _, label in source]

    @abstractmethod
    def estimate(self, features: Any, answers: Array, weights: Array) -> Any:
        """A fitted classifier with `classes_`, `coef_` and `intercept_`."""

    @staticmethod
    def restore(arrays: Mapping[str, Array]) -> Model:
        return LinearModel(tuple(arrays["classes"].tolist()), Linear.restore(arrays, "linear"))

    def train(self, rows: Rows, targets: Array, classes: tuple[str, ...]) -> Model:
        if self.task.settings.adaptation == "source":
            rows, targets = rows[:0], targets[:0]
        rows = Rows.stack([self._source, rows])
        targets = np.vstack([shares(self._source_labels, classes), targets])
        counts = targets.sum(axis=0)
        if not counts.any():
            linear = Linear.constant(self._guess(len(classes)))
        elif np.count_nonzero(counts) == 1 or not (rows.columns.size or rows.dense.size):
            linear = Linear.constant(np.log(counts + 0.5))
        else:
            linear = self._fitted(rows, targets)
        return self.model(classes, linear)

    def _guess(self, count: int) -> Array:
        """With no example: the first sense, as IMS answers, or a random one where senses have no order."""
        scores, task = np.zeros(count), self.task
        ranks = [(sense.rank, place) for place, sense in enumerate(task.senses) if sense.rank]
        if ranks:
            scores[min(ranks)[1]] = 1.0
        elif task.senses:
            rng = np.random.default_rng([task.settings.seed, *str(task.word).encode()])
            scores[rng.integers(len(task.senses))] = 0.01
        return scores

    def _fitted(self, rows: Rows, targets: Array) -> Linear:
        from scipy import sparse
        from sklearn.exceptions import ConvergenceWarning

        columns, width = np.unique(rows.columns), rows.dense.shape[1]
        dense = sparse.csr_array(rows.dense * _VECTOR_LENGTH)
        features = sparse.hstack([dense, rows.narrowed(columns)], format="csr", dtype=float)
        size, split = features.shape[1], len(self._source)
        augment = self.task.settings.adaptation == "augment" and 0 < split < len(rows)
        if augment:  # Daumé III (2007): a source example is (x, x, 0), and a target example (x, 0, x)
            domains = sparse.block_diag([features[:split], features[split:]], format="csr")
            features = sparse.hstack([features, domains], format="csr")
        places, answers = np.nonzero(targets)
        features = features[places]
        features.indices, features.indptr = sparse.safely_cast_index_arrays(features)
        with one_thread(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            warnings.filterwarnings("ignore", "The number of unique classes")
            fitted = self.estimate(features, answers, targets[places, answers])

        slopes = fitted.coef_[:, :size] + (fitted.coef_[:, 2 * size :] if augment else 0)
        found = self.sharpness * np.column_stack([slopes, fitted.intercept_]).T
        if len(fitted.classes_) == 2:
            found = np.hstack([-found, found]) / 2
        weights = np.zeros((size + 1, targets.shape[1]), np.float32)
        # A class with no example stays below the mean of the others.
        weights[:] = found.mean(axis=1, keepdims=True)
        weights[-1] += _UNSEEN
        weights[:, fitted.classes_] = found
        return Linear(weights[:width] * _VECTOR_LENGTH, columns, weights[width:-1], weights[-1])


class MaxEnt(LinearLearner):
    def estimate(self, features: Any, answers: Array, weights: Array) -> Any:
        from sklearn.linear_model import LogisticRegression

        # Heavier examples weaken the penalty, whose parameter has different names in different versions.
        return LogisticRegression(max_iter=200).fit(features, answers, sample_weight=3 * weights)


class Svm(LinearLearner):
    model = SvmModel
    sharpness = 2.5

    def estimate(self, features: Any, answers: Array, weights: Array) -> Any:
        from sklearn.svm import LinearSVC

        svm = LinearSVC(dual=True, tol=0.01, random_state=self.task.settings.seed % 2**32)
        return svm.fit(features, answers, sample_weight=weights)
