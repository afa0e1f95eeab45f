"""All uses of a word, each with its label or else the model's probabilities."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from msgspec.structs import replace

from wsd_tui.domain import Item, Word, WsdError
from wsd_tui.engine.predicting import best_classes
from wsd_tui.features.rows import Array, Rows
from wsd_tui.learning.base import Model, shares
from wsd_tui.store.items import Items
from wsd_tui.store.store import Store
from wsd_tui.workspace import Workspace

STEP = 256  # items between two reports of progress
_predicted: WeakKeyDictionary[Model, dict[str, Array]] = WeakKeyDictionary()


def all_uses(store: Store, word: Word) -> dict[str, list[Item]]:
    """By key, in corpus order. The repeats of a sentence may come from other files and have other fields."""
    return _all_uses(store, word, store.items(word))


@lru_cache(maxsize=1)
def _all_uses(store: Store, word: Word, items: Items) -> dict[str, list[Item]]:
    uses: dict[str, list[Item]] = {}
    files = store.files_read(word)
    for record in items.records():
        item, key = record.item, record.item.key
        if not item.origin and files.get(key):
            item = replace(item, origin=f"{files[key]}:{item.id.replace(':', ' ')}".removesuffix(":"))
        uses.setdefault(key, []).append(item)
    return uses


def measured(space: Workspace, word: Word, keys: Sequence[str], measure: Callable[[Rows], Any]) -> Iterator[Any]:
    """A value for each item. Only a few rows are in memory at a time."""
    trainer, items = space.engine.trainer(word), space.store.items(word)
    for start in range(0, len(keys), STEP):
        space.engine.pause()
        space.progress("Reading lines with the model", start, len(keys))
        yield from measure(trainer.rows(items.get(keys[start : start + STEP])))


def probabilities(space: Workspace, word: Word, keys: Sequence[str]) -> Array:
    """A row for each item. A model is asked about an item only once."""
    model = space.engine.trainer(word).model()
    known = _predicted.setdefault(model, {})
    missing = [key for key in keys if key not in known]
    known.update(zip(missing, measured(space, word, missing, model.probabilities), strict=True))
    return np.array([known[key] for key in keys]).reshape(len(keys), len(model.classes))


class Classified(NamedTuple):
    """A word's labelled items, followed by the others or by a random sample of them."""

    keys: list[str]
    labelled: int
    shares: Array  # of each class in each item
    best: list[str]
    classes: tuple[str, ...]
    whole: bool  # no item is left out


def classified(space: Workspace, word: Word, sample: int | None = None) -> Classified:
    if word not in space.store.words():
        raise WsdError(f"the project has no use of {word} to report on; add text with `wsd-tui add FILE`")
    items, labels, model = space.store.items(word), space.store.labels(word), space.engine.trainer(word).model()
    rest = list(islice((key for key in items if key not in labels), sample))
    predicted = probabilities(space, word, rest)
    return Classified(
        [*labels, *rest],
        len(labels),
        np.vstack([shares(list(labels.values()), model.classes), predicted]),
        [*(label[0] for label in labels.values()), *best_classes(model, predicted)],
        model.classes,
        len(labels) + len(rest) == len(items),
    )
