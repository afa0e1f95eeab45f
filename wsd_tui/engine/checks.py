"""The labels, of people and of machines, that the model doubts most when it does not know them."""

from collections.abc import Container, Iterator, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from wsd_tui.domain import Word
from wsd_tui.engine.eligibility import may_ask
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.question import Question
from wsd_tui.features.rows import Rows
from wsd_tui.learning.base import shares

SECOND_OPINION = 0.35  # where there are machine labels, the weight of a model that knows only people's
AT_ONCE = 10_000  # labels are rated before any is asked about
CLEARLY_DOUBTED = -0.5  # a label with less support does not wait for the other words to be rated


class Doubt(NamedTuple):
    support: float  # the probability of the label, less that of its likeliest rival
    word: Word
    key: str
    probabilities: dict[str, float]


class Checks:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._store = engine, engine.store
        self._doubts: dict[Word, tuple[object, list[Doubt]]] = {}

    def doubted(
        self, words: Sequence[Word], annotator: str, taken: Container[str] = (), *, only_machines: bool = False
    ) -> Iterator[Question]:
        """The labels that have had no second look, the most doubtful first."""
        ledger = self._store.ledger
        words = [word for word in words if ledger(word).machines or (ledger(word).labels and not only_machines)]
        for _, word, key, probabilities in self._in_order(words):
            wanted = key not in taken and not (only_machines and key in ledger(word).labels)
            if wanted and may_ask(self._store, word, key, "check", annotator):
                yield Question(self._store.items(word).get([key])[0], "check", probabilities)

    def _in_order(self, words: Sequence[Word]) -> Iterator[Doubt]:
        rated: list[Doubt] = []
        waiting: list[Doubt] = []
        for done, word in enumerate(words):
            if len(rated) >= AT_ONCE:
                yield from sorted(each for each in rated if each.support < CLEARLY_DOUBTED)
                waiting += [each for each in rated if each.support >= CLEARLY_DOUBTED]
                rated = []
            self._engine.featuriser.progress("Checking lemmas", done, len(words))
            rated += self._of(word)
        yield from sorted(waiting + rated)

    def _of(self, word: Word) -> list[Doubt]:
        version = self._engine.version(word), self._engine.reached(word)
        if word not in self._doubts or self._doubts[word][0] != version:
            self._engine.pause()
            self._doubts[word] = version, list(self._rated(word))
        return self._doubts[word][1]

    def _rated(self, word: Word) -> Iterator[Doubt]:
        """People's labels, the machine labels that are learnt from, and the others in the ranked part of the pool."""
        trainer, guesses = self._engine.trainer(word), self._store.machine_labels(word)
        people, machines, model = trainer.training(), trainer.machine_training(), trainer.model()
        labels = self._store.labels(word)
        keys = [*labels, *(each.key for each in machines.examples)]
        probabilities, guessed = trainer.probabilities(keys), machines.rows
        if len(guesses) > len(guessed):
            (window, rows), learnt = self._engine.window(word), set(keys)
            places = [place for place, key in enumerate(window) if key in guesses and key not in learnt]
            keys, guessed = keys + [window[place] for place in places], Rows.stack([guessed, rows[places]])
            probabilities = np.vstack([probabilities, model.survey(rows)[places]])
        if len(guessed):  # the model has learnt whatever a machine always gets wrong, so one that has not gets a say
            unspoilt = copy(trainer.learner).fit(people.rows, [each.label for each in people.examples])
            left_out = dict(zip((each.key for each in people.examples), unspoilt.left_out(), strict=True))
            second = np.vstack([*map(left_out.__getitem__, labels), *unspoilt.probabilities(guessed)])
            probabilities += SECOND_OPINION * (second @ np.equal.outer(unspoilt.classes, model.classes) - probabilities)
        given = shares([labels.get(key) or guesses[key] for key in keys], model.classes) > 0
        support = (probabilities * given).sum(axis=1) - (probabilities * ~given).max(axis=1, initial=0)
        for key, each, row in zip(keys, support.tolist(), probabilities.tolist(), strict=True):
            yield Doubt(each, word, key, dict(zip(model.classes, row, strict=True)))
