"""Keyword in context: many lines at once, to read, sort, filter and label."""

import asyncio
from typing import Any, ClassVar

from msgspec.structs import replace
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Static

from wsd_tui.domain import Item, Label, Word, WsdError, counted
from wsd_tui.engine.question import Question
from wsd_tui.lexicography.concordance import KeywordLine, Listing, Order, Query
from wsd_tui.project.project import Project
from wsd_tui.render.text import ACCENT, marks, percent, plain
from wsd_tui.session import tasks
from wsd_tui.session.session import Session
from wsd_tui.tui.choices import choices, label_text
from wsd_tui.tui.keymap import SENSE_KEYS, command
from wsd_tui.tui.screens.base import ProjectView, waits
from wsd_tui.tui.screens.collocates import CollocatesScreen
from wsd_tui.tui.screens.sentence import OneSentence
from wsd_tui.tui.widgets.fitted import Panel
from wsd_tui.tui.widgets.keyword_list import KeywordList

SORTS: tuple[Order, ...] = ("corpus", "left", "right", "form", "source", "sense", "confidence")
ORDER_NAMES = {
    "corpus": "in corpus order",
    "left": "by left neighbour",
    "right": "by right neighbour",
    "form": "by form",
    "source": "by source",
    "sense": "by sense",
    "confidence": "least confident first",
    "like": "most alike first",
    "novel": "least like any known sense first",
    "groups": "in groups of similar uses",
}
FILTER_ADVICE = 'words  "a phrase"  a|b  keep*  -word  form:X  sense:X  FIELD:X  is:starred'
MANY = 200  # more labels than this are written by the worker, so that the screen does not stall


class Concordance(ProjectView):
    TITLE = "Concordance"
    BINDINGS: ClassVar[list[BindingType]] = [
        command("enter", "open", "the whole sentence and its senses", "label"),
        command("slash", "filter", "filter by text, form, sense, field or mark", "filter"),
        command("s", "sort", "the next order", "sort"),
        command("space", "select", "select the line, or unselect it", "select"),
        command("g", "groups", "groups of similar uses", "groups"),
        command("c", "collocates", "what sets each sense apart", "collocates"),
        command("asterisk", "star", "star as an example, or unstar", "star"),
        command("e", "entry", "write the dictionary entry", "entry"),
        command("f", "flag", "flag, or unflag"),
        command("t", "note", "write a note"),
        command("w", "write", "write the lines to a file"),
        command("r", "select_range", "select from the last selected line to ▶", "range"),
        command("a", "select_all", "select all lines or ▶'s group, or none", "all"),
        command("p", "preview", "only the selected lines, or all again"),
        command("x", "not_word", "label as not this word"),
        command("o", "none", "label as none of these"),
        command("u", "undo", "undo your last step", "undo"),
        command("m", "like", "more like the line at ▶", "like this"),
        command("v", "novel", "the uses least like any known sense"),
    ]
    ABOUT = (
        "A sense's key labels the selected lines, or the line at ▶. Shift with ↑↓ or a click selects a range. "
        "Labels are bold; the model's guesses have a percentage."
    )

    def __init__(self, session: Session, word: Word, item: Item | None = None) -> None:
        super().__init__(session)
        self._view, self._start = self.project.view(word), item
        self._choices = choices(self._view)
        self._query = Query(order="corpus" if self._choices else "groups")
        self._listing = Listing([], set(), [])
        self._reading = True
        self._guesses: dict[str, tuple[str, float] | None] = {}
        self._asked: list[str] = []
        self._saving = False
        self._list, self._legend = KeywordList(self._answer), Static(id="legend")

    def compose_body(self) -> ComposeResult:
        yield Panel("", self._list)
        yield self._legend

    def on_mount(self) -> None:
        self._show_legend()
        self._load(self._query)

    @waits
    async def _load(self, query: Query) -> None:
        before, self._query, self._reading = self._query, query, True
        self._list.show([])
        try:
            self._listing = await self.call(tasks.listing, self._view.word, query)
        except WsdError:
            self._query = before
            self._show_listing()
            raise
        self._show_listing()

    def _show_listing(self) -> None:
        lines, cursor, self._reading = self._listing.lines, 0, False
        if self._list.selected:
            self._list.selected &= {line.key for line in lines}
        if self._start and not self._listing.groups:
            cursor = next((n for n, line in enumerate(lines) if line.key == self._start.key), 0)
        self._start = None
        self._list.show(lines, self._listing.groups, cursor)

    @waits
    async def _guess(self, keys: list[str]) -> None:
        self._guesses |= await self.call(tasks.guesses, self._view.word, keys)
        self._list.refresh()

    # Showing

    def update_body(self) -> None:
        when_empty = self.waiting("Reading") if self._reading or self.session.worker_gone else "No line matches."
        if when_empty != self._list.when_empty and not self._list.lines:
            self._list.when_empty = when_empty
            self._list.refresh()
        unknown = [line.key for line in self._list.lines_in_view() if line.key not in self._guesses]
        if unknown and unknown != self._asked:
            self._asked = unknown
            self._guess(unknown)

    def on_keyword_list_changed(self) -> None:
        self.update_view()

    def _show_legend(self) -> None:
        self._choices = choices(self._view)
        each = max(self.app.size.width // max(len(self._choices), 1) - 2, 8)
        legend = Text("  ").join(choice.short[:each] for choice in self._choices)
        self._legend.update(legend or plain(f"No senses yet: {self.key('open')} opens a line, to make one.", "dim"))

    def _answer(self, line: KeywordLine) -> Text:
        label = () if line.key in self._listing.hidden else self._view.label(line.key)
        guess, answer = self._guesses.get(line.key), Text()
        if label:
            answer = label_text(self._view, label, self._choices)
            answer.stylize("bold")
        elif guess:
            answer = Text.assemble(f"{percent(guess[1])} ", label_text(self._view, (guess[0],), self._choices))
            answer.stylize("dim")
        return Text.assemble(marks(self._view.starred(line.key), *self._view.remarks(line.key)), answer)

    def heading(self) -> tuple[Text, Text]:
        order, lines = ORDER_NAMES[self._query.order], self._list
        left = Text.assemble(plain(self._view.word, "bold"), f"  {order}  ", plain(self._query.filter, ACCENT))
        selected = f"{len(lines.selected):,} selected · " if lines.selected else ""
        position = f"{lines.cursor + 1:,} of {counted(len(lines.lines), 'line')}" if lines.lines else ""
        return left, Text(selected + position)

    def footnote(self) -> tuple[Text, Text]:
        here = self._list.here
        if here is None:
            return Text(), Text()
        return Text.assemble(
            plain(here.source, "dim"), " ", plain(self._view.remarks(here.key).note, "magenta")
        ), Text()

    def _keys_meant(self) -> list[str]:
        return sorted(self._list.selected) or ([self._list.here.key] if self._list.here else [])

    # Marking

    def _mark(self, **remarks: Any) -> None:
        self.project.mark(self._view.items(self._keys_meant()), **remarks)
        self._list.refresh()

    def action_star(self) -> None:
        self._mark(star=not all(map(self._view.starred, self._keys_meant())))

    def action_flag(self) -> None:
        self._mark(flag=not all((mine := self._view.mine(key)) and mine.flag for key in self._keys_meant()))

    @waits
    async def action_note(self) -> None:
        keys = self._keys_meant()
        old = mine.note if keys and (mine := self._view.mine(keys[0])) else ""
        note = await self.ask(f"Note on {counted(len(keys), 'line')}", old, "Enter saves it.") if keys else None
        if note is not None:
            self._mark(note=note)

    # Findings

    @waits
    async def action_collocates(self) -> None:
        text = await self.app.push_screen_wait(CollocatesScreen(self.session, self._view.word))
        if text:
            self._load(Query(text, "right"))

    @waits
    async def action_entry(self) -> None:
        await self.write_entry(self._view.word)

    @waits
    async def action_write(self) -> None:
        lines = [line for line in self._list.lines if line.key in self._list.selected] or list(self._list.lines)
        path = await self.ask_file(f"Write {counted(len(lines), 'line')} to", "lines.xlsx", ".xlsx, .csv or .tsv")
        if path:
            self.say(f"Writing {path}…")
            await self.call(Project.write_concordance, self._view.word, replace(self._listing, lines=lines), path, True)
            self.say(f"Wrote {path}.")

    # Labelling

    def on_key(self, event: events.Key) -> None:
        if event.character and event.character in SENSE_KEYS:
            for choice in self._choices:
                if choice.key == event.character:
                    self._label((choice.id,))

    @waits
    async def _label(self, label: Label) -> None:
        keys, word = self._keys_meant(), self._view.word
        if not keys or self._saving:
            return
        if len(keys) > MANY and not self.session.worker_gone:
            self.say(f"Saving {len(keys):,} labels…")
            self._saving = True
            try:
                done = await asyncio.shield(self.call(Project.label_lines, word, keys, label))
            finally:
                self._saving = False
        else:
            done = self.project.label_lines(word, keys, label)
        if not self._list.selected:
            self._list.action_move(1)
        self._changed(f"{done}: {label_text(self._view, label)}. {self.key('undo')} undoes it.")

    def _changed(self, message: str) -> None:
        self.session.reload()
        self._list.selected, self._guesses, self._asked = set(), {}, []
        if self._list.lines is not self._listing.lines:
            self._show_listing()
        self._list.refresh()
        self._show_legend()
        self.say(message)

    def action_not_word(self) -> None:
        self._label(("not-word",))

    def action_none(self) -> None:
        self._label(("none",))

    def action_undo(self) -> None:
        self._changed(f"Undid {self.project.undo()}.")

    def on_keyword_list_double_clicked(self) -> None:
        self.action_open()

    @waits
    async def action_open(self) -> None:
        here, selected = self._list.here, self._list.selected
        if here is None:
            return
        (item,) = self._view.items([here.key if here.key in selected or not selected else min(selected)])
        about = f"A sense for {counted(len(selected) or 1, 'line')}"
        label = await self.app.push_screen_wait(OneSentence(self.session, Question(item), about))
        self._show_legend()
        if label:
            self._label(label)

    # Selecting

    def action_select(self) -> None:
        self._list.switch()

    def action_select_range(self) -> None:
        self._list.select_range()

    def action_select_all(self) -> None:
        here, selected = self._list.here, self._list.selected
        if here is None:
            return
        keys = {line.key for line in self._listing.lines if line.group == here.group} - self._listing.hidden
        self._list.selected = selected - keys if keys <= selected else selected | keys
        self._list.refresh()
        already = sum(1 for key in self._list.selected if self._view.label(key))
        if already:
            self.say(f"{already:,} of these have a label, which a sense's key would replace.")

    def action_preview(self) -> None:
        if self._list.lines is self._listing.lines and self._list.selected:
            self._list.show([line for line in self._listing.lines if line.key in self._list.selected])
        elif not self._reading:
            self._show_listing()

    # Filtering and sorting

    @waits
    async def action_filter(self) -> None:
        text = await self.ask("Filter", self._query.filter, FILTER_ADVICE)
        if text is not None:
            self._load(replace(self._query, filter=text))

    def action_sort(self) -> None:
        order = self._query.order
        following = SORTS[(SORTS.index(order) + 1) % len(SORTS)] if order in SORTS else SORTS[0]
        self._load(replace(self._query, order=following))

    def action_like(self) -> None:
        if self._list.here:
            self._load(replace(self._query, order="like", like=self._list.here.key))

    def action_novel(self) -> None:
        self._load(replace(self._query, order="novel"))

    def action_groups(self) -> None:
        self._load(replace(self._query, order="groups"))
