"""Work that the screens hand to the worker. Each function is given the worker's own project."""

from collections.abc import Callable, Sequence
from typing import Any

from wsd_tui.annotation import labels
from wsd_tui.corpus import background_add
from wsd_tui.corpus.new_items import Added
from wsd_tui.domain import Word
from wsd_tui.engine.question import Question
from wsd_tui.lexicography import concordance
from wsd_tui.project.project import Project


def finish_add(project: Project, rest: background_add.Rest) -> Added:
    return background_add.finish(project.space, rest)


def listing(project: Project, word: Word, query: concordance.Query) -> concordance.Listing:
    return concordance.listing(project.space, word, query)


def guesses(project: Project, word: Word, keys: Sequence[str]) -> dict[str, tuple[str, float] | None]:
    return concordance.guesses(project.space, word, keys)


def typed_question(project: Project, word: Word, text: str) -> Question:
    return labels.typed_question(project.space, word, text)


def on_workbench[T](project: Project, method: Callable[..., T], *arguments: Any) -> T:
    """Run one of Workbench's methods."""
    return method(project.workbench, *arguments)
