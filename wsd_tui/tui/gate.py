"""Telling key presses from pasted text and from a key that is held down."""

import threading
from collections.abc import Callable
from itertools import pairwise
from queue import SimpleQueue
from typing import Any

from textual.driver import Driver
from textual.events import Key
from textual.message import Message

BURST = 0.015  # seconds; no hand presses two keys this close together
REPEAT = 0.11  # key repeat is faster than this, and deliberate presses are slower


class Gate:
    def __init__(self) -> None:
        self._arrivals: SimpleQueue[Message] = SimpleQueue()
        self._followed: set[int] = set()  # the ids of waiting keys that had another right behind them
        self._previous: Key | None = None

    def driver(self, base: type[Driver]) -> type[Driver]:
        """The first key of a paste shows only by what follows it, so input is handed on in whole reads.

        Putting on the queue keeps Python's lock, so the relay wakes only once a read has been parsed.
        """
        gate = self

        class Relayed(base):  # type: ignore[valid-type,misc]
            def __init__(self, *arguments: Any, **keywords: Any) -> None:
                super().__init__(*arguments, **keywords)
                threading.Thread(target=gate._relay, args=[super().process_message], daemon=True).start()

            def process_message(self, message: Message) -> None:
                gate._arrivals.put(message)

        return Relayed

    def _relay(self, hand_on: Callable[[Message], None]) -> None:
        while messages := [self._arrivals.get()]:
            while not self._arrivals.empty():
                messages.append(self._arrivals.get())
            keys = pairwise(message for message in messages if isinstance(message, Key))
            self._followed.update(id(first) for first, second in keys if second.time - first.time < BURST)
            for message in messages:
                hand_on(message)

    def admits(self, key: Key) -> bool:
        """Whether a key is a press of its own. Every key must pass through here, in turn."""
        previous, self._previous = self._previous, key
        too_soon = previous and key.time - previous.time < (REPEAT if key.key == previous.key else BURST)
        followed = id(key) in self._followed
        self._followed.discard(id(key))
        return not (too_soon or followed)
