"""Small screens that ask for one thing or show one thing."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Self

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Label

from wsd_tui.tui.display import ACCENT, plain, printable
from wsd_tui.tui.page import Line, Page, flow, key


class Prompt(ModalScreen[str | None]):
    """One line of text. Escape gives None."""

    DEFAULT_CSS = """
    Prompt { align: center bottom; background: transparent; }
    Prompt > Vertical { width: 100%; height: auto; border: round ansi_cyan; padding: 0 1; background: ansi_default; }
    Prompt Label { width: 100%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]

    def __init__(self, question: str, value: str = "", advice: str = "") -> None:
        super().__init__()
        self._question, self._value, self._advice = question, value, advice

    def compose(self) -> ComposeResult:
        field = Input(printable(self._value), compact=True, select_on_focus=True)
        field.cursor_blink = False  # an idle screen sends nothing
        with Vertical():
            yield Label(plain(self._question, "bold"))
            yield field
            yield Label(plain(self._advice or "Enter confirms; with nothing typed, it goes back.", "dim"))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip())


class Reader(Page):
    """Something to read, which scrolls."""

    def __init__(self, name: str, content: RenderableType) -> None:
        super().__init__()
        self._title, self._content = name, content

    @classmethod
    def of_keys(cls, about: str, keys: Sequence[tuple[str, str]]) -> Self:
        rows = [Text.assemble(plain(shown.rjust(5), f"bold {ACCENT}"), f" {what}") for shown, what in keys]
        return cls("Help", Group(Text(f"{about}\n" if about else ""), Columns(rows, column_first=True)))

    def heading(self) -> tuple[Text, Text]:
        return plain(self._title, "bold"), Text()

    def hints(self) -> list[tuple[str, str]]:
        return [("↑↓", "scroll"), ("q", "back")]

    def body(self, width: int, height: int) -> Sequence[Line]:
        lines = self.rendered(Padding(self._content, (0, 1)), width)
        self.cursor.index = min(self.cursor.index, max(len(lines) - height, 0))
        return lines[self.cursor.index :]

    def pressed(self, event: events.Key) -> bool:
        if done := event.key in ("enter", "question_mark"):
            self.dismiss(None)
        return done


class Picker(Page):
    """A list to choose from. It gives the chosen row's index, or None."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "choose", "choose the row", "choose"),
        key("slash", "filter", "show only the rows with some text", "filter"),
    ]
    HINTS = ("choose", "filter")

    def __init__(self, name: str, count: int, row: Callable[[int, int], Text]) -> None:
        """`row` is given an index and a width."""
        super().__init__()
        self._title, self._count, self._row = name, count, row
        self._shown = list(range(count))

    def heading(self) -> tuple[Text, Text]:
        return plain(self._title, "bold"), Text(f"{len(self._shown):,} rows", "dim")

    def body(self, width: int, height: int) -> Sequence[Line]:
        rows = self.cursor.visible(len(self._shown), height)
        return [self.cursor.row(n, self._row(self._shown[n], width - 3)) for n in rows]

    def action_choose(self) -> None:
        self.dismiss(self._shown[self.cursor.index] if self._shown else None)

    @flow
    async def action_filter(self) -> None:
        text = (await self.ask("Show only rows with") or "").casefold()
        self._shown = [n for n in range(self._count) if text in self._row(n, 300).plain.casefold()]
        self.cursor.index = 0
