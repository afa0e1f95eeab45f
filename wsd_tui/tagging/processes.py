"""A stream of work on all cores."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any

from wsd_tui.domain import WsdError
from wsd_tui.features.encoder.model import Encoder, cores

PATIENCE = 2.0  # seconds of work in one process, after which it pays to start others from nothing
_worker: Any


def _begin(make: Callable[[], object], parent: int) -> None:
    def follow_parent() -> None:
        while os.getppid() == parent or sys.platform == "win32":
            time.sleep(0.2)
        os._exit(1)

    global _worker
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=follow_parent, daemon=True).start()
    Encoder.threads = 1
    _worker = make()


def _do(work: Callable[[Any, Any], Any], job: object) -> Any:
    return work(_worker, job)


class Processes[W]:
    """A worker, and copies of it in other processes once there is enough to do."""

    def __init__(
        self, worker: W, recipe: Callable[[], Callable[[], W]] | None, count: int | None, *, fork: bool
    ) -> None:
        """`recipe` gives a function that makes a copy, and that can be pickled.

        A program may `fork` instead, which is quicker and shares memory, but a library must not, and only Linux can.
        """
        self._worker, self._recipe, self._fork = worker, recipe, fork and sys.platform == "linux"
        inside_pool = multiprocessing.parent_process() is not None  # which has the cores in use already
        self._count = count or (1 if inside_pool else cores())

    def _pool(self) -> Executor:
        if self._fork:
            context = multiprocessing.get_context("fork")
            return ProcessPoolExecutor(self._count, context, _begin, (lambda: self._worker, os.getpid()))
        import loky  # unlike multiprocessing's spawn, it does not run the caller's script again

        assert self._recipe is not None
        pool: Executor = loky.ProcessPoolExecutor(
            self._count, initializer=_begin, initargs=(self._recipe(), os.getpid())
        )
        return pool

    def map[T, R](self, work: Callable[[W, T], R], jobs: Iterable[T]) -> Iterator[R]:
        """In order, reading only a little ahead. The first jobs are done here."""
        jobs, spent = iter(jobs), 0.0
        for done, job in enumerate(jobs):
            start = time.monotonic()
            result = work(self._worker, job)
            spent += time.monotonic() - start if done else 0  # the first loads the models
            yield result
            if self._count > 1 and (self._fork or (self._recipe and spent > PATIENCE)):
                break
        following = list(islice(jobs, 1))
        if not following:
            return
        waiting: deque[Future[R]] = deque()
        pool = self._pool()
        try:
            for job in chain(following, jobs):
                waiting.append(pool.submit(_do, work, job))
                if len(waiting) > 3 * self._count:
                    yield waiting.popleft().result()
            yield from (each.result() for each in waiting)
        except BrokenExecutor:
            raise WsdError("a tagging process was killed, perhaps for want of memory; use fewer cores") from None
        finally:
            for each in waiting:
                each.cancel()
            pool.shutdown()
