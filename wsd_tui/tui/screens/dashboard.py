"""The dashboard: how good the model is, where errors are left, and whether to stop."""

from collections.abc import Callable
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import DataTable, Static, TabbedContent, TabPane

from wsd_tui.annotation.team import Agreements
from wsd_tui.domain import Word, WsdError, counted, some
from wsd_tui.engine.status import SenseFacts, Status, WordFacts
from wsd_tui.project.project import Project
from wsd_tui.render import tables
from wsd_tui.render.text import percent, plain
from wsd_tui.session.session import Session
from wsd_tui.tui.choices import Choice, by_sense_name, choices
from wsd_tui.tui.keymap import command
from wsd_tui.tui.screens.base import ProjectView, waits
from wsd_tui.tui.widgets.comparison import ComparisonView
from wsd_tui.tui.widgets.fitted import Fitted, Panel, curve, shares
from wsd_tui.tui.widgets.table import Table

TABS = ("overview", "senses", "agreement", "parts")
MOST_LEMMAS = 500  # in the table; the order decides which
ORDERS: dict[str, Callable[[WordFacts], Any]] = {
    "errors left": lambda word: -(word.expected_errors or 0),
    "state": lambda word: word.state,
    "lemma": lambda word: word.word.casefold(),
    "items": lambda word: -word.items,
    "labels": lambda word: -word.labels,
}
LEMMA_COLUMNS = ("lemma", ">items", ">labels", ">errors left", "state", "*advice")


class Dashboard(ProjectView):
    TITLE = "Dashboard"
    AUTO_FOCUS = "#lemmas"
    BINDINGS: ClassVar[list[BindingType]] = [
        command("enter", "annotate", "annotate the chosen lemma", "annotate"),
        command("tab", "tab", "the next tab (or 1 to 4)", "next tab"),
        command("s", "sort", "sort the lemmas by the next column", "sort"),
        command("a", "audit_run", "label audit items, to narrow the interval", "audit"),
        command("b", "compare_by", "choose the field that divides the corpus"),
        command("e", "entry", "write the lemma's dictionary entry"),
        command("d", "close", "go to the annotator"),
        *(Binding(str(number), f"open('{tab}')", show=False) for number, tab in enumerate(TABS, 1)),
        Binding("left", "lemma(-1)", show=False),
        Binding("right", "lemma(1)", show=False),
    ]
    ABOUT = (
        "Accuracy is for your whole corpus, with its 95% interval. It comes from audit items, a random sample, "
        "each predicted without its own label. The forecast and errors left are the model's own guesses."
    )

    def __init__(self, session: Session, adjudicate_key: str) -> None:
        super().__init__(session)
        self._adjudicate_key = adjudicate_key
        self._order = next(iter(ORDERS))
        self._status: Status | None = None
        self._words: dict[str, Word] = {}
        self._lemmas: list[WordFacts] = []
        self._table, self._tabs = Table("lemmas"), TabbedContent()
        self._comparison = ComparisonView()
        self._by: str | None = None
        self._compared: object = None  # what the comparison was last asked for

    def compose_body(self) -> ComposeResult:
        with self._tabs:
            with TabPane("1 Overview", id="overview"):
                yield Static(id="facts")
                with Horizontal(id="overview-plots"):
                    yield Panel("Accuracy by labels", Fitted("curve"), id="curve-panel")
                    yield Panel("In the corpus", Fitted("overview-shares"), id="overview-shares-panel")
                yield Panel("Lemmas", self._table, id="lemmas-panel")
            with TabPane("2 Senses", id="senses"):
                yield Panel("", Table("sense-table"), id="sense-panel")
                yield Panel("In the corpus", Fitted("shares"))
            with TabPane("3 Agreement", id="agreement"):
                yield Static(id="agreement-note")
                yield Panel("Agreement", Table("agreement-table"))
                yield Panel("Commonest disagreements", Table("confusions"))
            with TabPane("4 Sub-corpora", id="parts"):
                yield self._comparison

    def on_mount(self) -> None:
        self.session.wants_all_lemmas = True
        self.session.want()

    def on_unmount(self) -> None:
        self.session.wants_all_lemmas = False

    def heading(self) -> tuple[Text, Text]:
        state = "stopped" if self.session.worker_gone else self.session.activity or "idle"
        return Text.assemble(("wsd-tui  ", "dim"), ("Dashboard", "bold")), plain(f"worker: {state}", "dim")

    def footnote(self) -> tuple[Text, Text]:
        if self._tabs.active == "parts":
            hint = f"{self.key('compare-by')} chooses the field, {self.key('entry')} writes the entry"
            return plain(hint, "dim"), Text("←→ lemma", "dim")
        if self._tabs.active != "senses":
            return Text(), Text()
        return Text("Recall is on labelled items, which are harder than most.", "dim"), Text("←→ lemma", "dim")

    def update_body(self) -> None:
        status, facts = self.session.status, self.query_one("#facts", Static)
        if status is None:
            facts.update(plain(self.waiting("Scoring"), "dim"))
        elif status != self._status:
            chosen = self._chosen() if self._table.cursor_row else None
            self._status = status
            self._words = {str(word): word for word in self.project.words()}
            facts.update(tables.facts(status, self._adjudicate_key))
            self.query_one("#curve", Fitted).show(curve, status)
            self._show_lemmas(chosen.word if chosen else "")
            if self._tabs.active == "agreement":
                self._measure_agreement()
        self._show_senses()
        facts_now = self._chosen()
        if (
            self._tabs.active == "parts"
            and facts_now
            and self._compared != (facts_now.word, facts_now.labels, self._by)
        ):
            self._compared = facts_now.word, facts_now.labels, self._by
            self._compare(self._words[facts_now.word])

    # Lemmas and senses

    def _chosen(self) -> WordFacts | None:
        return self._lemmas[min(self._table.cursor_row, len(self._lemmas) - 1)] if self._lemmas else None

    def _show_lemmas(self, keep: str = "") -> None:
        lemmas = self._status.lemmas if self._status else ()
        self._lemmas = sorted(lemmas, key=ORDERS[self._order])[:MOST_LEMMAS]
        title = "Lemmas" if len(lemmas) <= MOST_LEMMAS else f"The first {MOST_LEMMAS} of {len(lemmas):,} lemmas"
        self.query_one("#lemmas-panel", Panel).retitle(title)
        headings = [f"{name}▾" if name.lstrip(">") == self._order else name for name in LEMMA_COLUMNS]
        self._table.show(headings, ((*tables.lemma_row(word), plain(word.advice, "dim")) for word in self._lemmas))
        self._table.move_cursor(row=next((n for n, word in enumerate(self._lemmas) if word.word == keep), 0))

    def _show_senses(self) -> None:
        facts = self._chosen()
        if facts is None or facts.word not in self._words:
            return
        menu = choices(self.project.view(self._words[facts.word]))
        self.query_one("#overview-shares-panel", Panel).retitle(f"{facts.word} in the corpus")
        self.query_one("#sense-panel", Panel).retitle(f"{facts.word}  {tables.not_word(facts)}".strip())
        for name in ("#shares", "#overview-shares"):
            self.query_one(name, Fitted).show(shares, facts, menu)
        by_name = by_sense_name(menu)
        headings = ["*sense", ">in the corpus", ">labels", ">recall", "taken for"]
        self.query_one("#sense-table", Table).show(headings, (_sense_row(sense, by_name) for sense in facts.senses))

    def on_data_table_row_highlighted(self) -> None:
        self.update_view()

    def on_data_table_header_selected(self, event: DataTable.HeaderSelected) -> None:
        name = LEMMA_COLUMNS[event.column_index].lstrip(">")
        if event.data_table is self._table and name in ORDERS:
            self._order = name
            self._show_lemmas()

    def action_sort(self) -> None:
        names = list(ORDERS)
        self._order = names[(names.index(self._order) + 1) % len(names)]
        self._show_lemmas()

    def action_lemma(self, by: int) -> None:
        if self._lemmas:
            self._table.move_cursor(row=(self._table.cursor_row + by) % len(self._lemmas))

    # Sub-corpora

    @waits
    async def _compare(self, word: Word) -> None:
        if self._by is None:
            there = some(await self.call(Project.fields, word))
            self._comparison.show_message(str(word), f"Press {self.key('compare-by')} to compare by {there}.")
            return
        title = f"{word} by {self._by}"
        self._comparison.show_message(title, "Reading…")
        try:
            async for found in self.ever_fuller(Project.compare, word, self._by):
                self._comparison.show(title, found, choices(self.project.view(word)))
        except WsdError as error:
            self._comparison.show_message(title, str(error))

    @waits
    async def action_compare_by(self) -> None:
        if facts := self._chosen():
            there = some(await self.call(Project.fields, self._words[facts.word]))
            self._by = await self.ask("Compare by", self._by or "", f"{there}. A range is written year:10.") or self._by
            self.action_open("parts")

    @waits
    async def action_entry(self) -> None:
        if facts := self._chosen():
            await self.write_entry(self._words[facts.word], self._by)

    # Agreement

    @waits
    async def _measure_agreement(self) -> None:
        self._show_agreement(await self.call(Project.agreement))

    def _show_agreement(self, found: Agreements) -> None:
        note = self.query_one("#agreement-note", Static)
        if not found.overall.items:
            note.update(tables.agreement(found))
            return
        waiting = counted(found.disputed, "disagreement")
        note.update(plain(f"Waiting for adjudication ({self._adjudicate_key} in the annotator): {waiting}."))
        rows = []
        figure = tables.coefficient
        for name, each in tables.agreement_scopes(found):
            rows.append((name, "everyone", each.items, percent(each.raw), figure(each.alpha), "", figure(each.ac1)))
            for pair in each.pairs:
                who = f"{pair.first}, {pair.second}"
                rows.append(("", who, pair.n, percent(pair.raw), "", figure(pair.kappa), figure(pair.ac1)))
        headings = ["lemma", "*annotators", ">items", ">raw", ">alpha", ">kappa", ">AC1"]
        self.query_one("#agreement-table", Table).show(headings, rows)
        confusions = ((each.first, each.second, each.count) for each in found.overall.confusions[:50])
        self.query_one("#confusions", Table).show(["one said", "*another said", ">times"], confusions)

    # Tabs, and leaving

    def action_open(self, tab: str) -> None:
        if tab != self._tabs.active:
            self.set_focus(None)
            self._tabs.active = tab

    def action_tab(self) -> None:
        self.action_open(TABS[(TABS.index(self._tabs.active) + 1) % len(TABS)])

    def on_tabbed_content_tab_activated(self, event: TabbedContent.TabActivated) -> None:
        event.pane.query(Table).first().focus()
        if event.pane.id == "agreement":
            self._measure_agreement()
        self.update_view()

    def on_table_double_clicked(self) -> None:
        if self._tabs.active == "overview":
            self.action_annotate()

    def action_annotate(self) -> None:
        facts = self._chosen()
        if facts:
            self.session.focus(self._words.get(facts.word))
            self.dismiss(None)

    def action_audit_run(self) -> None:
        self.session.focus(None, "audit")
        self.dismiss(None)

    def action_close(self) -> None:
        self.session.asking = True
        self.dismiss(None)

    def action_back(self) -> None:
        if self.session.asking:
            self.dismiss(None)
        else:
            self.app.exit()


def _sense_row(sense: SenseFacts, menu: dict[str, Choice]) -> tuple[object, ...]:
    choice = menu.get(sense.name)
    confused = Text(", ").join(
        Text.assemble(menu[other].short[:12] if other in menu else plain(other), f" ×{count}")
        for other, count in list(sense.confused_with.items())[:2]
    )
    return (
        Text.assemble(choice.badge, "  ", choice.text) if choice else sense.name,
        tables.interval(sense.frequency),
        sense.labels,
        percent(sense.recall),
        confused if sense.labels else Text("no example yet", "dim"),
    )
