"""One person at the annotator: the question on screen, those behind it, and the worker that supplies them."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from itertools import chain, islice
from typing import Any

from msgspec.structs import replace

from wsd_tui.annotation import labels, moves, team
from wsd_tui.corpus.background_add import Rest, interrupted
from wsd_tui.domain import Item, Judgement, Label, Reason, Word
from wsd_tui.engine.eligibility import may_ask
from wsd_tui.engine.question import Mode, Question, Request, queued_words
from wsd_tui.engine.status import Status
from wsd_tui.project.project import Project
from wsd_tui.session import tasks
from wsd_tui.session.messages import Activity, Nearest, News, Plan, Problem, Want
from wsd_tui.session.worker_client import WorkerClient
from wsd_tui.store.cache import Cache
from wsd_tui.store.claims import LAPSE
from wsd_tui.store.events import Add, Judge

AHEAD = 8  # questions kept ready
BLOCK = 5
RESTARTS = 3
RENEWAL = LAPSE / 4  # seconds between calls of `renew_claim`


class Session:
    """No method waits for a model. Call `receive`, in the same thread as the rest, with what `start` reports."""

    def __init__(
        self, project: Project, word: Word | None = None, rest: Rest | None = None, *, asking: bool = True
    ) -> None:
        """`rest` is an add to finish meanwhile. Unless `asking`, the session only watches the figures."""
        self.project, self.word, self.asking = project, word, asking
        self.mode: Mode = "model"
        self.current: Question | None = None
        self.last: tuple[Item, Label] | None = None
        self.status: Status | None = None
        self.nearest: Nearest | None = None
        self.activity = ""
        self.adding: Future[Any] | None = None
        self.finished = False  # the worker has no more questions of this kind
        self.wants_all_lemmas = False
        self.wants_nearest = False
        self._rest = rest or (interrupted(project.space) if asking else None)
        self._adder: WorkerClient | None = None
        self._cache = Cache(project.store.cache, "queues")
        self._claims = project.space.claims
        self._ahead = self._cache.get(project.annotator, self._stamp(), list[Question]) or []
        self._shown_at = 0.0
        self._taken: frozenset[str] = frozenset()
        self.worker: WorkerClient | None = None
        self._restarts = 0
        self._listener: Callable[[News], object] = lambda news: None

    def _stamp(self) -> str:
        return f"{self.project.store.clock} {self.word} {self.mode}"

    # The worker

    def start(self, listener: Callable[[News], object]) -> None:
        self._listener = listener
        self.worker = self._new_worker(self._listener)
        self.want()
        if self._rest:
            self._finish_add(self._rest)

    def _finish_add(self, rest: Rest) -> None:
        """In a worker of its own, so that the first goes on retraining. Only the first one's figures count."""

        def pass_on(news: News) -> None:
            if isinstance(news, Activity | Problem):
                self._listener(news)

        def end(adding: Future[Any]) -> None:
            adder.close()
            error = adding.exception()
            self._listener(Problem(f"Only the start of the text was added: {error}") if error else Activity(""))

        adder = self._adder = self._new_worker(pass_on)
        self.adding = adder.call(tasks.finish_add, rest)
        self.adding.add_done_callback(end)

    def _new_worker(self, listener: Callable[[News], object]) -> WorkerClient:
        return WorkerClient(self.project.folder, self.project.annotator, listener)

    @property
    def worker_gone(self) -> bool:
        """Whether the worker has stopped too often to be started again."""
        return self.worker is not None and not self.worker.alive and self._restarts == RESTARTS

    def _live_worker(self) -> WorkerClient:
        assert self.worker is not None
        if not self.worker.alive and not self.worker_gone:
            self._restarts += 1
            self.worker = self._new_worker(self._listener)
        return self.worker

    def problems(self) -> list[str]:
        """What is wrong with the project, and will not be put right by this session."""
        return list(self.project.store.journal.damage) if self._rest else self.project.problems()

    def close(self) -> None:
        self.project.close()
        for worker in filter(None, [self.worker, self._adder]):
            worker.close()
        self._claims.hold([])
        waiting = [*filter(None, [self.current]), *self._ahead]
        self._cache.put(self.project.annotator, self._stamp(), waiting)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """Run `function(project, *arguments)` in the worker."""
        return self._live_worker().call(function, *arguments)

    def want(self) -> None:
        """Tell the worker what is on screen. That also makes it retrain."""
        if self.worker is None:
            return
        self._taken = frozenset(self._claims.of_others())
        me = self.project.annotator
        request = Request(me, AHEAD, None, self.word, self.mode, BLOCK, self.current, taken=self._taken)
        self._live_worker().send(Want(request if self.asking else None, self.wants_all_lemmas, self.wants_nearest))

    def receive(self, news: News) -> None:
        if isinstance(news, Status):
            self.status = news
        elif isinstance(news, Activity):
            self.activity = news.text
        elif isinstance(news, Nearest):
            self.nearest = news
        elif isinstance(news, Problem):
            self.activity = ""
            if self.current is None and self.asking:
                self.advance()
            elif self.worker and not self.worker.alive:
                self.want()
        elif isinstance(news, Plan) and (news.request.word, news.request.mode) == (self.word, self.mode):
            self._follow(news)

    def _follow(self, plan: Plan) -> None:
        store = self.project.store
        if plan.clock > store.clock:
            store.refresh()
        self._ahead = [*filter(self._still_open, plan.questions)]  # which loads their words ahead of the key
        up_to_date = plan.clock == store.clock and plan.request.showing == self.current
        self.finished = up_to_date and not plan.questions
        if self.current is None and plan.questions:
            self.advance()
        elif self.current and plan.showing and self.current.suggestion is None:
            same = (plan.showing.item, plan.showing.reason) == (self.current.item, self.current.reason)
            self.current = plan.showing if same else self.current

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
        item, store = question.item, self.project.store
        if item.key not in store.items(item.word):
            return False
        if self.last and self.last[0].key == item.key and self.last[1] != ("skip",):
            return False
        rested = question.reason == "overlap"  # the queue offers other skipped items early only if nothing else is left
        return may_ask(store, item.word, item.key, question.reason, self.project.annotator, rested=rested)

    def _at_random(self) -> Iterator[Question]:
        """What is asked while the worker has nothing ready."""
        if self.mode != "model" or self.finished:
            return
        store = self.project.store
        recent = [self.last[0].word] if self.last and len(store.senses(self.last[0].word)) != 1 else []
        for word in [self.word] if self.word else chain(recent, queued_words(store, self.project.settings)):
            items = store.items(word)
            for key in items:
                if may_ask(store, word, key, "model", self.project.annotator):
                    yield Question(items.get([key])[0])

    def _planned(self) -> Iterator[Question]:
        while self._ahead:
            yield self._ahead.pop(0)

    def advance(self) -> None:
        previous = self.current.item.key if self.current else None
        for question in chain(self._planned(), self._at_random()):
            if question.item.key != previous and self._take(question):
                break
        else:
            self.current = None
            self.renew_claim()
        self.want()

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
        self.asking = True
        if self.worker_gone:
            self.advance()
        else:
            self.want()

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

    def _record(self, item: Item, label: Label, reason: Reason, *, ruling: bool = False, **more: Any) -> None:
        space = self.project.space
        space.record([replace(labels.judged(space, item.word, item.key, label, reason, **more), ruling=ruling)])

    def answer(self, label: Label) -> None:
        """Store the answer, and only then move on. A failed write raises, and the question stays."""
        question = self.current
        if question is None:
            return
        seconds = round(time.monotonic() - self._shown_at, 2)
        self._record(question.item, label, question.reason, suggested=question.suggestion is not None, seconds=seconds)
        self.last = question.item, label
        self.advance()

    def other_pos(self) -> str:
        """The part of speech that the item on screen has, if it does not have its word's."""
        assert self.current is not None
        return moves.other_pos(self.project.space, self.current.item, self.current.parts)

    def move(self) -> Item:
        """Move the item on screen to its other part of speech. It stays on screen, to be given a sense there."""
        assert self.current is not None
        moved = self.project.move(self.current.item, self.other_pos())
        self.current = None
        self.show(moved, "model")
        return moved

    def mine(self) -> Judgement | None:
        """What the person has already said of the item on screen."""
        return self.project.view(self.current.item.word).mine(self.current.item.key) if self.current else None

    def remark(self, **remarks: Any) -> None:
        """Store a flag or a note at once."""
        if self.current is not None:
            self._record(self.current.item, (), "search", **remarks)

    def rule(self, item: Item, label: Label) -> None:
        self._record(item, label, "search", ruling=True)
        self.want()

    def keep_example(self, item: Item, label: Label) -> None:
        """Store a sentence that the person typed, with its label."""
        labels.add_example(self.project.space, item, label)
        self.last = item, label
        self.changed()

    def hidden(self) -> set[str]:
        """The keys of the overlap items whose answers the person may not see yet."""
        return team.hidden(self.project.space)

    def reload(self) -> None:
        """Take in what the worker has stored."""
        self.project.store.refresh()
        self.changed()

    def undo(self) -> str:
        """Take back the last step, and say what it was. A single answer's item comes back on screen."""
        events = labels.undo(self.project.space)
        self.last, self.finished = None, False
        judged = [event for event in events if isinstance(event, Judge)]
        items = self.project.store.items(events[0].word)
        if len(judged) == 1 and judged[0].judgement.item in items:
            self.show(items.get([judged[0].judgement.item])[0], judged[0].judgement.reason)
        elif isinstance(events[0], Add) and (back := self._moved_back(events[0])):
            self.current = None
            self.show(back, "model")
        else:
            self.changed()
        return labels.described(self.project.space, events)

    def _moved_back(self, move: Add) -> Item | None:
        store = self.project.store
        key = next(store.item_files.lines(move.file))[1].item.key
        pools = (store.items(word) for word in move.word.siblings() if move.moves)
        return next((pool.get([key])[0] for pool in pools if key in pool), None)

    def history(self, most: int = 300) -> list[tuple[Item, Judgement]]:
        """The person's latest answer for each item, newest first."""
        store, me, latest = self.project.store, self.project.annotator, dict[str, Judge]()
        mine = (e for e in store.latest() if isinstance(e, Judge) and store.person(e.judgement.annotator) == me)
        for event in islice(
            (event for event in mine if event.judgement.reason != "bulk" and not event.judgement.machine), most
        ):
            latest.setdefault(event.judgement.item, event)
        return [
            (
                store.items(event.word).get([key])[0],
                store.ledger(event.word).judgement(key, me) or event.judgement,
            )
            for key, event in latest.items()
            if key in store.items(event.word)
        ]
