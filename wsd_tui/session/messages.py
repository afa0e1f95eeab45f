"""What the annotator and its worker say to each other, over a private pipe."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

from wsd_tui.domain import Item
from wsd_tui.engine.question import Question, Request
from wsd_tui.engine.status import Status


@dataclass(frozen=True)
class Want:
    """What the screen needs now. Each replaces the one before."""

    request: Request | None  # None: no questions, as for the dashboard alone
    all_lemmas: bool = False  # the whole status, which is large, and not just the current lemma's part
    nearest: bool = False


@dataclass(frozen=True)
class Call:
    """Run `function(project, *arguments)`."""

    id: int
    function: Callable[..., Any]
    arguments: tuple[Any, ...]


@dataclass(frozen=True)
class Cancel:
    id: int


@dataclass(frozen=True)
class Plan:
    request: Request
    questions: list[Question]
    showing: Question | None  # the item on screen with its probabilities, if it had no suggestion
    clock: int


@dataclass(frozen=True)
class Nearest:
    """For each sense, the person's own labelled uses that are most like the item with this key."""

    key: str
    uses: dict[str, list[Item]]


@dataclass(frozen=True)
class Activity:
    text: str


@dataclass(frozen=True)
class Problem:
    text: str


@dataclass(frozen=True)
class Result:
    id: int
    value: Any = None
    error: str | None = None


Order = Want | Call | Cancel
News = Plan | Nearest | Activity | Problem | Result | Status


def send(pipe: IO[bytes], message: Order | News) -> None:
    with suppress(OSError, ValueError):  # the other side has gone, which its reader will find out
        pipe.write(pickle.dumps(message))
        pipe.flush()


def receive(pipe: IO[bytes]) -> Iterator[Any]:
    with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)
