"""The model's own questions: which words the next labels go to, and which of their items."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from wsd_tui.domain import Word
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.question import Question, Request, among_parts, closed_keys
from wsd_tui.engine.rounds import current_round
from wsd_tui.features.rows import Array, Rows
from wsd_tui.learning.base import Model
from wsd_tui.learning.strategies import choose, gain
from wsd_tui.store.events import Judge

BREADTH = 200  # the most words whose models are consulted for one request
GAIN_CEILING = 0.25  # a word's first label is taken to fix at most this share of its uses
FIRST_REACH = 48
STEP = 96  # rows encoded between two looks at what the annotator wants


class Candidates(NamedTuple):
    model: Model
    keys: list[str]
    rows: Rows
    open: Array  # the places in `keys` and `rows` that may be asked


class Chooser:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.store = engine, engine.store
        self._values: dict[Word, tuple[object, float]] = {}

    def choose(self, request: Request, quota: Mapping[Word, int], count: int, unseen: set[str]) -> list[Question]:
        """At most `quota` items of each word, and none of `unseen`."""
        closed: dict[Word, set[str]] = {}
        room: dict[Word, int] = {}
        plan: list[Word] = []

        def has_room(word: Word) -> bool:
            if word not in room:
                closed[word] = unseen | closed_keys(self.store, word, request.annotator)
                room[word] = min(self._open_count(word, closed[word]), quota.get(word, 0))
            return room[word] > 0

        turns = self._turns(request, list(quota), has_room)
        for word in islice(turns, count):
            room[word] -= 1
            plan.append(word)
        questions = {word: iter(self._best(word, n, closed[word])) for word, n in Counter(plan).items()}
        return [question for word in plan if (question := next(questions[word], None))]

    def _open_count(self, word: Word, closed: set[str]) -> int:
        if self.engine.settings.preset == "majo":
            return len(self._candidates(word, closed).open)
        items = self.store.items(word)
        return len(items) - int(np.count_nonzero(items.counts(closed)))

    def _candidates(self, word: Word, closed: set[str], wanted: int = 1) -> Candidates:
        if self.engine.reach is not None:
            self.engine.reach.setdefault(word, FIRST_REACH)
        trainer = self.engine.trainer(word)
        if self.engine.settings.preset == "majo":
            keys, rows = self.engine.window(word, len(closed) + wanted)
            model, asked = current_round(trainer, keys, rows)
            return Candidates(model, keys, rows, np.array([p for p in asked if keys[p] not in closed], int))
        size = 0
        while True:
            keys, rows = self.engine.window(word, size)
            places = trainer.places_without(closed)
            if len(places) >= 2 * wanted or len(keys) == len(self.store.items(word)):
                return Candidates(trainer.guide(), keys, rows, places)
            size = len(keys) + max(2 * wanted, STEP, len(keys) // 4)

    def _best(self, word: Word, count: int, closed: set[str]) -> list[Question]:
        model, keys, rows, places = self._candidates(word, closed, count)
        settings = self.engine.settings
        labels = len(self.store.ledger(word).labels)
        rng = np.random.default_rng([settings.seed, labels, *word.lemma.encode()])
        seeding = settings.preset == "majo" and len({*self.store.ledger(word).labels.values()}) < 2
        picks = choose("random" if seeding else settings.strategy, model, rows, places, count, rng)
        items = self.store.items(word).get(keys[place] for place in picks)
        shown = model if settings.preset == "majo" else self.engine.trainer(word).model()
        probabilities = model.survey(rows)[picks] if shown is model else shown.probabilities(rows[picks])
        return [
            Question(item, "model", among_parts(self.store, item, dict(zip(shown.classes, row, strict=True))))
            for item, row in zip(items, probabilities.tolist(), strict=True)
        ]

    def _ceiling(self, word: Word) -> float:
        return self.store.words()[word] * GAIN_CEILING / (len(self.store.ledger(word).labels) + 1)

    def _value(self, word: Word) -> float:
        """How many errors in the corpus one more label on this word is expected to fix."""
        if len(self.store.senses(word)) < 2:
            return self._ceiling(word)
        stamp = self.store.version(word), self.engine.reach and self.engine.reach.get(word)
        if word not in self._values or self._values[word][0] != stamp:
            ledger = self.store.ledger(word)
            model, _, rows, places = self._candidates(word, set(filter(ledger.answered, ledger.judgements)))
            share = gain(model, rows, places) if len(places) else 0.0
            self._values[word] = stamp, self.store.items(word).uses * share
        return self._values[word][1]

    def _unfinished_block(self, request: Request) -> tuple[Word | None, int]:
        """The word that the annotator is on, and how many questions its block has left."""
        mine = (
            event.word
            for event in islice(self.store.latest(), 500)
            if isinstance(event, Judge) and self.store.person(event.annotator) == request.annotator
            if event.judgement.reason == "model"
        )
        showing = [request.showing.item.word] if request.showing and request.showing.reason == "model" else []
        recent = [*showing, *mine] if request.block > 1 else []
        if not recent:
            return None, 0
        return recent[0], -len(list(takewhile(recent[0].__eq__, recent))) % request.block

    def _turns(self, request: Request, words: list[Word], has_room: Callable[[Word], bool]) -> Iterator[Word]:
        """The word of each question in turn. A model is consulted only if its word could come first."""
        in_turn = request.per_word or self.engine.settings.allocation == "round-robin" or len(words) == 1
        reach, consulted = self.engine.reach, 0
        given: Counter[Word] = Counter()

        def block(word: Word, length: int) -> Iterator[Word]:
            for _ in range(length):
                if has_room(word):
                    given[word] += 1
                    yield word

        def priority(word: Word, value: float) -> float:
            return len(self.store.ledger(word).labels) + given[word] if in_turn else -value / (1 + given[word])

        current, left = self._unfinished_block(request)
        if current in words:
            yield from block(current, left)
        # Entries: passed over, priority, place, value, whether that value is final.
        heap = [(False, priority(w, v := self._ceiling(w)), n, v, bool(in_turn)) for n, w in enumerate(words)]
        heapq.heapify(heap)
        while heap:
            last_resort, _, place, value, final = heapq.heappop(heap)
            word = words[place]
            if not final and not last_resort and (consulted >= BREADTH or (reach is not None and word not in reach)):
                heapq.heappush(heap, (True, priority(word, value), place, value, True))
            elif has_room(word):
                if final:
                    yield from block(word, request.block)
                else:
                    value, consulted = self._value(word), consulted + 1
                heapq.heappush(heap, (last_resort, priority(word, value), place, value, True))

    def widen(self, words: list[Word], current: Word | None) -> bool:
        """Look one step further while nobody is waiting. False when there is no further to look."""
        reach = self.engine.reach or {}
        ranked = sorted(words, key=lambda word: (word != current, -self._ceiling(word)))[:BREADTH]
        short = [word for word in ranked if reach.get(word, 0) < self.engine.window_size(word)]
        if not short:
            return False
        word = min(short, key=lambda each: reach.get(each, 0) / (8 if each == current else 1))
        reach[word] = reach.get(word, 0) + STEP
        self.engine.reach = reach
        self.engine.window(word)
        self._value(word)
        return True
