"""Editing a word's senses."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType

from wsd_tui.domain import Sense, Word, WsdError, counted
from wsd_tui.project import senses
from wsd_tui.tui.dialogs import Picker
from wsd_tui.tui.display import ACCENT, plain, sides
from wsd_tui.tui.menu import ask_sense, choices
from wsd_tui.tui.page import Line, Page, flow, key


class SenseEditor(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("n", "new_sense", "make a new sense", "new"),
        key("r", "rename", "rename the sense at ▶", "rename"),
        key("g", "regloss", "change its gloss", "gloss"),
        key("m", "merge", "merge it into another", "merge"),
        key("p", "split", "split it; its items are asked again", "split"),
        key("x", "retire", "retire it; its items are asked again", "retire"),
        key("u", "undo", "undo your last step", "undo"),
    ]
    HINTS = ("new_sense", "rename", "regloss", "merge", "split", "retire", "undo")
    ABOUT = "Labels, the model, the dashboard and exports follow every step, and each can be undone."

    def __init__(self, word: Word) -> None:
        super().__init__()
        self._word = word

    def heading(self) -> tuple[Text, Text]:
        return Text.assemble(("Senses  ", "dim"), plain(self._word, "bold")), Text()

    def body(self, width: int, height: int) -> Sequence[Line]:
        store = self.session.project.store
        found, ledger = choices(store, self._word), store.ledger(self._word)

        def row(n: int) -> Text:
            left = self.cursor.row(n, Text(f"{found[n].key:1}  ", ACCENT), found[n].text)
            return sides(left, Text(counted(ledger.count(found[n].id), "label"), "dim"), width - 1)

        return [row(n) for n in self.cursor.visible(len(found), height)]

    def _sense(self) -> Sense:
        if not (found := self.session.project.store.senses(self._word)):
            raise WsdError("there is no sense yet; n makes one")
        return found[self.cursor.index]

    def _done(self, message: str) -> None:
        self.session.changed()
        self.say(message)

    @flow
    async def action_new_sense(self) -> None:
        if new := await ask_sense(self, "Name of the new sense"):
            sense = senses.new_sense(self.session.project, self._word, *new)
            self._done(f"Made '{sense.name}'.")

    @flow
    async def action_rename(self) -> None:
        sense = self._sense()
        if (name := await self.ask(f"New name for '{sense.name}'", sense.name)) and name != sense.name:
            senses.edit(self.session.project, self._word, sense.name, name=name)
            self._done(f"'{sense.name}' is now '{name}'.")

    @flow
    async def action_regloss(self) -> None:
        sense = self._sense()
        if (gloss := await self.ask(f"Gloss of '{sense.name}'", sense.gloss)) and gloss != sense.gloss:
            senses.edit(self.session.project, self._word, sense.name, gloss=gloss)
            self._done(f"'{sense.name}' has its new gloss.")

    @flow
    async def action_merge(self) -> None:
        sense = self._sense()
        others = [each for each in choices(self.session.project.store, self._word) if each.id != sense.id]
        picker = Picker(f"Merge '{sense.name}' into", len(others), lambda n, width: others[n].text)
        if (index := await self.app.push_screen_wait(picker)) is not None and (into := others[index].sense):
            senses.merge(self.session.project, self._word, sense.name, into.name)
            self._done(f"'{sense.name}' is now part of '{into.name}'.")

    @flow
    async def action_split(self) -> None:
        sense = self._sense()
        parts: list[tuple[str, str]] = []
        advice = "An empty line ends the list."
        while part := await ask_sense(self, f"Split '{sense.name}': the name of part {len(parts) + 1}", advice):
            parts.append(part)
        if parts and part is not None:
            queued = senses.split(self.session.project, self._word, sense.name, parts)
            self._done(f"Split: {counted(queued, 'item')} to ask again.")

    def action_retire(self) -> None:
        name = self._sense().name
        queued = senses.retire(self.session.project, self._word, name)
        self._done(f"Retired '{name}': {counted(queued, 'item')} to ask again. u undoes it.")

    def action_undo(self) -> None:
        self._done(f"Undid {self.session.project.undo()}.")
