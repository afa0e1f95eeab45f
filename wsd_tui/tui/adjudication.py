"""Settling disagreements. The original judgements stay."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec.structs import replace
from rich.text import Text
from textual.binding import BindingType

from wsd_tui.domain import Label, counted
from wsd_tui.project import labelling, team
from wsd_tui.tui.display import plain
from wsd_tui.tui.menu import MenuPage
from wsd_tui.tui.page import Line, key


class Adjudication(MenuPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("s", "skip", "leave it for later", "skip"),
        key("v", "reveal", "also overlap items that you have not labelled"),
        key("u", "undo", "undo your last step", "undo"),
    ]
    HINTS = ("skip", "undo", "not_word", "several")
    ABOUT = "A sense's key rules for it. The ruling trains the model; everyone's own judgement stays."

    def __init__(self) -> None:
        super().__init__()
        self._disputes: list[team.Dispute] = []
        self._later: dict[str, int] = {}  # skipped items, in that order
        self._blind, self._hidden = True, 0

    def on_mount(self) -> None:
        self._look()

    def _look(self) -> None:
        project = self.session.project
        project.store.refresh()
        found, hidden = team.disputes(project), team.hidden(project) if self._blind else set()
        shown = [each for each in found if each.item.key not in hidden]
        self._disputes = sorted(shown, key=lambda each: self._later.get(each.item.key, 0))
        self._hidden = len(found) - len(shown)
        self.present(self._disputes[0].item if shown else None, {}, None)
        self.redraw()

    def heading(self) -> tuple[Text, Text]:
        left = Text.assemble(("Adjudication  ", "dim"), plain(self.item.word if self.item else "", "bold"))
        return left, Text(counted(len(self._disputes), "disagreement"))

    def body(self, width: int, height: int) -> Sequence[Line]:
        if self.item or not self._hidden:
            return super().body(width, height) or [Text(), Text("  No disagreement is waiting.")]
        return [
            Text(),
            Text(f"  Hidden: {counted(self._hidden, 'disagreement')} on overlap items that you have not labelled."),
            Text("  Label those first, or press v if you only adjudicate."),
        ]

    def aside(self, class_id: str) -> str:
        return ", ".join(sorted(who for who, label in self._disputes[0].answers.items() if class_id in label))

    def footnote(self, width: int) -> Text:
        said = self.session.project.store.ledger(self.item.word).remarks.get(self.item.key, {}) if self.item else {}
        notes = "; ".join(f"{who}: {remarks.note}" for who, remarks in said.items() if remarks.note)
        return super().footnote(width) or plain(notes, "magenta")

    def choose(self, label: Label) -> None:
        if item := self.item:
            project = self.session.project
            project.record([replace(labelling.judged(project, item.word, item.key, label, "search"), ruling=True)])
            self.session.want()
            self._look()

    def action_skip(self) -> None:
        if self.item:
            self._later[self.item.key] = max(self._later.values(), default=0) + 1
        self._look()

    def action_reveal(self) -> None:
        self._blind = False
        self._look()

    def action_undo(self) -> None:
        self.say(f"Undid {self.session.project.undo()}.")
        self._look()
