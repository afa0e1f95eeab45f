"""Results go to stdout; progress and messages to stderr."""

import os
import sys
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from wsd_tui.domain import progress_text

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.progress import Progress

QUIET = 1.0  # seconds of work before any progress is shown


class ProgressBar:
    """A bar on a terminal; elsewhere a line now and then."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._due, self._process = 0.0, os.getpid()
        self._muted = False

    def __call__(self, what: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        self._due = self._due or now + QUIET
        if self._muted or now < self._due or os.getpid() != self._process:
            return
        from wsd_tui.domain import printable

        text = printable(progress_text(what, done, total))
        if not sys.stderr.isatty():
            self._due = now + 15
            print(text, file=sys.stderr)
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn

            columns = TextColumn("{task.description}", markup=False), BarColumn()
            self._bar = Progress(
                *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=4
            )
            self._bar.add_task("")
            self._bar.start()
        self._bar.tasks[0].total = total
        self._bar.update(self._bar.task_ids[0], description=text, completed=done)

    def stop(self) -> None:
        if self._bar is not None:
            self._bar.stop()
        self._bar, self._due = None, 0.0

    def mute(self) -> None:
        """Show nothing from here on, because something else is drawing on the terminal."""
        self.stop()
        self._muted = True


progress = ProgressBar()


def say(*lines: object) -> None:
    if lines:
        from wsd_tui.domain import printable

        progress.stop()
        print(*(printable(str(line)) for line in lines), sep="\n", file=sys.stderr)


def console() -> Console:
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 120)


def show(*things: RenderableType) -> None:
    from rich.segment import Segment, Segments

    progress.stop()
    out = console()
    for line in (line for thing in things for line in out.render_lines(thing, pad=False)):
        while line and not line[-1].text.strip():
            line.pop()
        end = [Segment(line[-1].text.rstrip(), line[-1].style)] if line else []
        out.print(Segments([*line[:-1], *end, Segment.line()]), end="")


def json_lines(values: Iterable[Any]) -> None:
    from wsd_tui.formats.jsonl import one_line

    for value in values:
        progress.stop()
        sys.stdout.buffer.write(one_line(value).encode() + b"\n")


def report(value: Any, as_json: bool, text: Callable[[], Iterable[RenderableType]]) -> None:
    if as_json:
        json_lines([value])
    else:
        show(*text())
