"""Counting the running words of raw text as it is searched, for rates and for what the accuracy covers."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from wsd_tui.domain import Passage, digest
from wsd_tui.store.events import TextSize
from wsd_tui.workspace import Workspace

MOST_VALUES = 5000  # of a field; one with more is not counted
LONGEST_VALUE = 100


class WordCounter:
    def __init__(self) -> None:
        self._openings: dict[str, str] = {}  # by file: its first sentence, which tells one pipe from another
        self._words: Counter[str] = Counter()
        self._fields: defaultdict[str, defaultdict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        self._unfit = {"sentence_id"}

    def counting(self, passages: Iterable[Passage]) -> Iterator[Passage]:
        for passage in passages:
            file, words = passage.origin.rpartition(":")[0], len(passage.text.split())
            self._openings.setdefault(file, passage.text)
            self._words[file] += words
            for name, value in (passage.extra or {}).items():
                if name not in self._unfit:
                    counts, text = self._fields[file][name], "" if value is None else str(value).strip()
                    counts[text] += words
                    if len(counts) > MOST_VALUES or len(text) > LONGEST_VALUE:
                        self._unfit.add(name)
            yield passage

    def sizes(self, space: Workspace) -> tuple[TextSize, ...]:
        return tuple(
            TextSize(
                file,
                digest(*space.relative([Path(file)])) if os.path.isfile(file) else digest(file, self._openings[file]),
                words,
                {name: dict(counts) for name, counts in self._fields[file].items() if name not in self._unfit},
            )
            for file, words in self._words.items()
        )
