import pytest
from conftest import answer
from person import annotating, judgements

from wsd_tui import WsdError
from wsd_tui.session.session import Session
from wsd_tui.tui import themes
from wsd_tui.tui.app import AnnotatorApp

OTHER_SCREENS = ("d", "k", "e", "b", "j")


async def test_a_remapped_key_works_on_every_screen_and_messages_name_it(project):
    project.configure(keys={"skip": "z", "undo": ";"})
    async with annotating(project) as person:
        await person.sees("z skip")
        await person.press("s", "z", "k")
        await person.sees("of 60 lines")
        await person.press("1")
        await person.sees("; undoes it")
        await person.press("u", "semicolon")
    assert [each.outcome for each in judgements(project)] == ["skip"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"skip": "u"}, "clashes with undo"),
        ({"undo": "v"}, "clashes with novel on the screen 'Concordance'"),
        ({"rename": "?"}, "clashes with help"),
        ({"skip": "z,1"}, "clashes with the sense menu"),
        ({"skip": "ctrl+z"}, "clashes with suspending"),
        ({"skip": ""}, "lacks a key"),
        ({"skipp": "z"}, "has no command"),
    ],
)
def test_a_key_that_cannot_work_is_refused(project, keys, cause):
    project.configure(keys=keys)
    with pytest.raises(WsdError, match=cause):
        AnnotatorApp(Session(project))


async def test_the_palette_reaches_commands_and_lemmas(project):
    async with annotating(project) as person:
        for typed, offered, then in [
            ("concord", "Open the concordance", "of 60 lines"),
            ("spring", "Annotate spring.n", "wsd-tui  spring.n"),
        ]:
            await person.press("ctrl+p", *typed)
            await person.sees(offered)
            await person.press("enter")
            await person.sees(then)


async def test_the_theme_is_remembered(project, tmp_path, monkeypatch):
    monkeypatch.setenv("WSD_TUI_DATA", str(tmp_path))
    monkeypatch.delenv("NO_COLOR", raising=False)
    async with annotating(project) as person:
        await person.press("ctrl+p", *"light or")
        await person.sees("Light or dark")
        await person.press("enter")
        await person.until(lambda: themes.remembered() == themes.LIGHT)
    assert AnnotatorApp(Session(project)).theme == themes.LIGHT


async def test_no_size_of_window_raises_an_error(project, truth):
    answer(project, truth, 14, mode="audit")
    async with annotating(project) as person:
        await person.until(lambda: person.app.session.status)
        for key in ("w", *OTHER_SCREENS, "h", "question_mark"):
            await person.press(key)
            for size in ((1, 1), (3, 50), (200, 2), (131, 14), (300, 90), (12, 6), (80, 24)):
                await person.pilot.resize_terminal(*size)
                await person.pilot.press("down")
                assert len(person.screen.split("\n")) == size[1]
            if key != "w":
                await person.press("escape")
        await person.sees("»")


async def test_when_the_worker_is_gone_for_good_every_screen_says_so_and_labels_are_kept(project):
    async with annotating(project) as person:
        session = person.app.session
        await person.until(lambda: session.worker)
        await person.until(lambda: session.worker.process.kill() or session.worker_gone)
        await person.press("1")
        await person.sees("The worker is gone")
        for key in OTHER_SCREENS:
            await person.press(key)
            await person.sees("The worker is gone")
            assert "Reading" not in person.screen
            await person.press("q")
    assert len(project.export()) == 1


@pytest.mark.parametrize("key", ["k", "t", "slash", "ctrl+p"])
async def test_ctrl_c_quits_from_anywhere(project, key):
    async with annotating(project) as person:
        await person.press(key, "ctrl+c")
        assert person.app.return_code == 0
