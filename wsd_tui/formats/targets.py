"""Where the target of a row is: at its offsets, inside marks, between two columns, or to be found."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from wsd_tui.domain import Item, Span, Word, WsdError
from wsd_tui.formats.reading import shown
from wsd_tui.text import finder

_MARK = re.compile(
    r"\[\[([^\[\]]+)\]\]|\{\{([^{}]+)\}\}|<<([^<>]+)>>|\*\*([^*]+)\*\*"
    r"|<(?:head|target|t|b|strong|em|mark)>([^<>]+)</(?:head|target|t|b|strong|em|mark)>"
)
# Prose has these too, so they count only around the lemma.
_WEAK_MARK = re.compile(r"\[([^\[\]]+)\]|\{([^{}]+)\}|<([^<>]+)>|\*([^*]+)\*")
_SENTENCE = re.compile(r"\S++\s.*[.!?]")
_EDGE = re.compile(r"\b")
_OFFSETS = re.compile(r"[\s\[(]*\d{1,9}(?:\.0+)?(?:(?:[\s\[\](),;]+|[-–:])\d{1,9}(?:\.0+)?)+[\s\])]*")


def at_offsets(offsets: Any, text: str) -> tuple[Span, ...]:
    """Spans from [[4, 8]], [4, 8] or a cell such as "4-8; 18-20"."""
    written = str(offsets).replace("'", "")
    numbers = [int(n) for n in re.findall(r"(\d+)(?:\.0+)?", written)] if _OFFSETS.fullmatch(written) else []
    if not numbers or len(numbers) % 2:
        raise WsdError(f"the offsets {shown(offsets)} are not pairs of start and end; write them as [[4, 8]]")
    spans = tuple(sorted(zip(numbers[::2], numbers[1::2], strict=True)))
    if any(not start < end <= len(text) for start, end in spans) or any(
        first[1] > second[0] for first, second in pairwise(spans)
    ):
        raise WsdError(
            f"the offsets {shown(offsets)} are empty, overlap or pass the text's {len(text)} characters; "
            "count code points from 0, and leave the end out"
        )
    return spans


def between(left: str, keyword: str, right: str) -> tuple[str, tuple[Span, ...]]:
    """The sentence of a concordance line."""
    left, keyword, right = (re.sub("</?s>", "", part).strip() for part in (left, keyword, right))
    if not keyword:
        raise WsdError("the keyword is empty; fill it in, or delete the row")
    left += " " if left and left[-1] not in "([„" else ""
    right = right if re.match(r"[.,;:!?)\]]|['’]s\b|$", right) else f" {right}"
    return left + keyword + right, ((len(left), len(left) + len(keyword)),)


def marked(text: str, words: Sequence[Word], language: str) -> tuple[str, tuple[Span, ...]]:
    """The text without its marks, and what they enclosed: nothing if it has none."""
    bare, spans = _unmarked(text, _MARK)
    if not spans:
        bare, spans = _unmarked(text, _WEAK_MARK)
        uses = (use for word in words for use in finder.locate(word, bare, language)) if spans else ()
        if not any((use[0][0], use[-1][1]) == (spans[0][0], spans[-1][1]) for use in uses):
            return text, ()
    if len(spans) == 1 and _SENTENCE.fullmatch(bare, *spans[0]):  # emphasis, which says nothing of the target
        return bare, ()
    return bare, spans


def _unmarked(text: str, mark: re.Pattern[str]) -> tuple[str, tuple[Span, ...]]:
    bare, spans, done = "", [], 0
    for match in mark.finditer(text):
        inside = match[match.lastindex or 0].strip()
        if inside:
            bare += text[done : match.start()] + inside
            spans.append((len(bare) - len(inside), len(bare)))
            done = match.end()
    return bare + text[done:], tuple(spans)


def fitting(words: Sequence[Word], text: str, spans: tuple[Span, ...], language: str) -> Word | None:
    """The word that the spans may be a use of."""
    likely = [word for word in words if _fits(Item(text, spans, *word), language)]
    if len(likely) > 1:
        likely.sort(key=lambda word: spans not in finder.locate(word, text, language))
    return likely[0] if likely else None


def _fits(item: Item, language: str) -> bool:
    if finder.could_be(item.word, item, language):
        return True
    # People mark the words of an idiom loosely. Whole words on both sides of the lemma will do.
    whole = all(_EDGE.match(item.text, edge) for span in item.spans for edge in span)
    stretch = replace(item, spans=((item.spans[0][0], item.spans[-1][1]),))
    return whole and len(item.spans) > 1 and finder.could_be(item.word, stretch, language)


def is_whole(text: str, start: int, end: int) -> bool:
    """Whether a span starts and ends with a word."""
    return text[start:end] == text[start:end].strip() and all(_EDGE.match(text, edge) for edge in (start, end))


def vouched(item: Item) -> bool:
    """Whether a row proves that its offsets are meant: it spells the target out, or its id is its key."""
    if item.extra and item.extra.get("written") == item.form:
        return True
    return len(item.id) == 16 and item.id == item.key


def with_proof(item: Item, language: str) -> Item:
    """A corpus's item, fit to be read back from an export even if it has "%" for "percent"."""
    if item.form.lower() == item.lemma.lower() or _fits(item, language):
        return item
    return replace(item, extra={"written": item.form})


def found(word: Word, form: str, text: str, language: str) -> list[tuple[Span, ...]]:
    """The uses of a word; if its written form is given, those that are written so."""
    if form and form != word.lemma:
        matches = re.finditer(rf"(?<!\w){re.escape(form)}(?!\w)", text)
        uses = [(match.span(),) for match in matches]
        if uses:
            return list(uses) if fitting([word], text, uses[0], language) else []
    return finder.locate(word, text, language)
