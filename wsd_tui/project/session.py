"""One person at the annotator: the question on screen, those behind it, and the worker that supplies them."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from itertools import chain, islice
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from wsd_tui.domain import Item, Judgement, Label, Reason, Word
from wsd_tui.engine.question import Mode, Question, Request, queued_words, resting
from wsd_tui.engine.status import Status
from wsd_tui.project import labelling
from wsd_tui.project.launching import Rest, finish, unfinished
from wsd_tui.project.link import Link
from wsd_tui.project.messages import Activity, News, Plan, Problem, Want
from wsd_tui.project.project import Project
from wsd_tui.store.cache import Cache
from wsd_tui.store.claims import Claims
from wsd_tui.store.events import Event, Judge

AHEAD = 8  # questions kept ready
BLOCK = 5
RESTARTS = 3


def _outcome(adding: Future[Any]) -> News:
    error = adding.exception()
    return Problem(f"Only the start of the text was added: {error}") if error else Activity("")


class Session:
    """No method waits for a model. Call `receive`, in the same thread as the rest, with what `start` reports."""

    def __init__(self, project: Project, folder: Path, word: Word | None = None, rest: Rest | None = None) -> None:
        self.adding: Future[Any] | None = None
        self._rest = rest
        self._adder: Link | None = None
        self.project, self.folder, self.word = project, folder, word
        self.mode: Mode = "model"
        self.current: Question | None = None
        self.last: tuple[Item, Label] | None = None
        self.status: Status | None = None
        self.activity = ""
        self.finished = False  # the worker has no more questions of this kind
        self.asking = True
        self.all_lemmas = False
        self._cache = Cache(project.store.cache, "queues")
        self._claims = Claims(folder, project.annotator)
        self._ahead = self._cache.get(project.annotator, self._stamp(), list[Question]) or []
        self._shown_at = 0.0
        self._taken: frozenset[str] = frozenset()
        self._links: list[Link] = []
        self._listener: Callable[[News], object] = lambda news: None

    def _stamp(self) -> str:
        return f"{self.project.store.clock} {self.word} {self.mode}"

    # The worker

    def start(self, listener: Callable[[News], object]) -> None:
        self._listener = listener
        self._links.append(Link(self.folder, self.project.annotator, listener))
        self.want()
        if self._rest:  # in a worker of its own, so that the first goes on retraining
            self._adder = Link(self.folder, self.project.annotator, listener)
            self.adding = self._adder.call(finish, self._rest)
            self.adding.add_done_callback(lambda done: listener(_outcome(done)))

    def problems(self) -> list[str]:
        """What is wrong with the project, and will not be put right by this session."""
        return [*self.project.store.journal.damage, *([] if self._rest else unfinished(self.project))]

    def close(self) -> None:
        self.project.close()
        for link in filter(None, [*self._links, self._adder]):
            link.close()
        self._claims.hold([])
        waiting = [*filter(None, [self.current]), *self._ahead]
        self._cache.put(self.project.annotator, self._stamp(), waiting)

    def _link(self) -> Link:
        if not self._links[-1].alive and len(self._links) <= RESTARTS:
            self._links.append(Link(self.folder, self.project.annotator, self._listener))
        return self._links[-1]

    def call(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self._link().call(function, *arguments)

    def want(self) -> None:
        """Tell the worker what is on screen. That also makes it retrain."""
        if self._links:
            taken = self._taken = frozenset(self._claims.of_others())
            request = Request(
                self.project.annotator, AHEAD, None, self.word, self.mode, BLOCK, self.current, taken=taken
            )
            self._link().send(Want(request if self.asking else None, self.all_lemmas))

    def receive(self, news: News) -> None:
        if isinstance(news, Status):
            self.status = news
        elif isinstance(news, Activity):
            self.activity = news.text
        elif isinstance(news, Problem):
            self.activity = ""
            if self.current is None:
                self.advance()
        elif isinstance(news, Plan) and (news.request.word, news.request.mode) == (self.word, self.mode):
            if news.clock > self.project.store.clock:
                self.project.store.refresh()
            self._ahead = [*filter(self._still_open, news.questions)]  # which loads their words ahead of the key
            up_to_date = news.clock == self.project.store.clock and news.request.showing == self.current
            self.finished = up_to_date and not news.questions
            if self.current is None and news.questions:
                self.advance()
            elif self.current and news.showing and self.current.suggestion is None:
                same = (news.showing.item, news.showing.reason) == (self.current.item, self.current.reason)
                self.current = news.showing if same else self.current

    # Questions

    def renew_claim(self) -> None:
        self._claims.hold([self.current.item.key] if self.current and self.current.reason != "overlap" else [])

    def others_hold_items(self) -> bool:
        return bool(self._taken)

    def look_again(self) -> None:
        """With nothing to ask, see whether others have let go of items."""
        if self.current is None and self._taken != self._claims.of_others():
            self.want()

    def _still_open(self, question: Question) -> bool:
        item, store, me = question.item, self.project.store, self.project.annotator
        ledger, key = store.ledger(item.word), item.key
        mine = ledger.judgement(key, me)
        if key not in store.items(item.word) or (self.last and self.last[0].key == key and self.last[1] != ("skip",)):
            return False
        if question.reason == "overlap":
            return not ledger.seen_by(key, me) and not resting(store, item.word, key, me)
        if question.reason == "check":
            return mine is not None and mine.reason != "check" and me not in ledger.skips.get(key, ())
        if question.reason == "audit":
            return not ledger.read(key) and not ledger.skips.get(key)
        return not ledger.answered(key)

    def _at_random(self) -> Iterator[Question]:
        """What is asked while the worker has nothing ready."""
        store, settings = self.project.store, self.project.settings
        if self.mode == "model" and not self.finished:
            recent = [self.last[0].word] if self.last and len(store.senses(self.last[0].word)) != 1 else []
            overlap = store.overlap()
            for word in [self.word] if self.word else chain(recent, queued_words(store, settings)):
                items, ledger = store.items(word), store.ledger(word)
                for key in items:
                    if not (
                        ledger.answered(key) or key in overlap or resting(store, word, key, self.project.annotator)
                    ):
                        yield Question(items.get([key])[0])

    def _planned(self) -> Iterator[Question]:
        while self._ahead:
            yield self._ahead.pop(0)

    def advance(self) -> None:
        previous, self.current = self.current and self.current.item.key, None
        for source in (self._planned(), self._at_random()):
            for question in source:
                if question.item.key != previous and self._take(question):
                    return self.want()
        self.current = None
        self.renew_claim()
        return self.want()

    def _take(self, question: Question) -> bool:
        """Claim first and look second, so that of two people who reach for one item, at most one gets it."""
        if not self._still_open(question):
            return False
        self.current, self._shown_at = question, time.monotonic()
        self.renew_claim()
        others = self._claims.of_others()
        if others or self.project.settings.shared:
            self.project.store.refresh()
        return (question.reason == "overlap" or question.item.key not in others) and self._still_open(question)

    def focus(self, word: Word | None, mode: Mode = "model") -> None:
        """Ask about one word or all, and from the usual queue, the audit alone or doubted labels."""
        self.word, self.mode, self.finished = word, mode, False
        self._ahead, self.current, self.last = [], None, None
        self.advance() if self._links and not self._links[-1].alive else self.want()

    def show(self, item: Item, reason: Reason = "search") -> None:
        """Put an item on screen ahead of the queue."""
        if self.current and self.current.item.key != item.key:
            self._ahead.insert(0, self.current)
        blind = item.key in self.project.store.overlap()
        self.current, self._shown_at = Question(item, "overlap" if blind else reason), time.monotonic()
        self.renew_claim()
        self.want()

    def changed(self) -> None:
        """Something was recorded from another screen."""
        self.finished = False
        if self.current and self.current.reason in ("model", "audit", "split") and not self._still_open(self.current):
            self.advance()
        elif self.current:
            self.current = replace(self.current, probabilities={})
        self._ahead = [replace(question, probabilities={}) for question in self._ahead]
        self.want()

    # Answers

    def answer(self, label: Label) -> None:
        """Store the answer, and only then move on. A failed write raises, and the question stays."""
        if (question := self.current) is None:
            return
        seconds = round(time.monotonic() - self._shown_at, 2)
        item, suggested = question.item, question.suggestion is not None
        event = labelling.judged(
            self.project, item.word, item.key, label, question.reason, suggested=suggested, seconds=seconds
        )
        self.project.record([event])
        self.last = item, label
        self.advance()

    def mine(self) -> Judgement | None:
        if self.current is None:
            return None
        item = self.current.item
        return self.project.store.ledger(item.word).judgement(item.key, self.project.annotator)

    def remark(self, **remarks: Any) -> None:
        """Store a flag or a note at once."""
        if self.current is not None:
            item = self.current.item
            self.project.record([labelling.judged(self.project, item.word, item.key, (), "search", **remarks)])

    def undo(self) -> list[Event]:
        events = labelling.undo(self.project)
        self.last, self.finished = None, False
        judged = [event for event in events if isinstance(event, Judge)]
        items = self.project.store.items(events[0].word)
        if len(judged) == 1 and judged[0].judgement.item in items:
            self.show(items.get([judged[0].judgement.item])[0], judged[0].judgement.reason)
        else:
            self.changed()
        return events

    def history(self, most: int = 300) -> list[tuple[Item, Judgement]]:
        """The person's latest answer for each item, newest first."""
        store, me, latest = self.project.store, self.project.annotator, dict[str, Judge]()
        mine = (e for e in store.latest() if isinstance(e, Judge) and store.person(e.judgement.annotator) == me)
        for event in islice((event for event in mine if event.judgement.reason != "bulk"), most):
            latest.setdefault(event.judgement.item, event)
        return [
            (
                store.items(event.word).get([key])[0],
                store.ledger(event.word).judgement(key, me) or event.judgement,
            )
            for key, event in latest.items()
            if key in store.items(event.word)
        ]
