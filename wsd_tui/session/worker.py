"""The background worker. It follows the journal, retrains, and keeps the queue and the figures fresh.

It is a process of its own, at low priority, so that no import or fit ever holds up a key press, and no
crash of its own can take the annotator down.
"""

import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from msgspec.structs import replace

from wsd_tui import settings
from wsd_tui.domain import WsdError, progress_text
from wsd_tui.engine.question import queued_words
from wsd_tui.features.featuriser import Featuriser
from wsd_tui.project.project import Project
from wsd_tui.session.messages import Activity, Call, Cancel, Nearest, News, Plan, Problem, Result, Want, receive, send

POLL = 1.0  # seconds between looks at the journal, which others may be writing
CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
NEAREST = 4  # labelled uses of each sense
PATIENCE = 0.5  # seconds that work goes on before the screen is told of it


class Interrupted(BaseException):
    """Something more urgent has come in."""


def _use_cores(*, all_of_them: bool) -> None:
    """Background work leaves one core to the screen. At low priority alone, it makes a key take half as long again."""
    if len(CORES) > 1:
        with suppress(OSError):
            os.sched_setaffinity(0, CORES if all_of_them else CORES[1:])


def explained(error: Exception) -> str:
    return str(error) if isinstance(error, WsdError | OSError) else f"{type(error).__name__}: {error}"


class Worker:
    def __init__(self, folder: Path, annotator: str, tell: Callable[[News], None]) -> None:
        self.folder, self.tell = folder, tell
        self.inbox: SimpleQueue[Want | Call | None] = SimpleQueue()
        self.cancelled: set[int] = set()
        self.project = Project.open(folder, annotator=annotator, progress=self._progress)
        self.saved = self.project.settings
        self.want = Want(None)
        self._urgent: Callable[[], bool] = lambda: False
        self._encoder_ready = self.saved.encoder == "none"
        self._doing = self._loading = self._told = self._complaint = ""
        self._told_at = self._started = 0.0

    def run(self) -> None:
        _use_cores(all_of_them=False)
        self._load_encoder()
        steps: Iterator[None] | None = None
        while True:
            try:
                order = self.inbox.get(timeout=0 if steps else POLL)
            except Empty:
                if steps:
                    steps = steps if self._step(steps) else None
                    continue
                order = None
                if not self._follow():
                    continue
            self._started = time.monotonic()
            if isinstance(order, Call):
                self._call(order)
            self.want = order if isinstance(order, Want) else self.want
            steps = self._steps()

    def _follow(self) -> bool:
        """Take in new labels, edited settings and an encoder that has arrived. True if there were any."""
        changed = False
        try:
            changed = self.project.store.refresh()
            self.saved, self._complaint = settings.load(self.folder), ""
        except (WsdError, OSError) as error:  # the settings so far stay until it is put right
            if self._complaint != str(error):
                self._complaint = str(error)
                self.tell(Problem(self._complaint))
        usable = self.saved if self._encoder_ready else replace(self.saved, encoder="none")
        if usable != self.project.settings:
            self.project = Project(self.project.space.with_settings(usable))
            changed = True
        engine = self.project.space.engine
        engine.pause = self._pause
        engine.reach = engine.reach or {}
        return changed

    def _load_encoder(self) -> None:
        """Until it is there, the sparse features do."""
        if self._encoder_ready:
            return

        def progress(what: str, done: int, total: int | None) -> None:
            self._loading = progress_text(what, done, total)
            self._announce()

        def load() -> None:
            try:
                progress("Fetching the encoder; word features serve meanwhile", 0, None)
                Featuriser(self.saved, None, progress).load_encoder()
                self._encoder_ready = True
            except Exception as error:
                self.tell(Problem(f"Running on word features alone: {explained(error)}"))
            self._loading = ""
            self.inbox.put(None)

        try:
            self.project.space.featuriser.load_encoder(download=False)
            self._encoder_ready = True
        except WsdError:
            threading.Thread(target=load, daemon=True).start()

    def _pause(self) -> None:
        if self._urgent():
            raise Interrupted

    def _progress(self, what: str, done: int, total: int | None) -> None:
        self._doing = progress_text(what, done, total)
        self._announce()

    def _announce(self) -> None:
        """Quick work is never mentioned, and the rest twice a second at most: each word costs bytes."""
        text, now = self._loading or self._doing, time.monotonic()
        due = now - self._told_at > PATIENCE and (self._loading or now - self._started > PATIENCE)
        if text != self._told and (due or not text):
            self._told, self._told_at = text, now
            self.tell(Activity(text))

    def _call(self, call: Call) -> None:
        self._urgent = lambda: call.id in self.cancelled
        _use_cores(all_of_them=True)  # the person is waiting for this
        try:
            self._follow()
            self._pause()
            self.tell(Result(call.id, call.function(self.project, *call.arguments)))
        except Exception as error:
            self.tell(Result(call.id, error=explained(error)))
        except Interrupted:
            pass

    def _step(self, steps: Iterator[None]) -> bool:
        self._urgent = lambda: not self.inbox.empty()
        _use_cores(all_of_them=False)
        try:
            next(steps)
            return True
        except StopIteration, Interrupted:
            pass
        except Exception as error:
            self.tell(Problem(f"The model could not be updated; labels are still saved. {explained(error)}"))
        self._progress("", 0, None)
        return False

    def _steps(self) -> Iterator[None]:
        """The most urgent first: the next questions, the figures, a wider look at the pool, other lemmas."""
        self._follow()
        project, request = self.project, self.want.request
        self._progress("Retraining", 0, None)
        self._plan()
        yield
        if self.want.nearest and request and request.showing and not request.showing.blind:
            item = request.showing.item
            self.tell(Nearest(item.key, project.view(item.word).nearest_uses(item, NEAREST)))
            yield
        self._progress("Scoring", 0, None)
        self._status()
        words = [request.word] if request and request.word else [*queued_words(project.store, project.settings)]
        current = request.showing.item.word if request and request.showing else None
        planned, widened = time.monotonic(), False
        while request and project.space.queue.chooser.widen(words, current):
            widened = True
            self._progress("Ranking the pool", sum((project.space.engine.reach or {}).values()), None)
            if time.monotonic() - planned > POLL:
                self._plan()
                planned = time.monotonic()
            yield
        if widened:
            self._plan()
        missing = project.space.reporter.missing(math.inf, 200 if self.want.all_lemmas else 20)
        for done, word in enumerate(missing):
            self._progress("Scoring lemmas", done, len(missing))
            project.space.reporter.summary(word)
            if word == missing[-1] or time.monotonic() - planned > 2 * POLL:
                self._status()
                planned = time.monotonic()
            yield

    def _plan(self) -> None:
        if (request := self.want.request) is None:
            return
        queue, showing = self.project.space.queue, request.showing
        questions = queue.next(request)
        bare = showing and not showing.blind and showing.suggestion is None
        known = queue.question(showing.item, showing.reason) if showing and bare else None
        self.tell(Plan(request, questions, known, self.project.store.clock))

    def _status(self) -> None:
        showing = self.want.request and self.want.request.showing
        if showing:
            self.project.space.reporter.summary(showing.item.word)
        status = self.project.space.reporter.status(most_labels=0, unlabelled=0)
        if not self.want.all_lemmas:
            word = str(showing.item.word) if showing else ""
            status = replace(status, lemmas=tuple(each for each in status.lemmas if each.word == word))
        self.tell(status)


def main() -> None:
    with suppress(AttributeError, OSError):
        os.nice(10)
    pipe, lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)  # a plugin's print must not end up among the messages

    def tell(news: News) -> None:
        with lock:
            send(pipe, news)

    def listen() -> None:
        for order in receive(sys.stdin.buffer):
            if isinstance(order, Cancel):
                worker.cancelled.add(order.id)
            else:
                worker.inbox.put(order)
        try:
            worker.project.close()
        finally:
            os._exit(0)  # all that it writes is written atomically

    worker = Worker(Path(sys.argv[1]), sys.argv[2], tell)
    threading.Thread(target=listen, daemon=True).start()
    worker.run()


if __name__ == "__main__":
    main()
