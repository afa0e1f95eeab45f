"""What every screen is made of: a function from its state to its lines."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Sequence
from functools import cached_property, lru_cache, wraps
from typing import TYPE_CHECKING, Any, ClassVar, Concatenate, ParamSpec, TypeVar, cast

from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.style import Style
from rich.text import Span, Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from wsd_tui.domain import WsdError
from wsd_tui.tui.display import hints, plain, sides

if TYPE_CHECKING:
    from wsd_tui.project.session import Session
    from wsd_tui.tui.app import Annotate

P = ParamSpec("P")
T = TypeVar("T")
S = TypeVar("S", bound="Page")
Line = Text | Strip

_NO_STYLE = Style()  # under NO_COLOR, Textual needs every segment to have a style
MOVES = {"up": -1, "down": 1, "pageup": -15, "pagedown": 15, "home": -(10**9), "end": 10**9}


def key(keys: str, name: str, description: str, hint: str = "") -> Binding:
    """A command. Its name is its action's, and the id under which wsd.toml can give it another key."""
    return Binding(keys, name, description, id=name.replace("_", "-"), key_display=hint or None)


def flow(steps: Callable[Concatenate[S, P], Coroutine[Any, Any, None]]) -> Callable[Concatenate[S, P], None]:
    """A method that waits for a dialog or the worker, while keys go on working."""

    @wraps(steps)
    def start(page: S, /, *arguments: P.args, **keywords: P.kwargs) -> None:
        async def guarded() -> None:
            try:
                await steps(page, *arguments, **keywords)
            except (WsdError, OSError) as error:
                page.say(str(error), problem=True)
            page.redraw()

        page.run_worker(guarded, group=steps.__name__, exclusive=True)  # type: ignore[arg-type]

    del start.__wrapped__  # or Textual would await it, and hold up the keys that it is waiting for
    return start


def _styled(segments: Iterable[Segment]) -> Strip:
    return Strip([Segment(each.text, each.style or _NO_STYLE) for each in Segment.simplify(segments)])


@lru_cache(maxsize=512)
def _strip(console: Console, text: str, style: str | Style, spans: tuple[Span, ...], width: int) -> Strip:
    """Most lines are the same from one key to the next."""
    line = Text(text, spans=[Span(0, len(text), style), *spans])
    return _styled(Segment.adjust_line_length(list(line.render(console)), width))


class Cursor:
    """A place in a list, and the part of the list that is on screen."""

    def __init__(self) -> None:
        self.index = self.top = 0

    def visible(self, count: int, height: int) -> range:
        self.index = max(min(self.index, count - 1), 0)
        self.top = max(min(self.top, self.index, count - height), self.index - height + 1, 0)
        return range(self.top, min(self.top + max(height, 0), count))

    def row(self, index: int, *cells: Text | str) -> Text:
        here = index == self.index
        return Text.assemble("▶ " if here else "  ", *cells, style="bold" if here else "")


class Sheet(Widget):
    """Only the lines that differ are sent again, which is what a slow link needs."""

    DEFAULT_CSS = "Sheet { width: 100%; height: 100%; }"
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.strips: list[Strip] = []

    def show(self, strips: list[Strip]) -> None:
        old, self.strips = self.strips, strips
        changed = [y for y, strip in enumerate(strips) if y >= len(old) or (strip is not old[y] and strip != old[y])]
        if changed:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        return self.strips[y] if y < len(self.strips) else Strip.blank(self.size.width, _NO_STYLE)

    def on_resize(self) -> None:
        cast(Page, self.screen).redraw()


class Page(Screen[Any], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("question_mark", "help", "this help", "help"),
        key("q,escape", "back", "go back, or quit", "back"),
    ]
    HINTS: ClassVar[Sequence[str]] = ()  # the commands on the last line, by name
    ABOUT = ""  # what the help says above the keys

    def __init__(self) -> None:
        super().__init__()
        self.sheet = Sheet()
        self.cursor = Cursor()
        self.message = Text()
        self.typing = False  # keys are text, not commands

    @property
    def session(self) -> "Session":
        return cast("Annotate", self.app).session

    def compose(self) -> ComposeResult:
        yield self.sheet

    # What a page says for itself

    def heading(self) -> tuple[Text, Text]:
        raise NotImplementedError

    def body(self, width: int, height: int) -> Sequence[Line]:
        raise NotImplementedError

    def footnote(self, width: int) -> Text:
        return Text()

    def hints(self) -> list[tuple[str, str]]:
        commands = self.commands
        return [(commands[name][0], commands[name][1].key_display or "") for name in [*self.HINTS, "back", "help"]]

    def move(self, by: int) -> None:
        self.cursor.index = max(self.cursor.index + by, 0)

    # What it gets

    @cached_property
    def commands(self) -> dict[str, tuple[str, Binding]]:
        """Each command by its name, with the key that it has now."""
        remapped = cast("Annotate", self.app).keys
        found: dict[str, tuple[str, Binding]] = {}
        for page in type(self).__mro__:
            for binding in vars(page).get("BINDINGS", ()) if issubclass(page, Page) else ():
                first = remapped.get(binding.id, binding.key).split(",")[0]
                shown = {"question_mark": "?", "slash": "/"}.get(first, first)
                found.setdefault(binding.action, (shown, binding))
        return found

    def say(self, text: str, *, problem: bool = False) -> None:
        self.message = plain(f"! {text}", "bold red") if problem else plain(text, "green")
        self.redraw()

    def rendered(self, thing: RenderableType, width: int) -> list[Strip]:
        console = self.app.console
        lines = console.render_lines(thing, console.options.update(width=max(width, 1), height=None), pad=False)
        return list(map(_styled, lines))

    def strip(self, line: Line, width: int) -> Strip:
        if isinstance(line, Strip):
            return line.adjust_cell_length(width, _NO_STYLE)
        return _strip(self.app.console, line.plain, line.style, tuple(line.spans), width)

    def redraw(self) -> None:
        width, height = self.sheet.size
        if not width or not self.is_active:
            return
        notes = list(self.message.wrap(self.app.console, width - 1))[:4] if self.message else [self.footnote(width - 1)]
        rule = Text("─" * width, "dim")
        left, right = self.heading()
        top = [sides(Text.assemble(" ", left), right, width - 1), rule]
        bottom = [rule, *(Text.assemble(" ", note) for note in notes), hints(self.hints(), width)]
        if height < 12:
            top, bottom = [], bottom[1:2] if self.message else []
        room = max(height - len(top) - len(bottom), 1)
        body = [*self.body(width, room), *[self.strip(Text(), width)] * room][:room]
        self.sheet.show([self.strip(line, width) for line in [*top, *body, *bottom]])

    def on_screen_resume(self) -> None:
        self.redraw()

    def on_key(self, event: events.Key) -> None:
        self.message = Text()
        if event.key in MOVES:
            self.move(MOVES[event.key])
        elif not self.pressed(event):
            return
        event.stop()
        self.redraw()

    def pressed(self, event: events.Key) -> bool:
        """Handle a key that is no command. False leaves it to the bindings."""
        return False

    def on_mouse_scroll_down(self) -> None:
        self.move(1)
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)
        self.redraw()

    async def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Run `function(project, *arguments)` in the worker."""
        return cast(T, await asyncio.wrap_future(self.session.call(function, *arguments)))

    async def ask(self, question: str, value: str = "", advice: str = "") -> str | None:
        from wsd_tui.tui.dialogs import Prompt

        return await self.app.push_screen_wait(Prompt(question, value, advice))

    def action_back(self) -> None:
        self.dismiss(None)

    def action_help(self) -> None:
        from wsd_tui.tui.dialogs import Reader

        rows = [(shown, binding.description) for shown, binding in self.commands.values()]
        self.app.push_screen(Reader.of_keys(self.ABOUT, rows))
