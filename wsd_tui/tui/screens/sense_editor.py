"""Editing a word's senses."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from wsd_tui.domain import Sense, Word, WsdError, counted, some
from wsd_tui.render.text import ACCENT, plain
from wsd_tui.session.session import Session
from wsd_tui.tui.choices import choices
from wsd_tui.tui.keymap import command
from wsd_tui.tui.screens.base import ProjectView, waits
from wsd_tui.tui.screens.dialogs import Picker
from wsd_tui.tui.screens.sentence import sense_details
from wsd_tui.tui.widgets.fitted import Fitted, Panel, paragraphs
from wsd_tui.tui.widgets.table import Table


class SenseEditor(ProjectView):
    TITLE = "Senses"
    BINDINGS: ClassVar[list[BindingType]] = [
        command("n", "new_sense", "make a new sense", "new"),
        command("r", "rename", "rename the sense", "rename"),
        command("g", "regloss", "change its gloss", "gloss"),
        command("m", "merge", "merge it into another", "merge"),
        command("p", "split", "split it; its items are asked again", "split"),
        command("x", "retire", "retire it, or all that are selected", "retire"),
        command("space", "select", "select it, to retire many at once"),
        command("a", "select_unused", "select all that have no label"),
        command("u", "undo", "undo your last step", "undo"),
    ]
    ABOUT = "Labels, the model, the dashboard and exports follow every step, and each can be undone."

    def __init__(self, session: Session, word: Word) -> None:
        super().__init__(session)
        self._word, self._view = word, self.project.view(word)
        self._selected: set[str] = set()
        self._table, self._detail = Table(), Fitted()

    def compose_body(self) -> ComposeResult:
        yield Panel("", self._table)
        yield Panel("Gloss and examples", self._detail, id="detail-panel")

    def heading(self) -> tuple[Text, Text]:
        selected = f"{len(self._selected)} selected · " if self._selected else ""
        left = Text.assemble(("Senses  ", "dim"), plain(self._word, "bold"))
        return left, Text(selected + counted(len(self._view.menu()), "sense"))

    def footnote(self) -> tuple[Text, Text]:
        steps = {"select": "selects a sense", "select-unused": "selects all unused ones", "retire": "retires them"}
        hints = (Text.assemble(plain(self.key(name), ACCENT), (f" {what}", "dim")) for name, what in steps.items())
        return Text("  ").join(hints), Text()

    def update_body(self) -> None:
        found = choices(self._view)
        rows = [
            (Text.assemble("● " if c.id in self._selected else "  ", c.badge), c.text, self._view.count(c.id))
            for c in found
        ]
        self._table.show(["key", "*sense", ">labels"], rows)
        if found:
            choice = found[min(self._table.cursor_row, len(found) - 1)]
            uses = self._view.my_uses(choice.id, 12)
            self._detail.show(paragraphs, *sense_details(choice, uses, "Your latest uses of it"))
        else:
            self._detail.show(paragraphs, plain(f"No senses yet: {self.key('new-sense')} makes one.", "dim"))

    def on_data_table_row_highlighted(self) -> None:
        self.update_view()

    def _sense(self) -> Sense:
        menu = self._view.menu()
        if not menu:
            raise WsdError(f"there is no sense yet; {self.key('new-sense')} makes one")
        return menu[min(self._table.cursor_row, len(menu) - 1)].sense

    def _done(self, message: str) -> None:
        self._selected = set()
        self.session.changed()
        self.say(message)

    @waits
    async def action_new_sense(self) -> None:
        new = await self.ask_sense("Name of the new sense")
        if new and any(new):
            self._done(f"Made '{self.project.edit_senses.add(self._word, *new).name}'.")

    @waits
    async def action_rename(self) -> None:
        sense = self._sense()
        name = await self.ask(f"New name for '{sense.name}'", sense.name)
        if name and name != sense.name:
            self.project.edit_senses.rename(self._word, sense.name, name)
            self._done(f"'{sense.name}' is now '{name}'.")

    @waits
    async def action_regloss(self) -> None:
        sense = self._sense()
        gloss = await self.ask(f"Gloss of '{sense.name}'", sense.gloss)
        if gloss and gloss != sense.gloss:
            self.project.edit_senses.regloss(self._word, sense.name, gloss)
            self._done(f"'{sense.name}' has its new gloss.")

    @waits
    async def action_merge(self) -> None:
        sense = self._sense()
        others = [choice for choice in choices(self._view) if choice.id != sense.id]
        rows = [Text.assemble(choice.badge, "  ", choice.text) for choice in others]
        picker = Picker(f"Merge '{sense.name}' into", [row.plain for row in rows], lambda n, width: rows[n])
        index = await self.app.push_screen_wait(picker)
        into = None if index is None else others[index].sense
        if into:
            self.project.edit_senses.merge(self._word, sense.name, into.name)
            self._done(f"'{sense.name}' is now part of '{into.name}'.")

    @waits
    async def action_split(self) -> None:
        sense = self._sense()
        parts: list[tuple[str, str]] = []
        while True:
            question = f"Split '{sense.name}': the name of part {len(parts) + 1}"
            part = await self.ask_sense(question, "An empty line ends the list.")
            if part is None:
                return
            if not any(part):
                break
            parts.append(part)
        if parts:
            queued = self.project.edit_senses.split(self._word, sense.name, parts)
            self._done(f"Split: {counted(queued, 'item')} to ask again.")

    def action_select(self) -> None:
        self._selected ^= {self._sense().id}
        self._table.action_cursor_down()

    def action_select_unused(self) -> None:
        unused = {sense.id for sense, _ in self._view.menu() if not self._view.count(sense.id)}
        self._selected = set() if unused == self._selected else unused

    def action_retire(self) -> None:
        names = [sense.name for sense, _ in self._view.menu() if sense.id in self._selected] or [self._sense().name]
        queued = self.project.edit_senses.retire(self._word, *names)
        self._done(f"Retired {some(names, 3)}: {counted(queued, 'item')} to ask again. {self.key('undo')} undoes it.")

    def action_undo(self) -> None:
        self._done(f"Undid {self.project.undo()}.")
