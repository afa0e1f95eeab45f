"""Cross-validation on one word's labels."""

from collections.abc import Iterator

import numpy as np

from wsd_tui.domain import WsdError, counted
from wsd_tui.engine.predicting import best_classes
from wsd_tui.engine.trainer import Trainer
from wsd_tui.features.rows import Array
from wsd_tui.metrics.scores import Scores, score
from wsd_tui.store.item_keys import numbers, scrambled

FOLDS = 5


def splits(trainer: Trainer, folds: int = FOLDS) -> Iterator[tuple[Array, Array]]:
    """The places of the training and the held-out labels of each fold, whatever order they were given in."""
    order = np.argsort(scrambled(numbers(each.key for each in trainer.training()[0]), trainer.settings.seed + 2))
    for fold in range(min(folds, len(order))):
        yield np.setdiff1d(order, order[fold::folds]), order[fold::folds]


def held_out(trainer: Trainer, train: Array, test: Array) -> list[str]:
    model = trainer.fit(train)
    return best_classes(model, model.probabilities(trainer.training().rows[test]))


def predictions(trainer: Trainer, folds: int = FOLDS) -> list[str]:
    """The class of each labelled item, by a model that was trained without its fold."""
    answers: dict[int, str] = {}
    for train, test in splits(trainer, folds):
        answers.update(zip(test.tolist(), held_out(trainer, train, test), strict=True))
    return [answers[place] for place in range(len(answers))]


def check_enough(trainer: Trainer) -> None:
    count = len(trainer.training()[0])
    if count < FOLDS:
        raise WsdError(f"{trainer.word} has {counted(count, 'label')}; cross-validation needs {FOLDS} or more")


def scores(trainer: Trainer) -> Scores:
    check_enough(trainer)
    return score([example.label for example in trainer.training()[0]], predictions(trainer))
