"""The state of the whole project, put together from the words' summaries."""

from bisect import bisect_right
from collections import Counter
from itertools import accumulate, islice
from operator import itemgetter

import msgspec
import numpy as np

from wsd_tui.domain import Progress, Word, counted, digest, quiet
from wsd_tui.engine.audit import Audit
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.status import Advice, Estimate, Point, State, Status, WordFacts
from wsd_tui.engine.stopping import FEWEST_LABELS, UNKNOWN, Unrest
from wsd_tui.engine.summary import Checkpoint, Summary, estimate, summarise
from wsd_tui.store.cache import Cache
from wsd_tui.store.events import Judge

IDLE = 60.0  # seconds; a longer answer was a break
POINTS = 60
UNFIT = 0.2  # the share of a word's uses that fit no sense, from which the word is pointed out


class Reporter:
    def __init__(self, engine: Engine, audit: Audit) -> None:
        self.engine, self.store, self._audit = engine, engine.store, audit
        self._cache = Cache(engine.store.cache, "summaries")
        self._summaries: dict[Word, tuple[object, Summary | None]] = {}

    def _words(self) -> list[Word]:
        return [*(self.store.words() | self.store.words("gold"))]

    def _stamp(self, word: Word) -> str:
        settings = msgspec.json.encode(self.engine.settings)
        return digest(self.store.fingerprint(word), settings, self.engine.reached(word), self.engine.trust())

    def known(self, word: Word) -> Summary | None:
        """A word's summary, if it is at hand and up to date."""
        version = self.engine.version(word), self.engine.reached(word)
        if word not in self._summaries or self._summaries[word][0] != version:
            self._summaries[word] = version, self._cache.get(str(word), self._stamp(word), Summary)
        return self._summaries[word][1]

    def summary(self, word: Word) -> Summary:
        summary = self.known(word)
        if summary is None:
            summary = summarise(self.engine, self._audit, word)
            self._summaries[word] = (self.engine.version(word), self.engine.reached(word)), summary
            self._cache.put(str(word), self._stamp(word), summary)
        return summary

    def missing(self, labels: float = 0, unlabelled: int = 0) -> list[Word]:
        """The words to summarise: all that the accuracies rest on, then the commonest others.

        Of those, labelled words count until they have `labels` between them, and then `unlabelled` words.
        """
        words, ledger = self.store.words(), self.store.ledger
        counts = {word: count for word in words if (count := len(ledger(word).labels))}
        before = accumulate(counts.values(), initial=0)
        wanted = [
            *(word for word, _ in self._audit.sample()[0]),
            *self.store.words("gold"),
            *(word for word, total in zip(counts, before, strict=False) if total < labels),
            *islice((word for word in words if word not in counts), unlabelled),
        ]
        return [word for word in dict.fromkeys(wanted) if self.known(word) is None]

    def status(self, progress: Progress = quiet, most_labels: int = 5000, unlabelled: int = 20) -> Status:
        """Words beyond those numbers are "waiting" until the annotator's worker gets to them."""
        missing = self.missing(most_labels, unlabelled)
        for done, word in enumerate(missing):
            progress("Scoring lemmas", done, len(missing))
            self.summary(word)
        summaries = {word: summary for word in self._words() if (summary := self.known(word))}
        uses, skipped = self._audit.sample()
        sampled = Counter(word for word, _ in uses)
        gold = sum(summary.gold for summary in summaries.values())

        def hits(word: Word, checkpoint: Checkpoint) -> tuple[int, int]:
            return checkpoint.hits.count("1", 0, sampled[word]), checkpoint.gold_hits

        labels = {word: self.store.labels(word) for word in self.store.words()}
        clocks = sorted(self.store.ledger(word).clocks[key] for word, keys in labels.items() for key in keys)
        now = {word: hits(word, summary.checkpoints[0]) for word, summary in summaries.items()}
        right, on_gold = (sum(each[column] for each in now.values()) for column in (0, 1))
        totals = {0: (right, on_gold)}  # by the number of labels
        steps = [(c.clock, word, hits(word, c)) for word, s in summaries.items() for c in s.checkpoints[1:]]
        for clock, word, new in sorted(steps, key=itemgetter(0)):
            right, on_gold = right + new[0] - now[word][0], on_gold + new[1] - now[word][1]
            now[word], totals[bisect_right(clocks, clock)] = new, (right, on_gold)
        totals[len(clocks)] = right, on_gold
        points = [
            Point(n, estimate(totals[n][0], len(uses)), totals[n][1] / gold if gold else None)
            for n in [*[*totals][: -1 : len(totals) // POINTS + 1], len(clocks)]
        ]
        baselines = [hits(word, summary.baseline) for word, summary in summaries.items()]
        lemmas = tuple(summaries[w].facts if w in summaries else self._waiting(w, len(labels[w])) for w in labels)
        accuracy = points[-1].accuracy
        return Status(
            items=sum(each.items for each in lemmas),
            labelled=sum(each.labels for each in lemmas),
            disputed=sum(len(self.store.disputed(word)) for word in labels),
            accuracy=accuracy,
            baseline=None if accuracy.estimate is None else sum(each[0] for each in baselines) / len(uses),
            audit_skipped=skipped / (skipped + len(uses)) if skipped or uses else None,
            gold=estimate(on_gold, gold, 1) if gold else None,
            gold_baseline=sum(each[1] for each in baselines) / gold if gold else None,
            expected_errors=round(sum(each.expected_errors or 0 for each in lemmas), 1),
            labels_per_minute=self._pace(),
            advice=self._advice(lemmas, summaries, accuracy),
            curve=tuple(points),
            lemmas=lemmas,
            unfit={each.word: each.unfit for each in sorted(lemmas, key=lambda e: -e.unfit) if each.unfit >= UNFIT},
        )

    def _waiting(self, word: Word, labels: int) -> WordFacts:
        state: State = "one sense" if len(self.store.senses(word)) == 1 else "waiting"
        return WordFacts(str(word), len(self.store.items(word)), labels, state)

    def _pace(self) -> float | None:
        judgements = (event.judgement for event in self.store.latest() if isinstance(event, Judge))
        timed = [each for each in judgements if 0 < each.seconds <= IDLE]
        labels = sum(bool(each.label) for each in timed)
        return round(60 * labels / sum(each.seconds for each in timed), 1) if labels else None

    def _advice(self, lemmas: tuple[WordFacts, ...], summaries: dict[Word, Summary], accuracy: Estimate) -> Advice:
        settings, labels = self.engine.settings, sum(each.labels for each in lemmas)
        left = f"about {counted(sum(each.expected_errors or 0 for each in lemmas), 'error')} left"
        if any(each.state == "waiting" for each in lemmas):
            left += " in the lemmas scored so far"
        target, budget = settings.target_accuracy, settings.label_budget
        if not lemmas:
            return Advice(False, "there are no items yet; add text with `wsd-tui add`")
        if budget and labels >= budget:
            return Advice(True, f"the budget of {budget:,} labels is spent; {left}")
        if target and (accuracy.low or 0) >= target:
            return Advice(True, f"the whole interval is above your target of {target:.0%}; {left}")
        unfinished = {
            word: facts
            for word, facts in zip(self.store.words(), lemmas, strict=True)
            if facts.state != "done" and (facts.state != "one sense" or self.store.inventory(word.lemma).improvised)
        }
        if not unfinished:
            return Advice(True, "there is nothing left to label")
        allowance = f"; {budget - labels:,} labels of the budget remain" if budget else ""
        left += allowance
        if labels < 2 * FEWEST_LABELS:
            return Advice(False, "too few labels to tell" + allowance)
        known = {word for word, facts in unfinished.items() if facts.state in ("new", "learning", "stable")}
        each_word = [summaries[word].unrest if word in known else UNKNOWN for word in unfinished]
        unrest = Unrest(*np.average(each_word, axis=0, weights=[facts.items for facts in unfinished.values()]).tolist())
        if not unrest.settled(labels / len(lemmas)):
            return Advice(False, f"{unrest}; {left}")
        if target and (accuracy.high is None or accuracy.high >= target):
            return Advice(False, f"predictions have settled, but only more audit items can confirm {target:.0%}")
        shortfall = f", short of your target of {target:.0%}" if target else ""
        return Advice(True, f"{unrest}{shortfall}; {left}")
