"""The feature workbench: switch plugins for one word, and watch the cross-validated score."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType

from wsd_tui.domain import Item, Word, WsdError
from wsd_tui.metrics.scores import Scores
from wsd_tui.project import workbench
from wsd_tui.tui import explanations
from wsd_tui.tui.dialogs import Reader
from wsd_tui.tui.display import percent, plain, sides
from wsd_tui.tui.page import Line, Page, flow, key


class Workbench(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("space", "switch", "switch the plugin at ▶ on or off", "switch"),
        key("p", "parameters", "try it with other parameters", "parameters"),
        key("enter", "keep", "use these features for this lemma", "keep"),
        key("y", "why", "the item's features, and why its prediction", "why"),
        key("u", "undo", "back to the features in use"),
    ]
    HINTS = ("switch", "parameters", "keep", "why")
    ABOUT = "Scores are five-fold cross-validation on this lemma's labels: good for comparing, not for publishing."

    def __init__(self, word: Word, item: Item | None) -> None:
        super().__init__()
        self._word, self._item = word, item
        self._options: dict[str, str] = {}  # spec: why it cannot be used, if so
        self._kept: tuple[str, ...] = ()
        self._on: tuple[str, ...] = ()
        self._scores: dict[frozenset[str], Scores] = {}

    def on_mount(self) -> None:
        self._begin()

    @flow
    async def _begin(self) -> None:
        self._kept, self._options = await self.call(workbench.options, self._word)
        self.action_undo()

    @flow
    async def _score(self) -> None:
        """The combination first, and then each plugin alone."""
        for specs in [self._on, self._kept, *((spec,) for spec, lacks in self._options.items() if not lacks)]:
            if specs and frozenset(specs) not in self._scores:
                self._scores[frozenset(specs)] = await self.call(workbench.cross_validated, self._word, specs)
                self.redraw()

    def _figure(self, specs: Sequence[str]) -> str:
        scores = self._scores.get(frozenset(specs))
        return f"{percent(scores.accuracy, 1):>6}  F {scores.macro_f1:.3f}" if scores else "…" * bool(specs)

    def heading(self) -> tuple[Text, Text]:
        left = Text.assemble(("Workbench  ", "dim"), plain(self._word, "bold"))
        return left, Text.assemble("combined ", (self._figure(self._on), "bold"))

    def body(self, width: int, height: int) -> Sequence[Line]:
        specs = list(self._options)

        def row(n: int) -> Text:
            lacks = self._options[specs[n]]
            left = self.cursor.row(
                n, "[x] " if specs[n] in self._on else "[ ] ", plain(specs[n], "dim" if lacks else "")
            )
            return sides(
                left, Text("unavailable", "dim") if lacks else Text(self._figure([specs[n]])), min(width - 1, 120)
            )

        header = sides(Text("      plugin"), Text("alone: accuracy, macro F1"), min(width - 1, 120))
        header.stylize("dim")
        return [header, *map(row, self.cursor.visible(len(specs), height - 1))]

    def footnote(self, width: int) -> Text:
        changed = set(self._on) != set(self._kept)
        return plain(f"In use: {self._figure(self._kept)}. Enter keeps the new combination." if changed else "", "dim")

    def _spec(self) -> str:
        if not self._options:
            raise WsdError("the plugins are still being listed")
        return list(self._options)[self.cursor.index]

    def action_switch(self) -> None:
        if lacks := self._options[spec := self._spec()]:
            raise WsdError(lacks)
        self._on = tuple(each for each in self._on if each != spec) if spec in self._on else (*self._on, spec)
        self._score()

    @flow
    async def action_parameters(self) -> None:
        old = self._spec()
        if spec := await self.ask(
            "Plugin and parameters", old, "NAME:KEY=VALUE,KEY=VALUE; docs/features.md lists them."
        ):
            await self.call(workbench.check, self._word, [spec])
            self._options[spec] = ""
            self._on = (*(each for each in self._on if each not in (old, spec)), spec)
            self.cursor.index = list(self._options).index(spec)
            self._score()

    @flow
    async def action_keep(self) -> None:
        await self.call(workbench.keep, self._word, self._on)
        self._kept = self._on
        self.session.project.store.refresh()
        self.session.changed()
        self.say(f"{self._word} now uses these features.")

    def action_undo(self) -> None:
        self._on = self._kept
        self._score()

    @flow
    async def action_why(self) -> None:
        if self._item is None:
            raise WsdError("open the workbench from an item that has a suggestion")
        found = await self.call(workbench.explain, self._item, self._on)
        self.app.push_screen(Reader("Why", explanations.explanation(found)))
