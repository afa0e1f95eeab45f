"""A table of rows, which leaves all keys but the moving ones to its screen."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import DataTable

from wsd_tui.render.text import plain


class Table(DataTable[Text], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "cursor_up", show=False),
        Binding("down", "cursor_down", show=False),
        Binding("pageup", "page_up", show=False),
        Binding("pagedown", "page_down", show=False),
        Binding("home", "scroll_top", show=False),
        Binding("end", "scroll_bottom", show=False),
    ]

    class DoubleClicked(Message):
        pass

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id, cursor_type="row", cursor_foreground_priority="renderable")
        self._headings: Sequence[str] = ()
        self._cells: list[list[Text]] = []

    def show(self, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """A heading that starts with ">" is aligned right, and one that starts with "*" takes the spare width."""
        cells = [[cell if isinstance(cell, Text) else plain(cell) for cell in row] for row in rows]
        if (headings, cells) != (self._headings, self._cells):
            self._headings, self._cells = headings, cells
            self._fill()

    def on_resize(self) -> None:
        self._fill()

    def _fill(self) -> None:
        lines = [[plain(heading.lstrip("*>")) for heading in self._headings], *self._cells]
        widths = [min(max(cell.cell_len for cell in column), 40) for column in zip(*lines, strict=True)]
        for place, heading in enumerate(self._headings):
            if heading.startswith("*"):
                others = sum(widths) - widths[place] + 2 * self.cell_padding * len(widths)
                widths[place] = max(self.size.width - others - 1, 8)

        def fitted(line: list[Text]) -> list[Text]:
            cells = [cell.copy() for cell in line]
            for cell, heading, width in zip(cells, self._headings, widths, strict=True):
                cell.truncate(max(width, 1), overflow="ellipsis")
                cell.align("right" if heading.startswith(">") else "left", width)
            return cells

        row, top = self.cursor_row, self.scroll_y
        self.clear(columns=True)
        for label, width in zip(fitted(lines[0]), widths, strict=True):
            self.add_column(label, width=width)
        self.add_rows(map(fitted, self._cells))
        self.move_cursor(row=row, scroll=False)
        self.scroll_to(y=top, animate=False)

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and event.style.meta.get("row", -1) >= 0:
            self.post_message(self.DoubleClicked())
