"""What stands beside the annotator's sentence in a wide window."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.geometry import Size

from wsd_tui.domain import Item
from wsd_tui.engine.status import Status, WordFacts
from wsd_tui.render.text import plain, sides, snippet
from wsd_tui.tui.choices import Choice
from wsd_tui.tui.widgets.fitted import Fitted, Panel, curve, paragraphs, shares


def answer_row(item: Item, answer: Text, width: int) -> Text:
    answer = answer.copy()
    answer.truncate(min(width // 4, 28), overflow="ellipsis", pad=True)
    return sides(snippet(item, max((width - answer.cell_len - 8) // 2, 0)), answer, width)


def _answers(size: Size, answers: Sequence[tuple[Item, Text]]) -> Text:
    return Text("\n").join(answer_row(item, answer, size.width) for item, answer in answers[: size.height])


class Sidebar(Vertical):
    def __init__(self) -> None:
        super().__init__(id="side")
        self._curve, self._advice, self._shares, self._answers = Fitted(), Fitted("advice"), Fitted(), Fitted()

    def compose(self) -> ComposeResult:
        yield Panel("Accuracy", self._curve, self._advice, id="accuracy-panel")
        yield Panel("In the corpus", self._shares, id="shares-panel")
        yield Panel("Your last answers", self._answers)

    def show_status(self, status: Status | None) -> None:
        self._curve.show(curve, status)
        if status:
            verdict = "You can stop: " if status.advice.stop else "Go on: "
            self._advice.show(paragraphs, Text.assemble((verdict, "bold"), plain(status.advice.reason)))

    def show_shares(self, facts: WordFacts | None, menu: Sequence[Choice], *, blind: bool) -> None:
        if blind:
            self._shares.show(paragraphs, Text("Hidden, so that nothing hints at this item's answer.", "dim"))
        elif facts:
            self._shares.show(shares, facts, menu)
        else:
            self._shares.show(paragraphs, Text("Not estimated yet." if menu else "", "dim"))

    def show_answers(self, answers: Sequence[tuple[Item, Text]]) -> None:
        self._answers.show(_answers, answers)
