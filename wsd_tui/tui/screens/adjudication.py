"""Settling disagreements. The original judgements stay."""

from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType

from wsd_tui.annotation.team import Dispute
from wsd_tui.annotation.word_view import WordView
from wsd_tui.domain import Label, counted
from wsd_tui.engine.question import Question
from wsd_tui.render.text import plain
from wsd_tui.session.session import Session
from wsd_tui.tui.keymap import command
from wsd_tui.tui.screens.sentence import SentenceScreen


class Adjudication(SentenceScreen):
    TITLE = "Adjudication"
    BINDINGS: ClassVar[list[BindingType]] = [
        command("s", "skip", "leave it for later", "skip"),
        command("v", "reveal", "also overlap items that you have not labelled"),
        command("u", "undo", "undo your last step", "undo"),
    ]
    ABOUT = "A sense's key rules for it. The ruling trains the model; everyone's own judgement stays."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._disputes: list[Dispute] = []
        self._later: dict[str, int] = {}  # skipped items, in that order
        self._revealed, self._hidden = False, 0
        self._look()

    def _look(self) -> None:
        found = self.project.disputes()
        hidden = set() if self._revealed else self.session.hidden()
        shown = [each for each in found if each.item.key not in hidden]
        self._disputes = sorted(shown, key=lambda each: self._later.get(each.item.key, 0))
        self._hidden = len(found) - len(shown)

    def question(self) -> Question | None:
        return Question(self._disputes[0].item) if self._disputes else None

    def heading(self) -> tuple[Text, Text]:
        left = Text.assemble(("Adjudication  ", "dim"), plain(self.item.word if self.item else "", "bold"))
        return left, Text(counted(len(self._disputes), "disagreement"))

    def without_item(self) -> str:
        if not self._hidden:
            return "No disagreement is waiting."
        return (
            f"Hidden: {counted(self._hidden, 'disagreement')} on overlap items that you have not labelled.\n"
            f"Label those first, or press {self.key('reveal')} if you only adjudicate."
        )

    def aside(self, view: WordView, class_id: str) -> str:
        return ", ".join(sorted(who for who, label in self._disputes[0].answers.items() if class_id in label))

    def footnote(self) -> tuple[Text, Text]:
        if self.item is None or self.menu.marks is not None:
            return super().footnote()
        notes = self.project.view(self.item.word).notes(self.item.key)
        return plain("; ".join(f"{who}: {note}" for who, note in notes.items()), "magenta"), Text()

    def choose(self, label: Label) -> None:
        if self.item:
            self.session.rule(self.item, label)
            self._look()

    def action_skip(self) -> None:
        if self.item:
            self._later[self.item.key] = max(self._later.values(), default=0) + 1
        self._look()

    def action_reveal(self) -> None:
        self._revealed = True
        self._look()

    def action_undo(self) -> None:
        step = self.project.undo()
        self.session.changed()
        self._look()
        self.say(f"Undid {step}.")
