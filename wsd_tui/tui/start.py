"""The guided start: a few questions, the word's forms, and on to the annotator."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar, TypeVar

from rich.text import Text
from textual.binding import BindingType

from wsd_tui.domain import WsdError, progress_text
from wsd_tui.project.starting import Form, Start
from wsd_tui.project.workspace import some
from wsd_tui.tui.app import Shell
from wsd_tui.tui.display import ACCENT, cut, plain
from wsd_tui.tui.page import Line, Page, flow, key

T = TypeVar("T")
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


class Guide(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "begin", "make the project and start annotating", "start annotating"),
        key("space", "switch", "leave the form at ▶ out, or take it back", "keep or remove"),
        key("n", "add_form", "add a form", "add a form"),
    ]
    HINTS = ("begin", "switch", "add_form")

    def __init__(self, start: Start) -> None:
        super().__init__()
        self._start = start
        self._answers: dict[str, str] = {}
        self._forms: list[Form] | None = None
        self._busy = ""

    def on_mount(self) -> None:
        self._interview()

    def heading(self) -> tuple[Text, Text]:
        return Text.assemble(("wsd-tui  ", "dim"), ("A new project", "bold")), plain(self._start.folder, "dim")

    def hints(self) -> list[tuple[str, str]]:
        return super().hints() if self._forms is not None else []

    def footnote(self, width: int) -> Text:
        return plain(self._busy, "dim")

    def body(self, width: int, height: int) -> Sequence[Line]:
        lines = [Text.assemble("  ", cut(name, 10, "dim"), plain(value)) for name, value in self._answers.items()]
        if self._forms is None:
            return lines or [Text("  Four questions, and you can start labelling.")]
        if left_out := self._start.left_out:
            names = some((Path(each.partition(": ")[0]).name for each in left_out), 3)
            lines.append(plain(f"  Not read, unless saved as plain text: {names}", "bold red"))
        if unfound := self._start.unfound():
            lines.append(plain(f"  No use found: {some(unfound)}", "bold red"))
        lines += [Text(), Text.assemble("      ", cut("lemma", 22), cut("form", 30), "   hits", style=ACCENT)]
        for n in self.cursor.visible(len(self._forms), height - len(lines)):
            word, text = form = self._forms[n]
            box = "[ ] " if form in self._start.removed else "[x] "
            lines.append(self.cursor.row(n, box, cut(str(word), 22), cut(text, 30), f"{self._start.hits[form]:>7,}"))
        return lines

    async def _patiently(self, what: str, work: Callable[[], T]) -> T:
        def progress(doing: str, done: int, total: int | None) -> None:
            self._busy = progress_text(doing, done, total)
            self.app.call_from_thread(self.redraw)

        self._start.progress, self._busy = progress, f"{what}…"
        self.redraw()
        try:
            return await asyncio.to_thread(work)
        finally:
            self._busy = ""

    @flow
    async def _interview(self) -> None:
        """Each question is asked until its answer is usable. Escape goes back by one."""
        start, place, problem = self._start, 0, ""
        takers = (start.set_language, start.set_lemmas, start.set_senses, start.set_text)
        typed = {"Language": "en"}
        while 0 <= place < len(QUESTIONS):
            name, question, advice = QUESTIONS[place]
            value = typed.get(name, "wordnet" * (name == "Senses" and start.language == "en"))
            answer = await self.ask(question, value, problem or f"{advice} Escape goes back.")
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
            self.redraw()
        if place < 0:
            self.app.exit()
        self._list_forms()

    def _list_forms(self) -> None:
        hits = self._start.hits
        self._forms = sorted(hits, key=lambda form: (form[0], -hits[form]))

    def _here(self) -> Form | None:
        return self._forms[self.cursor.index] if self._forms and not self._busy else None

    def action_switch(self) -> None:
        if form := self._here():
            self._start.removed ^= {form}

    @flow
    async def action_add_form(self) -> None:
        if (here := self._here()) and (form := await self.ask("Another form; ... marks a gap, as in 'bringt ... um'")):
            await self._patiently("Searching", lambda: self._start.add_form(here[0], form))
            self._list_forms()

    def action_begin(self) -> None:
        if self._here():
            self._create()

    @flow
    async def _create(self) -> None:
        self.app.exit(await self._patiently("Making the project", self._start.create))

    def action_back(self) -> None:
        self.app.exit()


class GuidedStart(Shell):
    def __init__(self, start: Start) -> None:
        super().__init__()
        self._start = start

    def get_default_screen(self) -> Guide:
        return Guide(self._start)
