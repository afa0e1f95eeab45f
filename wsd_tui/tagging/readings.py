"""Choosing among the words that a stretch of raw text may be: lemma, part of speech and sense are one decision."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from math import log
from typing import NamedTuple

from wsd_tui.domain import Item, Span, Word
from wsd_tui.engine.predicting import Verdict

FIT = 1.0  # the weight of how well a word's senses fit, beside that of its part of speech
PHRASE = -2.0  # a lexicon lists many phrases that are mostly just their words
USUAL = 3.0  # for a phrase that is known to be used as one, and for a word of the project's own
_AUXILIARIES = {Word(lemma, "v") for lemma in ("be", "have", "do")}
_BEFORE_ITS_VERB = re.compile(r"(?i)(?:\s|n['’]t|\b(?:not|to|been|being|I|you|he|she|it|we|they|\w+ly|also|never)\b)*")


class Candidate(NamedTuple):
    item: Item
    verdict: Verdict


def _support(reading: Candidate) -> float:
    return log(reading.verdict.own + 1e-9) - FIT * log(reading.verdict.unfit + 1e-4)


def best_of_each_lemma(readings: Sequence[Candidate]) -> list[Candidate]:
    """One part of speech for each hit of a lemma."""
    rivals: dict[tuple[tuple[Span, ...], str], list[Candidate]] = {}
    for reading in readings:
        rivals.setdefault((reading.item.spans, reading.item.lemma), []).append(reading)
    return [max(each, key=_support) for each in rivals.values()]


def best_without_overlap(
    readings: Sequence[Candidate], usual: Callable[[Word], bool], taught: Collection[str]
) -> list[Candidate]:
    """One reading of each word of a sentence. A phrase that is better than its parts takes their place.

    Every reading is weighed, so the best is no other part of speech, unless its lemma's labels have `taught` that.
    """
    best: dict[tuple[Span, ...], tuple[float, Candidate]] = {}
    for reading in readings:
        support, spans = _support(reading) + USUAL * usual(reading.item.word), reading.item.spans
        if spans not in best or support > best[spans][0]:
            best[spans] = support, reading
    chosen: list[tuple[Span, ...]] = []
    for spans in sorted(best, key=lambda spans: sum(end - start for start, end in spans)):
        support, reading = best[spans]
        parts = [other for other in chosen if _overlap(spans, other)]
        rival = sum(best[part][0] for part in parts) / max(len(parts), 1)
        own = reading.item.lemma in taught and usual(reading.item.word)  # the project's own phrase always holds
        if not parts or own or (reading.verdict.prediction.predicted and support + PHRASE > rival):
            chosen = [*(other for other in chosen if other not in parts), spans]
    return [
        Candidate(
            item,
            verdict._replace(prediction=verdict.anyway) if verdict.anyway and item.lemma not in taught else verdict,
        )
        for item, verdict in _without_auxiliaries([best[spans][1] for spans in sorted(chosen)])
    ]


def _without_auxiliaries(readings: list[Candidate]) -> Iterator[Candidate]:
    for place, reading in enumerate(readings):
        item = reading.item
        later = (each.item for each in readings[place + 1 :] if each.item.pos == "v")
        verb = next(later, None) if item.word in _AUXILIARIES else None
        if verb is None or not _BEFORE_ITS_VERB.fullmatch(item.text, item.spans[0][1], verb.spans[0][0]):
            yield reading


def _overlap(first: tuple[Span, ...], second: tuple[Span, ...]) -> bool:
    if first[-1][1] <= second[0][0] or second[-1][1] <= first[0][0]:  # nearly always
        return False
    return any(start < other_end and other_start < end for start, end in first for other_start, other_end in second)
