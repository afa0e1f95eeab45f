"""An annotator that answers the engine's questions from gold labels. The engine sees only what it asks for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from wsd_tui.domain import Judgement, Label, Reason, Word, parted
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.predicting import best_classes
from wsd_tui.engine.question import Request, queued_words
from wsd_tui.engine.queue import Queue
from wsd_tui.experiments.evaluation import Gold, commonest_hits, gold_rows
from wsd_tui.features.rows import Array, Rows
from wsd_tui.settings import Settings
from wsd_tui.store.events import Judge

ORACLE = "simulation"


@dataclass(frozen=True)
class Setup:
    engine: Engine  # on a store that has the pool and no label
    answers: Mapping[str, Label]
    test: Gold

    def baseline(self) -> float:
        """The accuracy of each word's commonest sense in the test set."""
        labels: dict[Word, list[Label]] = {}
        for item, label in self.test:
            labels.setdefault(item.word, []).append(label)
        return sum(map(commonest_hits, labels.values())) / len(self.test)


class Step(NamedTuple):
    labels: int
    hits: Array  # for each test item


class Run:
    """One simulated annotator, in a project of its own in memory."""

    def __init__(self, setup: Setup, settings: Settings) -> None:
        self.setup, self.engine = setup, setup.engine.fork(settings)
        self.queue = Queue(self.engine)
        self.labels = 0
        self._test: list[tuple[Word, list[int], Rows]] = []
        self._hits = np.zeros(len(setup.test), bool)
        self._scored: dict[Word, object] = {}

    def give(self, uses: Sequence[tuple[Word, str, Reason]]) -> None:
        events = [
            Judge(word=word, judgement=Judgement(key, *parted(self.setup.answers[key]), annotator=ORACLE, reason=why))
            for word, key, why in uses
        ]
        self.engine.store.record(events, ORACLE)
        self.labels += len(events)

    def answer(self, request: Request) -> int:
        questions = self.queue.next(request)
        self.give([(question.item.word, question.item.key, question.reason) for question in questions])
        return len(questions)

    def step(self) -> Step:
        """The score so far, over all test items, whether or not their words have been asked about."""
        self._test = self._test or list(gold_rows(self.engine, self.setup.test, keep=True))
        for word, places, rows in self._test:
            version = self.engine.version(word)
            if self._scored.get(word) != version:
                model, self._scored[word] = self.engine.trainer(word).model(), version
                answers = zip(places, best_classes(model, model.probabilities(rows)), strict=True)
                self._hits[places] = [answer in self.setup.test[place][1] for place, answer in answers]
        return Step(self.labels, self._hits.copy())

    def rounds(self, rounds: int, top: int | None = None) -> Iterator[Step]:
        """A round is as many labels as there are words. The settings say whether each word gets one."""
        words = tuple(queued_words(self.engine.store, self.engine.settings))[:top]
        in_turn = self.engine.settings.allocation == "round-robin"
        yield self.step()
        for done in range(1, rounds + 1):
            before = self.labels
            if in_turn:
                self.answer(Request(ORACLE, per_word=1, among=words))
            else:
                self.spend(done * len(words), words)
            if self.labels == before:
                return
            yield self.step()

    def budget(self, labels: int, top: int | None = None) -> Iterator[Step]:
        """So many labels in all, scored at about thirty points."""
        words = tuple(queued_words(self.engine.store, self.engine.settings))[:top]
        yield self.step()
        stride = -(-labels // 30)
        for goal in count(stride, stride):
            before = self.labels
            self.spend(min(goal, labels), words)
            if self.labels == before:
                return
            yield self.step()

    def spend(self, goal: int, words: tuple[Word, ...] = ()) -> None:
        """One label at a time, as in the annotator, until there are so many that a few at once is the same."""
        while self.labels < goal:
            if not self.answer(Request(ORACLE, min(1 + self.labels // 100, goal - self.labels), among=words)):
                return

    def growing(self, shares: Sequence[float]) -> Iterator[Step]:
        """Ever larger random parts of the pool."""
        store = self.engine.store
        uses: list[tuple[Word, str, Reason]] = [(w, key, "import") for w in store.words() for key in store.items(w)]
        order = np.random.default_rng(self.engine.settings.seed).permutation(len(uses))
        for share in shares:
            self.give([uses[place] for place in order[self.labels : round(share * len(uses))]])
            yield self.step()


def runs(setup: Setup, settings: Settings, seeds: int) -> Iterator[Run]:
    return (Run(setup, replace(settings, seed=settings.seed + n)) for n in range(seeds))
