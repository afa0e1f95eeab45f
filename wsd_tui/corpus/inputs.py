"""What `add` and `tag` read: files, folders, standard input, other projects and the API's own values."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, count, groupby, islice, repeat
from pathlib import Path
from random import Random
from typing import Any, cast

from wsd_tui.annotation.export import labelled
from wsd_tui.domain import Item, Passage, Record, Sense, Word, WsdError
from wsd_tui.files import FILE_NAME
from wsd_tui.formats import Reading, from_dict, read
from wsd_tui.formats.reading import Entry, shown
from wsd_tui.text.content import content_items
from wsd_tui.workspace import Workspace

Input = str | Path | Mapping[str, Any] | Record | Passage
Inputs = Input | Iterable[Input]

COUNTED = 20_000  # sentences, at random, that tell which words are commonest


def several(sources: Inputs) -> Iterable[Input]:
    if hasattr(sources, "columns"):  # a data frame, of Polars or of pandas
        frame: Any = sources
        return cast(Iterable[Input], frame.to_dicts() if hasattr(frame, "to_dicts") else frame.to_dict("records"))
    single = isinstance(sources, str | Path | Mapping | Record | Passage)
    return [cast(Input, sources)] if single else cast(Iterable[Input], sources)


def entries(sources: Iterable[Input], reading: Reading, *, projects: bool = False) -> Iterator[Entry]:
    """With `projects`, a project's folder stands for its labels."""
    for number, source in enumerate(sources, 1):
        if isinstance(source, Record | Passage):
            yield source
        elif isinstance(source, Mapping):
            yield from from_dict(source, f"item {number}", reading)
        elif isinstance(source, str) and " " in source and not os.path.exists(source):
            raise WsdError(
                f"{shown(source)}: no such file; from Python, give a sentence as {{'text': ...}}, or use `pipe`"
            )
        elif projects and (Path(source) / FILE_NAME).is_file():
            reading.recognised[str(source)] = "the labels of a project"
            yield from labelled(Workspace.open(Path(source)))
        else:
            yield from read([source], reading)


def with_targets(
    found: Iterable[Entry], find: Callable[[Iterable[Passage]], Iterable[Item]]
) -> Iterator[Record | Item | Sense]:
    """The same stream, with each run of raw sentences replaced by the items in it."""
    for raw, run in groupby(found, key=lambda entry: isinstance(entry, Passage)):
        same: Any = run
        yield from find(same) if raw else same


def ids_for(item: Item) -> Iterator[str]:
    """The ids that a use in a row's sentence may have: the row's own, and then ID#2 and so on."""
    row = str((item.extra or {}).get("sentence_id", ""))
    return chain([row], (f"{row}#{n}" for n in count(2))) if row else repeat("")


def all_words(space: Workspace, passages: Iterable[Passage]) -> Iterator[Item]:
    lookup = space.lexicon.base if space.has_lexicon else lambda form, pos: None
    return content_items(passages, space.analyser, space.settings.language, lookup)


def commonest(space: Workspace, found: Iterable[Entry], most: int) -> tuple[list[Word], bool]:
    """The most frequent content words that have, or may turn out to have, several senses.

    They are counted in whole sentences, if there are any, which is also returned.
    """
    marked: Counter[Word] = Counter()
    sample: list[Passage] = []
    random, sentences = Random(0), 0
    for entry in found:
        if isinstance(entry, Record):
            marked[entry.item.word] += 1
        elif isinstance(entry, Passage):
            sentences += 1
            if len(sample) < COUNTED:
                sample.append(entry)
            elif (place := random.randrange(sentences)) < COUNTED:
                sample[place] = entry

    prose = [passage for passage in sample if not passage.fragment]

    def reported() -> Iterator[Passage]:
        for done, passage in enumerate(prose or sample):
            if done % 500 == 0:
                space.progress("Counting words", done, len(prose or sample))
            yield passage

    table = space.settings.senses == "table"
    items = space.finder(space.words()).find(reported()) if table else all_words(space, reported())
    for word, hits in Counter(item.word for item in items).items():
        marked[word] += hits * sentences // len(sample)

    def ambiguous(word: Word) -> bool:
        senses = space.store.senses(word) or space.lexicon_senses(word)
        return len(senses) > 1 or (space.settings.senses == "none" and not senses)

    return list(islice(filter(ambiguous, sorted(marked, key=lambda word: (-marked[word], word))), most)), bool(prose)
