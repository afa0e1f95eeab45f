"""The guided start: a few questions, the word's forms, and on to the annotator."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Static

from wsd_tui.domain import WsdError, progress_text, some
from wsd_tui.render.text import cut, plain
from wsd_tui.session.guided_start import Form, GuidedStart
from wsd_tui.tui.keymap import command
from wsd_tui.tui.screens.base import View, waits
from wsd_tui.tui.widgets.fitted import Panel
from wsd_tui.tui.widgets.table import Table

QUESTIONS = (
    ("Language", "Which language is your text in?", "en, de, fr and so on."),
    ("Lemma", "Which word or words?", "Dictionary forms, with .n, .v, .a or .r if you like: bank.n, line."),
    (
        "Senses",
        "Where do its senses come from?",
        "wordnet, a CSV or xlsx file, names with commas, or none: make them as you go.",
    ),
    ("Text", "Where is your text?", "A file or a folder."),
)


class Guide(View):
    BINDINGS: ClassVar[list[BindingType]] = [
        command("enter", "begin", "make the project and start annotating", "start annotating"),
        command("space", "switch", "leave the form out, or take it back", "keep or remove"),
        command("n", "add_form", "add a form", "add a form"),
    ]

    def __init__(self, start: GuidedStart) -> None:
        super().__init__({})
        self._start = start
        self._answers: dict[str, str] = {}
        self._forms: list[Form] = []
        self._busy = ""
        self._summary, self._table = Static(id="answers"), Table()
        self._panel = Panel("The forms that were found", self._table)

    def compose_body(self) -> ComposeResult:
        yield self._summary
        yield self._panel

    def on_mount(self) -> None:
        self._interview()

    def heading(self) -> tuple[Text, Text]:
        return Text.assemble(("wsd-tui  ", "dim"), ("A new project", "bold")), plain(self._start.folder, "dim")

    def footnote(self) -> tuple[Text, Text]:
        return plain(self._busy, "dim"), Text()

    def update_body(self) -> None:
        start = self._start
        lines = [Text.assemble(cut(name, 10, "dim"), plain(value)) for name, value in self._answers.items()]
        if self._forms and start.left_out:
            names = some((Path(each.partition(": ")[0]).name for each in start.left_out), 3)
            lines.append(plain(f"Not read, unless saved as plain text: {names}", "bold red"))
        if self._forms and start.unfound():
            lines.append(plain(f"No use found: {some(start.unfound())}", "bold red"))
        self._summary.update(Text("\n").join(lines) or Text("Four questions, and you can start labelling."))
        self._panel.visible = bool(self._forms)
        if not self._busy:
            rows = (("[ ]" if form in start.removed else "[x]", *form, f"{start.hits[form]:,}") for form in self._forms)
            self._table.show(["", "lemma", "*form", ">hits"], rows)

    async def _patiently(self, what: str, work: Callable[[], None]) -> None:
        def progress(doing: str, done: int, total: int | None) -> None:
            self._busy = progress_text(doing, done, total)
            self.app.call_from_thread(self.update_view)

        self._start.progress, self._busy = progress, f"{what}…"
        self.update_view()
        try:
            await asyncio.to_thread(work)
        finally:
            self._busy = ""

    @waits
    async def _interview(self) -> None:
        """Each question is asked until its answer is usable. Escape goes back by one."""
        start, place, problem = self._start, 0, ""
        takers = (start.set_language, start.set_lemmas, start.set_senses, start.set_text)
        typed = {"Language": "en"}
        while 0 <= place < len(QUESTIONS):
            name, question, advice = QUESTIONS[place]
            default = "wordnet" if name == "Senses" and start.language == "en" else ""
            answer = await self.ask(question, typed.get(name, default), problem or f"{advice} Escape goes back.")
            if answer is None:
                place, problem = place - 1, ""
            else:
                typed[name] = answer
                try:
                    await self._patiently("Reading", partial(takers[place], answer))
                    place, problem = place + 1, ""
                except (WsdError, OSError) as error:
                    problem = f"! {error}"
            self._answers = {name: typed[name] or "none yet" for name, *_ in QUESTIONS[: max(place, 0)]}
            self.update_view()
        if place < 0:
            self.app.exit()
        else:
            self._list_forms()

    def _list_forms(self) -> None:
        hits = self._start.hits
        self._forms = sorted(hits, key=lambda form: (form[0], -hits[form]))
        self.update_view()
        self._table.focus()

    def _here(self) -> Form | None:
        return self._forms[self._table.cursor_row] if self._forms and not self._busy else None

    def on_table_double_clicked(self) -> None:
        with self.reporting():
            self.action_switch()

    def action_switch(self) -> None:
        form = self._here()
        if form:
            self._start.removed ^= {form}

    @waits
    async def action_add_form(self) -> None:
        here = self._here()
        form = await self.ask("Another form; ... marks a gap, as in 'bringt ... um'") if here else None
        if here and form:
            await self._patiently("Searching", partial(self._start.add_form, here[0], form))
            self._list_forms()

    def action_begin(self) -> None:
        if self._here():
            self._create()

    @waits
    async def _create(self) -> None:
        await self._patiently("Making the project", self._start.create)
        self.app.exit(True)

    def action_back(self) -> None:
        self.app.exit()
