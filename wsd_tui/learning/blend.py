"""From the prior's scores and the regression's correction to calibrated probabilities."""

from typing import NamedTuple

import numpy as np

from wsd_tui.features.rows import Array
from wsd_tui.learning.base import softmax


class Blend(NamedTuple):
    """The weight of each term."""

    prior: float
    expected: float
    correction: float
    rarity: float

    def probabilities(self, prior: Array, expected: Array, correction: Array, counts: Array) -> Array:
        """Classes without a prior come last. `counts` are the labels of each class."""
        scores = self.correction * correction
        scores[:, : prior.shape[1]] += self.prior * prior + self.expected * expected
        # The regression overrates a sense that happens to have many of the first few labels.
        scores -= self.rarity * np.log(counts + 0.3)
        return softmax(scores)


class Schedule(NamedTuple):
    """How the weights change with the labels. tests/tools/fit_blend.py fits them to simulated annotation."""

    first: Blend
    later: Blend

    def after(self, labels: float) -> Blend:
        """In the long run only the regression's own estimate counts, so labels overrule any prior."""
        if not labels:
            return Blend(1.0, 0.0, 0.0, 0.0)
        early, late = labels / (labels + 5), labels / (labels + 150)
        fitted = (1 - early) * np.array(self.first) + early * np.array(self.later)
        return Blend(*((1 - late) * fitted + late * np.array([0, 7.0, 7.0, 0])).tolist())


PLAIN = Schedule(Blend(1.3, -1.7, 7.0, 0.16), Blend(0.7, 2.5, 7.0, 0.29))
FOR_SENSES = Schedule(Blend(1.23, -1.57, 4.22, -0.02), Blend(1.28, -0.87, 8.39, 0.78))
