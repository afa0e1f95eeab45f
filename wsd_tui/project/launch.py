"""What `annotate FILE` does before its screen opens: as little as will put an item on it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wsd_tui.annotation.senses import import_table
from wsd_tui.corpus import background_add
from wsd_tui.corpus.background_add import Rest
from wsd_tui.corpus.new_items import Added
from wsd_tui.domain import Word, WsdError
from wsd_tui.project import creation
from wsd_tui.project.project import Project


def prepare(
    project: Project, files: Sequence[Path], options: dict[str, Any], adding: dict[str, Any]
) -> tuple[Added | None, Rest | None]:
    """Check `options` against the project, and add what is new, or the start of it."""
    given = {name: value for name, value in options.items() if name != "group"}
    project.check_options(**given)
    table, source = creation.sense_file(given), creation.source_file(given)
    if table and not project.space.has_lexicon:
        import_table(project.space, project.read_senses(table)[0], setup=True)
    if source:
        project.add(source, role="source")
    return background_add.begin(project.space, files, adding)


def check_has_items(project: Project) -> None:
    if not project.words():
        raise WsdError("there is nothing to annotate: no use of the lemmas was found; check --lemma and the files")


def only_word(project: Project, lemmas: Sequence[str]) -> Word | None:
    """The word to stay on, if the lemmas name just one."""
    pool = project.words()
    chosen = [word for name in lemmas for word in project.space.named(name) if word in pool]
    if lemmas and not chosen:
        raise WsdError(f"the project has no item of {lemmas[0]}; name a file that has some")
    return chosen[0] if len(chosen) == 1 else None
