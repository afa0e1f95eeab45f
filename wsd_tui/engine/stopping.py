"""Stopping advice from stabilising predictions (Bloodgood and Vijay-Shanker 2009).

They compare successive models by kappa. That swings wildly where one sense has nearly all uses, and one
label among hundreds changes little anyway, so we count the predictions that the last half of the labels changed.
"""

from typing import NamedTuple

import numpy as np

from wsd_tui.engine.predicting import best_classes
from wsd_tui.engine.trainer import Trainer
from wsd_tui.features.rows import Array, Rows


class Unrest(NamedTuple):
    """Shares of the unlabelled items."""

    change: float  # whose prediction the last half of the labels changed
    doubt: float  # that the model expects to get wrong

    def settled(self, labels: float) -> bool:
        """A model that is still unsure must have stood stiller, for longer."""
        return (self.change <= 0.01 and self.doubt <= 0.03) or (self.change <= 0.005 and labels >= 30)

    def __str__(self) -> str:
        return f"the last half of the labels changed {self.change:.1%} of predictions"


UNKNOWN = Unrest(0.25, 0.25)
FEWEST_LABELS = 5  # on a word, before it can count as settled


def change(trainer: Trainer, pool: Rows, places: Array) -> float:
    labels = len(trainer.training()[0])
    models = trainer.model(), trainer.model(max(labels - max(labels // 2, 3), 0))
    now, earlier = (best_classes(model, model.survey(pool)[places]) for model in models)
    return float(np.mean(np.array(now) != np.array(earlier)))
