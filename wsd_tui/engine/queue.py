"""What to ask next, across all words."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from wsd_tui.domain import Item, Reason, Word
from wsd_tui.engine.accuracy import Gauge
from wsd_tui.engine.audit import Audit, Use
from wsd_tui.engine.checks import Checks
from wsd_tui.engine.chooser import Chooser
from wsd_tui.engine.eligibility import may_ask
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.question import Question, Request, queued_words, suggested
from wsd_tui.engine.schedule import Schedule

OVERLAP_TURN = 3  # every third question is an overlap item, while there are any


class Queue:
    """It has no state but remembered results: the same store gives the same questions."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.store = engine, engine.store
        self.audit = Audit(engine.store)
        self.gauge = Gauge(engine, self.audit)
        self.schedule = Schedule(engine, self.audit, self.gauge)
        self.chooser, self.checks = Chooser(engine), Checks(engine)

    def next(self, request: Request) -> list[Question]:
        words = [request.word] if request.word else [*(request.among or queued_words(self.store, self.engine.settings))]
        claimed = request.taken - self.store.overlap().keys()  # everyone labels those
        taken = {*claimed, *([request.showing.item.key] if request.showing else [])}
        if request.mode == "check":
            return list(islice(self.checks.doubted(words, request.annotator, taken), request.count))
        count = request.count if request.per_word is None else request.per_word * len(words)
        quota = Counter(dict.fromkeys(words, request.per_word or count))

        def take(uses: Iterable[Use], reason: Reason) -> Iterator[Question]:
            for word, key in uses:
                if key not in taken and (quota[word] > 0 or reason == "overlap"):
                    taken.add(key)
                    quota[word] -= 1
                    yield self.question(self.store.items(word).get([key])[0], reason)

        if request.machine:
            return list(islice(take(self._for_machine(words, request), "audit"), count))
        audits = take(self.audit.unanswered(request.word), "audit")
        if request.mode == "audit":
            return list(islice(audits, count))
        share = self.engine.settings.audit_share
        sample = self.audit.sample(request.word)[0] if share else []
        waiting = (use for use in sample if use[1] in self.store.ledger(use[0]).stale)
        fixed: list[Question | None] = list(islice(take(waiting, "audit"), count))
        overlaps, asked = take(self._overlap(request), "overlap"), self.store.asked(request.annotator)
        turns = self.schedule.turns(asked, request.word, request.showing.reason if request.showing else "")
        count = max(min(count, sum(self.store.words().values())) - len(fixed), 0)
        for turn, is_audit in enumerate(islice(turns, count), asked + bool(request.showing)):
            due = [audits] * is_audit + [overlaps] * (turn % OVERLAP_TURN == 0)
            fixed.append(next(chain(*reversed(due) if share == "auto" else due), None))  # auto makes up for a lost turn
        wanted = fixed.count(None)
        chosen = list(islice(take(self._stale(words, request), "split"), wanted))
        chosen += self.chooser.choose(request, +quota, wanted - len(chosen), taken | self.store.overlap().keys())
        taken.update(question.item.key for question in chosen)
        quota.subtract(question.item.word for question in chosen if question.reason == "model")
        chosen += islice(overlaps, wanted - len(chosen))
        guessed = self.checks.doubted(list(+quota), request.annotator, taken, only_machines=True)
        chosen += islice(guessed, wanted - len(chosen))
        taken.update(question.item.key for question in chosen)
        chosen += islice(take(self._skipped(words, request), "model"), wanted - len(chosen))
        rest = iter(chosen)
        return [question for each in fixed if (question := each or next(rest, None))]

    def question(self, item: Item, reason: Reason) -> Question:
        question = Question(item, reason)
        if question.blind:
            return question
        trainer = self.engine.trainer(item.word)
        model, row = trainer.model(), trainer.rows([item])
        return suggested(self.store, item, reason, model, row, model.probabilities(row)[0])

    def _askable(self, uses: Iterable[Use], reason: Reason, annotator: str, *, rested: bool = True) -> Iterator[Use]:
        for word, key in uses:
            if may_ask(self.store, word, key, reason, annotator, rested=rested) and key in self.store.items(word):
                yield word, key

    def _for_machine(self, words: list[Word], request: Request) -> Iterator[Use]:
        """A machine takes the audit's order, labelled or not, so that it can be measured, and then the rest."""
        ledger = self.store.ledger
        rest = ((word, key) for word in words for key in self.store.items(word) if not ledger(word).answered(key))
        for word, key in chain(self.audit.order(request.word), rest):
            if not ledger(word).latest(key, request.annotator, machine=True):
                yield word, key

    def _overlap(self, request: Request) -> Iterator[Use]:
        uses = ((word, key) for key, word in self.store.overlap().items() if request.word in (None, word))
        return self._askable(uses, "overlap", request.annotator)

    def _stale(self, words: list[Word], request: Request) -> Iterator[Use]:
        uses = ((word, key) for word in words for key in self.store.ledger(word).stale)
        return self._askable(uses, "split", request.annotator)

    def _skipped(self, words: list[Word], request: Request) -> Iterator[Use]:
        """When nothing else is left, skipped items come back, the longest rested first."""
        skips = [
            (who[request.annotator], word, key)
            for word in words
            for key, who in self.store.ledger(word).skips.items()
            if request.annotator in who
        ]
        yield from self._askable(
            ((word, key) for _, word, key in sorted(skips)), "model", request.annotator, rested=False
        )
