from conftest import SAMPLES, answer
from person import annotating, judgements

from wsd_tui import Project
from wsd_tui.engine.question import Question
from wsd_tui.tui.screens.annotator import Annotator
from wsd_tui.tui.screens.base import View
from wsd_tui.tui.screens.sentence import SentenceScreen


async def test_enter_takes_the_suggestion_and_an_audit_item_has_none(project, truth):
    answer(project, truth, 12, lemma="bank")
    async with annotating(project) as person:
        await person.sees("▶")
        suggestion = person.app.session.current.suggestion
        await person.press("enter", "a")
        await person.until(lambda: person.app.session.current)
        await person.press("enter")
        await person.sees("no suggestion")
        assert "▶" not in person.screen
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
        await person.sees("No space left")
        assert (person.app.session.current.item, judgements(project)) == (shown, [])
        await person.press("1")
    assert [each.item for each in judgements(project)] == [shown.key]


async def test_labelling_goes_on_when_the_worker_dies(project):
    async with annotating(project) as person:
        await person.until(lambda: person.app.session.status)
        person.app.session.worker.process.kill()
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
        await person.sees("»bank«", "[/]", "[sic]", "␛[2J", "[@click=app.quit]")
        assert "\x1b" not in person.screen
        await person.pilot.resize_terminal(20, 5)
        await person.sees("»bank«")
        await person.pilot.resize_terminal(80, 24)
        await person.press("slash", *"ber57", "enter")
        await person.sees("Nothing is left")
    assert project.export()[0]["sense"] == "s57"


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
        await person.sees("labelled", "3  row")
        assert "2  river" not in person.screen
    assert sorted(row["sense"] for row in project.export()) == ["money", "money", "row"]


async def test_a_typed_sentence_is_tagged_and_kept(project):
    async with annotating(project) as person:
        await person.press("i")
        await person.enters("Otters slid down the bank.")
        await person.sees("Otters slid down the »bank«.")
        await person.press("2")
    assert [(row["text"], row["sense"]) for row in project.export()] == [("Otters slid down the bank.", "river")]


async def test_a_wsd_toml_that_is_mistyped_meanwhile_is_named_and_learning_goes_on(project):
    async with annotating(project) as person:
        await person.until(lambda: person.app.session.status)
        (project.folder / "wsd.toml").write_text("audit_shar = 1")
        await person.sees("audit_shar")
        await person.press("1")
        await person.until(lambda: person.app.session.status.labelled == 1)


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
            page.update_view()
            assert page.menu.pointed == ids[expected]


async def test_every_command_of_the_annotator(project):
    async with annotating(project) as person:
        await person.press("2", "x", "o", "s", "m", "1", "3", "enter", "asterisk", "f", "t")
        await person.enters("[/] odd")
        await person.sees("★ starred", "⚑ flagged [/] odd")
        await person.press("5", "home", "space", "end", "up", "up", "up", "space", "enter", "1", "u")
        await person.sees("Undid")
        await person.press("n")
        await person.enters("plane=the tilt of an aircraft")
        await person.press("slash", *"tilt", "enter", "w")
        await person.sees(person.item.origin)
        await person.press("g")
        await person.sees("The senses of bank.n", "overdraft")
        await person.press("q", "r")
        await person.sees("--preset majo")
        for key, shown in (("c", "doubts most"), ("c", "usual queue"), ("a", "Audit items only"), ("a", "usual queue")):
            await person.press(key)
            await person.sees(shown)
        for key, shown, back in [
            ("h", "to relabel", "escape"),
            ("i", "A sentence with bank", "escape"),
            ("d", "Overview", "q"),
            ("k", "60 lines", "q"),
            ("e", "6 senses", "q"),
            ("b", "Workbench", "q"),
            ("j", "No disagreement", "q"),
            ("question_mark", "undo your last step", "q"),
            ("colon", "A command or a lemma", "escape"),
        ]:
            await person.press(key)
            await person.sees(shown)
            await person.press(back)
            await person.until(lambda: isinstance(person.app.screen, Annotator))
        await person.press("l")
        await person.enters("spring")
        await person.sees("wsd-tui  spring.n")
        await person.press("p")
        await person.sees("wsd-tui  spring.v", "Moved to spring.v")
        moved = person.item
        await person.press("u")
        await person.sees("wsd-tui  spring.n")
        assert person.item.key == moved.key
        await person.press("q")
        assert person.app.return_code == 0
        assert not person.unused(Annotator) | person.unused(SentenceScreen) | person.unused(View)
    said = judgements(project)
    assert [each.label for each in said[:5]] == [("n:river",), ("not-word",), ("none",), (), ("n:money", "n:store")]
    assert [(row["flag"], row["note"]) for row in project.export() if row.get("sense") == "row"] == [(True, "[/] odd")]
    assert (len(said[-2].senses), said[-1].senses) == (2, ("n:plane",))


async def test_a_cue_that_is_taught_by_keys_decides_later_suggestions(tmp_path):
    (table := tmp_path / "s.csv").write_text("lemma,sense\nbank,first\nbank,second\nbank,third\n")
    project = Project.create(tmp_path / "p", senses=table, encoder="none", audit_share=0)
    cues = {"zorp": "2", "quib": "3"}
    project.add([{"text": f"The {cue} bank is number {n}.", "lemma": "bank"} for cue in cues for n in range(30)])
    async with annotating(project, None) as person:
        session, taught, checked = person.app.session, [], set()
        while len(checked) < 2:
            cue = person.item.text.split()[1]
            if all(taught.count(each) >= 3 for each in cues):
                await person.sees("▶")
                assert person.line("▶").split()[2] == cues[cue]
                checked.add(cue)
            await person.press(cues[cue])
            taught.append(cue)
            await person.until(lambda: session.status and session.status.labelled == len(taught))


async def test_a_large_window_shows_context_examples_and_own_uses_but_no_hint_on_a_blind_item(project, truth):
    answer(project, truth, 20, lemma="bank")
    answer(project, truth, 14, lemma="bank", mode="audit")
    async with annotating(project, size=(160, 48)) as person:
        await person.sees("▶ ", person.item.origin)
        await person.press("home")
        await person.sees("overdraft", "Your nearest uses of it", "Your last answers", "█")
        mine = [row["text"] for row in project.export() if row["sense"] == "money"]
        assert any(person.line("• ").split("»")[0].split("• ")[1] in text for text in mine)
        await person.press("a")
        await person.sees("nothing hints")
        await person.press("down")
        await person.sees("overdraft", "nothing hints")
        assert not any(hint in person.screen for hint in ("█", "Your nearest"))
        assert not any(hint in person.line("▶ 1")[:100] for hint in "%(")


async def test_with_many_senses_the_used_ones_stay_in_view_and_keep_their_keys(tmp_path):
    (table := tmp_path / "s.csv").write_text("lemma,sense\n" + "".join(f"bank,kind{n}\n" for n in range(1, 41)))
    project = Project.create(tmp_path / "p", senses=table, encoder="none")
    project.add(SAMPLES / "en-news.txt", lemmas="bank")
    project.label(project.next()[0]["id"], "kind34")
    async with annotating(project, None) as person:
        await person.sees("X  kind34", "more: / finds one")
        assert "kind33" not in person.screen
        await person.press("W")
        await person.sees("(1)", "W  kind33", "%", "▶")
        await person.press("end")
        await person.sees("kind40")
    assert sorted(row["sense"] for row in project.export()) == ["kind33", "kind34"]


async def test_a_click_selects_and_a_double_click_labels(project):
    async with annotating(project) as person:
        await person.clicks("4  mass")
        await person.sees("▶ 4")
        assert judgements(project) == []
        await person.clicks("2  river", times=2)
    assert [each.senses for each in judgements(project)] == [("n:river",)]


async def test_majos_threshold_is_set_on_screen(tmp_path):
    project = Project.create(tmp_path / "p", senses=SAMPLES / "en-senses.csv", encoder="none")
    project.configure(preset="majo")
    project.add(SAMPLES / "en-news.txt", lemmas="bank.n")
    async with annotating(project) as person:
        await person.press("r")
        await person.enters("85 %")
    assert Project.open(project.folder).settings.threshold == 0.85
