"""The application: it wires the screens to a session, and keeps accidents away from them."""

import gc
import traceback
from typing import Any

from rich.text import Text
from textual import events
from textual.app import App
from textual.driver import Driver
from textual.message import Message

from wsd_tui.domain import WsdError
from wsd_tui.project.messages import News, Problem
from wsd_tui.project.session import Session
from wsd_tui.store.claims import LAPSE
from wsd_tui.tui.annotator import Annotator
from wsd_tui.tui.display import plain
from wsd_tui.tui.gate import Gate
from wsd_tui.tui.menu import SENSE_KEYS, MenuPage
from wsd_tui.tui.page import MOVES, Page


class Shell(App[Any]):
    """What the annotator and the guided start have in common."""

    ENABLE_COMMAND_PALETTE = False

    def __init__(self) -> None:
        self._gate = Gate()
        super().__init__(ansi_color=True)
        self.theme, self.animation_level = "ansi-dark", "none"  # the terminal's own colours, light or dark
        self.keys: dict[str, str] = {}

    def get_driver_class(self) -> type[Driver]:
        return self._gate.driver(super().get_driver_class())

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            page = self.screen
            harmless = event.key in (*MOVES, "left", "right", "backspace")
            guarded = isinstance(page, Page) and not harmless and (not page.typing or event.key == "enter")
            if not self._gate.admits(event) and guarded:
                return
        await super().on_event(event)

    async def run_action(self, *arguments: Any, **keywords: Any) -> bool:
        page = self.screen
        try:
            return await super().run_action(*arguments, **keywords)
        except (WsdError, OSError) as error:
            if isinstance(page, Page):
                page.say(str(error), problem=True)
            return True
        finally:
            if isinstance(page, Page):
                page.redraw()

    def action_help_quit(self) -> None:
        self.exit()

    def _handle_exception(self, error: Exception) -> None:
        """Textual's own report prints local variables, which hold people's text."""
        cause = getattr(error, "error", error)
        self._exception, self._return_code = self._exception or cause, 1
        self._exception_event.set()
        known = isinstance(cause, WsdError | OSError)
        lines = [f"wsd-tui: {cause}"] if known else "".join(traceback.format_exception(cause)).split("\n")
        self.panic(Text("\n").join(map(plain, lines)))


class Arrived(Message):
    def __init__(self, news: News) -> None:
        super().__init__()
        self.news = news


def _checked(keys: dict[str, str]) -> dict[str, str]:
    pages = (Page, MenuPage, Annotator)
    bindings: list[Any] = [binding for page in pages for binding in vars(page)["BINDINGS"]]
    now = {binding.id: keys.get(binding.id, binding.key) for binding in bindings}
    for name, pressed in keys.items():
        if name not in now:
            raise WsdError(f"wsd.toml: [keys] has no command '{name}'; use one of {', '.join(now)}")
        others = [other for other, used in now.items() if other != name and {*used.split(",")} & {*pressed.split(",")}]
        if others or not pressed or pressed in [*SENSE_KEYS, *MOVES]:
            owner = others[0] if others else "the sense menu"
            raise WsdError(f"wsd.toml: [keys] {name} = '{pressed}' clashes with {owner}; choose another key")
    return keys


class Annotate(Shell):
    def __init__(self, session: Session, *, dashboard: bool = False) -> None:
        super().__init__()
        self.session, self._dashboard = session, dashboard
        self.keys = _checked(session.project.settings.keys)

    def get_default_screen(self) -> Annotator:
        self._annotator = Annotator()
        return self._annotator

    def on_mount(self) -> None:
        self.set_keymap(self.keys)
        self.session.asking = not self._dashboard
        if self._dashboard:
            self._annotator.action_dashboard()
        else:
            self.session.advance()
        for problem in self.session.problems()[:1]:
            self._annotator.say(problem, problem=True)
        self.set_interval(LAPSE / 4, self.session.renew_claim)
        self.set_interval(3, self.session.look_again)
        self.call_after_refresh(self._start)

    def _start(self) -> None:
        gc.freeze()  # a collection that walked all of a large journal would show as a stutter
        gc.enable()
        self.session.start(lambda news: self.post_message(Arrived(news)))

    def on_arrived(self, message: Arrived) -> None:
        pages = [screen for screen in self.screen_stack if isinstance(screen, Page)]
        try:
            self.session.receive(news := message.news)
        except WsdError as error:
            news = Problem(str(error))
        if isinstance(news, Problem):
            pages[-1].say(news.text, problem=True)
        pages[-1].redraw()
