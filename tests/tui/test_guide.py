import shutil

from conftest import SAMPLES
from person import BANK, Person

from wsd_tui import Project
from wsd_tui.session.guided_start import GuidedStart
from wsd_tui.tui.app import GuideApp
from wsd_tui.tui.screens.guide import Guide


async def test_the_guided_start_makes_a_project_with_the_chosen_forms(tmp_path):
    async with GuideApp(GuidedStart(tmp_path / "p")).run_test() as pilot:
        person = Person(pilot)
        for text, then in [
            ("en", "Language"),
            ("bank.n", "Lemma"),
            ("money, river", "Senses"),
            (SAMPLES / "en-news.txt", "banks"),
        ]:
            await person.enters(str(text))
            await person.sees(then)
        await person.press("down", "space")
        assert "[ ]" in person.line("banks")
        await person.press("n")
        await person.enters("bankable")
        await person.sees("bankable")
        await person.press("enter")
        assert not person.unused(Guide)
        await person.until(lambda: pilot.app.return_value)
    project = Project.open(tmp_path / "p")
    assert (project.store.words(), [sense.name for sense in project.senses("bank")]) == ({BANK: 13}, ["money", "river"])


async def test_the_guided_start_takes_several_words_and_names_what_it_cannot_read(tmp_path):
    shutil.copytree(SAMPLES, texts := tmp_path / "texts", ignore=lambda _, names: {*names} - {"en-news.txt"})
    (texts / "letter.rtf").write_text("{\\rtf1 The bank wrote.}")
    async with GuideApp(GuidedStart(tmp_path / "p")).run_test() as pilot:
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
