"""What was stored in each released format opens whole. The projects in tests/projects are never edited."""

import shutil
from pathlib import Path

from wsd_tui import Project
from wsd_tui.domain import Word

BANK = Word("bank", "n")


def test_format_1(tmp_path):
    project = Project.open(shutil.copytree(Path(__file__).parent / "projects" / "format-1", tmp_path / "p"))
    rows = project.export()
    assert [row.get("sense") or row["outcome"] for row in rows] == ["finance", "river", "array", "not-word"]
    assert (rows[0]["note"], rows[1]["flag"], project.store.journal.damage) == ("clear", True, [])
    assert [sense.name for sense in project.senses("bank")] == ["finance", "river", "array"]
    assert (project.store.features(BANK), project.store.form_edits(BANK)[1]) == (("words:window=2",), {"banks"})
    assert (project.status().items, project.status().gold.n, len(project.store.overlap())) == (5, 1, 1)
