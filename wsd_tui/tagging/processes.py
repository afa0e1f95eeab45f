"""A stream of work on all cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from typing import Any, TypeVar

from wsd_tui.domain import WsdError
from wsd_tui.features.encoder.model import Encoder, cores

T = TypeVar("T")
R = TypeVar("R")
_work: Callable[[Any], Any]


def _begin(work: Callable[[Any], Any]) -> None:
    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        if parent:
            parent.join()
        os._exit(1)

    global _work
    _work, Encoder.threads = work, 1
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=follow_parent, daemon=True).start()


def _do(job: object) -> Any:
    return _work(job)


def forked_map(work: Callable[[T], R], jobs: Iterable[T]) -> Iterator[R]:
    """Like `map`, and it reads only a little ahead.

    The first job is done here. The processes are forked after it, so they share all that it loaded and see the
    project as it was then. Only Linux can fork safely.
    """
    jobs = iter(jobs)
    yield from map(work, islice(jobs, 1 if sys.platform == "linux" and cores() > 1 else None))
    second = list(islice(jobs, 1))
    if not second:
        return
    waiting: deque[Future[R]] = deque()
    pool = ProcessPoolExecutor(cores(), multiprocessing.get_context("fork"), _begin, (work,))
    try:
        for job in chain(second, jobs):
            waiting.append(pool.submit(_do, job))
            if len(waiting) > 3 * cores():
                yield waiting.popleft().result()
        yield from (each.result() for each in waiting)
    except BrokenProcessPool:
        raise WsdError("a tagging process was killed, perhaps for want of memory; use fewer cores (taskset)") from None
    finally:
        pool.shutdown(cancel_futures=True)
