"""The dashboard: how good the model is, where errors are left, and whether to stop."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text
from textual.binding import BindingType
from textual.strip import Strip

from wsd_tui.engine.status import Status, WordFacts
from wsd_tui.project import team
from wsd_tui.tui import reports
from wsd_tui.tui.display import ACCENT, cut, plain
from wsd_tui.tui.page import Line, Page, flow, key

TABS = ("Overview", "Senses", "Agreement")
ORDERS: dict[str, Callable[[WordFacts], Any]] = {
    "errors left": lambda word: -(word.expected_errors or 0),
    "state": lambda word: word.state,
    "lemma": lambda word: word.word.casefold(),
    "items": lambda word: -word.items,
    "labels": lambda word: -word.labels,
}


class Dashboard(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "annotate", "annotate the lemma at ▶", "annotate"),
        key("tab", "tab", "the next tab; 1, 2 and 3 go straight to one", "next tab"),
        key("s", "sort", "sort the lemmas by the next column", "sort"),
        key("a", "audit_run", "label audit items, to narrow the interval", "audit"),
        key("d", "close", "back to the annotator"),
    ]
    HINTS = ("annotate", "tab", "sort", "audit_run")
    ABOUT = (
        "Accuracy is for your whole corpus, with its 95% interval. It comes from audit items, a random sample, "
        "each predicted without its own label. Errors left is the model's own guess."
    )

    def __init__(self) -> None:
        super().__init__()
        self._tab, self._order, self._scrolled = 0, 0, 0
        self._status: Status | None = None
        self._lemmas: list[WordFacts] = []
        self._agreement: team.Agreements | None = None
        self._plot: tuple[object, list[Strip]] = (None, [])

    def on_mount(self) -> None:
        self.session.all_lemmas = True
        self.session.want()

    def on_unmount(self) -> None:
        self.session.all_lemmas = False

    def heading(self) -> tuple[Text, Text]:
        tabs = [Text(f" {n + 1} {name} ", "bold reverse" if n == self._tab else "dim") for n, name in enumerate(TABS)]
        return Text(" ").join(tabs), plain(f"worker: {self.session.activity or 'idle'}", "dim")

    def _follow(self) -> None:
        if (status := self.session.status) is not self._status and status is not None:
            chosen = self._lemmas[self.cursor.index].word if self._lemmas and self.cursor.index else None
            self._status = status
            self._sort(status, chosen)
            if self._tab == 2:
                self._measure()

    def _sort(self, status: Status, keep: str | None = None) -> None:
        self._lemmas = sorted(status.lemmas, key=list(ORDERS.values())[self._order])
        self.cursor.index = next((n for n, word in enumerate(self._lemmas) if word.word == keep), 0)

    @flow
    async def _measure(self) -> None:
        self._agreement = await self.call(team.agreements)

    def _block(self, thing: RenderableType, width: int) -> list[Strip]:
        return self.rendered(Padding(thing, (0, 1)), width)

    def body(self, width: int, height: int) -> Sequence[Line]:
        self._follow()
        if (status := self._status) is None:
            return [Text(), Text("  Scoring…", "dim")]
        word = self._lemmas[min(self.cursor.index, len(self._lemmas) - 1)] if self._lemmas else None
        senses = self._block(reports.senses(word), width) if word and (self._tab == 1 or height > 34) else []
        if self._tab:
            agreement = reports.agreement(self._agreement) if self._agreement else Text("Comparing…", "dim")
            lines = senses if self._tab == 1 else self._block(agreement, width)
            self._scrolled = max(min(self._scrolled, len(lines) - height), 0)
            return lines[self._scrolled :]
        facts, below = self._block(reports.facts(status), width), senses[: height // 4]
        rows = min(len(self._lemmas), max(height // 4, 1)) + 1
        room = height - len(facts) - rows - (height // 4 + 2 if below else 0)
        if self._plot[0] != (stamp := (status.curve, status.baseline, width, room)):
            self._plot = stamp, self._block(reports.curve(status, width - 2, room), width) if room > 5 else []
        top: list[Line] = [*facts, *self._plot[1], *[Text()] * (len(self._plot[1]) < room or bool(below))]
        table = self._table(width, height - len(top) - (height // 4 + 1 if below else 0))
        return [*top, *table, Text(), *below]

    def _table(self, width: int, height: int) -> list[Text]:
        def cells(values: Sequence[str]) -> list[Text | str]:
            name, *numbers, state = values
            return [cut(name, min(max(width - 57, 8), 30)), *(f"{each:>14}" for each in numbers), f"  {state}"]

        sorted_by = list(ORDERS)[self._order]
        names = [name.lstrip(">") for name in reports.LEMMA_COLUMNS]
        header = Text.assemble("  ", *cells([name + "▾" * (name == sorted_by) for name in names]), style=ACCENT)
        shown = self.cursor.visible(len(self._lemmas), height - 1)
        return [header, *(self.cursor.row(n, *cells(reports.lemma_row(self._lemmas[n]))) for n in shown)]

    def move(self, by: int) -> None:
        if self._tab:
            self._scrolled += by
        else:
            super().move(by)

    def pressed(self, event: Any) -> bool:
        if event.key in ("left", "right") and self._lemmas:
            self.cursor.index = (self.cursor.index + (1 if event.key == "right" else -1)) % len(self._lemmas)
        elif event.key in ("1", "2", "3"):
            self._open(int(event.key) - 1)
        else:
            return False
        return True

    def footnote(self, width: int) -> Text:
        return Text("←→ another lemma" if self._tab == 1 else "", "dim")

    def _open(self, tab: int) -> None:
        self._tab, self._scrolled = tab % len(TABS), 0
        if self._tab == 2:
            self._measure()

    def action_tab(self) -> None:
        self._open(self._tab + 1)

    def action_sort(self) -> None:
        self._order = (self._order + 1) % len(ORDERS)
        if self._status:
            self._sort(self._status)

    def action_annotate(self) -> None:
        if self._lemmas:
            self.session.project.store.refresh()
            name = self._lemmas[self.cursor.index].word
            self.dismiss(next((word for word in self.session.project.store.words() if str(word) == name), None))

    def action_audit_run(self) -> None:
        self.session.focus(None, "audit")
        self.dismiss(None)

    def action_close(self) -> None:
        self.dismiss(None)

    def action_back(self) -> None:
        self.dismiss(None) if self.session.asking else self.app.exit()
