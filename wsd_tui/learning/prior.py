"""Scores for a word's senses before any label, from source examples, glosses and dictionary examples."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wsd_tui.domain import Item, Label
from wsd_tui.features.encoder.cache import fingerprint
from wsd_tui.features.rows import Array, Rows, unit
from wsd_tui.learning import glosses, scorer
from wsd_tui.learning.base import Task, shares
from wsd_tui.learning.geometry import Linear, cosine_scales

MOST_A_SENSE = 64
_SHARPNESS = 9  # turns a cosine into a log probability, where no trained scorer does


class Evidence(NamedTuple):
    """Items that stand for senses."""

    items: list[Item]
    members: Array  # each item's share in each kind of evidence (source, gloss, example) and each sense
    counts: Array  # of each sense in the whole source


def gather(task: Task) -> Evidence:
    ids = [sense.id for sense in task.senses]
    source = _capped(task.source)
    defined = [(i, (s.id,)) for s in task.senses for i in glosses.definition(task.word, s)]
    shown = [(i, (s.id,)) for s in task.senses for i in glosses.examples(task.word, s, task.settings.language)]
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


def prior_of(task: Task) -> Linear:
    """Log probabilities of the senses, up to a constant. They do not depend on the pool."""
    if len(task.senses) < 2:
        return Linear.constant(np.zeros(len(task.senses)))
    items, members, counts = gather(task)
    ranks = np.array([sense.rank for sense in task.senses])
    # A dictionary's order tells little more once there are counts.
    order = -0.6 / (1 + counts.sum()) * np.log(np.where(ranks > 0, ranks, ranks.max() + 1))
    plain = Linear.constant(order + 0.5 * np.log(counts + 0.5))
    featuriser = task.featuriser
    # Of the sparse plugins, only these need no analysis that a gloss may lack.
    specs = [spec for spec in task.specs if featuriser.encodes([spec])] or [
        spec for spec in task.specs if spec.partition(":")[0] in ("ims", "words")
    ]
    if not items or not specs:
        return plain
    split = int(members[:, 0].any(axis=1).sum())
    source = featuriser.rows(items[:split], specs, common=task.settings.source == "semcor")
    rows = Rows.stack([source, featuriser.rows(items[split:], specs, common=True)])
    sizes = members.sum(axis=0)
    known = sizes.sum(axis=0) > 0
    weights = (members / np.sqrt(np.maximum(sizes, 1))).sum(axis=1)
    if not rows.dense.size:
        columns = np.unique(rows.columns)
        prototypes = unit((rows.narrowed(columns).T @ (weights * cosine_scales(rows)[:, None])).T)
        return replace(plain, columns=columns, sparse=_completed(_SHARPNESS * prototypes, known))
    runs = scorer.shipped(fingerprint(featuriser.choice))
    if runs:
        sums = np.tensordot(members.T, rows.dense, axes=1)
        found = [scorer.classifier(run, sums, scorer.amounts(sizes.T, counts)) for run in runs]
        slopes, bias = (np.mean(parts, axis=0) for parts in zip(*found, strict=True))
        bias[~known] = bias[known].min()
        return replace(plain, dense=_completed(slopes, known), bias=order + bias)
    return replace(plain, dense=_completed(_SHARPNESS * unit(weights.T @ rows.dense), known))


def _completed(slopes: Array, known: Array) -> Array:
    """As small columns. A sense that nothing stands for is like the others on average, so it stays possible."""
    return np.where(known[:, None], slopes, slopes[known].mean(axis=0)).T.astype(np.float16)
