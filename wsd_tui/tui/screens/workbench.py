"""The feature workbench: switch plugins for one word, and watch the cross-validated score."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from wsd_tui.domain import Item, Word, WsdError
from wsd_tui.experiments.workbench import Workbench
from wsd_tui.metrics.scores import Scores
from wsd_tui.render.explanation import explanation
from wsd_tui.render.text import bar, percent, plain
from wsd_tui.session import tasks
from wsd_tui.session.session import Session
from wsd_tui.tui.keymap import command
from wsd_tui.tui.screens.base import ProjectView, waits
from wsd_tui.tui.screens.dialogs import Reader
from wsd_tui.tui.widgets.fitted import Panel
from wsd_tui.tui.widgets.table import Table


class WorkbenchScreen(ProjectView):
    TITLE = "Workbench"
    BINDINGS: ClassVar[list[BindingType]] = [
        command("space", "switch", "switch the plugin on or off", "switch"),
        command("p", "parameters", "try it with other parameters", "parameters"),
        command("enter", "keep", "use these features for this lemma", "keep"),
        command("y", "why", "the item's features, and why its prediction", "why"),
        command("u", "undo", "back to the features in use"),
    ]
    ABOUT = "Scores are five-fold cross-validation on this lemma's labels: good for comparing, not for publishing."

    def __init__(self, session: Session, word: Word, item: Item | None) -> None:
        super().__init__(session)
        self._word, self._item = word, item
        self._plugins: dict[str, str] = {}  # spec: why it cannot be used, if so
        self._kept: tuple[str, ...] = ()
        self._on: tuple[str, ...] = ()
        self._scores: dict[frozenset[str], Scores] = {}
        self._table = Table()

    def compose_body(self) -> ComposeResult:
        yield Panel("Feature plugins, each scored alone", self._table)

    def on_mount(self) -> None:
        self._begin()

    async def _run[T](self, method: Callable[..., T], *arguments: Any) -> T:
        result: T = await self.call(tasks.on_workbench, method, *arguments)
        return result

    @waits
    async def _begin(self) -> None:
        self._kept, self._plugins = await self._run(Workbench.options, self._word)
        self.action_undo()

    @waits
    async def _score(self) -> None:
        """The combination first, and then each plugin alone."""
        for specs in [self._on, self._kept, *((spec,) for spec, lacks in self._plugins.items() if not lacks)]:
            if specs and frozenset(specs) not in self._scores:
                self._scores[frozenset(specs)] = await self._run(Workbench.cross_validated, self._word, specs)
                self.update_view()

    def _figure(self, specs: Sequence[str]) -> str:
        scores = self._scores.get(frozenset(specs))
        return f"{percent(scores.accuracy, 1)}  F {scores.macro_f1:.3f}" if scores else "-"

    def heading(self) -> tuple[Text, Text]:
        left = Text.assemble(("Workbench  ", "dim"), plain(self._word, "bold"))
        return left, Text.assemble("combined ", (self._figure(self._on), "bold"))

    def update_body(self) -> None:
        self._table.show(["*plugin", "", ">accuracy", ">macro F1"], map(self._row, self._plugins))

    def _row(self, spec: str) -> tuple[object, ...]:
        name = f"[x] {spec}" if spec in self._on else f"[ ] {spec}"
        scores = self._scores.get(frozenset([spec]))
        if self._plugins[spec]:
            return plain(name, "dim"), "", Text("unavailable", "dim"), ""
        if scores is None:
            return name, "", "-", "-"
        drawn = Text(bar(scores.accuracy or 0, 40 if self.has_class("-wide") else 0), "green")
        return name, drawn, percent(scores.accuracy, 1), f"{scores.macro_f1:.3f}"

    def footnote(self) -> tuple[Text, Text]:
        note = "" if self._plugins else self.waiting("Listing the plugins")
        if set(self._on) != set(self._kept):
            note = f"In use: {self._figure(self._kept)}; {self.key('keep')} keeps the new combination."
        return plain(note, "dim"), Text()

    def _spec(self) -> str:
        if not self._plugins:
            raise WsdError("the plugins are still being listed")
        return list(self._plugins)[self._table.cursor_row]

    def on_table_double_clicked(self) -> None:
        with self.reporting():
            self.action_switch()

    def action_switch(self) -> None:
        spec = self._spec()
        if self._plugins[spec]:
            raise WsdError(self._plugins[spec])
        self._on = tuple(each for each in self._on if each != spec) if spec in self._on else (*self._on, spec)
        self._score()

    @waits
    async def action_parameters(self) -> None:
        old = self._spec()
        spec = await self.ask("Plugin and parameters", old, "NAME:KEY=VALUE,KEY=VALUE; docs/features.md lists them.")
        if spec:
            await self._run(Workbench.check, self._word, [spec])
            self._plugins[spec] = ""
            self._on = (*(each for each in self._on if each not in (old, spec)), spec)
            self.update_view()
            self._table.move_cursor(row=list(self._plugins).index(spec))
            self._score()

    @waits
    async def action_keep(self) -> None:
        await self._run(Workbench.keep, self._word, self._on)
        self._kept = self._on
        self.session.reload()
        self.say(f"{self._word} now uses these features.")

    def action_undo(self) -> None:
        self._on = self._kept
        self._score()

    @waits
    async def action_why(self) -> None:
        if self._item is None:
            raise WsdError("open the workbench from an item that has a suggestion")
        found = await self._run(Workbench.explain, self._item, self._on)
        self.app.push_screen(Reader("Why", explanation(found)))
