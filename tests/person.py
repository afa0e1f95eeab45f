"""Someone at the screens, with the real worker behind them."""

import asyncio
from contextlib import asynccontextmanager

from msgspec.structs import replace
from textual.widgets import Input

from wsd_tui import Project
from wsd_tui.domain import Word
from wsd_tui.session.session import Session
from wsd_tui.store.events import Judge
from wsd_tui.tui.app import AnnotatorApp
from wsd_tui.tui.keymap import commands_of, keys_in_force

BANK = Word("bank", "n")


class Person:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.used = set()  # each command that was given, with its screen's class

    @property
    def screen(self):
        """What is drawn, dialogs and all."""
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def item(self):
        return self.app.session.current.item

    async def press(self, *keys):
        for key in keys:
            await asyncio.sleep(0.12)
            screen = type(self.app.screen)
            if not isinstance(self.app.focused, Input):
                self.used |= {(screen, name) for name, b in commands_of(screen).items() if key in keys_in_force(b, {})}
            await self.pilot.press(key)

    def unused(self, screen):
        """The screen's own commands that have not been given, on it or on a screen that inherits them."""
        own = {binding.id for binding in vars(screen)["BINDINGS"] if binding.id}
        return own - {name for where, name in self.used if issubclass(where, screen)}

    async def until(self, condition):
        for _ in range(800):
            if condition():
                return
            await asyncio.sleep(0.05)
        raise AssertionError(self.screen)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def enters(self, *texts):
        for text in texts:
            await self.until(lambda: isinstance(self.app.focused, Input))
            self.app.focused.value = str(text)
            await self.press("enter")

    async def clicks(self, text, **options):
        await self.sees(text)
        y, line = next((y, line) for y, line in enumerate(self.screen.split("\n")) if text in line)
        await self.pilot.click(offset=(line.index(text), y), **options)
        await self.pilot.pause()

    def line(self, text):
        return next(line for line in self.screen.split("\n") if text in line)


@asynccontextmanager
async def annotating(project, word=BANK, size=(80, 24), **options):
    session = Session(project, word, **options)
    try:
        async with AnnotatorApp(session).run_test(size=size) as pilot:
            await pilot.pause()
            yield Person(pilot)
    finally:
        session.close()


def judgements(project):
    said = [event.judgement for event in Project.open(project.folder).store.events(Judge)]
    return [replace(each, senses=tuple(sense.partition(" #")[0] for sense in each.senses)) for each in said]
