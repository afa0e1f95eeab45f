"""All that relies on how Textual works inside. This is why pyproject.toml caps Textual's major version."""

import threading
import traceback
from collections.abc import Callable, Iterable
from itertools import pairwise, takewhile
from queue import SimpleQueue
from typing import Any

from rich.console import Console, RenderableType
from rich.control import Control
from rich.segment import Segment
from rich.text import Text
from textual._compositor import ChopsUpdate
from textual.app import App
from textual.driver import Driver
from textual.events import Key
from textual.message import Message
from textual.screen import Screen
from textual.strip import Strip

from wsd_tui.domain import WsdError
from wsd_tui.render.text import plain

BURST = 0.015  # seconds; no hand presses two keys this close together
REPEAT = 0.11  # key repeat is faster than this, and deliberate presses are slower


class KeyFilter:
    """Tells key presses from pasted text and from a key that is held down."""

    def __init__(self) -> None:
        self._arrivals: SimpleQueue[Message] = SimpleQueue()
        self._followed: set[int] = set()  # the ids of waiting keys that had another right behind them
        self._previous: Key | None = None

    def driver(self, base: type[Driver]) -> type[Driver]:
        """The first key of a paste shows only by what follows it, so input is handed on in whole reads.

        Putting on the queue keeps Python's lock, so the relay wakes only once a read has been parsed.
        """
        relay, arrivals = self._relay, self._arrivals

        class Relayed(base):  # type: ignore[valid-type,misc]
            def __init__(self, *arguments: Any, **keywords: Any) -> None:
                super().__init__(*arguments, **keywords)
                threading.Thread(target=relay, args=[super().process_message], daemon=True).start()

            def process_message(self, message: Message) -> None:
                arrivals.put(message)

        return Relayed

    def _relay(self, hand_on: Callable[[Message], None]) -> None:
        while True:
            messages = [self._arrivals.get()]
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


Sent = dict[int, dict[int, Strip]]
"""What the terminal shows, as far as it is known: by line, each piece at its first column."""


def _shared_cells(old: Iterable[Segment], new: Iterable[Segment]) -> int:
    shared = takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False))
    return sum(segment.cell_length for segment, _ in shared)


class Difference(ChopsUpdate):
    """Textual sends all of a widget that changes. This leaves out what the terminal has, as a slow link needs."""

    def __init__(self, update: ChopsUpdate, sent: Sent) -> None:
        super().__init__(update.chops, update.spans, update.chop_ends)
        self._sent = sent

    def render_segments(self, console: Console) -> str:
        sequences = []
        for y, left, right in self.spans:
            for x, strip in self.chops[y].items():
                if strip is not None and x < right and x + strip.cell_length > left:
                    start, changed = self._changed(x, y, strip.crop(0, right - x).simplify())
                    if changed.cell_length:
                        sequences += [Control.move_to(start, y).segment.text, changed.render(console)]
        return "".join(sequences)

    def _changed(self, x: int, y: int, new: Strip) -> tuple[int, Strip]:
        line, end = self._sent.get(y, {}), x + new.cell_length
        old = line.get(x)
        apart = {start: piece for start, piece in line.items() if start >= end or start + piece.cell_length <= x}
        self._sent[y] = apart | {x: new}
        if old is None or old.cell_length != new.cell_length:
            return x, new
        head, tail = _shared_cells(old, new), _shared_cells(reversed(old), reversed(new))
        return x + head, new.crop(head, max(new.cell_length - tail, head))


class AdaptedApp(App[Any]):
    """Textual's app with the key filter, small updates, and a crash report that holds nobody's text."""

    def __init__(self, ansi_color: bool | None) -> None:
        self.key_filter = KeyFilter()
        self._sent: Sent = {}
        super().__init__(ansi_color=ansi_color)

    def on_mount(self) -> None:
        self.app_resume_signal.subscribe(self, lambda _: self._sent.clear(), immediate=True)

    def on_resize(self) -> None:
        self._sent.clear()

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        if isinstance(renderable, ChopsUpdate):
            renderable = Difference(renderable, self._sent)
        elif renderable is not None:
            self._sent.clear()
        super()._display(screen, renderable)

    def get_driver_class(self) -> type[Driver]:
        return self.key_filter.driver(super().get_driver_class())

    def _handle_exception(self, error: Exception) -> None:
        """Textual's own report prints local variables."""
        cause = getattr(error, "error", error)
        self._exception, self._return_code = self._exception or cause, 1
        self._exception_event.set()
        known = isinstance(cause, WsdError | OSError)
        lines = [f"wsd-tui: {cause}"] if known else "".join(traceback.format_exception(cause)).split("\n")
        self.panic(Text("\n").join(map(plain, lines)))
