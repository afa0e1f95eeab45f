"""The screens, driven by keys, with the real worker behind them."""

import asyncio
import shutil
from contextlib import asynccontextmanager

import pytest
from conftest import SAMPLES, answer
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from wsd_tui import Project, WsdError
from wsd_tui.domain import Item, Word
from wsd_tui.engine.question import Question
from wsd_tui.project.session import Session
from wsd_tui.project.starting import Start
from wsd_tui.store.events import Judge
from wsd_tui.tui.app import Annotate
from wsd_tui.tui.display import TARGET, marked
from wsd_tui.tui.page import Page
from wsd_tui.tui.start import GuidedStart

BANK = Word("bank", "n")


class Person:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        page = next(each for each in reversed(self.app.screen_stack) if isinstance(each, Page))
        return "\n".join(strip.text for strip in page.sheet.strips)

    async def press(self, *keys):
        for key in keys:
            await asyncio.sleep(0.12)
            await self.pilot.press(key)

    async def until(self, condition):
        for _ in range(1200):
            if condition():
                return
            await asyncio.sleep(0.05)
        raise AssertionError(self.screen)

    async def sees(self, text):
        await self.until(lambda: text in self.screen)

    async def enters(self, text):
        await self.until(lambda: self.app.focused is not None)
        self.app.focused.value = text
        await self.press("enter")


@asynccontextmanager
async def annotating(project, word=BANK, size=(80, 24), **options):
    session = Session(project, project.folder, word)
    try:
        async with Annotate(session, **options).run_test(size=size) as pilot:
            await pilot.pause()
            yield Person(pilot)
    finally:
        session.close()


def judgements(project):
    said = [event.judgement for event in Project.open(project.folder).store.events(Judge)]
    return [replace(each, senses=tuple(sense.partition(" #")[0] for sense in each.senses)) for each in said]


async def test_each_kind_of_answer_is_stored_and_moves_on(project):
    async with annotating(project) as person:
        await person.press("2", "x", "o", "s", "m", "1", "3", "enter", "f", "t")
        await person.enters("[/] odd")
        await person.sees("⚑ flagged [/] odd")
        await person.press("5")
    said = judgements(project)
    assert [each.label for each in said[:5]] == [("n:river",), ("not-word",), ("none",), (), ("n:money", "n:store")]
    assert [(row["flag"], row["note"]) for row in project.export() if row.get("sense") == "row"] == [(True, "[/] odd")]
    assert len({each.item for each in said}) == 6


async def test_enter_takes_the_suggestion_and_an_audit_item_has_none(project, truth):
    answer(project, truth, 12, lemma="bank")
    async with annotating(project) as person:
        await person.sees("▶")
        suggestion = person.app.session.current.suggestion
        await person.press("enter", "a")
        await person.until(lambda: person.app.session.current)
        await person.press("enter")
        assert "▶" not in person.screen
        assert "no suggestion" in person.screen
        await person.press("1")
    assert [(each.senses, each.suggested, each.reason) for each in judgements(project)[12:]] == [
        ((suggestion.partition(" #")[0],), True, "model"),
        (("n:money",), False, "audit"),
    ]


async def test_undo_survives_a_restart_and_history_relabels(project):
    async with annotating(project) as person:
        await person.press("1")
        second = person.app.session.current.item
        await person.press("2")
    async with annotating(Project.open(project.folder, annotator="ann")) as person:
        await person.press("u")
        assert person.app.session.current.item == second
        await person.press("h", "enter")
        await person.sees("you said: 1 money")
        await person.press("4", "u", "u", "u")
        await person.sees("nothing to undo")
        await person.press("3")
    assert [row["sense"] for row in project.export()] == ["store"]


async def test_a_failed_write_shows_an_error_and_does_not_advance(project, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    async with annotating(project) as person:
        shown = person.app.session.current.item
        with monkeypatch.context() as patch:
            patch.setattr("os.fsync", full)
            await person.press("1")
        assert "No space left" in person.screen
        assert (person.app.session.current.item, judgements(project)) == (shown, [])
        await person.press("1")
    assert [each.item for each in judgements(project)] == [shown.key]


async def test_labelling_goes_on_when_the_worker_dies(project):
    async with annotating(project) as person:
        await person.until(lambda: person.app.session.status)
        person.app.session._links[-1].process.kill()
        await person.sees("The worker stopped")
        await person.press("1", "2")
        await person.sees("▶")
    assert len(project.export()) == 2


async def test_without_the_encoder_it_says_why_and_runs_on_words(project, monkeypatch, tmp_path):
    for name, value in {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": tmp_path,
        "HF_HUB_CACHE": tmp_path,
        "WSD_TUI_CACHE": tmp_path,
    }.items():
        monkeypatch.setenv(name, str(value))
    project.configure(encoder="nobody/nothing", encoder_revision="0" * 40, encoder_layer=4)
    async with annotating(project) as person:
        await person.sees("word features alone")
        await person.press("1", "2")
        await person.sees("▶")


async def test_sixty_senses_a_long_sentence_and_awkward_text(tmp_path):
    rows = "".join(f"bank,s{n},[sic] gloss number{n} \x1b[31m\n" for n in range(60))
    (table := tmp_path / "s.csv").write_text("lemma,sense,gloss\n" + rows)
    project = Project.create(tmp_path / "p", senses=table, encoder="none")
    text = "word " * 250 + "[/] 😀 e\u0301\r\n\x1b[2J bank [@click=app.quit]" + " word" * 50
    project.add({"text": text, "spans": [[start := text.index("bank"), start + 4]], "lemma": "bank"})
    async with annotating(project, None) as person:
        assert all(each in person.screen for each in ("»bank«", "[/]", "[sic]", "␛[2J", "[@click=app.quit]"))
        assert "\x1b" not in person.screen
        await person.pilot.resize_terminal(20, 5)
        assert "»bank«" in person.screen
        await person.pilot.resize_terminal(80, 24)
        await person.press("slash", *"ber57", "enter")
        await person.sees("Nothing is left")
    assert project.export()[0]["sense"] == "s57"


@given(st.text(), st.text("abcäß😀", min_size=1), st.text())
def test_the_highlight_is_the_target_whatever_is_around_it(before, target, after):
    line = marked(Item(f"{before}{target} {after}", ((len(before), len(before) + len(target)),), "x"))
    (span,) = (span for span in line.spans if span.style == TARGET)
    assert line.plain[span.start : span.end] == f"»{target}«"
    assert not any(ord(each) < 32 or 127 <= ord(each) < 160 for each in line.plain)


async def test_senses_are_made_as_you_go_and_keep_their_keys(tmp_path):
    project = Project.create(tmp_path / "p", senses="none", encoder="none")
    project.add(SAMPLES / "en-news.txt", lemmas="bank.n")
    async with annotating(project) as person:
        for name in ("money", "river", "row"):
            await person.press("n")
            await person.enters(name)
            await person.enters(f"about {name}")
            await person.press("enter")
        await person.press("e", "down", "m", "enter", "q")
        await person.until(lambda: "3  row" in person.screen and "2  river" not in person.screen)
    assert sorted(row["sense"] for row in project.export()) == ["money", "money", "row"]


async def test_keys_can_be_remapped_but_not_onto_each_other(project):
    project.configure(keys={"skip": "z"})
    async with annotating(project) as person:
        assert "z skip" in person.screen
        await person.press("s", "z")
    assert [each.outcome for each in judgements(project)] == ["skip"]
    project.configure(keys={"skip": "u"})
    with pytest.raises(WsdError, match="clashes with undo"):
        Annotate(Session(project, project.folder))


async def test_the_dashboard_follows_another_writer_and_enter_annotates(project, truth):
    async with annotating(Project.open(project.folder), None, (160, 48), dashboard=True) as person:
        await person.sees("0 of 270")
        answer(project, truth, 14, mode="audit")
        await person.sees("n=14")
        assert "baseline" in person.screen
        await person.press("s", "s", "end", "enter")
        await person.sees("wsd-tui  spring.n")


async def test_the_concordance_labels_all_matches_as_one_step(project):
    async with annotating(project) as person:
        await person.press("k")
        await person.sees("60 lines")
        await person.press("slash")
        await person.enters("BANK of")
        await person.sees(" 8 lines")
        await person.press("a", "4")
        await person.sees("Labelled 8 lines")
        assert {(each.senses, each.reason) for each in judgements(project)} == {(("n:mass",), "bulk")}
        for key, heading in {"s": "left neighbour", "m": "most alike", "v": "least like", "g": "group 1"}.items():
            await person.press(*["u"] * (key == "s"), key)
            await person.until(lambda: heading in person.screen and "»bank" in person.screen)  # noqa: B023
    assert judgements(project) == []


async def test_the_workbench_scores_keeps_and_explains(project, truth):
    answer(project, truth, 21, lemma="bank")
    async with annotating(project) as person:
        await person.press("b")
        await person.until(lambda: "F 0." in person.screen.split("\n")[0])
        await person.press("p")
        await person.enters("words:window=1")
        await person.sees("[x] words:window=1")
        await person.press("enter")
        await person.sees("now uses")
        await person.press("y")
        await person.sees("weightiest features")
    assert Project.open(project.folder).store.features(BANK) == ("words:window=1",)


async def test_a_typed_sentence_is_tagged_and_kept(project):
    async with annotating(project) as person:
        await person.press("i")
        await person.enters("Otters slid down the bank.")
        await person.sees("Otters slid down the »bank«.")
        await person.press("2")
    assert [(row["text"], row["sense"]) for row in project.export()] == [("Otters slid down the bank.", "river")]


async def test_adjudication_shows_who_said_what_and_keeps_it(project, truth):
    key = project.next(lemma="bank")[0]["id"]
    project.label(key, "money")
    Project.open(project.folder, annotator="bob").label(key, "river")
    async with annotating(project) as person:
        await person.press("j")
        await person.sees("bob")
        await person.press("2")
        await person.sees("No disagreement")
    assert (project.export()[0]["sense"], len(judgements(project))) == ("river", 3)


async def test_the_guided_start_makes_a_project_with_the_chosen_forms(tmp_path):
    async with GuidedStart(Start(tmp_path / "p")).run_test() as pilot:
        person = Person(pilot)
        for text, then in [
            ("en", "Language"),
            ("bank.n", "Lemma"),
            ("money, river", "Senses"),
            (SAMPLES / "en-news.txt", "banks"),
        ]:
            await person.enters(str(text))
            await person.sees(then)
        await person.press("down", "space", "enter")
        await person.until(lambda: pilot.app.return_value)
    project = Project.open(tmp_path / "p")
    assert (project.store.words(), [sense.name for sense in project.senses("bank")]) == ({BANK: 13}, ["money", "river"])


async def test_a_wsd_toml_that_is_mistyped_meanwhile_is_named_and_learning_goes_on(project):
    async with annotating(project) as person:
        await person.until(lambda: person.app.session.status)
        (project.folder / "wsd.toml").write_text("audit_shar = 1")
        await person.sees("audit_shar")
        await person.press("1")
        await person.until(lambda: person.app.session.status.labelled == 1)


async def test_the_guided_start_takes_several_words_and_names_what_it_cannot_read(tmp_path):
    shutil.copytree(SAMPLES, texts := tmp_path / "texts", ignore=lambda _, names: {*names} - {"en-news.txt"})
    (texts / "letter.rtf").write_text("{\\rtf1 The bank wrote.}")
    async with GuidedStart(Start(tmp_path / "p")).run_test() as pilot:
        person = Person(pilot)
        for text, then in [
            ("en", "Language"),
            ("bank, charge, give up", "Lemma"),
            (SAMPLES / "en-senses.csv", "Senses"),
        ]:
            await person.enters(str(text))
            await person.sees(then)
        await person.enters(str(texts))
        await person.sees("plain text: letter.rtf")
        await person.sees("No use found: give up")
        await person.press("enter")
        await person.until(lambda: pilot.app.return_value)
    assert sorted(map(str, Project.open(tmp_path / "p").store.words())) == ["bank.n", "charge.v"]


async def test_the_pointer_follows_a_new_suggestion_unless_it_was_moved(project, truth):
    async with annotating(project) as person:
        session, page = person.app.session, person.app.screen
        await person.sees("▶")
        ids = {f"n:{sense.name}": sense.id for sense in project.senses("bank")}
        for suggested, keys, expected in (
            ("n:row", [], "n:row"),
            ("n:money", ["up"], "n:mass"),
            ("n:river", [], "n:mass"),
        ):
            await person.press(*keys)
            session.current = Question(session.current.item, "model", {ids[suggested]: 1.0})
            page.redraw()
            assert page.pointed == ids[expected]
