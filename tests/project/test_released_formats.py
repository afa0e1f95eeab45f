"""What was stored in each released format opens whole. The projects in tests/projects are never edited."""

import json
import shutil
from pathlib import Path

import pytest

from wsd_tui import Project
from wsd_tui.domain import Word

BANK = Word("bank", "n")
PROJECTS = Path(__file__).parents[1] / "projects"


def test_format_1(tmp_path):
    project = Project.open(shutil.copytree(PROJECTS / "format-1", tmp_path / "p"))
    rows = project.export()
    assert [row.get("sense") or row["outcome"] for row in rows] == ["finance", "river", "array", "not-word"]
    assert (rows[0]["note"], rows[1]["flag"], project.store.journal.damage) == ("clear", True, [])
    assert [sense.name for sense in project.senses("bank")] == ["finance", "river", "array"]
    assert (project.store.features(BANK), project.store.form_edits(BANK)[1]) == (
        ("words:window=2",),
        {"banks", "BANKS", "BANKs"},
    )
    assert (project.status().items, project.status().gold.n, len(project.store.overlap())) == (5, 1, 1)


@pytest.mark.parametrize("removed_first", [False, True])
def test_adding_an_old_file_again_doubles_no_label(tmp_path, monkeypatch, removed_first):
    """The release cut this manual into lines, with their markup."""
    monkeypatch.chdir(shutil.copytree(PROJECTS / "format-1-manual", tmp_path / "copy"))
    project = Project.open("project")
    before = project.export()
    if removed_first:
        project.remove(force=True)
    with open("manual/guide.md", "a") as manual:
        manual.write("\nAsk the bank that held your money for a letter.\n")
    project.add("manual", lemmas="bank.n")
    assert len(before) == 4 and project.export() == before
    new = [row["text"] for row in project.export(everything=True) if "sense" not in row and "--open" not in row["text"]]
    assert new == ["Ask the bank that held your money for a letter."]


def test_a_project_that_the_release_merged(tmp_path):
    """It holds the undo events that a merge wrote then. exported.json is what the release made of it."""
    folder = shutil.copytree(PROJECTS / "format-1-merged", tmp_path / "p")
    expected, project = json.loads((folder / "exported.json").read_text()), Project.open(folder, annotator="ana")

    def rows():
        return [{name: row[name] for name in old} for row, old in zip(project.export(), expected["rows"], strict=True)]

    assert rows() == expected["rows"]
    assert [[sense.name, sense.gloss] for sense in project.senses("bank")] == expected["senses"]
    assert "format = 1" in (folder / "wsd.toml").read_text()
    project.label("a", outcome="not-word", adjudicate=True)
    assert project.export()[0]["outcome"] == "not-word"
    assert "format = 2" in (folder / "wsd.toml").read_text()
    project.undo()
    assert rows() == expected["rows"]
