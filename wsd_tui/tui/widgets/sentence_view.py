"""An item's sentence, among its neighbours where there is room."""

from rich.text import Text
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from wsd_tui.domain import Item
from wsd_tui.render.text import TARGET, marked, plain

ROOMY = 8  # with so many lines, the neighbouring sentences are always shown
LONGEST_LINE = 110
REACH = 4000  # characters on each side of the target


class SentenceView(ScrollView, can_focus=False):
    """A sentence can be thousands of words long, so it scrolls, and opens at the target."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: Item | Text = Text()
        self._all_context = False
        self._rows: list[Text] = []

    def show(self, shown: Item | Text, *, all_context: bool = False) -> None:
        """An item, or a text to stand in for one."""
        if (shown, all_context) != (self._shown, self._all_context):
            self._shown, self._all_context = shown, all_context
            self._lay_out()

    def on_resize(self) -> None:
        self._lay_out()

    def _wrapped(self, text: Text) -> list[Text]:
        width = max(min(self.scrollable_content_region.width, LONGEST_LINE), 2)
        return list(text.wrap(self.app.console, width)) if text else []

    def _lay_out(self) -> None:
        height, top = self.size.height, 0
        if isinstance(self._shown, Text):
            self._rows = self._wrapped(self._shown)
        else:
            self._rows, top = self._item_rows(self._shown, height)
        self.virtual_size = Size(0, max(len(self._rows), height))
        if top or self.scroll_y:
            self.call_after_refresh(self.scroll_to, y=top, animate=False)
        self.refresh()

    def _item_rows(self, item: Item, height: int) -> tuple[list[Text], int]:
        """The lines, and the first to show. The sentence starts on the same line whenever it fits."""
        sentence = self._wrapped(marked(item, max(item.spans[0][0] - REACH, 0), item.spans[-1][1] + REACH))
        before, after = [], []
        if self._all_context or height >= ROOMY:
            before = self._wrapped(plain(item.before[-2000:], "dim"))
            after = self._wrapped(plain(item.after[:2000], "dim"))
        lead = max(min(height // 4, height - len(sentence)), 0)
        before = [*(Text() for _ in range(lead - len(before))), *before]
        if not self._all_context:
            before, after = before[len(before) - lead :], after[: max(height - lead - len(sentence), 0)]
        target = next((n for n, line in enumerate(sentence) if any(span.style == TARGET for span in line.spans)), 0)
        top = len(before) - lead if target < height else len(before) + target - height // 2
        return [*before, *sentence, *after], top

    def render_line(self, y: int) -> Strip:
        row = y + self.scroll_offset.y
        line = self._rows[row] if row < len(self._rows) else Text()
        strip = Strip(Text.assemble(line).render(self.app.console))
        return strip.adjust_cell_length(self.size.width).apply_style(self.rich_style)
