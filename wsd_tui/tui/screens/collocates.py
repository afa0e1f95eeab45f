"""What sets each sense apart."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from wsd_tui.domain import Word
from wsd_tui.lexicography.collocates import Collocates
from wsd_tui.project.project import Project
from wsd_tui.render import findings
from wsd_tui.render.text import plain
from wsd_tui.session.session import Session
from wsd_tui.tui.choices import by_sense_name, choices
from wsd_tui.tui.keymap import command
from wsd_tui.tui.screens.base import ProjectView, waits
from wsd_tui.tui.widgets.fitted import Panel
from wsd_tui.tui.widgets.table import Table

EACH = 12  # collocates of a sense


class CollocatesScreen(ProjectView):
    """It gives the filter that finds the chosen collocate's lines, or None."""

    TITLE = "Collocates"
    BINDINGS: ClassVar[list[BindingType]] = [command("enter", "open", "show its lines in the concordance", "lines")]
    ABOUT = f"Each sense against the word's other senses. ~ is the word itself. {findings.ABOUT_COLLOCATES}"

    def __init__(self, session: Session, word: Word) -> None:
        super().__init__(session)
        self._word, self._table = word, Table()
        self._found: Collocates | None = None
        self._filters: list[str] = []

    def compose_body(self) -> ComposeResult:
        yield Panel("", self._table)

    @waits
    async def on_mount(self) -> None:
        async for found in self.ever_fuller(Project.collocates, self._word, EACH):
            self._show(found)

    def _show(self, found: Collocates) -> None:
        self._found, self._filters, rows = found, [], []
        menu = by_sense_name(choices(self.project.view(self._word)))
        for name in filter(menu.__contains__, found.senses):
            for each in found.senses[name]:
                rows.append((menu[name].short[:16], *findings.collocate_row(each)))
                self._filters.append(f'sense:"{name}" with:"{each.text}"')
        self._table.show(["sense", f"*{findings.COLLOCATE_COLUMNS[0]}", *findings.COLLOCATE_COLUMNS[1:]], rows)
        self.update_view()

    def heading(self) -> tuple[Text, Text]:
        found, state = self._found, self.waiting("Reading")
        if found:
            state = f"{found.read:,} lines" if found.whole else f"a sample of {found.read:,} · {state}"
        return Text.assemble(("Collocates  ", "dim"), plain(self._word, "bold")), plain(state, "dim")

    def footnote(self) -> tuple[Text, Text]:
        nothing = self._found is not None and self._found.whole and not self._filters
        return Text(findings.NO_COLLOCATES if nothing else findings.ABOUT_COLLOCATES, "dim"), Text()

    def on_table_double_clicked(self) -> None:
        self.action_open()

    def action_open(self) -> None:
        if self._filters:
            self.dismiss(self._filters[self._table.cursor_row])
