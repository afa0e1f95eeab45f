"""A sentence above its senses: the part that annotating, adjudicating and typing examples share."""

import string
from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar, NamedTuple

from rich.console import Group
from rich.text import Text
from textual import events
from textual.binding import BindingType

from wsd_tui.domain import NULL_CLASSES, Item, Label, Sense, Word, WsdError
from wsd_tui.project import senses
from wsd_tui.store.inventory import Inventory
from wsd_tui.store.store import Store
from wsd_tui.tui.display import ACCENT, OUTCOME_NAMES, TARGET, bar, described, marked, percent, plain, sides, title
from wsd_tui.tui.page import Line, Page, flow, key

SENSE_KEYS = "1234567890" + string.ascii_uppercase


class Choice(NamedTuple):
    id: str
    key: str
    text: Text
    sense: Sense | None = None

    @property
    def short(self) -> str:
        """Its key and a few words. A name such as "2a" would read as another key, so the gloss stands in."""
        name, gloss = (title(self.sense), self.sense.gloss) if self.sense else ("", "")
        return f"{self.key} {gloss if gloss and not name[:1].isalpha() else name}".strip()


def choices(store: Store, word: Word) -> list[Choice]:
    return list(_menu_of(store.inventory(word.lemma), word))


@lru_cache(maxsize=16)
def _menu_of(inventory: Inventory, word: Word) -> list[Choice]:
    """A sense keeps its key for good: one that is merged or retired leaves a gap."""
    ever = [sense.id for sense in inventory.defined.values() if inventory.fits(sense, word.pos)]
    keys = dict(zip(ever, SENSE_KEYS, strict=False))
    return [
        Choice(s.id, keys.get(s.id, ""), Text.assemble(plain("" if word.pos else f"{s.pos} ", "dim"), described(s)), s)
        for s in inventory.senses(word.pos)
    ]


def label_text(store: Store, word: Word, label: Label) -> str:
    """A label as its keys and names."""
    names = store.names(word)
    known = {choice.id: choice.short for choice in choices(store, word)}
    return " + ".join(OUTCOME_NAMES.get(each) or known.get(each) or names[each] for each in label)


async def ask_sense(page: Page, question: str, advice: str = "") -> tuple[str, str] | tuple[()] | None:
    """A name and then a gloss, unless both come as NAME=GLOSS. Nothing for an empty name, and None for Escape."""
    if not (answer := await page.ask(question, advice=advice)):
        return None if answer is None else ()
    name, equals, typed = map(str.strip, answer.partition("="))
    advice = "A few words help the model. It may stay empty."
    gloss = typed if equals else await page.ask(f"Gloss of '{name}'", advice=advice)
    return None if gloss is None else (name, gloss)


class MenuPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "accept", "take the sense at ▶", "accept"),
        key("x", "not_word", "not this word (a name, say)", "not this word"),
        key("o", "none", "none of these senses", "none"),
        key("m", "several", "several senses at once", "several"),
        key("slash", "filter", "filter the senses by gloss", "filter"),
        key("n", "new_sense", "make a new sense", "new sense"),
        key("g", "glosses", "full glosses and examples", "glosses"),
        key("w", "context", "wider context on or off", "context"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.item: Item | None = None
        self.probabilities: dict[str, float] = {}
        self.pointed: str | None = None  # the class at ▶
        self.wide = False
        self._suggestion: str | None = None
        self._filter = ""
        self._marks: set[str] | None = None
        self._scrolled = 0

    def present(self, item: Item | None, probabilities: dict[str, float], suggestion: str | None) -> None:
        if item is not self.item and item != self.item:
            self.pointed, self._marks, self._filter, self._scrolled, self.typing = None, None, "", 0, False
            self.cursor.top = self.cursor.index = 0
        self.item, self.probabilities = item, probabilities
        if self.pointed in (None, self._suggestion):  # it follows the model until the person moves it
            self.pointed = suggestion
        self._suggestion = suggestion

    def choose(self, label: Label) -> None:
        raise NotImplementedError

    def aside(self, class_id: str) -> str:
        """What stands at the end of a sense's row."""
        return ""

    def _choices(self) -> list[Choice]:
        if self.item is None:
            return []
        found, commands = choices(self.session.project.store, self.item.word), self.commands
        for each in NULL_CLASSES:
            if each in self.probabilities or self.aside(each):
                found.append(Choice(each, commands[each.replace("-", "_")][0], Text(OUTCOME_NAMES[each], "italic")))
        words = self._filter.casefold().split()
        return [choice for choice in found if all(word in choice.text.plain.casefold() for word in words)]

    # Drawing

    def body(self, width: int, height: int) -> Sequence[Line]:
        if self.item is None:
            return []
        found, sentence = self._choices(), self._sentence(self.item, width)
        usual = min(max(height // 3, 1), 8)  # the menu stays where it is unless the sentence needs more
        spare = max(height - 1 - max(len(found), 1), height // 2)
        upper = max(min(len(sentence) + 1, spare), usual)
        rule = [Text("─" * width, "dim")] if height > 5 else []
        return [*self._window(sentence, upper), *rule, *self._menu(found, width, height - upper - len(rule))]

    def _sentence(self, item: Item, width: int) -> list[Text]:
        text = marked(item, max(item.spans[0][0] - 4000, 0), item.spans[-1][1] + 4000)
        if self.wide:
            before, after = (plain(each, "dim") for each in (item.before[-2000:], item.after[:2000]))
            text = Text(" ").join(filter(None, [before, text, after, plain(item.origin and f"[{item.origin}]", "dim")]))
        margin = 2 if width > 40 else 0
        return [Text.assemble(" " * margin, line) for line in text.wrap(self.app.console, min(width - 2 * margin, 110))]

    def _window(self, lines: list[Text], height: int) -> list[Text]:
        """The lines around the target."""
        if len(lines) <= height:
            return [*[Text()] * (len(lines) < height), *lines, *[Text()] * height][:height]
        target = next((n for n, line in enumerate(lines) if any(span.style == TARGET for span in line.spans)), 0)
        centred = max(min(target - (height - 1) // 2, len(lines) - height), 0)
        top = max(min(centred + self._scrolled, len(lines) - height), 0)
        self._scrolled, shown = top - centred, lines[top : top + height]
        for place, mark, more in ((0, "←", top), (-1, "→", top + height < len(lines))):
            if more and shown[place].plain.startswith("  "):
                shown[place] = Text.assemble((mark, ACCENT), shown[place][1:])
        return shown

    def _menu(self, found: list[Choice], width: int, height: int) -> list[Text]:
        if not found:
            new = self.commands["new_sense"][0]
            return [Text("  No sense matches." if self._filter else f"  No senses yet: {new} makes one.", "dim")]
        ids = [choice.id for choice in found]
        if self.pointed not in ids:
            self.pointed = ids[0] if self._filter else None
        self.cursor.index = ids.index(self.pointed) if self.pointed else 0
        shown = self.cursor.visible(len(found), height - (len(found) > height > 2))
        rows = [line for n in shown for line in self._rows(found[n], width, height // len(found))]
        if len(shown) < len(found):
            rows.append(Text(f"     {shown.start} above, {len(found) - shown.stop} below: ↑↓ scroll, / filters", "dim"))
        return rows

    def _rows(self, choice: Choice, width: int, most: int) -> list[Text]:
        """A sense takes several lines if the whole menu has room for that."""
        mark = "+" if choice.id in (self._marks or ()) else " "
        left = Text.assemble("▶" if choice.id == self.pointed else " ", mark)
        left.append(f"{choice.key:1}  ", f"bold {ACCENT}")
        right = Text()
        if width > 50:
            if (share := self.probabilities.get(choice.id)) is not None:
                right.append(bar(share, 8), "green" if choice.id == self.pointed else "dim")
                right.append(f" {percent(share):>4}")
            right.append(plain(f" {self.aside(choice.id):>5}", "dim"))
        room = width - left.cell_len - max(right.cell_len, 19 * (width > 50)) - 2
        wrapped = most > 1 and choice.text.cell_len > room > 10
        first, *more = choice.text.wrap(self.app.console, room) if wrapped else [choice.text]
        if len(more) >= most > 1:
            more[most - 2 :] = [Text.assemble(more[most - 2], "…")]
        return [sides(left.append(first), right, width - 1), *(Text.assemble("     ", line) for line in more)]

    def footnote(self, width: int) -> Text:
        if self.typing:
            return plain(f"/{self._filter}▏   enter takes the sense at ▶; backspace goes back", ACCENT)
        if self._marks is not None:
            return Text("Several senses: mark them by key or with space, then enter.", ACCENT)
        return Text()

    # Keys

    def move(self, by: int) -> None:
        if ids := [choice.id for choice in self._choices()]:
            place = ids.index(self.pointed) + by if self.pointed in ids else 0
            self.pointed = ids[max(min(place, len(ids) - 1), 0)]

    def pressed(self, event: events.Key) -> bool:
        if event.key in ("left", "right"):
            self._scrolled += 2 if event.key == "right" else -2
        elif self.typing and event.key in ("backspace", "escape"):
            self.typing = event.key == "backspace" and bool(self._filter)
            self._filter = self._filter[:-1] if self.typing else ""
        elif self.typing and event.is_printable:
            self._filter, self.pointed = self._filter + (event.character or ""), None
        elif event.key == "space" and self.pointed:
            self._marks = (self._marks or set()) ^ ({self.pointed} - {*NULL_CLASSES})
        elif event.character and event.character in SENSE_KEYS and self.item:
            self._sense_key(event.character)
        else:
            return False
        return True

    def _sense_key(self, pressed: str) -> None:
        if not (choice := next((each for each in self._choices() if each.key == pressed), None)):
            self.say(f"No sense has the key {pressed}.", problem=True)
        elif self._marks is not None:
            self._marks ^= {choice.id}
        else:
            try:
                self.choose((choice.id,))
            except WsdError as error:
                self.say(str(error), problem=True)

    def action_accept(self) -> None:
        if self.typing and self._marks is not None:
            self._marks, self._filter, self.typing = self._marks | ({self.pointed or ""} - {""}), "", False
        elif self._marks or self.pointed:
            self.choose(tuple(self._marks or [self.pointed or ""]))
        elif self.item:
            self.say("There is no suggestion: press a sense's key, or choose with ↑↓.")

    def action_not_word(self) -> None:
        self.choose(("not-word",))

    def action_none(self) -> None:
        self.choose(("none",))

    def action_several(self) -> None:
        self._marks = set() if self._marks is None else None

    def action_filter(self) -> None:
        self.typing = self.item is not None

    def action_context(self) -> None:
        self.wide = not self.wide

    @flow
    async def action_new_sense(self) -> None:
        if (item := self.item) and (new := await ask_sense(self, f"Name of the new sense of {item.word}")):
            self.pointed = senses.new_sense(self.session.project, item.word, *new).id
            self.session.want()
            self.say(f"Made '{new[0]}'. Enter gives it to this sentence.")

    def action_glosses(self) -> None:
        from wsd_tui.tui.dialogs import Reader

        parts = []
        for choice in sorted(self._choices(), key=lambda choice: choice.id != self.pointed):
            if sense := choice.sense:
                parts.append(Text.assemble((f"{choice.key:1}  ", f"bold {ACCENT}"), choice.text))
                parts += [plain(f"   {sense.name}", "dim")] * (title(sense) != sense.name)
                parts += [*(plain(f"   “{example}”", "italic") for example in sense.examples), Text()]
        if self.item:
            self.app.push_screen(Reader(f"The senses of {self.item.word}", Group(*parts)))


class Sentence(MenuPage):
    """One item by itself. It gives the label that is chosen, or None."""

    HINTS = ("new_sense", "filter", "not_word", "context")

    def __init__(
        self, about: str, item: Item, probabilities: dict[str, float] | None = None, suggestion: str | None = None
    ) -> None:
        super().__init__()
        self._about = Text.assemble(plain(item.word, "bold"), "  ", plain(about))
        self.present(item, probabilities or {}, suggestion)

    def heading(self) -> tuple[Text, Text]:
        return self._about, Text()

    def choose(self, label: Label) -> None:
        self.dismiss(label)
