"""How far the prior deserves trust in this project, as the first labels of all its words show."""

import heapq
from collections.abc import Callable
from itertools import groupby
from operator import attrgetter

import msgspec
import numpy as np

from wsd_tui.domain import NULL_CLASSES, Word, digest
from wsd_tui.engine.trainer import Example, Trainer
from wsd_tui.features.rows import Array
from wsd_tui.learning.base import shares
from wsd_tui.settings import Settings
from wsd_tui.store.cache import Cache
from wsd_tui.store.store import Store

LEVELS = np.array([0.4, 0.55, 0.75, 1.0, 1.3])
SPREAD = 0.3  # of the logarithm of the trust, over domains
MOST_A_WORD = 8
# A new level makes every model anew, so it is only looked at when there are so many labels.
MILESTONES = (0, 6, 10, 16, 25, 40, 64, 100, 160, 250)


def level(found: list[tuple[Array, Array]]) -> float:
    """The likeliest factor for the prior's log probabilities, given each word's probabilities and right senses."""
    fit = -0.5 * np.square(np.log(LEVELS) / SPREAD)
    for probabilities, right in found:
        tempered = (probabilities + 1e-9) ** LEVELS[:, None, None]
        fit += np.log((tempered * right).sum(axis=2) / tempered.sum(axis=2) + 1e-3).sum(axis=1)
    return float(LEVELS[fit.argmax()])


class Trust:
    """It follows from the store alone, so every process has the same."""

    def __init__(self, store: Store, settings: Settings, untrusting: Callable[[Word], Trainer]) -> None:
        self._store, self._settings, self._trainer = store, settings, untrusting
        self._cache = Cache(store.cache, "trust")
        self._heads: dict[Word, tuple[tuple[int, int], list[Example]]] = {}
        self._examples: list[Example] = []
        self._seen, self._value = (-1, -1), 1.0

    def value(self) -> float:
        if self._seen != self._store.changes():
            seen = self._store.changes()
            heads = [example for word in self._store.words() for example in self._head(word)]
            count = max(milestone for milestone in MILESTONES if milestone <= len(heads))
            examples = sorted(heapq.nsmallest(count, heads, attrgetter("clock")), key=attrgetter("word", "key"))
            if examples != self._examples or seen[0] != self._seen[0]:
                self._value = self._of(examples) if examples else 1.0
            self._examples, self._seen = examples, seen
        return self._value

    def _head(self, word: Word) -> list[Example]:
        """A word's first labels, if it has senses to choose from."""
        store = self._store
        if word not in self._heads or self._heads[word][0] != store.version(word):
            labels, clocks = store.labels(word) if len(store.senses(word)) > 1 else {}, store.ledger(word).clocks
            first = heapq.nsmallest(MOST_A_WORD, labels, clocks.__getitem__)
            found = [
                Example(key, word, labels[key], clocks[key]) for key in first if labels[key][0] not in NULL_CLASSES
            ]
            self._heads[word] = store.version(word), found
        return self._heads[word][1]

    def _of(self, examples: list[Example]) -> float:
        words = {word: list(own) for word, own in groupby(examples, attrgetter("word"))}
        senses = [self._store.senses(word) for word in words]
        stamp = digest(
            msgspec.json.encode([self._settings, examples, senses, list(self._store.words("source").items())])
        )
        value = self._cache.get("level", stamp, float)
        if value is None:
            value = level([self._before_labels(word, own) for word, own in words.items()])
            self._cache.put("level", stamp, value)
        return value

    def _before_labels(self, word: Word, examples: list[Example]) -> tuple[Array, Array]:
        trainer = self._trainer(word)
        rows = trainer.rows(self._store.items(word).get(example.key for example in examples))
        ids = [sense.id for sense in trainer.senses]
        probabilities = trainer.learner.fit(rows[:0], []).probabilities(rows)[:, : len(ids)]
        return probabilities / probabilities.sum(axis=1, keepdims=True), shares([e.label for e in examples], ids) > 0
