"""What every document is read into, and how that becomes sentences."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from wsd_tui.domain import Passage, Span
from wsd_tui.formats.input_file import InputFile
from wsd_tui.formats.reading import Reading
from wsd_tui.text import sentences
from wsd_tui.text.hyphens import line_end
from wsd_tui.text.literals import literals

# Readers put inline code between these. Unicode keeps them for a program's own use, so no text has them.
CODE_START, CODE_END = "\ufdd0", "\ufdd1"
CODE = "blocks of code"  # why something is left out
MENUS = "menus, footers and lists of links"
MONOSPACED = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|code|fixed|nimbusmon|(?:cm|sf|tx|ec)\w?tt", re.I
)

_CODE_MARK = re.compile(f"[{CODE_START}{CODE_END}]")
_SPACES = re.compile(r"[\t\r\n\f]\s*| [ \t\r\n\f]+")
_STOPS = tuple(".!?…。！？؟।")
_CLOSERS = f"\"'”“’»«)]*_ {CODE_END}"
_DEBRIS = re.compile(r"[{}|<>^]|\*\*|\s::|\]\(|\w\[|[=_~-]{4}")
_NEIGHBOUR = 300  # characters that are kept of the sentences on either side


class Paragraph(Struct, frozen=True):
    lines: Sequence[tuple[int, str]]  # each after the number of its line or page
    heading: bool = False


def as_code(text: str) -> str:
    """Text marked as inline code, line by line."""
    return re.sub(r"\S(?:.*\S)?", lambda match: CODE_START + unmarked(match[0]) + CODE_END, text)


def unmarked(text: str) -> str:
    return text.replace(CODE_START, "").replace(CODE_END, "")


def is_all_code(text: str) -> bool:
    return CODE_START in text and not re.search(r"[^\W\d]", re.sub(f"{CODE_START}[^{CODE_END}]*", "", text))


def numbered(first: int, text: str) -> list[tuple[int, str]]:
    """The lines of a text that starts in a line of its file."""
    return list(enumerate(text.split("\n"), first))


def is_closed(text: str) -> bool:
    """Whether a text ends as a sentence does."""
    return text.rstrip(_CLOSERS).endswith(_STOPS)


def passages(
    paragraphs: Iterable[Paragraph], infile: InputFile, unit: str = "", document: bool = True
) -> Iterator[Passage]:
    """The sentences of a file. `unit` is what its places count, if not lines.

    A `document` has headings and other fragments among its sentences, whereas in a corpus every line is as good.
    """
    name = f"{infile.name}:{unit}"
    found = (sentence for paragraph in paragraphs for sentence in _sentences(paragraph, name, infile.reading, document))
    return with_neighbours(found)


def _sentences(paragraph: Paragraph, name: str, reading: Reading, document: bool) -> Iterator[Passage]:
    text, starts, places, code = _running_text(paragraph.lines, reading.language, tidy=document)
    first = 0  # of the code that may still lie in a sentence
    for start, end in sentences.spans(text, reading.language, code):
        own = []
        while first < len(code) and code[first][0] < end:
            own.append((max(code[first][0] - start, 0), min(code[first][1], end) - start))
            if code[first][1] > end:
                break
            first += 1
        sentence, origin = text[start:end], f"{name}{places[bisect_right(starts, start) - 1]}"
        fragment = document and reading.mark_fragments and (paragraph.heading or not _is_whole(sentence, own))
        yield Passage(sentence, origin=origin, code=tuple(own), fragment=fragment)


def _running_text(
    lines: Sequence[tuple[int, str]], language: str, tidy: bool
) -> tuple[str, list[int], list[int], list[Span]]:
    """The lines as one text, where each starts in it, the place of each, and where the code is."""
    if len(lines) == 1 and not tidy and CODE_START not in lines[0][1]:  # a corpus's line stays as it is
        return lines[0][1], [0], [lines[0][0]], []
    filled = [(place, text) for place, raw in lines if (text := _single_spaced(raw))]
    places = [place for place, _ in filled]
    parts = [line_end(text, following, language) for (_, text), (_, following) in pairwise(filled)]
    text = "".join(parts) + (filled[-1][1] if filled else "")
    if CODE_START not in text:
        return text, [0, *accumulate(map(len, parts))], places, []
    edges = [mark.start() - earlier for earlier, mark in enumerate(_CODE_MARK.finditer(text))]
    starts = [0, *accumulate(len(unmarked(part)) for part in parts)]
    return unmarked(text), starts, places, list(zip(edges[::2], edges[1::2], strict=False))


def _single_spaced(line: str) -> str:
    return " ".join(line.split()) if line.isascii() else _SPACES.sub(" ", line).strip()  # a no-break space stays


def _is_whole(sentence: str, code: list[Span]) -> bool:
    """Whether a text reads as a sentence of prose, with more words than code in it."""
    words, done = "", 0
    for start, end in sorted([*code, *literals(sentence)]):
        words += sentence[done:start]
        done = max(done, end)
    words += sentence[done:]
    count = len(words.split()) if words.isascii() else max(len(words.split()), len(words) // 8)
    first = sentence.lstrip("\"'“„‘«¿¡( ")[:1]
    opens = (first.isalnum() and not first.islower()) or (bool(code) and code[0][0] == 0 and first != "-")
    return (
        opens
        and is_closed(sentence)
        and count >= 4
        and 2 * len(words) > len(sentence)
        and sentence.count("(") == sentence.count(")")
        and not _DEBRIS.search(words)
    )


class _HasText(Protocol):
    @property
    def text(self) -> str: ...


def in_context[S: _HasText](sequence: Iterable[S]) -> Iterator[tuple[str, S, str]]:
    """Each sentence between the texts of its neighbours."""
    before = ""
    for current, following in pairwise(chain(sequence, [None])):
        assert current is not None
        yield before, current, following.text if following else ""
        before = current.text


def with_neighbours(found: Iterable[Passage]) -> Iterator[Passage]:
    for before, passage, after in in_context(found):
        if len(before) > _NEIGHBOUR:
            before = "…" + before[-_NEIGHBOUR:].split(" ", 1)[-1]
        if len(after) > _NEIGHBOUR:
            after = after[:_NEIGHBOUR].rsplit(" ", 1)[0] + "…"
        yield replace(passage, before=before, after=after)
