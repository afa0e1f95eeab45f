"""The lines above and below every screen."""

from rich.text import Text
from textual.widget import Widget

from wsd_tui.render.text import sides


class Bar(Widget):
    """Something at each end of a line. It is sent again only when it changes."""

    def __init__(self) -> None:
        super().__init__()
        self._ends = Text(), Text()

    def show(self, left: Text, right: Text) -> None:
        if (left, right) != self._ends:
            self._ends = left, right
            self.refresh(layout=self.has_class("-long"))

    def render(self) -> Text:
        return self._ends[0] if self.has_class("-long") else sides(*self._ends, self.size.width)


class TitleBar(Bar):
    pass


class StatusLine(Bar):
    def show_message(self, message: Text) -> None:
        """A message is never cut: it takes more lines."""
        self.set_class(message.cell_len >= self.screen.size.width - 2, "-long")
        super().show(message, Text())

    def show(self, left: Text, right: Text) -> None:
        self.remove_class("-long")
        super().show(left, right)
