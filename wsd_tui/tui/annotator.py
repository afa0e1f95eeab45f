"""The annotator: one press labels and moves on."""

from collections.abc import Sequence
from importlib import import_module
from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType
from textual.strip import Strip

from wsd_tui.domain import Label, Word, WsdError
from wsd_tui.engine.question import Mode
from wsd_tui.project import labelling
from wsd_tui.tui.display import ACCENT, cut, percent, plain, sides, snippet
from wsd_tui.tui.menu import MenuPage, Sentence, label_text
from wsd_tui.tui.page import Line, flow, key

SIDE = 50  # the width of the dashboard beside the sentence
REASONS = {
    "audit": "audit item: no suggestion",
    "overlap": "everyone labels this: no suggestion",
    "split": "its sense was split or retired",
}
NOTHING_LEFT = {
    "model": "Nothing is left to label here.",
    "audit": "No audit item is left.",
    "check": "None of your labels is left to check.",
}


class Annotator(MenuPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("s", "skip", "skip; it comes back later", "skip"),
        key("u", "undo", "undo your last step", "undo"),
        key("f", "flag", "flag the item, or unflag it"),
        key("t", "note", "write a note on the item"),
        key("h", "history", "history, to relabel"),
        key("l", "lemma", "pick a lemma"),
        key("a", "audit", "a run of audit items, on or off"),
        key("c", "check", "check doubted labels, on or off"),
        key("i", "example", "type a sentence to tag or label"),
        key("r", "threshold", "MaJo's confidence threshold"),
        key("d", "dashboard", "dashboard", "dashboard"),
        key("k", "concordance", "concordance"),
        key("e", "senses", "edit the senses"),
        key("b", "workbench", "feature workbench"),
        key("j", "adjudicate", "adjudicate disagreements"),
    ]
    HINTS = ("accept", "skip", "undo", "new_sense", "not_word", "dashboard")
    ABOUT = "A sense's key (1-9, 0, A-Z) labels. ↑↓ move ▶; ←→ scroll a long sentence."

    def __init__(self) -> None:
        super().__init__()
        self._side: tuple[object, list[Strip], list[Strip]] = (None, [], [])  # the last with blanks to its left

    def redraw(self) -> None:
        question = self.session.current
        self.present(*((question.item, question.probabilities, question.suggestion) if question else (None, {}, None)))
        super().redraw()

    def _word(self) -> Word:
        session = self.session
        recent = self.item or (session.last and session.last[0])
        words = [recent.word] if recent else [session.word] if session.word else session.project.words()
        if not words:
            raise WsdError("the project has no lemma yet; add text with `wsd-tui add`")
        return words[0]

    def heading(self) -> tuple[Text, Text]:
        session, left, right = self.session, Text("wsd-tui", "dim"), Text()
        if self.item:
            labelled = len(session.project.store.ledger(self.item.word).labels)
            remaining = max(len(session.project.store.items(self.item.word)) - labelled, 0)
            left.append("  ")
            left = Text.assemble(left, plain(self.item.word, "bold"), f"  {labelled:,} labelled · {remaining:,} left")
        if status := session.status:
            if status.accuracy.estimate is not None:
                right = Text.assemble("accuracy ", (str(status.accuracy), "bold"))
            elif status.gold:
                right = Text.assemble("on gold ", (str(status.gold), "bold"))
            else:
                right = Text(f"accuracy: not yet (n={status.accuracy.n})", "dim")
        return left, right

    def aside(self, class_id: str) -> str:
        question = self.session.current
        if question is None or question.blind:
            return ""
        count = self.session.project.store.ledger(question.item.word).count(class_id)
        return f"({count})" if count else ""

    def body(self, width: int, height: int) -> Sequence[Line]:
        main = width - SIDE - 1 if width >= 130 else width
        lines = super().body(main, height) if self.item else [Text(), *self._empty()]
        if main == width:
            return lines
        from wsd_tui.tui.reports import compact

        status = self.session.status
        if self._side[0] != (stamp := (status, width, height)):
            drawn = self.rendered(compact(status, SIDE - 2, height), SIDE - 2) if status else []
            border, blank = self.strip(Text("│ ", "dim"), 2), self.strip(Text(), main)
            side = [border + self.strip(line, SIDE - 1) for line in [*drawn, *[blank] * height][:height]]
            self._side = stamp, side, [blank + line for line in side]
        _, side, alone = self._side
        return [*(self.strip(a, main) + b for a, b in zip(lines, side, strict=False)), *alone[len(lines) :]]

    def _empty(self) -> list[Text]:
        session, keys = self.session, {name: shown for name, (shown, _) in self.commands.items()}
        if not session.finished:
            return [Text("  Choosing an item…", "dim")]
        lines = [NOTHING_LEFT[session.mode]]
        if session.mode != "check" and session.others_hold_items():
            lines = ["Whatever is left is with other annotators. It comes back if they leave it."]
        elif session.mode != "model":
            lines.append(f"{keys[session.mode]} goes back to the usual queue.")
        elif session.project.settings.preset == "majo":
            lines.append(f"No item is below the threshold; {keys['threshold']} raises it.")
        lines.append(f"{keys['lemma']} picks a lemma, {keys['check']} checks your labels, {keys['back']} quits.")
        return [plain(f"  {line}") for line in lines]

    def footnote(self, width: int) -> Text:
        if note := super().footnote(width):
            return note
        session, store = self.session, self.session.project.store
        parts = []
        if (question := session.current) is not None:
            mine = session.mine()
            if mine and mine.label and question.reason != "audit":
                parts.append(plain(f"you said: {label_text(store, question.item.word, mine.label)}", ACCENT))
            elif question.reason in REASONS:
                parts.append(Text(REASONS[question.reason], ACCENT))
            if mine and (mine.flag or mine.note):
                parts.append(plain(" ".join(filter(None, ["⚑ flagged" * mine.flag, mine.note])), "magenta"))
        if session.last and len(parts) < 2:
            item, label = session.last
            text = Text.assemble("last: ", snippet(item, 0 if parts else 16), " → ", style="dim")
            parts.append(text.append(plain(label_text(store, item.word, label))))
        facts = session.status.lemmas if session.status and self.item else ()
        settled = any(self.item and each.word == str(self.item.word) and each.state == "stable" for each in facts)
        state = session.activity or ("this lemma has settled" if settled else "")
        return sides(Text(" · ").join(parts), plain(state[: width * 2 // 3], "dim"), width - 1)

    def hints(self) -> list[tuple[str, str]]:
        return [pair for pair in super().hints() if pair[1] != "back"]

    def choose(self, label: Label) -> None:
        self.session.answer(label)

    def action_skip(self) -> None:
        self.choose(("skip",))

    def action_undo(self) -> None:
        self.say(f"Undid {labelling.described(self.session.project, self.session.undo())}.")

    def action_flag(self) -> None:
        mine = self.session.mine()
        self.session.remark(flag=not (mine and mine.flag))

    @flow
    async def action_note(self) -> None:
        mine = self.session.mine()
        old = mine.note if mine else ""
        if self.item and (note := await self.ask("Note on this item", old, "Enter saves it.")) not in (None, old):
            self.session.remark(note=note)

    @flow
    async def action_history(self) -> None:
        from wsd_tui.tui.dialogs import Picker

        history, store = self.session.history(), self.session.project.store

        def row(index: int, width: int) -> Text:
            item, said = history[index]
            answer = label_text(store, item.word, said.label) or "no answer yet"
            marks = "⚑" * said.flag + "✎" * bool(said.note)
            return sides(snippet(item, (width - 40) // 2), cut(f"{marks:2} {answer}", 26, ACCENT), width)

        picker = Picker("Your answers: enter relabels", len(history), row)
        if (index := await self.app.push_screen_wait(picker)) is not None:
            self.session.show(history[index][0])

    @flow
    async def action_lemma(self) -> None:
        from wsd_tui.tui.dialogs import Picker

        store = self.session.project.store
        words = [None, *store.words()]

        def row(index: int, width: int) -> Text:
            if (word := words[index]) is None:
                return Text("all lemmas: wherever a label helps most", "italic")
            counts = f"{len(store.ledger(word).labels):>7,} labelled {store.words()[word]:>9,} uses"
            return sides(plain(word), Text(counts, "dim"), min(width, 70))

        if (index := await self.app.push_screen_wait(Picker("Lemmas", len(words), row))) is not None:
            self.session.focus(words[index])

    def _switch(self, mode: Mode, about: str) -> None:
        on = self.session.mode != mode
        self.session.focus(self.session.word, mode if on else "model")
        self.say(f"{about}; {self.commands[mode][0]} ends it." if on else "Back to the usual queue.")

    def action_audit(self) -> None:
        self._switch("audit", "Audit items only, to narrow the interval")

    def action_check(self) -> None:
        self._switch("check", "Your labels that the model doubts most: confirm or correct each")

    @flow
    async def action_threshold(self) -> None:
        project = self.session.project
        if project.settings.preset != "majo":
            raise WsdError("only a project made with --preset majo has a threshold")
        now = percent(project.settings.threshold)
        if text := await self.ask("Ask about every item with a confidence below", now):
            try:
                value = float(text.rstrip("% ").replace(",", "."))
            except ValueError:
                raise WsdError(f"'{text}' is no threshold; type one such as 70%") from None
            project.configure(threshold=value / 100 if value > 1 or "%" in text else value)
            self.session.changed()

    @flow
    async def _visit(self, module: str, *arguments: object) -> None:
        """Other screens are imported when they are first opened. One may hand back a word to annotate."""
        page = getattr(import_module(f"wsd_tui.tui.{module}"), module.title().replace("_", ""))
        result = await self.app.push_screen_wait(page(*arguments))
        self.session.asking = True
        if isinstance(result, Word):
            self.session.focus(result)
        else:
            self.session.want()

    def action_dashboard(self) -> None:
        self._visit("dashboard")

    def action_concordance(self) -> None:
        self._visit("concordance", self._word(), self.item)

    def action_senses(self) -> None:
        self._visit("sense_editor", self._word())

    def action_workbench(self) -> None:
        blind = self.session.current and self.session.current.blind
        self._visit("workbench", self._word(), None if blind else self.item)

    def action_adjudicate(self) -> None:
        self._visit("adjudication")

    @flow
    async def action_example(self) -> None:
        if text := await self.ask(f"A sentence with {self._word().lemma}"):
            question = await self.call(labelling.typed_question, self._word(), text)
            about = "a sense's key keeps your sentence as an example; q drops it"
            page = Sentence(about, question.item, question.probabilities, question.suggestion)
            if label := await self.app.push_screen_wait(page):
                labelling.add_example(self.session.project, question.item, label)
                self.session.last = question.item, label
                self.session.changed()

    def action_back(self) -> None:
        self.app.exit()
