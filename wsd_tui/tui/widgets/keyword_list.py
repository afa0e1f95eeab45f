"""The concordance's lines. There can be a million, so only those in view are drawn."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from wsd_tui.domain import counted
from wsd_tui.lexicography.concordance import Group, KeywordLine
from wsd_tui.render.text import ACCENT, cut, keyword_line, plain

SOURCE, WITH_SOURCE = 22, 120  # cells for a line's source, in a list of at least so many


class KeywordList(ScrollView, can_focus=True, inherit_bindings=False):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"keyword-list--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "page(-1000000)", show=False),
        Binding("end", "page(1000000)", show=False),
        Binding("shift+up", "extend(-1)", show=False),
        Binding("shift+down", "extend(1)", show=False),
    ]

    class Changed(Message):
        """The cursor, the selection or the part in view."""

    class DoubleClicked(Message):
        pass

    def __init__(self, answer: Callable[[KeywordLine], Text]) -> None:
        """`answer` gives what stands at the end of a line."""
        super().__init__()
        self.lines: Sequence[KeywordLine] = []
        self.cursor = 0
        self.selected: set[str] = set()  # keys
        self.when_empty = ""
        self._answer = answer
        self._anchor = 0  # where a range starts
        self._headers: dict[int, Text] = {}  # by row

    def show(self, lines: Sequence[KeywordLine], groups: Sequence[Group] = (), cursor: int = 0) -> None:
        self.lines, self._headers, self._anchor = lines, {}, cursor
        for place, line in enumerate(lines if groups else ()):
            if place == 0 or line.group != lines[place - 1].group:
                group = groups[line.group]
                facts = f"group {line.group + 1}", counted(group.size, "line"), ", ".join(group.key_words)
                header = f"── {' · '.join(filter(None, facts))} "
                self._headers[place + len(self._headers)] = plain(header, f"bold {ACCENT}")
        self.virtual_size = Size(0, len(lines) + len(self._headers))
        self.move_to(cursor)
        self.call_after_refresh(self._scroll_to_cursor)

    @property
    def here(self) -> KeywordLine | None:
        return self.lines[self.cursor] if self.lines else None

    def _place(self, row: int) -> int:
        """The line on a row, or the one after a header."""
        return row - sum(1 for header in self._headers if header < row)

    def lines_in_view(self) -> Sequence[KeywordLine]:
        top = self.scroll_offset.y
        return self.lines[self._place(top) : self._place(top + self.size.height)]

    def move_to(self, place: int) -> None:
        self.cursor = max(min(place, len(self.lines) - 1), 0)
        self._scroll_to_cursor()
        self.refresh()
        self.post_message(self.Changed())

    def _scroll_to_cursor(self) -> None:
        row = self.cursor
        for header in self._headers:
            if header <= row:
                row += 1
        above = 1 if row - 1 in self._headers else 0
        self.scroll_to_region(Region(0, row - above, 1, 1 + above), animate=False, immediate=True)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.post_message(self.Changed())

    def on_resize(self) -> None:
        self.post_message(self.Changed())

    def action_move(self, by: int) -> None:
        self.move_to(self.cursor + by)

    def action_page(self, by: int) -> None:
        self.move_to(self.cursor + by * self.size.height)

    def action_extend(self, by: int) -> None:
        self._anchor = self.cursor
        self.action_move(by)
        self.select_range()

    def switch(self) -> None:
        if self.here:
            self.selected ^= {self.here.key}
            self._anchor = self.cursor
            self.action_move(1)

    def select_range(self) -> None:
        """From the line that was last selected or clicked to the cursor."""
        first, last = sorted((self._anchor, self.cursor))
        self.selected |= {line.key for line in self.lines[first : last + 1]}
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        self.move_to(self._place(event.y + self.scroll_offset.y))
        if event.shift:
            self.select_range()
        elif event.chain == 2:
            self.post_message(self.DoubleClicked())
        self._anchor = self.cursor

    def render_line(self, y: int) -> Strip:
        row, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        place, style = self._place(row), self.rich_style
        if row in self._headers:
            text = Text.assemble(self._headers[row], ("─" * width, "dim"))
        elif place < len(self.lines):
            text = self._row(place, width)
            if place == self.cursor:
                style = self.get_component_rich_style("keyword-list--cursor")
        else:
            text = Text.assemble(plain(self.when_empty if row == 0 else "", "dim"))
        return Strip(text.render(self.app.console)).adjust_cell_length(width).apply_style(style)

    def _row(self, place: int, width: int) -> Text:
        line, tail = self.lines[place], min(width // 5, 26)
        source = cut(line.source, SOURCE, "dim", keep_end=True) + " " if width >= WITH_SOURCE else Text()
        width -= source.cell_len
        side = max((width - tail - 14) // 2, 1)
        pointer = "▶" if place == self.cursor else " "
        mark = "●" if line.key in self.selected else " "
        context = keyword_line(line, side, max(width - tail - side - 4, 1))
        return Text.assemble(pointer, (mark, "green"), " ", source, context, " ", self._answer(line))
