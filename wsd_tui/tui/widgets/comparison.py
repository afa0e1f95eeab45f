"""A word's senses in the parts of a corpus: a chart above a table."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.geometry import Size

from wsd_tui.lexicography.entry import verdict
from wsd_tui.lexicography.subcorpora import Comparison
from wsd_tui.render import findings, tables
from wsd_tui.render.text import plain
from wsd_tui.tui.choices import Choice, by_sense_name
from wsd_tui.tui.widgets.fitted import Fitted, Panel, paragraphs
from wsd_tui.tui.widgets.table import Table

MOST_ROWS = 1000


def _chart(size: Size, found: Comparison, menu: Sequence[Choice]) -> Text:
    senses = {name: (choice.short, choice.colour) for name, choice in by_sense_name(menu).items()}
    senses = {name: shown for name, shown in senses.items() if name in found.parts[0].senses}
    return findings.chart(found, senses, size.width, size.height) if size.width >= 30 else Text()


class ComparisonView(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self._chart, self._table = Fitted(), Table()
        self._panel = Panel("", self._chart)

    def compose(self) -> ComposeResult:
        yield self._panel
        yield Panel("Each sense in each part", self._table)

    def show_message(self, title: str, message: str) -> None:
        self._panel.retitle(title)
        self._chart.show(paragraphs, plain(message, "dim"))
        self._table.show([], [])

    def show(self, title: str, found: Comparison, menu: Sequence[Choice]) -> None:
        self._panel.retitle(title if found.whole else f"{title}, from a sample of {found.read:,} so far")
        self._chart.show(_chart, found, menu)
        by_name, rows = by_sense_name(menu), []
        counts = {name: sum(part.senses[name].count for part in found.parts) for name in found.parts[0].senses}
        for name in sorted(counts, key=counts.__getitem__, reverse=True):
            sense = by_name[name].short[:18] if name in by_name else plain(name)
            differs = verdict(found.p[name]) if found.p else ""
            for part in found.parts:
                each = part.senses[name]
                rate = "" if each.per_million is None else f"{each.per_million:,.0f}"
                rows.append((sense, part.name[-40:], f"{each.count:,.0f}", tables.interval(each.share), rate, differs))
                sense, differs = Text(), ""
        self._table.show(["sense", "*part", ">uses", ">share", ">a million", "differs?"], rows[:MOST_ROWS])
