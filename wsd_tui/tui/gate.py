"""Telling key presses from pasted text and from a key that is held down."""

import asyncio
import time

from textual.events import Key

BURST = 0.015  # seconds; no hand presses two keys this close together
REPEAT = 0.11  # key repeat is faster than this, and deliberate presses are slower
LOOK_AHEAD = 0.0002


class Gate:
    def __init__(self) -> None:
        self._newest: Key | None = None
        self._next: dict[int, float] = {}  # a waiting key: when the one after it came
        self._previous: Key | None = None

    def arrived(self, key: Key) -> None:
        if self._newest is not None and self._newest is not self._previous:
            self._next[id(self._newest)] = key.time
        self._newest = key

    async def admits(self, key: Key, *, guarded: bool) -> bool:
        """Every key passes through here in turn, but only a guarded one can be turned away."""
        previous = self._previous
        too_soon = previous and key.time - previous.time < (REPEAT if key.key == previous.key else BURST)
        if guarded and not too_soon:
            # The first key of a paste shows only by what follows it, so let the input thread hand that over.
            # The event loop's own sleep cannot be shorter than a millisecond.
            time.sleep(LOOK_AHEAD)
            for _ in range(4):
                await asyncio.sleep(0)
        followed = self._next.pop(id(key), key.time + BURST + 1) - key.time < BURST
        self._previous = key
        return not (guarded and (too_soon or followed))
