import re

from conftest import answer
from person import BANK, annotating, judgements

from wsd_tui import Project
from wsd_tui.tui.screens.adjudication import Adjudication
from wsd_tui.tui.screens.concordance import Concordance
from wsd_tui.tui.screens.dashboard import Dashboard
from wsd_tui.tui.screens.sense_editor import SenseEditor
from wsd_tui.tui.screens.workbench import WorkbenchScreen


async def test_the_dashboard_follows_another_writer_and_leads_to_the_annotator(project, truth, tmp_path):
    async with annotating(Project.open(project.folder), None, (160, 48), asking=False) as person:
        await person.sees("0 of 270")
        answer(project, truth, 14, mode="audit")
        await person.sees("n=14", "baseline")
        await person.press("s", "s", "end", "tab")
        await person.sees("taken for", "spring.n", "season")
        await person.press("left")
        await person.until(lambda: "season" not in person.screen)
        await person.press("right", "3")
        await person.sees("No item has been labelled by two people")
        await person.press("4")
        await person.sees("to compare by file, folder")
        await person.press("b")
        await person.enters("year")
        await person.sees("no item has a field 'year'")
        await person.press("b")
        await person.enters("file")
        await person.sees("spring.n by file", "en-pool.jsonl", "█")
        await person.press("e")
        await person.enters(tmp_path / "spring.html")
        await person.until((tmp_path / "spring.html").exists)
        await person.press("1", "enter")
        await person.sees("wsd-tui  spring.n")
        await person.press("d", "a")
        await person.sees("audit: no suggestion")
        await person.press("d", "d")
        await person.sees("audit: no suggestion")
        assert not person.unused(Dashboard)


async def test_every_command_of_the_concordance(project, truth, tmp_path):
    async with annotating(project) as person:
        await person.press("k")
        await person.sees("of 60 lines")
        await person.press("slash")
        await person.enters("BANK of")
        await person.sees("1 of 8 lines")
        await person.press("a", "4")
        await person.sees("Labelled 8 lines")
        assert {(each.senses, each.reason) for each in judgements(project)} == {(("n:mass",), "bulk")}
        await person.press("u", "space", "down", "r")
        await person.sees("3 selected · 3 of 8")
        await person.press("shift+down", "p")
        await person.sees("4 selected · 1 of 4")
        await person.press("x", "end", "o", "up", "enter")
        await person.sees("A sense for 1 line")
        await person.press("2")
        await person.sees("2 river.")
        assert [each.label for each in judgements(project)] == [*[("not-word",)] * 4, ("none",), ("n:river",)]
        for key, heading in {"s": "left neighbour", "m": "most alike", "v": "least like", "g": "group 1 · "}.items():
            await person.press(key)
            await person.sees(heading, "»bank")
        await person.press("asterisk", "f", "t")
        await person.enters("[b]mine")
        await person.sees("★⚑✎", "[b]mine")
        for key, name in {"w": "lines.csv", "e": "entry.md"}.items():
            await person.press(key)
            await person.enters(tmp_path / name)
            await person.sees("Wrote")
        assert len((tmp_path / "lines.csv").read_text().splitlines()) == 9
        await person.press("e")
        await person.enters(tmp_path / "lines.csv", "n")
        assert "sense,predicted" in (tmp_path / "lines.csv").read_text()
        project.label({"id": key, "sense": sense} for key, sense in truth.items())
        await person.press("c")
        await person.sees("60 lines", "log-likelihood", "1 money")
        await person.press("enter")
        await person.sees('sense:"money" with:', "»bank")
        assert not person.unused(Concordance)


async def test_a_range_of_the_concordance_is_selected_with_the_mouse_and_groups_have_key_words(project):
    async with annotating(project) as person:
        await person.press("k")
        await person.sees("of 60 lines")
        await person.press("g")
        await person.sees("group 1 · ")
        assert re.search(r"group \d · \d+ lines · \w+", person.screen)
        await person.press("s")
        await person.sees("in corpus order", "»bank")
        await person.pilot.click(offset=(10, 3))
        await person.pilot.click(offset=(10, 6), shift=True)
        await person.sees("4 selected · 5 of 60")


async def test_every_command_of_the_sense_editor(project):
    def names():
        return [sense.name for sense in Project.open(project.folder).senses("bank")]

    item = project.next(lemma="bank")[0]
    project.label(item["id"], "money")
    async with annotating(project) as person:
        await person.press("e")
        await person.sees("overdraft", "Your latest uses", "»")
        await person.press("r")
        await person.enters("finance")
        await person.press("g")
        await person.enters("it lends")
        await person.sees("finance  it lends")
        await person.press("n")
        await person.enters("tilt", "of an aircraft")
        await person.press("down", "m")
        await person.enters("heap")
        await person.sees("part of 'mass'")
        await person.press("p")
        await person.enters("blood=of blood", "data=of data", "")
        await person.sees("Split")
        assert names() == ["finance", "mass", "row", "tilt", "blood", "data"]
        await person.press("a", "space", "x")
        assert names() == ["finance", "mass"]
        await person.press("u")
        assert len(names()) == 6
        assert not person.unused(SenseEditor)


async def test_every_command_of_the_workbench(project, truth):
    answer(project, truth, 21, lemma="bank")
    async with annotating(project) as person:
        await person.press("b")
        await person.until(lambda: "F 0." in person.screen.split("\n")[0])
        await person.press("space")
        await person.until(lambda: "[x]" not in person.screen)
        await person.press("u")
        await person.sees("[x]")
        await person.press("p")
        await person.enters("words:window=1")
        await person.sees("[x] words:window=1")
        await person.press("enter")
        await person.sees("now uses")
        await person.press("y")
        await person.sees("weightiest features")
        assert not person.unused(WorkbenchScreen)
    assert Project.open(project.folder).store.features(BANK) == ("words:window=1",)


async def test_every_command_of_adjudication(project):
    bob, cy = (Project.open(project.folder, annotator=name) for name in ("bob", "cy"))
    first, second = (item["id"] for item in project.next(2, lemma="bank"))
    project.agreement(overlap=1)
    (overlap,) = project.store.overlap()
    for key in (first, second, overlap):
        cy.label(key, "money")
        bob.label(key, "river")
    async with annotating(project) as person:
        await person.press("j")
        await person.sees("2 disagreements", "bob")
        assert "cy" in person.line("1  money")
        skipped = person.app.screen.item
        await person.press("s", "1", "u", "2")
        assert person.app.screen.item == skipped
        await person.press("2")
        await person.sees("Hidden: 1 disagreement")
        await person.press("v", "2")
        await person.sees("No disagreement")
        assert not person.unused(Adjudication)
        await person.press("q", "d", "3")
        await person.sees("bob, cy", "kappa", "AC1")
    assert ([row["sense"] for row in project.export()], len(judgements(project))) == (["river"] * 3, 9)


async def test_the_bars_of_the_senses_show_the_share_that_fits_none(project):
    project.label({"id": row["id"], "outcome": "none"} for row in project.next(12, lemma="bank", mode="audit"))
    async with annotating(project, BANK, (160, 48)) as person:
        await person.until(lambda: re.search(r"o none of the.*█.*\d+% \(", person.screen))
