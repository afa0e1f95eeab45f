"""A sentence above its senses: what annotating, adjudicating and labelling one line have in common."""

from collections.abc import Sequence
from typing import ClassVar

from rich.console import Group
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Input

from wsd_tui.annotation.word_view import WordView
from wsd_tui.domain import NULL_CLASSES, Item, Label, WsdError
from wsd_tui.engine.question import Question
from wsd_tui.render.text import ACCENT, OUTCOME_NAMES, plain, snippet
from wsd_tui.session.session import Session
from wsd_tui.tui.choices import OUTCOME_COLOUR, Choice, choices
from wsd_tui.tui.keymap import SENSE_KEYS, command
from wsd_tui.tui.screens.base import ProjectView, waits
from wsd_tui.tui.screens.dialogs import Reader
from wsd_tui.tui.widgets.fitted import Fitted, Panel, paragraphs
from wsd_tui.tui.widgets.sense_menu import Offer, SenseMenu
from wsd_tui.tui.widgets.sentence_view import SentenceView

SURROUNDINGS_DELAY = 0.04  # seconds, so that the next sentence is drawn first
WORTH_A_ROW = 0.15  # the probability from which "none of these" or "not this word" is listed among the senses


def sense_details(choice: Choice, uses: Sequence[Item] = (), uses_heading: str = "") -> list[Text]:
    """A sense's full gloss, its examples, and some of its labelled uses."""
    lines = [Text.assemble(choice.badge, "  ", choice.text)]
    if choice.sense:
        if choice.sense.title != choice.sense.name:
            lines.append(plain(f"   {choice.sense.name}", "dim"))
        examples = choice.sense.examples[:3] if uses else choice.sense.examples
        lines += [plain(f"   “{example}”", "italic") for example in examples]
    if uses:
        lines += [Text(), Text(uses_heading, "dim")]
        lines += [Text.assemble(("• ", choice.colour), snippet(item, 90)) for item in uses]
    return lines


class SentenceScreen(ProjectView):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        command("enter", "accept", "take the sense at ▶", "accept"),
        command("x", "not_word", "not this word (a name, say)", "not this word"),
        command("o", "none", "none of these senses", "none"),
        command("m", "several", "several senses at once"),
        command("space", "mark", "mark ▶ as one of several"),
        command("slash", "filter", "filter the senses by gloss", "filter"),
        command("n", "new_sense", "make a new sense", "new sense"),
        command("g", "glosses", "full glosses and examples"),
        command("w", "context", "wider context on or off"),
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "move(-10)", show=False),
        Binding("pagedown", "move(10)", show=False),
        Binding("home", "move(-10000)", show=False),
        Binding("end", "move(10000)", show=False),
        Binding("left", "scroll_sentence(-2)", show=False),
        Binding("right", "scroll_sentence(2)", show=False),
    ]
    ABOUT = "A sense's key (1-9, 0, A-Z) or a double click labels. ↑↓ move ▶; ←→ scroll a long sentence."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.item: Item | None = None
        self.choices: list[Choice] = []
        self.menu = SenseMenu(self.key("filter"))
        self._suggestion: str | None = None
        self._all_context = self._surroundings_due = False
        self._sentence, self._detail = SentenceView(), Fitted()
        self._filter = Input(placeholder="Part of a gloss; escape goes back", compact=True, id="sense-filter")
        self._sentence_panel = Panel("", self._sentence, id="sentence-panel")

    def compose_body(self) -> ComposeResult:
        with Vertical(id="main"):
            yield self._sentence_panel
            yield Panel("Senses", self._filter, self.menu, id="senses-panel")
            yield Panel("The sense at ▶", self._detail, id="detail-panel")

    # What a screen of this kind says for itself

    def question(self) -> Question | None:
        raise NotImplementedError

    def choose(self, label: Label) -> None:
        raise NotImplementedError

    def without_item(self) -> str:
        return ""

    def aside(self, view: WordView, class_id: str) -> str:
        """What stands at the end of a sense's row."""
        return ""

    def own_uses(self, class_id: str) -> Sequence[Item]:
        return ()

    # Showing

    def update_body(self) -> None:
        question = self.question()
        item, suggestion = (question.item, question.suggestion) if question else (None, None)
        if item != self.item:
            self.item = item
            self.menu.reset()
            self._close_filter()
        if self.menu.pointed in (None, self._suggestion) and not self.menu.filter:
            self.menu.pointed = suggestion  # it follows the model until the person moves it
        self._suggestion = suggestion
        self._sentence.show(item or Text(self.without_item()), all_context=self._all_context)
        offers = self._offers(question) if question else []
        self.choices = [offer.choice for offer in offers]
        self.menu.show(offers, f"No senses yet: {self.key('new-sense')} makes one." if item else "")
        if not self._surroundings_due:
            self._surroundings_due = True
            self.set_timer(SURROUNDINGS_DELAY, self.update_surroundings)

    def update_surroundings(self) -> None:
        """What a larger window adds to the sentence and its senses."""
        self._surroundings_due, roomy = False, self.has_class("-tall")
        self._sentence_panel.retitle(self.item.origin if self.item and (roomy or self._all_context) else "")
        if roomy:
            self._detail.show(paragraphs, *self._details())

    def _offers(self, question: Question) -> list[Offer]:
        view = self.project.view(question.item.word)
        found = choices(view)
        for outcome in NULL_CLASSES:
            if question.probabilities.get(outcome, 0) >= WORTH_A_ROW or self.aside(view, outcome):
                found.append(Choice(outcome, self.key(outcome), OUTCOME_COLOUR, Text(OUTCOME_NAMES[outcome], "italic")))
        return [
            Offer(choice, question.probabilities.get(choice.id), view.count(choice.id), self.aside(view, choice.id))
            for choice in found
        ]

    def _details(self) -> list[Text]:
        for choice in self.choices:
            if choice.id == self.menu.pointed:
                return sense_details(choice, self.own_uses(choice.id), "Your nearest uses of it")
        return [Text("↑↓ or a click shows a sense in full." if self.choices else "", "dim")]

    def footnote(self) -> tuple[Text, Text]:
        if self.menu.marks is None:
            return Text(), Text()
        how = f"Several senses: mark them by key or with {self.key('mark')}, then {self.key('accept')}."
        return plain(how, ACCENT), Text()

    # Keys and clicks

    def on_key(self, event: events.Key) -> None:
        if self.item and event.character and event.character in SENSE_KEYS:
            with self.reporting():
                ids = [choice.id for choice in self.choices if choice.key == event.character]
                if not ids:
                    raise WsdError(f"No sense has the key {event.character}.")
                self._take(ids[0])

    def _take(self, class_id: str) -> None:
        if self.menu.marks is None:
            self.choose((class_id,))
        elif class_id not in NULL_CLASSES:
            self.menu.marks ^= {class_id}

    def on_sense_menu_clicked(self, event: SenseMenu.Clicked) -> None:
        with self.reporting():
            if event.twice and event.class_id == self.menu.pointed:
                self._take(event.class_id)
            else:
                self.menu.pointed = event.class_id

    def action_move(self, by: int) -> None:
        self.menu.move(by)

    def action_scroll_sentence(self, by: int) -> None:
        self._sentence.scroll_relative(y=by, animate=False)

    def action_accept(self) -> None:
        if self.menu.marks:
            self.choose(tuple(self.menu.marks))
        elif self.menu.pointed:
            self.choose((self.menu.pointed,))
        elif self.item:
            self.say("There is no suggestion: press a sense's key, or choose with ↑↓.")

    def action_not_word(self) -> None:
        self.choose(("not-word",))

    def action_none(self) -> None:
        self.choose(("none",))

    def action_several(self) -> None:
        self.menu.marks = set() if self.menu.marks is None else None

    def action_mark(self) -> None:
        if self.menu.pointed:
            self.menu.marks = self.menu.marks or set()
            self._take(self.menu.pointed)

    def action_filter(self) -> None:
        if self.item:
            self._filter.display = True
            self.set_focus(self._filter)

    def _close_filter(self) -> None:
        if self._filter.display:
            with self.prevent(Input.Changed):
                self._filter.value = self.menu.filter = ""
            self._filter.display = False
            self.set_focus(None)

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.value != self.menu.filter:
            self.menu.filter, self.menu.pointed = event.value, None
            self.update_view()

    def on_input_submitted(self) -> None:
        with self.reporting():
            if self.menu.pointed:
                self._take(self.menu.pointed)
            self._close_filter()

    def action_back(self) -> None:
        if self._filter.display:
            self._close_filter()
        else:
            self.leave()

    def leave(self) -> None:
        self.dismiss(None)

    def action_context(self) -> None:
        self._all_context = not self._all_context

    @waits
    async def action_new_sense(self) -> None:
        item = self.item
        new = await self.ask_sense(f"Name of the new sense of {item.word}") if item else None
        if item and new and any(new):
            self.menu.pointed = self.project.edit_senses.add(item.word, *new).id
            self.session.want()
            self.say(f"Made '{new[0]}'; {self.key('accept')} gives it to this sentence.")

    def action_glosses(self) -> None:
        if self.item:
            ordered = sorted(self.choices, key=lambda choice: choice.id != self.menu.pointed)
            lines = (line for choice in ordered if choice.sense for line in [*sense_details(choice), Text()])
            self.app.push_screen(Reader(f"The senses of {self.item.word}", Group(*lines)))


class OneSentence(SentenceScreen):
    """One item by itself. It gives the label that is chosen, or None."""

    def __init__(self, session: Session, question: Question, about: str) -> None:
        super().__init__(session)
        self._question, self._about = question, about

    def question(self) -> Question:
        return self._question

    def heading(self) -> tuple[Text, Text]:
        return Text.assemble(plain(self._question.item.word, "bold"), "  ", plain(self._about)), Text()

    def choose(self, label: Label) -> None:
        self.dismiss(label)
