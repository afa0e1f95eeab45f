"""The two applications: the annotator with its other screens, and the guided start."""

import gc
import os
from collections.abc import Iterable
from typing import Any, ClassVar

from textual import events
from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.command import CommandPalette
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Input

from wsd_tui.domain import Word, WsdError
from wsd_tui.session.guided_start import GuidedStart
from wsd_tui.session.messages import News, Problem
from wsd_tui.session.session import RENEWAL, Session
from wsd_tui.tui import keymap, palette, themes
from wsd_tui.tui.internals import AdaptedApp
from wsd_tui.tui.screens.adjudication import Adjudication
from wsd_tui.tui.screens.annotator import Annotator
from wsd_tui.tui.screens.base import TALL, WIDE, View
from wsd_tui.tui.screens.collocates import CollocatesScreen
from wsd_tui.tui.screens.concordance import Concordance
from wsd_tui.tui.screens.dashboard import Dashboard
from wsd_tui.tui.screens.guide import Guide
from wsd_tui.tui.screens.sense_editor import SenseEditor
from wsd_tui.tui.screens.workbench import WorkbenchScreen

PROJECT_SCREENS = (Annotator, Dashboard, Concordance, CollocatesScreen, SenseEditor, WorkbenchScreen, Adjudication)
REPEATABLE = {"up", "down", "left", "right", "pageup", "pagedown", "shift+up", "shift+down", "ctrl+c", "ctrl+z"}


class BaseApp(AdaptedApp):
    CSS_PATH = "app.tcss"
    ALLOW_SELECT = False  # a double click labels
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-tiny"), (14, "-short"), (TALL, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "quit", show=False, priority=True),
        Binding("ctrl+z", "suspend_process", show=False, priority=True),
    ]

    def __init__(self) -> None:
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)  # or Textual would draw in greys
        self.animation_level = "none"  # every frame would cross the network
        self.theme = themes.COLOURLESS if self.no_color else themes.remembered()

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, lambda theme: self._remember_theme())

    def _remember_theme(self) -> None:
        if not self.no_color and self.theme != themes.remembered():
            themes.remember(self.theme)

    def action_toggle_dark(self) -> None:
        self.theme = themes.LIGHT if self.current_theme.dark else themes.DARK

    @property
    def view(self) -> View:
        """The screen on top, or the one under a dialog."""
        return next(screen for screen in reversed(self.screen_stack) if isinstance(screen, View))

    def get_key_display(self, binding: Binding) -> str:
        return binding.key if binding.key in keymap.SPELT_OUT else super().get_key_display(binding)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, View):
            yield from palette.commands(screen)
        yield SystemCommand("Light or dark", "Switch between the light and the dark theme", self.action_toggle_dark)
        yield SystemCommand("Theme", "Choose from all themes", self.action_change_theme)
        yield SystemCommand("Quit", "Your labels are already saved", self.action_quit)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Input):
            event.widget.cursor_blink = False  # an idle screen sends nothing

    async def on_event(self, event: events.Event) -> None:
        """Pasted text and a held key give no commands. A key that does ends the last message."""
        if isinstance(event, events.Key) and not event.is_forwarded and self.screen_stack:
            typing = isinstance(self.focused, Input) and event.key != "enter"
            deliberate = self.key_filter.admits(event)
            if isinstance(self.screen, View):
                if not (deliberate or typing or event.key in REPEATABLE):
                    return
                self.screen.forget_message()
        await super().on_event(event)

    async def run_action(self, *arguments: Any, **keywords: Any) -> bool:
        with self.view.reporting():
            return await super().run_action(*arguments, **keywords)
        return True


class Arrived(Message):
    def __init__(self, news: News) -> None:
        super().__init__()
        self.news = news


class AnnotatorApp(BaseApp):
    def __init__(self, session: Session) -> None:
        keymap.check(session.project.settings.keys, PROJECT_SCREENS)
        super().__init__()
        self.session = session
        self._annotator = Annotator(session)

    def get_default_screen(self) -> Annotator:
        return self._annotator

    def on_mount(self) -> None:
        self.set_keymap(self.session.project.settings.keys)
        if self.session.asking:
            self.session.advance()
        else:
            self._annotator.action_dashboard()
        for problem in self.session.problems()[:1]:
            self._annotator.say(problem, problem=True)
        self.set_interval(RENEWAL, self.session.renew_claim)
        self.set_interval(3, self.session.look_again)
        self.call_after_refresh(self._start_worker)

    def _start_worker(self) -> None:
        gc.freeze()  # or Python's collector walks the whole journal now and then, which holds up a key by 100 ms
        self.session.start(lambda news: self.post_message(Arrived(news)))

    def on_arrived(self, message: Arrived) -> None:
        if not self.screen_stack:  # it is closing
            return
        with self.view.reporting():
            self.session.receive(message.news)
            if isinstance(message.news, Problem):
                raise WsdError(message.news.text)

    def action_command_palette(self) -> None:
        if not CommandPalette.is_open(self):
            lemmas = palette.lemma_provider(self.session.project.words, self._annotate)
            providers = [*self.COMMANDS, lemmas]
            self.push_screen(CommandPalette(providers, placeholder="A command or a lemma…", id="--command-palette"))

    def _annotate(self, word: Word) -> None:
        self.session.focus(word)
        self._annotator.pop_until_active()
        self._annotator.update_view()


class GuideApp(BaseApp):
    """It returns True if it has made a project."""

    def __init__(self, start: GuidedStart) -> None:
        super().__init__()
        self._start = start

    def get_default_screen(self) -> Guide:
        return Guide(self._start)
