"""Scores for a word's senses before any label, from source examples, glosses and dictionary examples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wsd_tui.domain import Item, Label
from wsd_tui.features.base import Array, Rows, unit
from wsd_tui.learning import glosses
from wsd_tui.learning.base import Task, shares
from wsd_tui.learning.geometry import Linear, lengths, narrowed, vectors

MOST_A_SENSE = 64


class Evidence(NamedTuple):
    """Items that stand for senses."""

    items: list[Item]
    members: Array  # each item's share in each kind of evidence (source, gloss, example) and each sense
    counts: Array  # of each sense in the whole source


def gather(task: Task) -> Evidence:
    ids = [sense.id for sense in task.senses]
    source = _capped(task.source)
    defined = [(i, (s.id,)) for s in task.senses for i in glosses.definition(task.word, s)]
    shown = [
        (i, (s.id,)) for s in task.senses for i in glosses.examples(task.word, s, task.settings.language)
    ]
    pairs = [*source, *defined, *shown]
    kinds = np.repeat(np.eye(3), [len(source), len(defined), len(shown)], axis=0)
    members = kinds[:, :, None] * shares([label for _, label in pairs], ids)[:, None, :]
    counts = shares([label for _, label in task.source], ids).sum(axis=0)
    return Evidence([item for item, _ in pairs], members, counts)


def _capped(source: Sequence[tuple[Item, Label]]) -> list[tuple[Item, Label]]:
    """At most MOST_A_SENSE examples of each label, evenly spread over the source."""
    by_label: dict[Label, list[tuple[Item, Label]]] = {}
    for example in source:
        by_label.setdefault(example[1], []).append(example)
    return [
        group[place * len(group) // size]
        for group in by_label.values()
        for size in [min(len(group), MOST_A_SENSE)]
        for place in range(size)
    ]


def prior_of(task: Task, centre: Array) -> Linear:
    """Log probabilities, up to a constant, as a function of rows; `centre` is the pool's mean vector."""
    if len(task.senses) < 2:
        return Linear.constant(np.zeros(len(task.senses)))
    items, members, counts = gather(task)
    ranks = np.array([sense.rank for sense in task.senses])
    bias = 0.5 * np.log(counts + 0.5) - 0.5 * np.log(np.where(ranks > 0, ranks, ranks.max() + 1))
    featuriser = task.featuriser
    encodes = featuriser.encodes(task.specs)
    # Other plugins may need an analysis that glosses do not have.
    specs = [
        s for s in task.specs if (featuriser.encodes([s]) if encodes else s.startswith(("ims", "words")))
    ]
    if not items or not specs:
        return Linear.constant(bias)
    split = int(members[:, 0].any(axis=1).sum())
    source = featuriser.rows(items[:split], specs, common=task.settings.source == "semcor")
    rows = Rows.stack([source, featuriser.rows(items[split:], specs, common=True)])
    weights = (members / np.sqrt(np.maximum(members.sum(axis=0), 1))).sum(axis=1)
    nothing = Linear.constant(bias)
    if encodes:
        prototypes = 15 * unit(weights.T @ vectors(rows))
        known = weights.any(axis=0)
        prototypes[~known] = prototypes[known].mean(axis=0)
        return Linear(prototypes.T.astype(np.float16), nothing.columns, nothing.sparse, bias)
    columns = np.unique(rows.sparse.indices)
    prototypes = unit((narrowed(rows.sparse, columns).T @ (weights / lengths(rows.sparse)[:, None])).T)
    return Linear(nothing.dense, columns, (8 * prototypes.T).astype(np.float16), bias)
