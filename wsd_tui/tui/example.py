"""A typed sentence: tagged on the spot, and kept as a labelled example if the person gives it a sense."""

from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType

from wsd_tui.domain import Label, Word
from wsd_tui.project import labelling
from wsd_tui.tui.display import plain
from wsd_tui.tui.menu import MenuPage
from wsd_tui.tui.page import flow, key


class Example(MenuPage):
    BINDINGS: ClassVar[list[BindingType]] = [key("i", "example", "type another sentence", "another")]
    HINTS = ("accept", "example", "new_sense")
    ABOUT = "The bars are the model's answer. A sense's key keeps the sentence as a labelled example."

    def __init__(self, word: Word) -> None:
        super().__init__()
        self._word = word

    def on_mount(self) -> None:
        self.action_example()

    def heading(self) -> tuple[Text, Text]:
        return Text.assemble(("Your sentence  ", "dim"), plain(self._word, "bold")), Text()

    def footnote(self, width: int) -> Text:
        return super().footnote(width) or Text(
            "A sense's key keeps it as an example; q drops it." * bool(self.item), "dim"
        )

    @flow
    async def action_example(self) -> None:
        if not (text := await self.ask(f"A sentence with {self._word.lemma}")):
            self.dismiss(None)
            return
        question = await self.call(labelling.typed_question, self._word, text)
        self.present(question.item, question.probabilities, question.suggestion)

    def choose(self, label: Label) -> None:
        if self.item:
            labelling.add_example(self.session.project, self.item, label)
            self.session.last = self.item, label
            self.dismiss(None)
