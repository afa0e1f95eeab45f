"""Which questions are the audit's.

The sample is scored anew with every model, so its items lose nothing by coming late, and fewer are needed once the
model is good. `auto` therefore takes just enough for a first figure, lets the model learn, and then measures.
"""

from collections.abc import Iterator
from itertools import count, repeat

from wsd_tui.domain import Word
from wsd_tui.engine.accuracy import FEWEST, Gauge
from wsd_tui.engine.audit import Audit
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.stopping import FAST, FEWEST_LABELS, UNKNOWN, Unrest, overall, unrest
from wsd_tui.engine.word_cache import WordCache

OPENING = 4  # labels, after which every other question is the audit's until there is a figure
LEARNING, MEASURING = 0.1, 0.95  # the audit's share from then on
PATIENCE = 80  # labels that a model which learns fast is given first, and at most a sixth of a small pool


def is_audit_turn(asked: int, share: float) -> bool:
    """Whether the question after `asked` others is the audit's. Its turns are evenly spaced."""
    return int((asked + 1) * share + 1e-9) > int(asked * share + 1e-9)


class Schedule:
    def __init__(self, engine: Engine, audit: Audit, gauge: Gauge) -> None:
        self._engine, self._store, self._audit, self._gauge = engine, engine.store, audit, gauge
        self._unrest = WordCache(engine, Unrest, lambda word: unrest(engine, word), of_window=True)

    def turns(self, asked: int, word: Word | None = None, showing: str = "") -> Iterator[bool]:
        """For each question from now on, whether it is the audit's. `showing` is the reason of one on screen."""
        share = self._engine.settings.audit_share
        if share != "auto":
            yield from (is_audit_turn(turn, share) for turn in count(asked + bool(showing)))
        yield from self._until_precise(asked, word, showing)
        yield from repeat(False)

    def labels_left(self) -> int | None:
        """About how many questions it takes until the interval is narrow enough; None if there is no audit."""
        share = self._engine.settings.audit_share
        if share == "auto":
            return sum(1 for _ in self._until_precise(0, None, ""))
        tally = self._gauge.tally()
        left = (tally.needed(self._engine.settings.precision) - tally.n) / share if share else None
        return left if left is None else min(round(left), tally.uses - self._labels(self._audit.words()))

    def _labels(self, words: list[Word]) -> int:
        return sum(len(self._store.ledger(word).labels) for word in words)

    def _until_precise(self, asked: int, word: Word | None, showing: str) -> Iterator[bool]:
        words = [each for each in self._audit.words() if word in (None, each)]
        if not words or next(self._audit.unanswered(word), None) is None:
            return
        tally, labels = self._gauge.tally(word), self._labels(words)
        n, needed = float(tally.n), tally.needed(self._engine.settings.precision)
        patience = min(PATIENCE, tally.uses // 6)
        if n < needed and labels - n < patience and not self._learns_fast(words, labels):
            patience = 0
        for turn in count(asked):
            if n >= needed:
                return
            if showing:
                audit = showing == "audit"
            elif n < FEWEST:
                audit = 2 * n < labels - OPENING
            else:
                audit = is_audit_turn(turn, LEARNING if labels - n < patience else MEASURING)
            if not showing:
                yield audit
            # The sample also gains the items in its way that have a label already.
            n += audit * (1 + max(labels - n, 0) / max(tally.uses - labels, 1) if n >= FEWEST else 1)
            labels, showing = labels + 1, ""

    def _learns_fast(self, words: list[Word], labels: int) -> bool:
        if labels < max(FEWEST_LABELS * len(words), 2 * FEWEST):
            return True
        each_word = {}
        for word in words:
            self._engine.ranking_trainer(word)
            each_word[word] = self._unrest.get(word) if self._store.ledger(word).labels else UNKNOWN
        return overall(self._store, each_word).change > FAST
