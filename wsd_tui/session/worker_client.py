"""The annotator's end of the line to a worker."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import IO, Any

from wsd_tui.domain import WsdError
from wsd_tui.session.messages import Call, Cancel, News, Order, Problem, Result, receive, send

GRACE = 0.5  # seconds that a worker is given to end


class WorkerClient:
    """`listener` is called from another thread. Nothing here ever waits for the worker."""

    def __init__(self, folder: Path, annotator: str, listener: Callable[[News], object]) -> None:
        self._listener = listener
        self._calls: dict[int, Future[Any]] = {}
        self._ids = count()
        self._outbox: SimpleQueue[Order | None] = SimpleQueue()
        self.alive = True
        # -P keeps the current folder, which may be a stranger's project, off the import path.
        command = [sys.executable, "-P", "-m", "wsd_tui.session.worker", str(folder.resolve()), annotator]
        self.process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True)
        threading.Thread(target=self._read, args=[self.process.stdout], daemon=True).start()
        threading.Thread(target=self._write, args=[self.process.stdin], daemon=True).start()

    def send(self, order: Order) -> None:
        self._outbox.put(order)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """Run `function(project, *arguments)` in the worker. Cancelling the future stops it."""
        call = Call(next(self._ids), function, arguments)
        future = self._calls[call.id] = Future()

        def stop_if_cancelled(done: Future[Any]) -> None:
            if done.cancelled():
                self.send(Cancel(call.id))

        future.add_done_callback(stop_if_cancelled)
        self.send(call)
        if not self.alive:
            self._settle(Result(call.id, error="The worker has stopped; quit and start again to use this."))
        return future

    def close(self) -> None:
        """The worker ends when its pipe is closed, after it has made sure of the labels that it wrote."""
        self.alive = False
        self._outbox.put(None)
        try:
            self.process.wait(GRACE)
        except TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while order := self._outbox.get():
                send(pipe, order)

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            for news in receive(pipe):
                if isinstance(news, Result):
                    self._settle(news)
                else:
                    self._listener(news)
        self._outbox.put(None)
        if self.alive:
            self.alive = False
            text = f"The worker stopped (exit code {self.process.wait()}); labels are still saved."
            self._listener(Problem(text))
            for call in list(self._calls):
                self._settle(Result(call, error=text))

    def _settle(self, result: Result) -> None:
        with suppress(KeyError, InvalidStateError):  # it was cancelled
            future = self._calls.pop(result.id)
            if result.error:
                future.set_exception(WsdError(result.error))
            else:
                future.set_result(result.value)
