"""Adding files: which words to look for in them, and what follows an add."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace as copy
from pathlib import Path
from typing import TypedDict

from wsd_tui.annotation import team
from wsd_tui.corpus.inputs import Inputs, commonest, entries, several
from wsd_tui.corpus.new_items import Added, NewItems
from wsd_tui.domain import Lines, Role, Sense, Word, WsdError, some
from wsd_tui.formats import Reading
from wsd_tui.store.events import Undo, Unfinished
from wsd_tui.text.spelling import in_capitals
from wsd_tui.workspace import Workspace


class ReadOptions(TypedDict, total=False):
    columns: Mapping[str, str]
    sheet: str | None
    key: Path | None
    encoding: str | None
    lines: Lines | None
    skip_bad: bool
    output: Path | None


def add(
    space: Workspace,
    sources: Inputs,
    reading: Reading,
    *,
    lemmas: Sequence[str | Word] = (),
    top: int | None = None,
    role: Role = "pool",
    id_prefix: str = "",
    dry_run: bool = False,
    first: int | None = None,
    unfinished: Unfinished | None = None,
) -> Added:
    """With `first`, stop after so many items, and then store `unfinished`; adding the same again takes the rest."""
    if role not in ("pool", "gold", "source") or (role != "pool" and not reading.labels):
        raise WsdError("items are added as pool, gold or source, and only a pool can be without labels")
    if reading.machine and (role != "pool" or not reading.labels):
        raise WsdError("machine labels go into the pool; leave out --as and --without-labels")
    given = list(several(sources))
    paths = [Path(each) for each in given if isinstance(each, str | Path) and str(each) != "-"]
    words = [word for name in lemmas for word in _meant(space, name)]
    reading.words, reading.known = words, space.words_written(space.words)
    by_tag = space.tagged_words() - set(words)
    prose_only: set[Word] = set()
    if top is not None:
        reading.mark_fragments = True
        if len(paths) < len(given) or any(map(Path.is_fifo, paths)):  # a pipe cannot be read twice
            given = [entry for entry in entries(given, reading) if not isinstance(entry, Sense)]
        best, has_prose = commonest(
            space, entries(given, copy(reading, recognised={}, left_out=[], passed=Counter())), top
        )
        if not best:
            raise WsdError(f"{some(paths) or 'the input'}: no word with several senses occurs; check the text")
        by_tag |= set(best) - set(words) if space.settings.senses != "table" else set()
        prose_only = set(best) - set(words) if has_prose else set()
        words += best
    new = NewItems(space, reading, role, id_prefix, set(words), by_tag, prose_only)
    if not dry_run:
        space.store.item_files.tidy()
    try:
        new.read(given, words, first, dry_run)
        if not dry_run:
            rest = [unfinished] if unfinished else []
            new.commit(paths, rest if new.cut_short else _finished(space, paths, lemmas))
    finally:
        for writer in new.writers.values():
            writer.discard()
    if space.settings.overlap and role == "pool" and not (dry_run or first or space.store.overlap()):
        team.draw_overlap(space, space.settings.overlap)
    return new.report()


def _finished(space: Workspace, paths: list[Path], lemmas: Sequence[str | Word]) -> list[Undo]:
    """The event that ends the unfinished adds which this one covers."""
    read, names = set(space.relative(paths)), set(map(str, lemmas))
    done = [
        event.id
        for event in space.store.events(Unfinished)
        if read.issuperset(event.paths) and (not names or names.issuperset(event.options["lemmas"] or [""]))
    ]
    return [Undo(targets=tuple(done))] if done else []


def _meant(space: Workspace, name: str | Word) -> list[Word]:
    word = Word.parse(name) if isinstance(name, str) else name
    spelt = space.spelt(word.lemma)
    if spelt in space.store.lemmas() or not in_capitals(word.lemma):  # WordNet's "it" is asked for as IT
        word = Word(spelt, word.pos)
    return [known for known in space.named(word) if known.lemma == word.lemma] or [word]
