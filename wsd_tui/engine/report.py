"""The state of the whole project, put together from the words' summaries."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import accumulate, islice
from math import inf

from wsd_tui.domain import Progress, Word, digest, quiet
from wsd_tui.engine.accuracy import Tally
from wsd_tui.engine.advice import advice
from wsd_tui.engine.audit import Use
from wsd_tui.engine.forecast import forecast
from wsd_tui.engine.queue import Queue
from wsd_tui.engine.status import Coverage, Estimate, MachineFacts, Point, State, Status, WordFacts
from wsd_tui.engine.summary import Summary, summarise
from wsd_tui.engine.trainer import SAMPLE
from wsd_tui.engine.word_cache import WordCache
from wsd_tui.metrics.intervals import wilson
from wsd_tui.store.cache import Cache
from wsd_tui.store.events import Judge

IDLE = 60.0  # seconds; a longer answer was a break
POINTS = 60
UNFIT = 0.2  # the share of a word's uses that fit no sense, from which the word is pointed out
MANY_WORDS, EFFORT = 100, 1200  # in a project of more words, `status` encodes about so many items beyond the audit's
SENTENCES = 100  # that tell what share of running words is ambiguous


class Reporter:
    def __init__(self, queue: Queue, ambiguous: Callable[[list[str]], int] | None = None) -> None:
        """`ambiguous` counts the words with several senses in some sentences."""
        self.engine, self.store, self._queue, self._ambiguous = queue.engine, queue.store, queue, ambiguous
        self._audit, self._gauge = queue.audit, queue.gauge
        summaries = WordCache(
            self.engine, Summary, partial(summarise, self.engine, self._audit, self._gauge), of_window=True
        )
        self.known, self.summary = summaries.known, summaries.get
        self._text: tuple[int, float | None, float | None] = -1, None, None

    def missing(self, labels: float = 0, unlabelled: int = 0, effort: float = inf) -> list[Word]:
        """The words to summarise: all that the accuracies rest on, then the commonest others.

        Of those, labelled words count until they have `labels` between them, and then `unlabelled` words. One is
        passed over if it would bring the items to encode for them above `effort`.
        """
        words, ledger = self.store.words(), self.store.ledger
        counts = {word: len(ledger(word).labels) + sum(map(len, ledger(word).machines.values())) for word in words}
        counts = {word: count for word, count in counts.items() if count}
        before = accumulate(counts.values(), initial=0)
        wanted = [*(word for word, _ in self._audit.sample()[0]), *self.store.words("gold")]
        others = [word for word, total in zip(counts, before, strict=False) if total < labels or effort < inf]
        for word in [*others * bool(labels), *islice((word for word in words if word not in counts), unlabelled)]:
            cost = counts.get(word, 0) + self.engine.window_size(word) + SAMPLE
            if cost <= effort:
                wanted.append(word)
                effort -= cost
        return [word for word in dict.fromkeys(wanted) if self.known(word) is None]

    def status(self, progress: Progress = quiet, most_labels: int = 5000, unlabelled: int = 20) -> Status:
        """Words beyond those numbers are "waiting" until the annotator's worker gets to them."""
        missing = self.missing(most_labels, unlabelled, EFFORT if len(self.store.words()) > MANY_WORDS else inf)
        for done, word in enumerate(missing):
            progress("Scoring lemmas", done, len(missing))
            self.summary(word)
        store, gauge = self.store, self._gauge
        summaries = {word: summary for word in store.words() | store.words("gold") if (summary := self.known(word))}
        lemmas = {w: summaries[w].facts if w in summaries else self._waiting(w) for w in store.words()}
        (uses, skipped), tally = self._audit.sample(), gauge.tally()
        sampled, accuracy = Counter(word for word, _ in uses), tally.estimate()
        gold = sum(summary.gold for summary in summaries.values())
        on_gold = sum(summary.checkpoints[-1].gold_hits for summary in summaries.values())
        commonest = sum(summary.baseline.hits.count("1", 0, sampled[word]) for word, summary in summaries.items())
        labelled = [word for word in self._audit.words() if word in summaries and lemmas[word].labels]
        curve = self._curve(summaries, sampled, tally)
        unfit = sorted((each for each in lemmas.values() if each.unfit >= UNFIT), key=lambda each: -each.unfit)
        return Status(
            items=sum(each.items for each in lemmas.values()),
            labelled=sum(each.labels for each in lemmas.values()),
            disputed=sum(len(store.disputed(word)) for word in lemmas),
            machine_labelled=sum(len(store.machine_labels(word)) for word in lemmas),
            forecast=curve[-1].forecast,
            accuracy=accuracy,
            exported=gauge.tally(exported=True, also=labelled).once_corrected(),
            covers=self._coverage(uses),
            machines=self._machines(),
            baseline=None if accuracy.estimate is None else commonest / len(uses),
            audit_skipped=skipped / (skipped + len(uses)) if skipped or uses else None,
            gold=Estimate(on_gold / gold, *wilson(on_gold, gold), gold) if gold else None,
            gold_baseline=sum(each.baseline.gold_hits for each in summaries.values()) / gold if gold else None,
            expected_errors=round(sum(each.expected_errors or 0 for each in lemmas.values()), 1),
            labels_per_minute=self._pace(),
            advice=advice(self._queue, lemmas, {word: each.unrest for word, each in summaries.items()}, accuracy),
            curve=curve,
            lemmas=tuple(lemmas.values()),
            unfit={each.word: each.unfit for each in unfit},
        )

    def _curve(self, summaries: dict[Word, Summary], sampled: Counter[Word], today: Tally) -> tuple[Point, ...]:
        """At each number of labels, every word has the model of its last checkpoint by then."""
        store, gold = self.store, sum(summary.gold for summary in summaries.values())
        clocks = sorted(store.ledger(word).clocks[key] for word in store.words() for key in store.labels(word))
        steps = [(bisect_right(clocks, c.clock), word, c) for word, s in summaries.items() for c in s.checkpoints]
        steps.sort(key=lambda step: step[2].clock, reverse=True)
        counts = sorted({0, *(step[0] for step in steps)} - {len(clocks)})
        now, points = {}, []
        for count in [*counts[:: len(counts) // POINTS + 1], len(clocks)]:
            while steps and steps[-1][0] <= count:
                _, word, now[word] = steps.pop()
            hits = sum(each.hits.count("1", 0, sampled[word]) for word, each in now.items())
            tally = today if count == len(clocks) else Tally(hits, today.n, today.uses)
            on_gold = sum(each.gold_hits for each in now.values()) / gold if gold else None
            points.append(Point(count, tally.estimate(), on_gold, forecast(each.outlook for each in now.values())))
        return tuple(points)

    def _machines(self) -> dict[str, MachineFacts]:
        labels: Counter[str] = Counter()
        for word in self.store.words():
            for name, theirs in self.store.ledger(word).machines.items():
                labels[name] += sum(bool(event.judgement.label) for event in theirs.values())
        return {name: MachineFacts(count, self._gauge.of_machine(name)) for name, count in labels.most_common()}

    def _coverage(self, sample: list[Use]) -> Coverage:
        if self._text[0] != self.store.edits:
            self._text = self.store.edits, *self._shares_of_text()
        deciding = (self.store.ledger(word).deciding(key) for word, key in sample)
        annotators = Counter(self.store.person(event.judgement.annotator) for event in deciding if event)
        words = tuple(map(str, self._audit.words()))
        return Coverage(words, self._audit.uses(), *self._text[1:], dict(annotators.most_common()))

    def _shares_of_text(self) -> tuple[float | None, float | None]:
        store, size = self.store, sum(each.words for each in self.store.text_sizes())
        items = [store.items(word).get([key])[0] for word, key in self._audit.order()[: SENTENCES if size else 0]]
        searched = sum(item.found for item in items) / max(len(items), 1)
        if searched < 0.9:  # the others came without the text around them
            return None, None
        found = searched * self._audit.uses()
        if self._ambiguous is None:
            return found / size, None
        # An item's own sentence was picked for holding an ambiguous word, and its neighbours were not.
        texts = [item.after or item.before or item.text for item in items]
        cache, stamp = Cache(store.cache, "coverage"), digest(self.engine.settings.senses, *texts)
        ambiguous = cache.get("ambiguous", stamp, int)
        if ambiguous is None:
            cache.put("ambiguous", stamp, ambiguous := self._ambiguous(texts))
        return found / size, min(found / size * len(" ".join(texts).split()) / max(ambiguous, 1), 1.0)

    def _waiting(self, word: Word) -> WordFacts:
        state: State = "one sense" if len(self.store.senses(word)) == 1 else "waiting"
        return WordFacts(str(word), len(self.store.items(word)), len(self.store.labels(word)), state)

    def _pace(self) -> float | None:
        judgements = (event.judgement for event in self.store.latest() if isinstance(event, Judge))
        timed = [each for each in judgements if 0 < each.seconds <= IDLE]
        labels = sum(bool(each.label) for each in timed)
        return round(60 * labels / sum(each.seconds for each in timed), 1) if labels else None
