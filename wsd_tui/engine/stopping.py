"""Stopping advice from stabilising predictions (Bloodgood and Vijay-Shanker 2009).

They compare successive models by kappa. That swings wildly where one sense has nearly all uses, and one
label among hundreds changes little anyway, so we count the predictions that the last half of the labels changed.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from wsd_tui.domain import Word
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.predicting import best_classes
from wsd_tui.features.rows import Array, Rows
from wsd_tui.store.store import Store


class Unrest(NamedTuple):
    """Shares of the unlabelled items."""

    change: float  # whose prediction the last half of the labels changed
    doubt: float  # that the model expects to get wrong

    def settled(self, labels: float) -> bool:
        """A model that is still unsure must have stood stiller, for longer."""
        return (self.change <= STILL and self.doubt <= 0.03) or (self.change <= 0.005 and labels >= 30)

    def why_unsettled(self) -> str:
        return "predictions hardly change, but the model is still unsure" if self.change <= STILL else str(self)

    def __str__(self) -> str:
        return f"the last half of the labels changed {self.change:.1%} of predictions"


UNKNOWN = Unrest(0.25, 0.25)
FAST = 0.03  # the model learns fast while the last half of the labels changed more of its predictions than this
STILL = 0.01  # and hardly at all below this
FEWEST_LABELS = 5  # on a word, before it can count as settled


def unlabelled_window(engine: Engine, word: Word) -> tuple[Rows, Array, Array]:
    """The part of a pool that is looked at, the places in it of unlabelled items, and how many uses each has."""
    keys, rows = engine.window(word)
    places = engine.trainer(word).places_without(engine.store.ledger(word).labels)
    places = places if len(places) else np.arange(len(keys))
    return rows, places, engine.store.items(word).counts(keys[place] for place in places)


def unrest(engine: Engine, word: Word) -> Unrest:
    rows, places, uses = unlabelled_window(engine, word)
    trainer = engine.trainer(word)
    model, labels = trainer.model(), len(trainer.training().examples)
    if not model.classes:
        return UNKNOWN
    now = model.survey(rows)[places]
    doubt = float(uses @ (1 - now.max(axis=1)) / uses.sum())
    if not labels:
        return Unrest(doubt, doubt)
    earlier = trainer.model(max(labels - max(labels // 2, 3), 0))
    before = best_classes(earlier, earlier.survey(rows)[places])
    return Unrest(float(np.mean(np.array(best_classes(model, now)) != np.array(before))), doubt)


def overall(store: Store, each_word: Mapping[Word, Unrest]) -> Unrest:
    return Unrest(*np.average([*each_word.values()], axis=0, weights=[store.words()[w] for w in each_word]).tolist())
