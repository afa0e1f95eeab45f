"""What was stored in each released format opens whole. The projects in tests/projects are never edited."""

import shutil
from pathlib import Path

import pytest

from wsd_tui import Project
from wsd_tui.domain import Word
from wsd_tui.project.removing import remove

BANK = Word("bank", "n")


def test_format_1(tmp_path):
    project = Project.open(shutil.copytree(Path(__file__).parent / "projects" / "format-1", tmp_path / "p"))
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
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "projects" / "format-1-manual", tmp_path / "copy"))
    project = Project.open("project")
    before = project.export()
    if removed_first:
        remove(project, force=True)
    with open("manual/guide.md", "a") as manual:
        manual.write("\nAsk the bank that held your money for a letter.\n")
    project.add("manual", lemmas="bank.n")
    assert len(before) == 4 and project.export() == before
    new = [row["text"] for row in project.export(everything=True) if "sense" not in row and "--open" not in row["text"]]
    assert new == ["Ask the bank that held your money for a letter."]
