"""A project on the bundled samples."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from wsd_tui.domain import Progress, WsdError
from wsd_tui.project.project import Project


def demo_project(folder: Path, annotator: str | None, progress: Progress, *, language: str, **options: Any) -> Project:
    samples = Path(str(files("wsd_tui.samples")))
    table = samples / f"{language}-senses.csv"
    if not table.exists():
        raise WsdError(f"there is no demo in '{language}'; use en or de")
    project = Project.create(folder, language=language, senses=table, annotator=annotator, progress=progress, **options)
    project.add(samples / f"{language}-gold.jsonl", role="gold")
    project.add(samples / f"{language}-pool.jsonl", without_labels=True)
    return project
