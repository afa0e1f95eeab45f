"""The two strategies of active learning: retrain after every label, or work through rounds as MaJo does."""

from typing import NamedTuple, Protocol

import numpy as np

from wsd_tui.domain import Word
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.trainer import Trainer
from wsd_tui.features.rows import Array, Rows
from wsd_tui.learning.base import Model
from wsd_tui.settings import Strategy
from wsd_tui.store.events import Judge

STEP = 96  # rows encoded between two looks at what the annotator wants
SEEDS = 5  # random labels before MaJo's first round


class Candidates(NamedTuple):
    model: Model  # the one that ranks them
    suggester: Model  # the one whose answers are shown
    keys: list[str]
    rows: Rows
    open: Array  # the places in `keys` and `rows` that may be asked
    ranking: Strategy


class Selection(Protocol):
    def candidates(self, word: Word, closed: set[str], wanted: int = 1) -> Candidates:
        """The part of a word's pool to choose so many questions from."""

    def open_count(self, word: Word, closed: set[str]) -> int:
        """How many of a word's items could be asked."""


class Continuous:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def open_count(self, word: Word, closed: set[str]) -> int:
        items = self._engine.store.items(word)
        return len(items) - int(np.count_nonzero(items.counts(closed)))

    def candidates(self, word: Word, closed: set[str], wanted: int = 1) -> Candidates:
        engine, size = self._engine, 0
        trainer = engine.ranking_trainer(word)
        while True:
            keys, rows = engine.window(word, size)
            places = trainer.places_without(closed)
            if len(places) >= 2 * wanted or len(keys) == len(engine.store.items(word)):
                return Candidates(trainer.guide(), trainer.model(), keys, rows, places, engine.settings.strategy)
            size = len(keys) + max(2 * wanted, STEP, len(keys) // 4)


class Rounds:
    """MaJo's loop (Rehbein, Ruppenhofer and Sunde): label all that is below a threshold, and only then retrain."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def open_count(self, word: Word, closed: set[str]) -> int:
        return len(self.candidates(word, closed).open)

    def candidates(self, word: Word, closed: set[str], wanted: int = 1) -> Candidates:
        engine = self._engine
        trainer = engine.ranking_trainer(word)
        keys, rows = engine.window(word, len(closed) + wanted)
        model, asked = _current_round(trainer, keys, rows)
        places = np.array([place for place in asked if keys[place] not in closed], int)
        seeding = len(set(engine.store.ledger(word).labels.values())) < 2
        return Candidates(model, model, keys, rows, places, "random" if seeding else engine.settings.strategy)


def selection_of(engine: Engine) -> Selection:
    return Rounds(engine) if engine.settings.in_rounds else Continuous(engine)


def _current_round(trainer: Trainer, keys: list[str], rows: Rows) -> tuple[Model, list[int]]:
    """The model that the round began with, and the places of the items it asks about.

    Rounds are replayed from the order of the labels, so a restart or an undo finds the same one.
    """
    examples, _ = trainer.training()
    ledger = trainer.store.ledger(trainer.word)
    events = trainer.store.events(Judge, trainer.word)
    imported = {event.judgement.item for event in events if event.judgement.reason == "import"}
    varied = next((n for n, each in enumerate(examples, 1) if each.label != examples[0].label), None)
    if varied is None or len(examples) < SEEDS:
        return trainer.model(), list(range(len(keys)))
    start = max(SEEDS, varied, *(n for n, each in enumerate(examples, 1) if each.key in imported))
    number = {example.key: n for n, example in enumerate(examples, 1)}
    while True:
        model = trainer.model(start)
        unsure = np.flatnonzero(model.probabilities(rows).max(axis=1) < trainer.settings.threshold).tolist()
        waiting = [place for place in unsure if keys[place] not in ledger.judgements]
        if waiting or start == len(examples):
            return model, waiting
        end = max((number.get(keys[place], 0) for place in unsure), default=0)
        start = end if end > start else len(examples)
