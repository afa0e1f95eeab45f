"""The model's own questions: which words the next labels go to, and which of their items."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import islice, takewhile

import numpy as np

from wsd_tui.domain import Word
from wsd_tui.engine.eligibility import closed_keys
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.learning_loops import STEP, selection_of
from wsd_tui.engine.question import Question, Request, suggested
from wsd_tui.learning.strategies import choose, gain
from wsd_tui.store.events import Judge

BREADTH = 200  # the most words whose models are consulted for one request
GAIN_CEILING = 0.25  # a word's first label is taken to fix at most this share of its uses


class Chooser:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.store = engine, engine.store
        self._selection = selection_of(engine)
        self._values: dict[Word, tuple[object, float]] = {}

    def choose(self, request: Request, quota: Mapping[Word, int], count: int, unseen: set[str]) -> list[Question]:
        """At most `quota` items of each word, and none of `unseen`."""
        closed: dict[Word, set[str]] = {}
        room: dict[Word, int] = {}
        plan: list[Word] = []

        def has_room(word: Word) -> bool:
            if word not in room:
                closed[word] = unseen | closed_keys(self.store, word, request.annotator)
                room[word] = min(self._selection.open_count(word, closed[word]), quota.get(word, 0))
            return room[word] > 0

        turns = self._turns(request, list(quota), has_room)
        for word in islice(turns, count):
            room[word] -= 1
            plan.append(word)
        questions = {word: iter(self._best(word, n, closed[word])) for word, n in Counter(plan).items()}
        return [question for word in plan if (question := next(questions[word], None))]

    def _best(self, word: Word, count: int, closed: set[str]) -> list[Question]:
        found = self._selection.candidates(word, closed, count)
        labels = len(self.store.ledger(word).labels)
        rng = np.random.default_rng([self.engine.settings.seed, labels, *word.lemma.encode()])
        picks = choose(found.ranking, found.model, found.rows, found.open, count, rng)
        items = self.store.items(word).get(found.keys[place] for place in picks)
        if found.suggester is found.model:
            probabilities = found.model.survey(found.rows)[picks]
        else:
            probabilities = found.suggester.probabilities(found.rows[picks])
        return [
            suggested(self.store, item, "model", found.suggester, found.rows[place : place + 1], shares)
            for item, place, shares in zip(items, picks, probabilities, strict=True)
        ]

    def _ceiling(self, word: Word) -> float:
        return self.store.words()[word] * GAIN_CEILING / (len(self.store.ledger(word).labels) + 1)

    def _value(self, word: Word) -> float:
        """How many errors in the corpus one more label on this word is expected to fix."""
        if len(self.store.senses(word)) < 2:
            return self._ceiling(word)
        stamp = self.engine.version(word), self.engine.reach and self.engine.reach.get(word)
        if word not in self._values or self._values[word][0] != stamp:
            ledger = self.store.ledger(word)
            found = self._selection.candidates(word, set(filter(ledger.answered, ledger.judgements)))
            share = gain(found.model, found.rows, found.open) if len(found.open) else 0.0
            self._values[word] = stamp, self.store.items(word).uses * share
        return self._values[word][1]

    def _unfinished_block(self, request: Request) -> tuple[Word | None, int]:
        """The word that the annotator is on, and how many questions its block has left."""
        mine = (
            event.word
            for event in islice(self.store.latest(), 500)
            if isinstance(event, Judge) and self.store.person(event.annotator) == request.annotator
            if event.judgement.reason == "model" and not event.judgement.machine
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
        ceilings = [self._ceiling(word) for word in words]
        heap = [(False, priority(words[n], value), n, value, bool(in_turn)) for n, value in enumerate(ceilings)]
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
