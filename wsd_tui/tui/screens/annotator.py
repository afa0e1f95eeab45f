"""The annotator: one press labels and moves on."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal

from wsd_tui.annotation.word_view import WordView
from wsd_tui.domain import POS_WORDS, Item, Judgement, Label, Word, WsdError
from wsd_tui.engine.question import Mode, Question
from wsd_tui.engine.status import WordFacts
from wsd_tui.render import tables
from wsd_tui.render.text import ACCENT, percent, plain, sides, snippet
from wsd_tui.session import tasks
from wsd_tui.session.session import Session
from wsd_tui.tui.choices import label_text
from wsd_tui.tui.keymap import command
from wsd_tui.tui.screens.adjudication import Adjudication
from wsd_tui.tui.screens.base import TALL, ProjectView, waits
from wsd_tui.tui.screens.concordance import Concordance
from wsd_tui.tui.screens.dashboard import Dashboard
from wsd_tui.tui.screens.dialogs import Picker
from wsd_tui.tui.screens.sense_editor import SenseEditor
from wsd_tui.tui.screens.sentence import OneSentence, SentenceScreen
from wsd_tui.tui.screens.workbench import WorkbenchScreen
from wsd_tui.tui.widgets.sidebar import Sidebar, answer_row

LAST_ANSWERS = 12
REASONS = {
    "audit": "audit: no suggestion, to test the model fairly",
    "overlap": "no suggestion: everyone labels this, to measure agreement",
    "split": "its sense was split or retired",
}
NOTHING_LEFT = {
    "model": "Nothing is left to label here.",
    "audit": "No audit item is left.",
    "check": "No label is left to check.",
}


class Annotator(SentenceScreen):
    TITLE = "Annotator"
    BINDINGS: ClassVar[list[BindingType]] = [
        command("s", "skip", "skip; it comes back later", "skip"),
        command("u", "undo", "undo your last step", "undo"),
        command("p", "other_pos", "it is another part of speech: move it there"),
        command("k", "concordance", "open the concordance", "concordance"),
        command("e", "senses", "edit the senses", "senses"),
        command("d", "dashboard", "open the dashboard", "dashboard"),
        command("f", "flag", "flag the item, or unflag it"),
        command("asterisk", "star", "star it as an example, or unstar it"),
        command("t", "note", "write a note on the item"),
        command("h", "history", "history, to relabel"),
        command("l", "lemma", "pick a lemma"),
        command("a", "audit", "audit items only, on or off"),
        command("c", "check", "check doubted labels"),
        command("i", "example", "type a sentence to tag"),
        command("r", "threshold", "MaJo's confidence threshold"),
        command("b", "workbench", "open the feature workbench"),
        command("j", "adjudicate", "adjudicate disagreements"),
        command("q,escape", "back", "quit"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._sidebar = Sidebar()
        self._last_answers: list[tuple[Item, Judgement]] = []

    def compose_body(self) -> ComposeResult:
        with Horizontal():
            yield from super().compose_body()
            yield self._sidebar

    # Showing

    def question(self) -> Question | None:
        return self.session.current

    @property
    def _blind(self) -> bool:
        return self.session.current is not None and self.session.current.blind

    def _facts(self) -> WordFacts | None:
        if not (self.session.status and self.item):
            return None
        return next((facts for facts in self.session.status.lemmas if facts.word == str(self.item.word)), None)

    def update_surroundings(self) -> None:
        super().update_surroundings()
        if not self.has_class("-wide"):
            return
        self._sidebar.show_status(self.session.status)
        self._sidebar.show_shares(self._facts(), self.choices, blind=self._blind)
        history = self.session.history(LAST_ANSWERS)
        history = [(item, said) for item, said in history if not (self._blind and item == self.item)]
        if history != self._last_answers:
            self._last_answers = history
            self._sidebar.show_answers([(item, self._answer(item, said)) for item, said in history])

    def on_resize(self) -> None:
        self.session.wants_nearest = self.app.size.height >= TALL
        self.session.want()

    def _answer(self, item: Item, said: Judgement) -> Text:
        label = (said.outcome,) if said.outcome else said.senses
        answer = label_text(self.project.view(item.word), label) or Text("no answer yet", "dim")
        return Text.assemble("⚑ " if said.flag else "", "✎ " if said.note else "", answer)

    def aside(self, view: WordView, class_id: str) -> str:
        return f"({view.count(class_id)})" if view.count(class_id) and not self._blind else ""

    def own_uses(self, class_id: str) -> Sequence[Item]:
        nearest = self.session.nearest
        if nearest and self.item and nearest.key == self.item.key and not self._blind:
            return nearest.uses.get(class_id, ())
        return ()

    def heading(self) -> tuple[Text, Text]:
        status = self.session.status
        left, right = Text("wsd-tui", "dim"), tables.headline(status) if status else Text()
        if self.item:
            view = self.project.view(self.item.word)
            done = Text.assemble(plain(self.item.word, "bold"), f"  {view.labelled():,} labelled")
            counts = Text.assemble(done, f" · {max(view.size() - view.labelled(), 0):,} left")
            fitting = (Text.assemble(left, "  ", counts), counts)
            left = next((each for each in fitting if each.cell_len + right.cell_len + 4 <= self.size.width), done)
        return left, right

    def without_item(self) -> str:
        session, key = self.session, self.key
        if not session.finished:
            return self.waiting("Choosing an item")
        state = NOTHING_LEFT[session.mode]
        if session.mode != "check" and session.others_hold_items():
            state = "Whatever is left is with other annotators. It comes back if they leave it."
        elif session.mode != "model":
            state += f" {key(session.mode)} goes back to the usual queue."
        elif self.project.settings.in_rounds:
            state += f" No item is below the threshold; {key('threshold')} raises it."
        return (
            f"{state}\n\n{key('concordance')} shows all uses in the concordance, {key('senses')} edits the senses, "
            f"{key('lemma')} picks a lemma, {key('check')} checks labels, {key('back')} quits."
        )

    def footnote(self) -> tuple[Text, Text]:
        if self.menu.marks is not None:
            return super().footnote()
        session, mine, parts = self.session, self.session.mine(), []
        if session.current:
            if mine and mine.label and session.current.reason != "audit":
                said = label_text(self.project.view(session.current.item.word), mine.label)
                parts.append(Text.assemble(("you said: ", ACCENT), said))
            elif session.current.reason == "check":
                view = self.project.view(session.current.item.word)
                author, label = view.standing(session.current.item.key)
                parts.append(Text.assemble(plain(f"{author} said: ", ACCENT), label_text(view, label)))
            elif session.current.reason in REASONS:
                parts.append(Text(REASONS[session.current.reason], ACCENT))
            elif session.current.probabilities.get("not-word", 0) > 0.2 and session.current.item.pos:
                parts.append(plain(f"{self.key('other-pos')}: it is the {POS_WORDS[session.other_pos()]}", ACCENT))
            elif not self.choices:
                parts.append(plain(f"{self.key('concordance')} groups similar uses, to find the senses", ACCENT))
        if self.item and self.project.view(self.item.word).starred(self.item.key):
            parts.append(Text("★ starred", "magenta"))
        if mine and (mine.flag or mine.note):
            parts.append(plain(f"⚑ flagged {mine.note}".strip() if mine.flag else mine.note, "magenta"))
        if session.last and len(parts) < 2:
            item, label = session.last
            last = Text(f"last: {snippet(item, 0 if parts else 16).plain} → ", "dim")
            parts.append(Text.assemble(last, label_text(self.project.view(item.word), label)))
        facts = self._facts()
        state = session.activity or ("this lemma has settled" if facts and facts.state == "stable" else "")
        return Text(" · ").join(parts), plain(state[: self.size.width * 2 // 3], "dim")

    # Answers

    def choose(self, label: Label) -> None:
        self.session.answer(label)

    def action_skip(self) -> None:
        self.choose(("skip",))

    def action_other_pos(self) -> None:
        if self.session.current:
            self.say(f"Moved to {self.session.move().word}; {self.key('undo')} takes that back.")

    def action_undo(self) -> None:
        self.say(f"Undid {self.session.undo()}.")

    def action_star(self) -> None:
        if self.item:
            self.session.remark(star=not self.project.view(self.item.word).starred(self.item.key))

    def action_flag(self) -> None:
        mine = self.session.mine()
        self.session.remark(flag=not (mine and mine.flag))

    @waits
    async def action_note(self) -> None:
        mine = self.session.mine()
        old = mine.note if mine else ""
        note = await self.ask("Note on this item", old, "Enter saves it.") if self.item else None
        if note not in (None, old):
            self.session.remark(note=note)

    @waits
    async def action_example(self) -> None:
        word = self._word()
        text = await self.ask(f"A sentence with {word.lemma}")
        if not text:
            return
        question = await self.call(tasks.typed_question, word, text)
        about = f"a sense's key keeps your sentence as an example; {self.key('back')} drops it"
        label = await self.app.push_screen_wait(OneSentence(self.session, question, about))
        if label:
            self.session.keep_example(question.item, label)

    # What is asked

    @waits
    async def action_history(self) -> None:
        history = self.session.history()
        answers = [self._answer(item, said) for item, said in history]
        texts = [f"{item.text} {answer.plain}" for (item, _), answer in zip(history, answers, strict=True)]
        picker = Picker(
            "Your answers, to relabel", texts, lambda n, width: answer_row(history[n][0], answers[n], width)
        )
        index = await self.app.push_screen_wait(picker)
        if index is not None:
            self.session.show(history[index][0])

    @waits
    async def action_lemma(self) -> None:
        words = [None, *self.project.words()]

        def row(index: int, width: int) -> Text:
            word = words[index]
            if word is None:
                return Text("all lemmas: wherever a label helps most", "italic")
            view = self.project.view(word)
            return sides(plain(word), Text(f"{view.labelled():>7,} labelled {view.size():>9,} items", "dim"), width)

        index = await self.app.push_screen_wait(Picker("Lemmas", [str(word or "") for word in words], row))
        if index is not None:
            self.session.focus(words[index])

    def _switch(self, mode: Mode, about: str) -> None:
        on = self.session.mode != mode
        self.session.focus(self.session.word, mode if on else "model")
        self.say(f"{about}; {self.key(mode)} ends it." if on else "Back to the usual queue.")

    def action_audit(self) -> None:
        self._switch("audit", "Audit items only, to narrow the interval")

    def action_check(self) -> None:
        self._switch("check", "The labels that the model doubts most: confirm or correct each")

    @waits
    async def action_threshold(self) -> None:
        if not self.project.settings.in_rounds:
            raise WsdError("only a project made with --preset majo has a threshold")
        text = await self.ask("Ask about every item with a confidence below", percent(self.project.settings.threshold))
        if not text:
            return
        try:
            value = float(text.rstrip("% ").replace(",", "."))
        except ValueError:
            raise WsdError(f"'{text}' is no threshold; type one such as 70%") from None
        self.project.configure(threshold=value / 100 if value > 1 or "%" in text else value)
        self.session.changed()

    # Other screens

    def _word(self) -> Word:
        session = self.session
        if self.item:
            return self.item.word
        if session.last:
            return session.last[0].word
        words = [session.word] if session.word else self.project.words()
        if not words:
            raise WsdError("the project has no lemma yet; add text with `wsd-tui add`")
        return words[0]

    def _visit(self, screen: ProjectView) -> None:
        self.app.push_screen(screen, lambda _: self.session.want())

    def action_dashboard(self) -> None:
        self._visit(Dashboard(self.session, self.key("adjudicate")))

    def action_concordance(self) -> None:
        self._visit(Concordance(self.session, self._word(), self.item))

    def action_senses(self) -> None:
        self._visit(SenseEditor(self.session, self._word()))

    def action_workbench(self) -> None:
        self._visit(WorkbenchScreen(self.session, self._word(), None if self._blind else self.item))

    def action_adjudicate(self) -> None:
        self._visit(Adjudication(self.session))

    def leave(self) -> None:
        self.app.exit()
