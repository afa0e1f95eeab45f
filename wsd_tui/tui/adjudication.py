"""Settling disagreements. The original judgements stay."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec.structs import replace
from rich.text import Text
from textual.binding import BindingType

from wsd_tui.domain import Label
from wsd_tui.project import labelling, team
from wsd_tui.tui.display import plain
from wsd_tui.tui.menu import MenuPage
from wsd_tui.tui.page import Line, key


class Adjudication(MenuPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("s", "skip", "leave it for later", "skip"),
        key("u", "undo", "undo your last step", "undo"),
    ]
    HINTS = ("skip", "undo", "not_word", "several")
    ABOUT = "A sense's key rules for it. The ruling trains the model; everyone's own judgement stays."

    def __init__(self) -> None:
        super().__init__()
        self._disputes: list[team.Dispute] = []

    def on_mount(self) -> None:
        self.session.project.store.refresh()
        self._show(team.disputes(self.session.project))

    def _show(self, disputes: list[team.Dispute]) -> None:
        self._disputes = disputes
        self.present(disputes[0].item if disputes else None, {}, None)
        self.redraw()

    def heading(self) -> tuple[Text, Text]:
        left = Text.assemble(("Adjudication  ", "dim"), plain(self.item.word if self.item else "", "bold"))
        return left, Text(f"{len(self._disputes):,} disagreements")

    def body(self, width: int, height: int) -> Sequence[Line]:
        return super().body(width, height) or [Text(), Text("  No disagreement is waiting.")]

    def aside(self, class_id: str) -> str:
        return ", ".join(sorted(who for who, label in self._disputes[0].answers.items() if class_id in label))

    def footnote(self, width: int) -> Text:
        said = self.session.project.store.ledger(self.item.word).judgements[self.item.key] if self.item else {}
        notes = "; ".join(f"{who}: {event.judgement.note}" for who, event in said.items() if event.judgement.note)
        return super().footnote(width) or plain(notes, "magenta")

    def choose(self, label: Label) -> None:
        if item := self.item:
            project = self.session.project
            project.record([replace(labelling.judged(project, item.word, item.key, label, "search"), ruling=True)])
            self.session.want()
            self._show(self._disputes[1:])

    def action_skip(self) -> None:
        self._show([*self._disputes[1:], *self._disputes[:1]])

    def action_undo(self) -> None:
        self.say(f"Undid {labelling.described(labelling.undo(self.session.project))}.")
        self._show(team.disputes(self.session.project))
