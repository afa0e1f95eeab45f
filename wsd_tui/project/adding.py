"""Adding files: which words to look for in them, and what follows an add."""

from collections.abc import Mapping, Sequence
from dataclasses import replace as copy
from pathlib import Path
from typing import TypedDict

from wsd_tui.domain import Role, Sense, Word, WsdError
from wsd_tui.formats import Reading
from wsd_tui.project import team
from wsd_tui.project.sources import Sources, commonest, entries, several
from wsd_tui.project.staging import Added, Staging
from wsd_tui.project.workspace import Workspace, some


class ReadOptions(TypedDict, total=False):
    columns: Mapping[str, str]
    sheet: str | None
    key: Path | None
    skip_bad: bool
    output: Path | None


def add(
    space: Workspace,
    sources: Sources,
    reading: Reading,
    *,
    lemmas: Sequence[str | Word] = (),
    top: int | None = None,
    role: Role = "pool",
    id_prefix: str = "",
    dry_run: bool = False,
    first: int | None = None,
) -> Added:
    """With `first`, stop after so many items; adding the same again takes the rest."""
    if role not in ("pool", "gold", "source") or (role != "pool" and not reading.labels):
        raise WsdError("items are added as pool, gold or source, and only a pool can be without labels")
    given = list(several(sources))
    paths = [Path(each) for each in given if isinstance(each, str | Path) and str(each) != "-"]
    words = [word for name in lemmas for word in _meant(space, name)]
    reading.words = words
    by_tag = space.tagged_words() - set(words)
    if top is not None:
        if len(paths) < len(given) or any(map(Path.is_fifo, paths)):  # a pipe cannot be read twice
            given = [entry for entry in entries(given, reading) if not isinstance(entry, Sense)]
        best = commonest(space, entries(given, copy(reading, recognised={}, left_out=[])), top)
        if not best:
            raise WsdError(f"{some(paths) or 'the input'}: no word with several senses occurs; check the text")
        by_tag |= set(best) - set(words) if space.settings.senses != "table" else set()
        words += best
    staging = Staging(space, reading, role, id_prefix, set(words), by_tag)
    try:
        staging.read(given, words, first, dry_run)
        if not dry_run:
            staging.commit(paths)
    finally:
        for writer in staging.writers.values():
            writer.discard()
    if space.settings.overlap and role == "pool" and not (dry_run or first or space.store.overlap()):
        team.draw_overlap(space, space.settings.overlap)
    return staging.report()


def _meant(space: Workspace, name: str | Word) -> list[Word]:
    word = Word.parse(name) if isinstance(name, str) else name
    word = Word(space.spelt(word.lemma), word.pos)
    return [known for known in space.named(word) if known.lemma == word.lemma] or [word]
