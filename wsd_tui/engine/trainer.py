"""One word's model, kept in step with its labels."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cached_property
from itertools import compress, islice, repeat
from operator import attrgetter, ne
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from wsd_tui.domain import Item, Label, Record, Word
from wsd_tui.features.featuriser import Featuriser
from wsd_tui.features.rows import NO_ROWS, Array, Rows
from wsd_tui.learning.base import Learner, Model
from wsd_tui.learning.regression import MOST_EXACT
from wsd_tui.learning.task import prepare
from wsd_tui.settings import Settings
from wsd_tui.store.inventory import Inventory
from wsd_tui.store.items import Items
from wsd_tui.store.store import Store

Corpus = Callable[[Word], Sequence[Record]]
"""Labelled examples from outside the project, such as SemCor's, with the names of their senses."""

STEP = 1024  # labelled items that are read at once
SAMPLE = 128
SMALLEST_SAMPLE = 16
MOST_MACHINE = 1000  # labels of a word that are learnt from; more of one machine teach little but its errors
MACHINE_WEIGHT = 0.25  # of a machine's label, where a person's has 1
MACHINE_WORTH = 50  # all of a word's machine labels weigh at most so much, so that people can overrule them
REFUTING = 3  # corrections, if they are most of the answers to a machine's labels of one sense


class Example(Struct, frozen=True, order=True, gc=False):
    key: str
    word: Word
    label: Label
    clock: int


class Labelled(NamedTuple):
    examples: list[Example]
    rows: Rows


class Trainer:
    """It lasts until the word's senses, items or features change."""

    def __init__(
        self,
        word: Word,
        inventory: Inventory,
        store: Store,
        settings: Settings,
        featuriser: Featuriser,
        corpus: Corpus,
        specs: Sequence[str] = (),
        trust: float = 1.0,
    ) -> None:
        self.word, self.inventory, self.trust = word, inventory, trust
        self.store, self.settings, self.featuriser, self._corpus = store, settings, featuriser, corpus
        self.senses = inventory.senses(word.pos)
        self._sense_ids = {sense.id for sense in self.senses}
        self.specs = tuple(specs) or store.features(word) or settings.features
        self.edition = store.version(word)[0]
        self._judged = -1
        self._people = self._machines = Labelled([], NO_ROWS)
        self._models: dict[int, Model] = {}
        self._guide: tuple[int, Model] | None = None
        self._window: list[str] = []
        self._window_rows = NO_ROWS
        self._places: dict[str, int] = {}

    def rows(self, items: Sequence[Item]) -> Rows:
        return self.featuriser.rows(items, self.specs)

    def _relatives(self) -> list[Word]:
        """An unknown part of speech may be any, so its labels and theirs teach each other."""
        words = self.word.siblings() if not self.word.pos else [Word(self.word.lemma)]
        return [self.word, *(word for word in words if word != self.word)]

    def _teaches(self, label: Label) -> bool:
        return bool(label) and self._sense_ids.issuperset(label)

    def source(self) -> tuple[list[tuple[Item, Label]], int]:
        """The source examples in today's senses, and how many are left out for having none of them."""
        examples = [
            (record.item, self.inventory.label(record.senses))
            for word in self._relatives()
            if word in self.store.words("source")
            for record in self.store.items(word, "source").records()
        ]
        parts = {sense.pos or self.word.pos for sense in self.senses} if self.settings.source == "semcor" else ()
        for pos in sorted(parts):
            ids, gold = self.inventory.ids(self.word.pos), self.store.every(self.word.lemma, "gold")
            examples += [
                (record.item, tuple(sorted({ids[name] for name in record.senses if name in ids})))
                for record in self._corpus(Word(self.word.lemma, pos))
                if not gold.uses or record.item.key not in gold
            ]
        usable = [(item, label) for item, label in examples if self._teaches(label)]
        return usable, len(examples) - len(usable)

    def _sample(self) -> list[Item]:
        """What vectors are centred on. It comes from one file, so that a later add changes no prediction."""
        for word in self._relatives():
            for file in self.store.files(word.lemma, "pool", word.pos):
                items = Items(self.store.item_files, [file])
                if len(items) >= SMALLEST_SAMPLE:
                    return items.get(islice(items, SAMPLE))
        return []

    @cached_property
    def learner(self) -> Learner:
        source, sample = self.source()[0], self._sample()
        aliases = self.inventory.ids(self.word.pos)
        return prepare(
            self.word, self.senses, source, sample, self.featuriser, self.specs, self.settings, aliases, self.trust
        )

    def training(self) -> Labelled:
        """People's labels, oldest first, with their features."""
        judged = self.store.version(self.word)[1]
        if self._judged != judged:
            guesses = self._credible()  # keys are hashes, so the smallest are a random sample
            machines = [Example(key, self.word, guesses[key], 0) for key in heapq.nsmallest(MOST_MACHINE, guesses)]
            if machines != self._machines.examples:
                self._machines, self._models = self._with_rows(machines, self._machines), {}
            examples = self._gathered()
            differing = compress(range(len(examples)), map(ne, examples, self._people.examples, strict=False))
            same = next(differing, min(len(examples), len(self._people.examples)))
            self._models = {size: model for size, model in self._models.items() if size <= same}
            self._people, self._judged = self._with_rows(examples, self._people), judged
        return self._people

    def _credible(self) -> dict[str, Label]:
        """The machine labels, without those of a sense that people keep overruling."""
        ledger, guesses = self.store.ledger(self.word), self.store.machine_labels(self.word)
        tried, overruled = Counter[Label](), Counter[Label]()
        for key, label in ledger.labels.items() if guesses else ():
            if not ledger.checked(key):  # a check picks out errors, so it says nothing of their share
                guess = ledger.machine_label(key)
                tried[guess] += 1
                overruled[guess] += set(guess).isdisjoint(label)
        refuted = {guess for guess, count in overruled.items() if count >= REFUTING and 2 * count > tried[guess]}
        return {key: guess for key, guess in guesses.items() if guess not in refuted}

    def machine_training(self) -> Labelled:
        """The machine labels that every model of the word starts from."""
        self.training()
        return self._machines

    def _with_rows(self, examples: list[Example], known: Labelled) -> Labelled:
        """Only the items that are not `known` are read."""
        places = {example.key: place for place, example in enumerate(known.examples)}
        new = [example for example in examples if example.key not in places]
        places.update((example.key, place) for place, example in enumerate(new, len(known.rows)))
        read = [self.rows(self._items(new[start : start + STEP])) for start in range(0, len(new), STEP)]
        rows, order = Rows.stack([known.rows, *read]), [places[example.key] for example in examples]
        return Labelled(examples, rows if order == list(range(len(rows))) else rows[order])

    def _gathered(self) -> list[Example]:
        examples: list[Example] = []
        for word in filter(self.store.words().__contains__, self._relatives()):
            labels, clocks = self.store.labels(word), self.store.ledger(word).clocks
            found = map(Example, labels, repeat(word), labels.values(), map(clocks.__getitem__, labels))
            examples += found if word == self.word else (each for each in found if self._teaches(each.label))
        return sorted(examples, key=attrgetter("clock"))

    def _items(self, examples: list[Example]) -> list[Item]:
        items: dict[str, Item] = {}
        for word in {example.word for example in examples}:
            keys = [example.key for example in examples if example.word == word]
            items.update(zip(keys, self.store.items(word).get(keys), strict=True))
        return [items[example.key] for example in examples]

    def model(self, count: int | None = None) -> Model:
        """The model of all labels, or the one there was after the first `count`."""
        examples = self.training().examples
        count = len(examples) if count is None else count
        if count not in self._models:
            if sum(self._models) + len(self._models) * len(self._machines.examples) > 3000 or len(self._models) > 40:
                self._models.clear()
            self._models[count] = self.fit(np.arange(count))
        return self._models[count]

    def fit(self, places: Array, learner: Learner | None = None) -> Model:
        """The model of the machine labels, followed by some of people's."""
        (examples, rows), (guesses, guessed) = self.training(), self._machines
        rows = rows if len(places) == len(rows) else rows[places]
        labels = [example.label for example in (*guesses, *map(examples.__getitem__, places.tolist()))]
        weights = np.ones(len(labels))
        if guesses:
            rows = Rows.stack([guessed, rows])
            weights[: len(guesses)] = min(MACHINE_WEIGHT, MACHINE_WORTH / len(guesses))
        return (learner or self.learner).fit(rows, labels, weights)

    def probabilities(self, keys: Sequence[str], count: int | None = None) -> Array:
        """What the model of the first `count` labels says of items of the pool, never knowing an item's own label."""
        (examples, rows), model = self.training(), self.model(count)
        learnt = [*self._machines.examples, *examples[:count]]
        own = {example.key: place for place, example in enumerate(learnt)}
        read = {example.key: place for place, example in enumerate(examples)}
        found: dict[str, Array] = {}
        if left_out := [key for key in keys if key in own]:
            found.update(zip(left_out, model.left_out()[[own[key] for key in left_out]], strict=True))
        if later := [key for key in keys if key in read and key not in own]:
            found.update(zip(later, model.probabilities(rows[[read[key] for key in later]]), strict=True))
        if others := [key for key in keys if key not in found]:
            others_rows = self.rows(self.store.items(self.word).get(others))
            found.update(zip(others, model.probabilities(others_rows), strict=True))
        return np.array([found[key] for key in keys]).reshape(len(keys), len(model.classes))

    def guide(self) -> Model:
        """The model that chooses questions. It leaves out audit labels, unless they are most of the labels.

        Otherwise it would ask less about whatever an audit item has taught, that item would fare worse
        left out than an unseen one, and the accuracy estimate would run low.
        """
        examples = self.training().examples
        audited = self.store.ledger(self.word).audited
        places = [place for place, each in enumerate(examples) if each.key not in audited] if audited else []
        if len(places) == len(examples) or 2 * len(places) < len(examples):
            return self.model()
        if self._guide is None or self._guide[0] != self._judged:
            self._guide = self._judged, self.fit(np.array(places), self._guiding)
        return self._guide[1]

    @cached_property
    def _guiding(self) -> Learner:
        """A learner remembers its last fit, so each of the two models has its own."""
        return copy(self.learner)

    def window(self, size: int, pause: Callable[[], None]) -> tuple[list[str], Rows]:
        """The start of the pool's random order, labelled or not: all that has to be encoded."""
        items = self.store.items(self.word)
        size = min(size, len(items))
        if len(self._window) != size:
            keys, parts = list(islice(items, size)), [self._window_rows[:size]]
            for start in range(len(self._window), size, 256):
                if len(parts) > 1:
                    pause()
                parts.append(self.rows(items.get(keys[start : start + 256])))
            self._window, self._window_rows = keys, Rows.stack(parts)
            self._places = {key: place for place, key in enumerate(keys)}
        return self._window, self._window_rows

    def places_without(self, keys: Iterable[str]) -> Array:
        """The places in the latest window that none of these items has."""
        free = np.ones(len(self._window) + 1, bool)
        free[np.fromiter(map(self._places.get, keys, repeat(-1)), int)] = False
        return np.flatnonzero(free[:-1])

    @property
    def weight(self) -> int:
        """Roughly the bytes that it holds: its rows, and matrices that are square in the labels up to a limit."""
        labels, window = len(self._people.examples) + len(self._machines.examples), len(self._window)
        square = min(labels, MOST_EXACT) * (8 * min(labels, MOST_EXACT) + window) * 5
        return 7000 * (30 + window + labels) + square
