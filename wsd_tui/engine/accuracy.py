"""The measured accuracy: how the model fares on the audit sample, each item predicted without its own label."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from wsd_tui.domain import Label, Word
from wsd_tui.engine.audit import LONGEST, Audit
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.predicting import honest_predictions
from wsd_tui.engine.status import Estimate
from wsd_tui.engine.word_cache import WordCache
from wsd_tui.metrics.intervals import of_population
from wsd_tui.store.store import Store

FEWEST = 10  # audit items; below this there is no estimate
USUAL, USUAL_WEIGHT = 0.88, 10  # for planning, a small sample is padded with so many items of this accuracy


class Tally(NamedTuple):
    hits: float
    n: int
    uses: int  # that the sample is drawn from
    right: int = 0  # among those, the labelled ones that are known to be right
    wrong: int = 0
    provisional: int = 0  # the hits whose sense has been split since, so that they may turn out to be misses

    def _possible(self, share: float) -> float:
        return min(max(share, self.right / self.uses), 1 - self.wrong / self.uses)

    def _bounds(self) -> tuple[float, float]:
        low = of_population(self.hits - self.provisional, self.n, self.uses)[0]
        return self._possible(low), self._possible(of_population(self.hits, self.n, self.uses)[1])

    def estimate(self) -> Estimate:
        if self.n < FEWEST:
            return Estimate(n=self.n)
        return Estimate(self._possible(self.hits / self.n), *self._bounds(), self.n)

    def once_corrected(self) -> Estimate:
        """The accuracy when every labelled use has its label."""
        if self.n < FEWEST:
            return Estimate(n=self.n)
        shares = self._possible(self.hits / self.n), *self._bounds()
        estimate, low, high = (min(share + self.wrong / self.uses, 1.0) for share in shares)
        return Estimate(estimate, low, high, self.n)

    def is_within(self, precision: float) -> bool:
        if self.n >= min(self.uses, LONGEST):
            return True
        low, high = self._bounds()
        return self.n >= FEWEST and high - low <= 2 * precision

    def needed(self, precision: float) -> int:
        """About how large the sample must be for an interval of plus or minus `precision`."""
        if self.is_within(precision):
            return self.n
        accuracy = (self.hits + USUAL * USUAL_WEIGHT) / (self.n + USUAL_WEIGHT)

        def enough(n: int) -> bool:
            more = (n - self.n) * accuracy
            grown = self._replace(hits=self.hits + more, n=n, provisional=0)
            return grown._replace(wrong=self.wrong + int(n - self.n - more)).is_within(precision)

        return bisect_left(range(LONGEST), True, min(self.n + 1, LONGEST), key=enough)


class Misses(Struct, frozen=True):
    """Of a word's items that a person has read, those that would be wrong without that person's label."""

    read: int  # uses
    by_model: dict[str, int]  # the uses of each
    in_export: dict[str, int]  # where a machine's label stands before the model's answer


def right_classes(store: Store, word: Word, key: str) -> Label:
    """An item's label, or after a split any of the parts."""
    ledger = store.ledger(word)
    return ledger.labels.get(key) or tuple(store.inventory(word.lemma).parts(ledger.stale[key]))


class Gauge:
    def __init__(self, engine: Engine, audit: Audit) -> None:
        self._engine, self._store, self._audit = engine, engine.store, audit
        self._misses = WordCache(engine, Misses, self._count, of_window=False)

    def _count(self, word: Word) -> Misses:
        self._engine.pause()
        store, ledger = self._store, self._store.ledger(word)
        known = store.every(word.lemma, "source") if store.words("source") else ()
        read = [key for key in store.labels(word) if ledger.read(key) and key not in known]
        waiting = [key for _, key in self._audit.sample(word)[0] if key in ledger.stale] if ledger.stale else []
        keys, by_model, in_export = [*read, *waiting], {}, {}
        uses = dict(zip(read, store.items(word).counts(read).tolist(), strict=True))
        for key, answer in zip(keys, honest_predictions(self._engine.trainer(word), keys), strict=True):
            right = right_classes(store, word, key)
            if answer not in right:
                by_model[key] = uses.get(key, 0)
            if set(ledger.machine_label(key) or [answer]).isdisjoint(right):
                in_export[key] = uses.get(key, 0)
        return Misses(sum(uses.values()), by_model, in_export)

    def tally(self, word: Word | None = None, *, exported: bool = False, also: Iterable[Word] = ()) -> Tally:
        """Of one word or all. The labels of the sample's words, and of those in `also`, limit what is possible."""
        sample = self._audit.sample(word)[0]
        found = {each: self._misses.get(each) for each in dict.fromkeys([*(use[0] for use in sample), *also])}
        missed = {each: misses.in_export if exported else misses.by_model for each, misses in found.items()}
        hits = [(each, key) for each, key in sample if key not in missed[each]]
        wrong = sum(sum(each.values()) for each in missed.values())
        right = sum(misses.read for misses in found.values()) - wrong
        provisional = sum(key in self._store.ledger(each).stale for each, key in hits)
        return Tally(len(hits), len(sample), max(self._audit.uses(word), 1), right, wrong, provisional)

    def of_machine(self, name: str) -> Estimate:
        """On the items of the sample that it has labelled."""
        hits = []
        for word, key in self._audit.sample()[0]:
            ledger = self._store.ledger(word)
            event = ledger.latest(key, name, machine=True)
            if event and key in ledger.labels and self._store.inventory(word.lemma).usable(ledger.label_of(event)):
                hits.append(not set(ledger.label_of(event)).isdisjoint(ledger.labels[key]))
        return Tally(sum(hits), len(hits), max(self._audit.uses(), 1)).estimate()
