"""What every screen has: a title bar, a status line, a footer, help, and a way to report what went wrong."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, cast

from rich.columns import Columns
from rich.console import Group
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import ActiveBinding, BindingType
from textual.containers import Vertical
from textual.screen import Screen
from textual.widgets import Footer
from textual.worker import Worker, WorkerState

from wsd_tui.domain import Word, WsdError
from wsd_tui.project.project import Project
from wsd_tui.render.text import ACCENT, plain
from wsd_tui.session.session import Session
from wsd_tui.tui.keymap import command, commands_of, shown_key
from wsd_tui.tui.screens.dialogs import Prompt, Reader
from wsd_tui.tui.widgets.bars import StatusLine, TitleBar

WIDE, TALL = 130, 34  # the columns and the lines from which a window shows more
FOOTER_FIRST = {"question_mark": -2, "enter": -1}  # by their default keys
PALETTE_HINT = 13  # cells at the end of a wide footer
FIRST_SAMPLE = 200  # unlabelled items behind a first result
WORKER_GONE = "The worker is gone: labels are still saved, but restart for the model."


def waits[**P](method: Callable[P, Coroutine[Any, Any, None]]) -> Callable[P, Worker[None]]:
    """For a method that waits for a dialog or the worker, while keys go on working. A new call ends the last."""
    return work(group=method.__name__, exclusive=True, exit_on_error=False, description="")(method)


class View(Screen[Any], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        command("q,escape", "back", "go back, or quit", "back"),
        command("question_mark", "help", "show the keys", "help"),
        command("colon", "commands", "search all commands (also Ctrl+P)"),
    ]
    ABOUT = ""  # what the help says above the keys

    def __init__(self, remapped: Mapping[str, str]) -> None:
        super().__init__()
        self._commands = commands_of(type(self))
        self._keys = {name: shown_key(binding, remapped) for name, binding in self._commands.items()}
        self._message = Text()
        self._title_bar, self._status_line = TitleBar(), StatusLine()
        self._ready = False

    def compose(self) -> ComposeResult:
        yield self._title_bar
        with Vertical(id="body"):
            yield from self.compose_body()
        yield self._status_line
        yield Footer(compact=True)

    # What a screen says for itself

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def update_body(self) -> None:
        """Bring the widgets up to date. It is called after every command, and whenever the worker has news."""

    def heading(self) -> tuple[Text, Text]:
        """The two ends of the title bar."""
        raise NotImplementedError

    def footnote(self) -> tuple[Text, Text]:
        """The two ends of the status line, while there is no message."""
        return Text(), Text()

    def lasting_problem(self) -> str:
        return ""

    # What it gets

    def key(self, name: str) -> str:
        """The key that a command has now."""
        return self._keys[name]

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """The footer shows these. A screen's own come first, and it drops those that the window has no room for."""
        active = super().active_bindings
        room = self.size.width - (PALETTE_HINT if self.has_class("-wide") else 0)
        shown = []
        for name, binding in sorted(self._commands.items(), key=lambda pair: FOOTER_FIRST.get(pair[1].key, 0)):
            if binding.show:
                room -= len(f"{self.key(name)} {binding.description}  ")
                if room >= 0:
                    shown.append(name)
        shown.sort(key=lambda name: name == "help")
        first = {key: each for name in shown for key, each in active.items() if each.binding.id == name}
        rest = {key: each._replace(binding=replace(each.binding, show=False)) for key, each in active.items()}
        return first | {key: each for key, each in rest.items() if key not in first}

    def update_view(self) -> None:
        if not (self._ready and self.is_attached and self.is_current):
            return
        self.update_body()
        self._title_bar.show(*self.heading())
        if self._message:
            self._status_line.show_message(self._message)
        elif self.lasting_problem():
            self._status_line.show_message(plain(f"! {self.lasting_problem()}", "bold red"))
        else:
            self._status_line.show(*self.footnote())

    def on_screen_resume(self) -> None:
        self._ready = True
        self.update_view()

    def on_resize(self) -> None:
        self.refresh_bindings()
        self.update_view()

    def on_unmount(self) -> None:
        self._ready = False

    def say(self, text: str, *, problem: bool = False) -> None:
        self._message = plain(f"! {text}", "bold red") if problem else plain(text, "green")
        self.update_view()

    def forget_message(self) -> None:
        self._message = Text()

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Around anything that may change what is shown. A refusal or a failed write becomes a message."""
        try:
            yield
        except (WsdError, OSError) as error:
            self.say(str(error), problem=True)
        else:
            self.update_view()

    def on_worker_state_changed(self, event: Worker.StateChanged) -> None:
        with self.reporting():
            if event.state == WorkerState.ERROR and event.worker.error:
                raise event.worker.error

    async def ask(self, question: str, value: str = "", advice: str = "") -> str | None:
        return await self.app.push_screen_wait(Prompt(question, value, advice))

    def action_back(self) -> None:
        self.dismiss(None)

    def action_commands(self) -> None:
        self.app.action_command_palette()

    def action_help(self) -> None:
        rows = [
            Text.assemble(plain(self.key(name).rjust(5), f"bold {ACCENT}"), f" {binding.tooltip}")
            for name, binding in self._commands.items()
        ]
        self.app.push_screen(Reader("Help", Group(plain(self.ABOUT), Text(), Columns(rows, column_first=True))))


class ProjectView(View):
    """A screen of an open project."""

    def __init__(self, session: Session) -> None:
        super().__init__(session.project.settings.keys)
        self.session, self.project = session, session.project

    def lasting_problem(self) -> str:
        return WORKER_GONE if self.session.worker_gone else ""

    def say(self, text: str, *, problem: bool = False) -> None:
        if problem and self.session.worker_gone and text.startswith("The worker"):
            text = WORKER_GONE
        super().say(text, problem=problem)

    def waiting(self, doing: str) -> str:
        """What stands in for something that the worker has yet to send."""
        return "This needs the worker." if self.session.worker_gone else f"{self.session.activity or doing}…"

    async def call[T](self, function: Callable[..., T], *arguments: Any) -> T:
        """Run `function(project, *arguments)` in the worker."""
        return cast(T, await asyncio.wrap_future(self.session.call(function, *arguments)))

    async def ever_fuller(self, function: Callable[..., Any], *arguments: Any) -> AsyncIterator[Any]:
        """Results from ever larger samples, until one is `whole`. The sample's size is the last argument."""
        sample = FIRST_SAMPLE
        while not (result := await self.call(function, *arguments, sample)).whole:
            yield result
            sample *= 6
        yield result

    async def ask_file(self, question: str, suggested: str, advice: str) -> Path | None:
        """A file to write. One that exists is given only if the person agrees to replace it."""
        name = await self.ask(question, suggested, advice)
        path = Path(os.path.expanduser(name)) if name else None
        if path and path.exists():
            answer = await self.ask(f"{path} exists. Replace it?", advice="y replaces it.")
            return path if (answer or "").lower() in ("y", "yes") else None
        return path

    async def write_entry(self, word: Word, by: str | None = None) -> None:
        advice = ".html, .md or .xml for the entry; .xlsx or .csv for a table."
        path = await self.ask_file(
            f"Write the entry of {word} to", re.sub(r"\W+", "-", str(word)).strip("-") + ".html", advice
        )
        if path:
            self.say(f"Writing {path}…")
            await self.call(Project.write_report, path, word, by, True)
            self.say(f"Wrote {path}.")

    async def ask_sense(self, question: str, advice: str = "") -> tuple[str, str] | None:
        """A name and then a gloss, unless both come as NAME=GLOSS. The name may be empty; Escape gives None."""
        answer = await self.ask(question, advice=advice)
        if answer is None:
            return None
        name, equals, typed = map(str.strip, answer.partition("="))
        if equals or not name:
            return name, typed
        gloss = await self.ask(f"Gloss of '{name}'", advice="A few words help the model. It may stay empty.")
        return None if gloss is None else (name, gloss)
