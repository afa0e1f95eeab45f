"""The scorer that all words share: from the vectors that stand for senses to a linear classifier.

Its weights are trained on SemCor by tests/tools/train_prior.py, which calls these same functions on
PyTorch tensors.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from wsd_tui.domain import digest
from wsd_tui.features.rows import Array

FILE_NAME = "scorer.npz"


def held_out(semcor_file: str) -> bool:
    """Whether the shipped weights have never seen this file (an item's origin, such as "br-a01")."""
    return int(digest(semcor_file), 16) % 10 == 0


@cache
def shipped(fingerprint: str) -> list[dict[str, Array]]:
    """The weights of each training run, whose classifiers are averaged; none for another encoder's vectors."""
    with (files(__package__) / FILE_NAME).open("rb") as stream, np.load(stream) as stored:
        if stored["encoder"] != fingerprint:
            return []
        weights = {name: stored[name].astype(float) for name in stored if name != "encoder"}
    return [dict(zip(weights, run, strict=True)) for run in zip(*weights.values(), strict=True)]


def amounts(sizes: Array, counts: Array) -> Array:
    """How much is known about each sense of a word, from its items of each kind and its count in the source."""
    total = np.full(len(counts), counts.sum())
    share = np.log((counts + 0.5) / (total + 1))
    return np.column_stack([np.log1p(sizes), sizes[:, 0] > 0, np.log1p(total) / 2, share / 2])


def classifier(weights: Mapping[str, Any], sums: Any, known: Any) -> tuple[Any, Any]:
    """A weight vector and a bias for each sense.

    `sums` has each sense's summed vectors of source examples, gloss and dictionary examples, and `known` its
    `amounts`, which decide how far each is trusted. They are compared with a use both as they are and
    through a learnt projection; the gloss has one more projection of its own.
    """
    hidden = known @ weights["hidden"] + weights["hidden_bias"]
    trust = (hidden / (1 + abs(hidden))) @ weights["trust"] + weights["trust_bias"]
    prototypes = _unit(sums)
    projected = _unit((prototypes.reshape(-1, sums.shape[2]) @ weights["projection"]).reshape(len(sums), 3, -1))
    glossed = _unit(prototypes[:, 1] @ weights["gloss_projection"])
    learnt = (trust[:, 3:6, None] * projected).sum(axis=1) + trust[:, 6:7] * glossed
    plain = (trust[:, :3, None] * prototypes).sum(axis=1)
    return 15 * (plain + 2 * learnt @ weights["projection"].T), 5 * trust[:, 7] + known[:, -1]


def _unit(vectors: Any) -> Any:
    return vectors / ((vectors * vectors).sum(axis=-1, keepdims=True) + 1e-12) ** 0.5
