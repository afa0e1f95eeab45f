"""Small screens that ask for one thing or show one thing."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, Label, OptionList, Static

from wsd_tui.domain import printable
from wsd_tui.render.text import plain
from wsd_tui.tui.keymap import command

MOST_ROWS = 300  # of a picker at one time; typing finds the others


class Prompt(ModalScreen[str | None]):
    """One line of text. Escape gives None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]

    def __init__(self, question: str, value: str = "", advice: str = "") -> None:
        super().__init__()
        self._question, self._value, self._advice = question, value, advice

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Label(plain(self._question, "bold"))
            yield Input(printable(self._value), compact=True, select_on_focus=True)
            yield Label(plain(self._advice or "Enter confirms; with nothing typed, it goes back.", "dim"))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip())


class Reader(ModalScreen[None]):
    """Something to read, which scrolls."""

    BINDINGS: ClassVar[list[BindingType]] = [
        command("q,escape", "back", "go back"),
        Binding("enter,question_mark", "dismiss"),
    ]

    def __init__(self, title: str, content: RenderableType) -> None:
        super().__init__()
        self._heading, self._content = title, content

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as dialog:
            dialog.border_title, dialog.border_subtitle = plain(self._heading), "enter closes"
            yield Static(self._content)

    def action_back(self) -> None:
        self.dismiss(None)


class Picker(ModalScreen[int | None]):
    """A list to choose from, narrowed by typing. It gives the chosen row's index, or None."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("pageup", "move(-15)"),
        Binding("pagedown", "move(15)"),
    ]

    def __init__(self, title: str, texts: Sequence[str], row: Callable[[int, int], Text]) -> None:
        """What is typed is looked for in `texts`. `row` is given an index and a width."""
        super().__init__()
        self._heading, self._texts, self._row = title, texts, row
        self._shown: list[int] = []
        self._list = OptionList(markup=False)
        self._list.can_focus = False

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title, dialog.border_subtitle = plain(self._heading), "enter chooses, escape goes back"
            yield Input(placeholder="Type to narrow the list", compact=True)
            yield self._list

    def on_mount(self) -> None:
        self._fill("")

    def _fill(self, typed: str) -> None:
        matching = (n for n, text in enumerate(self._texts) if typed.casefold() in text.casefold())
        self._shown = list(islice(matching, MOST_ROWS))
        self._list.set_options(self._row(n, min(self.app.size.width, 110) - 5) for n in self._shown)
        self._list.action_first()

    def on_input_changed(self, event: Input.Changed) -> None:
        self._fill(event.value.strip())

    def action_move(self, by: int) -> None:
        if self._list.highlighted is not None:
            self._list.highlighted = max(self._list.highlighted + by, 0)

    def on_input_submitted(self) -> None:
        self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active:
            self.dismiss(self._shown[event.option_index])
