"""Panels, and content that is drawn to the size it is given."""

from collections.abc import Callable, Sequence
from typing import Any

from rich.text import Text
from textual.containers import Vertical
from textual.geometry import Size
from textual.widget import Widget

from wsd_tui.domain import printable
from wsd_tui.engine.status import Status, WordFacts
from wsd_tui.render import tables
from wsd_tui.render.text import bar, cut, plain
from wsd_tui.tui.choices import Choice, by_sense_name


class Panel(Vertical):
    """A frame. What changes is inside it, so the frame need not be sent again."""

    DEFAULT_CLASSES = "panel"

    def __init__(self, title: str, *children: Widget, id: str | None = None) -> None:
        super().__init__(*children, id=id)
        self._named = title
        self.border_title = title

    def retitle(self, title: str) -> None:
        if title != self._named:
            self._named = title
            self.border_title = Text(printable(title)) if title else None


class Fitted(Widget):
    """It shows `draw(size, *arguments)`, and draws again when the size or the arguments change."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._drawing: tuple[Callable[..., Text], tuple[Any, ...]] = paragraphs, ()

    def show(self, draw: Callable[..., Text], *arguments: Any) -> None:
        if (draw, arguments) != self._drawing:
            self._drawing = draw, arguments
            self.refresh()

    def render(self) -> Text:
        draw, arguments = self._drawing
        return draw(self.size, *arguments)


def paragraphs(size: Size, *texts: Text) -> Text:
    return Text("\n").join(texts)


def curve(size: Size, status: Status | None) -> Text:
    if status is None or size.width < 20 or size.height < 5:
        return Text()
    return tables.curve(status, size.width, size.height)


def shares(size: Size, word: WordFacts, menu: Sequence[Choice]) -> Text:
    """Each sense's share of the corpus as a bar, the commonest first."""
    by_name = by_sense_name(menu)
    known = [sense for sense in word.senses if sense.name in by_name and sense.frequency.estimate is not None]
    if not known:
        return plain("The senses' shares appear once there are enough audit items.", "dim")
    width = max(size.width - 29, 1)
    lines = []
    for sense in sorted(known, key=lambda sense: -(sense.frequency.estimate or 0))[: size.height]:
        choice = by_name[sense.name]
        drawn = bar(sense.frequency.estimate or 0, width)
        name = cut(choice.short.plain, 14, choice.colour)
        lines.append(Text.assemble(name, " ", (drawn, choice.colour), f" {tables.interval(sense.frequency):>13}"))
    return Text("\n").join(lines)
