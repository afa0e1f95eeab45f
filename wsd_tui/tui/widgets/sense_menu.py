"""The menu of senses. If they do not all fit, the likely and the used ones stay in view and the rest fold away."""

from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.message import Message
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from wsd_tui.render.text import bar, percent, plain, sides
from wsd_tui.tui.choices import Choice

LIKELIEST = 3  # so many of the model's senses come before the used ones


class Offer(NamedTuple):
    choice: Choice
    probability: float | None = None
    uses: int = 0  # labels so far; they keep a sense in view, and are shown only through `aside`
    aside: str = ""  # what stands at the end of its row


def in_view(offers: list[Offer], pointed: str | None, room: int) -> list[Offer]:
    """Those that matter most, in the menu's order."""
    by_probability = sorted(offers, key=lambda offer: -(offer.probability or 0))
    likeliest = {offer.choice.id for offer in by_probability[:LIKELIEST] if offer.probability}
    ranked = sorted(by_probability, key=lambda o: (o.choice.id != pointed, o.choice.id not in likeliest, -o.uses))
    kept = {offer.choice.id for offer in ranked[:room]}
    return [offer for offer in offers if offer.choice.id in kept]


class SenseMenu(OptionList, can_focus=False):
    class Clicked(Message):
        def __init__(self, class_id: str, twice: bool) -> None:
            super().__init__()
            self.class_id, self.twice = class_id, twice

    def __init__(self, filter_key: str) -> None:
        super().__init__(markup=False)
        self.pointed: str | None = None  # the class at ▶
        self.marks: set[str] | None = None  # while several senses are being chosen
        self.filter = ""
        self._filter_key = filter_key
        self._unfolded = False
        self._offers: list[Offer] = []
        self._listed: list[Offer] = []
        self._rows: list[Text] = []
        self._when_empty = ""

    def reset(self) -> None:
        self.pointed, self.marks, self.filter, self._unfolded = None, None, "", False

    def show(self, offers: list[Offer], when_empty: str) -> None:
        words = self.filter.casefold().split()
        self._offers = [each for each in offers if all(word in each.choice.text.plain.casefold() for word in words)]
        self._when_empty = "No sense matches." if words else when_empty
        ids = [offer.choice.id for offer in self._offers]
        if self.pointed not in ids:
            self.pointed = ids[0] if words and ids else None
        self._fill()

    def on_resize(self) -> None:
        self._fill()

    def move(self, by: int) -> None:
        """Moving beyond either end of a folded menu unfolds it."""
        ids = [offer.choice.id for offer in self._listed]
        place = ids.index(self.pointed) + by if self.pointed in ids else 0
        if not 0 <= place < len(ids) and len(ids) < len(self._offers):
            self._unfolded, self._listed = True, self._offers
            self.move(by)
        elif ids:
            self.pointed = ids[max(min(place, len(ids) - 1), 0)]

    def _fill(self) -> None:
        height = max(self.size.height, 2)
        folded = len(self._offers) > height and not self._unfolded
        self._listed = in_view(self._offers, self.pointed, height - 1) if folded else self._offers
        rows = [self._row(offer, height // len(self._listed)) for offer in self._listed]
        if folded:
            more = len(self._offers) - len(self._listed)
            rows.append(Text(f"      {more} more: {self._filter_key} finds one, end shows all", "dim"))
        elif not rows:
            rows.append(plain(f" {self._when_empty}", "dim"))
        if rows != self._rows:
            top, self._rows = self.scroll_y, rows
            self.set_options(map(Option, rows))
            self.scroll_y = top if self._unfolded else 0
        self.highlighted = next((n for n, each in enumerate(self._listed) if each.choice.id == self.pointed), None)

    def _row(self, offer: Offer, most_lines: int) -> Text:
        """A sense takes several lines if the whole menu has room for that."""
        choice, width = offer.choice, self.scrollable_content_region.width
        pointer = "▶" if choice.id == self.pointed else " "
        mark = "+" if choice.id in (self.marks or ()) else " "
        left, right = Text.assemble(f" {pointer}{mark}", choice.badge, "  "), Text()
        room = width - left.cell_len - 1
        if width > 50:
            bar_width = 16 if width > 95 else 8
            if offer.probability is not None:
                right.append(f"{bar(offer.probability, bar_width)} {percent(offer.probability):>4}", choice.colour)
            right.append(plain(f" {offer.aside:>5}"))
            room -= max(right.cell_len, bar_width + 11)  # so no row moves when the probabilities arrive
        lines = [choice.text]
        if most_lines > 1 and choice.text.cell_len > room > 10:
            lines = list(choice.text.wrap(self.app.console, room))
            if len(lines) > most_lines:
                lines[most_lines - 1 :] = [Text.assemble(lines[most_lines - 1], "…")]
        return Text("\n      ").join([sides(left.append(lines[0]), right, width), *lines[1:]])

    def on_click(self, event: events.Click) -> None:
        place = event.style.meta.get("option")
        if place is not None and place < len(self._listed):
            self.post_message(self.Clicked(self._listed[place].choice.id, event.chain == 2))
        elif place is not None:
            self._unfolded = True
            self._fill()
