"""The texts that stand for a word's senses before any label: source examples, glosses and dictionary examples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wsd_tui.domain import Item, Label, Sense
from wsd_tui.features.rows import Array, Rows
from wsd_tui.learning import glosses
from wsd_tui.learning.base import Task, shares

MOST_A_SENSE = 64


class Evidence(NamedTuple):
    """Items that stand for senses."""

    items: list[Item]
    members: Array  # each item's share in each kind of evidence (source, gloss, example) and each sense
    counts: Array  # of each sense in the whole source


def gather(task: Task, senses: Sequence[Sense]) -> Evidence:
    ids = [sense.id for sense in senses]
    source = _capped(task.source)
    defined = [(i, (s.id,)) for s in senses for i in glosses.definition(task.word, s)]
    shown = [(i, (s.id,)) for s in senses for i in glosses.examples(task.word, s, task.settings.language)]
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


def order(senses: Sequence[Sense], counts: Array) -> Array:
    """What a dictionary's order says of the senses' log probabilities. It tells little more once there are counts."""
    ranks = np.array([sense.rank for sense in senses], int)
    return np.asarray(-0.6 / (1 + counts.sum()) * np.log(np.where(ranks > 0, ranks, ranks.max(initial=0) + 1)))


def rows_of(task: Task, found: Evidence, specs: Sequence[str]) -> Rows:
    split = int(found.members[:, 0].any(axis=1).sum())
    source = task.featuriser.rows(found.items[:split], specs, common=task.settings.source == "semcor")
    return Rows.stack([source, task.featuriser.rows(found.items[split:], specs, common=True)])


def completed(slopes: Array, known: Array) -> Array:
    """As small columns. A sense that nothing stands for is like the others on average, so it stays possible."""
    return np.where(known[:, None], slopes, slopes[known].mean(axis=0)).T.astype(np.float16)
