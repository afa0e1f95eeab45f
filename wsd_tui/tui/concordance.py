"""Keyword in context: many lines at once, to read, sort, filter and label."""

import asyncio
from collections.abc import Sequence
from typing import ClassVar

from msgspec.structs import replace
from rich.text import Text
from textual import events
from textual.binding import BindingType

from wsd_tui.domain import Item, Label, Word, WsdError, counted
from wsd_tui.project import concordance, labelling
from wsd_tui.project.concordance import Order, Query
from wsd_tui.tui.display import ACCENT, OUTCOME_NAMES, keyword_line, percent, plain
from wsd_tui.tui.menu import SENSE_KEYS, Sentence, choices, label_text
from wsd_tui.tui.page import Line, Page, flow, key

SORTS: tuple[Order, ...] = ("corpus", "left", "right", "sense", "confidence")
ORDER_NAMES = {
    "corpus": "in corpus order",
    "left": "by left neighbour",
    "right": "by right neighbour",
    "sense": "by sense",
    "confidence": "least confident first",
    "like": "most alike first",
    "novel": "least like any known sense first",
    "groups": "in groups of similar uses",
}
FILTER_ADVICE = "Words to find, and any of sense:NAME by:ANNOTATOR is:labelled is:unlabelled is:flagged"


class Concordance(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "open", "the whole sentence and the senses, to label the line or the selection", "senses"),
        key("slash", "filter", "filter by text, sense, flag, annotator or state", "filter"),
        key("s", "sort", "the next order", "sort"),
        key("space", "select", "select the line, or unselect it", "select"),
        key("a", "select_all", "select all lines that match, or none", "all"),
        key("p", "preview", "show only the selected lines, or all again"),
        key("x", "not_word", "label as not this word"),
        key("o", "none", "label as none of these"),
        key("u", "undo", "undo your last step", "undo"),
        key("m", "like", "more like the line at ▶", "like this"),
        key("v", "novel", "the uses least like any known sense"),
        key("g", "groups", "groups of similar uses; a selects the group at ▶"),
    ]
    HINTS = ("open", "filter", "sort", "select", "select_all", "like", "undo")
    ABOUT = "A sense's key labels the selected lines, or the line at ▶. Labels are bold; the model's guesses are dim."

    def __init__(self, word: Word, item: Item | None = None) -> None:
        super().__init__()
        self._word, self._start = word, item and item.key
        self._query = Query()
        self._all: list[concordance.Line] = []
        self._lines: list[concordance.Line] | None = None
        self._selected: set[str] = set()
        self._guesses: dict[str, tuple[str, float] | None] = {}
        self._asked: list[str] = []
        self._hidden: set[str] = set()
        self._saving = False

    def on_mount(self) -> None:
        bare = not self.session.project.store.senses(self._word)
        self._load(Query(order="groups" if bare else "corpus"))

    @flow
    async def _load(self, query: Query) -> None:
        before, self._query, self._lines = self._query, query, None
        self.redraw()
        try:
            self._all, self._hidden = await self.call(concordance.view, self._word, query)
        except WsdError:
            self._query, self._lines = before, self._all
            raise
        self._lines = self._all
        self._selected &= {line.key for line in self._all} if self._selected else set()
        start, self._start = self._start, None
        self.cursor.index = next((n for n, line in enumerate(self._all) if line.key == start), 0) if start else 0

    @flow
    async def _guess(self, keys: list[str]) -> None:
        self._guesses |= await self.call(concordance.guesses, self._word, keys)

    def heading(self) -> tuple[Text, Text]:
        left = Text.assemble(
            plain(self._word, "bold"), f"  {ORDER_NAMES[self._query.order]}  ", plain(self._query.filter, ACCENT)
        )
        selected = f"{len(self._selected):,} selected of " if self._selected else ""
        return left, Text(selected + counted(len(self._lines or ()), "line"))

    def body(self, width: int, height: int) -> Sequence[Line]:
        if not (lines := self._lines):
            return [
                Text(),
                plain("  No line matches." if lines == [] else f"  {self.session.activity or 'Reading'}…", "dim"),
            ]
        store = self.session.project.store
        names = {choice.id: choice.short for choice in choices(store, self._word)} | OUTCOME_NAMES
        ledger, shown = store.ledger(self._word), self.cursor.visible(len(lines), height)
        if (unknown := [lines[n].key for n in shown if lines[n].key not in self._guesses]) not in ([], self._asked):
            self._asked = unknown
            self._guess(unknown)
        tail = min(width // 5, 26)
        side = max((width - tail - 14) // 2, 1)

        def row(n: int) -> Text:
            line, answer = lines[n], Text()
            label = () if line.key in self._hidden else ledger.labels.get(line.key, ())
            if label:
                answer = plain("+".join(names.get(each, "?") for each in label), f"bold {ACCENT}")
            elif self._query.order == "groups":
                answer = Text(f"group {line.group + 1}", "dim")
            elif guess := self._guesses.get(line.key):
                answer = plain(f"{percent(guess[1])} {names.get(guess[0], '')}", "dim")
            flag, note = ledger.all_remarks(line.key)
            answer = Text.assemble("⚑" * flag, "✎" * bool(note), answer)
            mark = Text("●", "green") if line.key in self._selected else Text(" ")
            context = keyword_line(line, side, width - tail - side - 5)
            return Text.assemble("▶" if n == self.cursor.index else " ", mark, " ", context, " ", answer)

        return [row(n) for n in shown]

    def footnote(self, width: int) -> Text:
        found = choices(self.session.project.store, self._word)
        each = max(width // max(len(found), 1) - 4, 6)
        if not found or len(found) * (each + 4) > width:
            return Text("Enter shows the senses, and n there makes a new one.", "dim")
        return Text("  ").join(Text.assemble((c.key, f"bold {ACCENT}"), plain(c.short[1 : each + 2])) for c in found)

    def _here(self) -> concordance.Line | None:
        return self._lines[min(self.cursor.index, len(self._lines) - 1)] if self._lines else None

    def pressed(self, event: events.Key) -> bool:
        if not event.character or event.character not in SENSE_KEYS:
            return False
        for choice in choices(self.session.project.store, self._word):
            if choice.key == event.character:
                self._label((choice.id,))
        return True

    @flow
    async def _label(self, label: Label) -> None:
        """Many labels are written by the worker, so that the screen does not stall."""
        project, here = self.session.project, self._here()
        keys = sorted(self._selected) or ([here.key] if here else [])
        if not keys or self._saving:
            return
        if len(keys) > 200:
            self.say(f"Saving {len(keys):,} labels…")
            self._saving = True
            try:
                done = await asyncio.shield(self.call(labelling.label_many, self._word, keys, label))
            finally:
                self._saving = False
            project.store.refresh()
        else:
            done = labelling.label_many(project, self._word, keys, label)
        self.cursor.index += not self._selected
        self._changed(f"{done}: {label_text(project.store, self._word, label)}. u undoes it.")

    def _changed(self, message: str) -> None:
        self._selected, self._guesses, self._asked, self._lines = set(), {}, [], self._all
        self.session.changed()
        self.say(message)

    def action_not_word(self) -> None:
        self._label(("not-word",))

    def action_none(self) -> None:
        self._label(("none",))

    def action_undo(self) -> None:
        self._changed(f"Undid {self.session.project.undo()}.")

    @flow
    async def action_open(self) -> None:
        if here := self._here():
            key = here.key if here.key in self._selected or not self._selected else min(self._selected)
            (item,) = self.session.project.store.items(self._word).get([key])
            about = f"A sense for {counted(len(self._selected) or 1, 'line')}"
            if label := await self.app.push_screen_wait(Sentence(about, item)):
                self._label(label)

    def action_select(self) -> None:
        if here := self._here():
            self._selected ^= {here.key}
            self.cursor.index += 1

    def action_select_all(self) -> None:
        if here := self._here():
            keys = {line.key for line in self._all if line.group == here.group} - self._hidden
            self._selected = self._selected - keys if keys <= self._selected else self._selected | keys
            labels = self.session.project.store.ledger(self._word).labels
            if already := sum(each in labels for each in self._selected):
                self.say(f"{already:,} of these have a label, which a sense's key would replace.")

    def action_preview(self) -> None:
        narrow = self._lines is self._all and self._selected
        self._lines = [line for line in self._all if line.key in self._selected] if narrow else self._all

    @flow
    async def action_filter(self) -> None:
        if (text := await self.ask("Filter", self._query.filter, FILTER_ADVICE)) is not None:
            self._load(replace(self._query, filter=text))

    def action_sort(self) -> None:
        order = self._query.order
        self._load(replace(self._query, order=SORTS[(SORTS.index(order) + 1) % len(SORTS) if order in SORTS else 0]))

    def action_like(self) -> None:
        if here := self._here():
            self._load(replace(self._query, order="like", like=here.key))

    def action_novel(self) -> None:
        self._load(replace(self._query, order="novel"))

    def action_groups(self) -> None:
        self._load(replace(self._query, order="groups"))
