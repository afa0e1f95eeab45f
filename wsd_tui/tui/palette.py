"""What the command palette offers: the screen's commands, and the project's lemmas."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from textual.app import SystemCommand
from textual.command import Hit, Hits, Provider
from textual.content import Content

from wsd_tui.domain import Word, printable
from wsd_tui.tui.keymap import commands_of
from wsd_tui.tui.screens.base import View

MOST_LEMMAS = 30


def commands(view: View) -> Iterator[SystemCommand]:
    for name, binding in commands_of(type(view)).items():
        if name != "commands":
            title = binding.tooltip[0].upper() + binding.tooltip[1:]
            run = partial(view.app.run_action, binding.action, view)
            yield SystemCommand(title, f"{name}, on the key {view.key(name)}", run)


def lemma_provider(words: Callable[[], Sequence[Word]], annotate: Callable[[Word], object]) -> type[Provider]:
    class Lemmas(Provider):
        async def search(self, query: str) -> Hits:
            typed = query.casefold().removeprefix("annotate ").strip()
            found = sorted((word for word in words() if typed in str(word).casefold()), key=lambda w: len(w.lemma))
            for word in islice(found, MOST_LEMMAS):
                score = 100 * len(typed) / len(word.lemma)
                text = printable(f"Annotate {word}")
                yield Hit(score, Content(text), partial(annotate, word), text)

    return Lemmas
