"""A word's senses as every screen shows them: each with its key and its colour, which it keeps for good."""

from collections.abc import Iterable
from typing import NamedTuple

from rich.text import Text

from wsd_tui.annotation.word_view import WordView
from wsd_tui.domain import Label, Sense
from wsd_tui.render.text import OUTCOME_NAMES, described, plain
from wsd_tui.tui.keymap import SENSE_KEYS

# Mid-tones, which can be read on a dark and on a light theme.
COLOURS = ("#3d9be9", "#e0802b", "#35a86b", "#d962a8", "#9a7be6", "#21a6ad", "#b8981c", "#e06060", "#7f9f2e", "#b07f62")
OUTCOME_COLOUR = "#8791a8"


class Choice(NamedTuple):
    id: str
    key: str
    colour: str
    text: Text
    sense: Sense | None = None  # None for an outcome, such as "not this word"

    @property
    def badge(self) -> Text:
        return Text(f"{self.key:1}", f"bold {self.colour}")

    @property
    def short(self) -> Text:
        """Its key and a few words. A name such as "2a" would read as another key, so the gloss stands in."""
        name, gloss = (self.sense.title, self.sense.gloss) if self.sense else (self.text.plain, "")
        return plain(f"{self.key} {gloss if gloss and not name[:1].isalpha() else name}".strip(), self.colour)


def choices(view: WordView) -> list[Choice]:
    found = []
    for sense, number in view.menu():
        text = (
            described(sense)
            if view.word.pos or not sense.pos
            else Text.assemble((f"{sense.pos} ", "dim"), described(sense))
        )
        found.append(Choice(sense.id, SENSE_KEYS[number : number + 1], COLOURS[number % len(COLOURS)], text, sense))
    return found


def by_sense_name(menu: Iterable[Choice]) -> dict[str, Choice]:
    """The status knows senses by their names, and may list "none of these" among them."""
    named = {choice.sense.name: choice for choice in menu if choice.sense}
    named.setdefault("none", Choice("none", "o", OUTCOME_COLOUR, plain(OUTCOME_NAMES["none"])))
    return named


def label_text(view: WordView, label: Label, menu: list[Choice] | None = None) -> Text:
    """A label as its keys and names."""
    known = {choice.id: choice for choice in menu or choices(view) if choice.id in label}
    parts = (
        known[each].short if each in known else plain(OUTCOME_NAMES.get(each) or view.name(each)) for each in label
    )
    return Text(" + ").join(parts)
