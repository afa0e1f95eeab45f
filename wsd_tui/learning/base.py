"""What a learner is given and gives back. A plugin implements `Learner.train` and `Model.probabilities`."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np

from wsd_tui.domain import NULL_CLASSES, Item, Label, Sense, Word, WsdError
from wsd_tui.features.featuriser import Featuriser
from wsd_tui.features.rows import Array, Rows
from wsd_tui.learning.geometry import Space
from wsd_tui.settings import Settings

FOLDS = 5


@dataclass(frozen=True)
class Task:
    """All that is known about a word before its first label."""

    word: Word
    senses: Sequence[Sense]
    source: Sequence[tuple[Item, Label]]  # labelled examples from another domain
    sample: Sequence[Item]  # a fixed few from the pool, perhaps none
    featuriser: Featuriser
    specs: tuple[str, ...]
    settings: Settings
    aliases: Mapping[str, str] = field(default_factory=dict)  # the sense id of every name, former ones too
    trust: float = 1.0  # in the prior, as the labels of all words have shown it to deserve


class Model(ABC):
    """A trained classifier of one word's uses. It never changes."""

    classes: tuple[str, ...]  # the sense ids in order, then the null classes that it knows
    weighs_outcomes = False  # it has both null classes, whatever its labels
    label_count = 0
    reads_sparse = True  # otherwise, tagging need not extract the sparse features
    left_out: Callable[[], Array]
    """Gives the probabilities of each training row, made without its own label. `Learner.fit` sets it."""

    @abstractmethod
    def probabilities(self, rows: Rows) -> Array:
        """One row for each of `rows` and one column for each class. A row depends on no other."""

    def survey(self, pool: Rows) -> Array:
        """The probabilities of a pool that is ranked again and again. The last digits may differ."""
        return self.probabilities(pool)

    def confidence(self, pool: Rows) -> Array:
        """What the least-confidence strategy ranks by."""
        return np.asarray(self.survey(pool).max(axis=1))

    def covariance(self, pool: Rows, places: Array) -> Array:
        """How much a label for one of these rows would tell about each of the others."""
        rows = pool[places]
        return Space.around(rows).embed(rows).gram()

    def weights(self, row: Rows, class_id: str) -> dict[int, float]:
        """What each sparse column of one row adds to a class over the others. Column -1 is the vector."""
        return {}

    def arrays(self) -> dict[str, Array]:
        """All that `Learner.restore` needs, with no text of the corpus."""
        raise WsdError("this learner's models cannot be exported; set learner to default, maxent or svm")


class Learner(ABC):
    """Made once for a word, so slow work that needs no labels belongs in `__init__`."""

    outcomes: Sequence[str] = ()  # the null classes that it predicts without a label of them

    def __init__(self, task: Task) -> None:
        self.task = task
        self.sense_ids = tuple(sense.id for sense in task.senses)

    @abstractmethod
    def train(self, rows: Rows, targets: Array, classes: tuple[str, ...]) -> Model:
        """`targets` has a column for each class. A row, if any, sums to one, or less for a machine's label."""

    @staticmethod
    def restore(arrays: Mapping[str, Array]) -> Model:
        """The model that gave these arrays."""
        raise WsdError("this learner's models cannot be restored; export one of the default learner")

    def fit(self, rows: Rows, labels: Sequence[Label], weights: Array | None = None) -> Model:
        seen = {*self.outcomes, *(name for label in set(labels) for name in label)}
        classes = (*self.sense_ids, *(name for name in NULL_CLASSES if name in seen))
        targets = shares(labels, classes) * (1 if weights is None else weights[:, None])
        with one_thread():
            model = self.train(rows, targets, classes)
        model.classes, model.label_count = classes, len(labels)
        if not hasattr(model, "left_out"):
            model.left_out = cache(partial(self._cross_validated, rows, targets, classes))
        return model

    def _cross_validated(self, rows: Rows, targets: Array, classes: tuple[str, ...]) -> Array:
        probabilities = np.zeros(targets.shape, np.float32)
        folds = np.arange(len(rows)) % FOLDS
        for fold in range(min(FOLDS, len(rows))):
            held = folds == fold
            with one_thread():
                model = self.train(rows[~held], targets[~held], classes)
            model.classes = classes
            probabilities[held] = model.probabilities(rows[held])
        return probabilities


def shares(labels: Sequence[Label], classes: Sequence[str]) -> Array:
    """A row for each label, with its weight divided among its classes."""
    kinds = {label: place for place, label in enumerate(dict.fromkeys(labels))}
    table = np.array([[name in label for name in classes] for label in kinds], float)
    table = table.reshape(len(kinds), len(classes))
    table /= np.maximum(table.sum(axis=1, keepdims=True), 1)
    return table.take(np.fromiter(map(kinds.__getitem__, labels), int, len(labels)), axis=0)


def softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True, initial=-np.inf))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


@cache
def _thread_pools(with_sklearn: bool) -> Any:
    """Finding them is slow, and scikit-learn brings more."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """On busy cores, BLAS takes many times longer over small matrices with several threads."""
    with _thread_pools("sklearn" in sys.modules).limit(limits=1):
        yield
