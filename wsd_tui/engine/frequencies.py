"""How common each of a word's senses is."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from wsd_tui.domain import NULL_CLASSES, Word
from wsd_tui.engine.audit import Audit
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.stopping import unlabelled_window
from wsd_tui.features.rows import Array
from wsd_tui.learning.base import shares
from wsd_tui.metrics.frequencies import Evidence

NOTABLE = 0.1  # the predicted share from which "none of these" is listed with the senses although it has no label


def audit_residuals(engine: Engine, audit: Audit, word: Word) -> tuple[list[str], Array]:
    """The keys of a word's audit sample, and for each its label less what the model says without that."""
    trainer, labels = engine.trainer(word), engine.store.ledger(word).labels
    keys = list(takewhile(labels.__contains__, (key for _, key in audit.sample(word)[0])))
    return keys, shares([labels[key] for key in keys], trainer.model().classes) - trainer.probabilities(keys)


def evidence(engine: Engine, audit: Audit, word: Word) -> Evidence:
    """For all of a word's uses. The columns are the classes of its model."""
    items, labels, model = engine.store.items(word), engine.store.labels(word), engine.trainer(word).model()
    counts = items.counts(labels)
    known, unlabelled = counts @ shares(list(labels.values()), model.classes), items.uses - int(counts.sum())
    predicted = np.zeros((0, len(model.classes)))
    if unlabelled and model.classes:
        rows, places, uses = unlabelled_window(engine, word)
        predicted = model.survey(rows)[places].repeat(uses, axis=0)
    return Evidence(known, unlabelled, predicted, audit_residuals(engine, audit, word)[1])


def listed(classes: Sequence[str], found: Evidence) -> Array:
    """Which classes have a frequency: the senses, and "none of these" where it matters. "Not this word" never has."""
    wanted = np.array([each not in NULL_CLASSES for each in classes], bool)
    if "none" in classes:
        place = classes.index("none")
        predicted = wanted.any() and len(found.predicted) and found.predicted[:, place].mean() >= NOTABLE
        wanted[place] = found.known[place] > 0 or predicted
    return wanted
