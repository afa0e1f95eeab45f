"""Raw text, whether it has a sentence a line, a paragraph a line, or lines wrapped at a margin."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import Protocol, TypeVar

from msgspec.structs import replace

from wsd_tui.domain import Passage
from wsd_tui.formats.source import Source
from wsd_tui.text import sentences

_STOPS = tuple(".!?…。！？")
_CLOSERS = "\"'”“’»«)]*_ "
_WIDEST_MARGIN = 200
_LONGEST_PARAGRAPH = 20_000  # characters; a longer one is handed on in pieces, so memory stays flat
_LONGEST_SENTENCE = 4_000
_PIECE = re.compile(rf"\S.{{0,{_LONGEST_SENTENCE - 1}}}(?!\S)|\S{{1,{_LONGEST_SENTENCE}}}", re.DOTALL)


class _Sentence(Protocol):
    @property
    def text(self) -> str: ...


S = TypeVar("S", bound=_Sentence)


def in_context(sequence: Iterable[S]) -> Iterator[tuple[str, S, str]]:
    """Each sentence between the texts of its neighbours."""
    before = ""
    for current, following in pairwise(chain(sequence, [None])):
        assert current is not None
        yield before, current, following.text if following else ""
        before = current.text


def split(paragraph: str, language: str) -> Iterator[str]:
    """A paragraph's sentences. Text with no punctuation is cut at spaces."""
    for sentence in sentences.split(paragraph, language):
        yield from _PIECE.findall(sentence) if len(sentence) > _LONGEST_SENTENCE else [sentence]


def with_neighbours(passages: Iterable[Passage]) -> Iterator[Passage]:
    return (replace(passage, before=before, after=after) for before, passage, after in in_context(passages))


def read(source: Source) -> Iterator[Passage]:
    return with_neighbours(_sentences(source))


def _closed(line: str) -> bool:
    return line.rstrip(_CLOSERS).endswith(_STOPS)


def _full(line: str, following: str, margin: int) -> bool:
    """Whether the next word would hardly have fitted on the line."""
    return len(line) + 1 + len(following.split(maxsplit=1)[0]) > 0.8 * margin


def _layout(head: str) -> tuple[bool, int]:
    """Whether sentences end in punctuation, and the margin that lines are wrapped at, or 0."""
    lines = [line.strip() for line in re.split("\r\n?|\n", head[:50_000])]
    widths = sorted(len(line) for line in lines if line)
    closed = sum(map(_closed, lines))
    if not closed:
        return False, 0
    margin = widths[len(widths) * 9 // 10]
    breaks = [(line, following) for line, following in pairwise(lines) if line and following]
    forced = sum(not _closed(line) and _full(line, following, margin) for line, following in breaks)
    if margin <= _WIDEST_MARGIN and forced and 2 * forced >= len(breaks):
        return True, margin
    return 2 * closed >= len(widths), 0


def _paragraphs(source: Source) -> Iterator[tuple[int, list[str]]]:
    """The lines that belong together, after the number of the first."""
    punctuated, margin = _layout(source.head)
    source.recognise("text, hard-wrapped" if margin else "text, a sentence or paragraph a line")
    held: list[str] = []
    size = 0
    for number, raw in enumerate(chain(source.lines(), [""]), 1):
        line = raw.lstrip("\ufeff").strip()  # files that were joined have byte-order marks inside
        if held:
            last = held[-1]
            runs_on = punctuated and line[:1].islower() and not _closed(last)
            wrapped = margin and line and _full(last, line, margin)
            too_long = size > _LONGEST_PARAGRAPH and (_closed(last) or size > 2 * _LONGEST_PARAGRAPH)
            if too_long or not (runs_on or wrapped):
                yield number - len(held), held
                held, size = [], 0
        if line:
            held.append(line)
            size += len(line)


def _sentences(source: Source) -> Iterator[Passage]:
    for first, lines in _paragraphs(source):
        paragraph, starts = lines[0], []
        for line in lines[1:]:
            if not (paragraph.endswith("-") and paragraph[-2:-1].isalpha()):
                paragraph += " "
            starts.append(len(paragraph))
            paragraph += line
        done = 0
        for text in split(paragraph, source.reading.language):
            start = max(done, paragraph.find(text, done)) if starts else 0
            done = start + len(text)
            yield Passage(text, origin=f"{source.name}:{first + bisect_right(starts, start)}")
