"""Cutting a paragraph into sentences. sentencex proposes the ends; plain ones are added, doubtful ones withdrawn."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from sentencex import segment

from wsd_tui.domain import Span
from wsd_tui.text import english, german
from wsd_tui.text.spelling import fold, word_set

LONGEST = 1000  # characters in a sentence
LONGEST_UNPUNCTUATED = 400
_CLAUSE_MARK = re.compile("[,;:，、；]")
_PIECE = re.compile(r"\S.{80,300}(?:[,;:](?=\s)|[，、；])|\S.{0,199}(?!\S)|\S{1,200}", re.DOTALL)

# These lead on to something, so they never end a sentence.
_LEADING = word_set("""
    approx ca cf e.g i.e incl excl esp resp viz vs bzw vgl ggf evtl inkl sog z.b d.h u.a bspw
    p.ej aprox p.ex env cfr sig sig.ra dott sr sra mme mlle
""")
_TITLES = word_set("dr mr mrs ms prof st")
_OPENING_WORDS = english.FUNCTION_WORDS | german.FUNCTION_WORDS | word_set("el la le les los il elle en un une una")
# These do not end one before a number.
_NUMBERING = word_set("""
    para paras sect subs chap vols figs tabs eqns nums arts refs annex appx abs anm kap ziff pág págs núm comma
""")
# Nor these, nor any shorter word, before lower case.
_CLIPPED = word_set("abbrev admin assoc compar config equiv illus indiv intro manuf specif suppl transl")
# Languages that write ordinals as "4.". Only German has a capital after them, since its nouns do.
ORDINAL_LANGUAGES = word_set("de lb da nb nn no is fi et lv cs sk pl sl hr sr bs hbs hu tr")
_STOP = re.compile(r"""[.!?]["”»']* +(?=["“«„`]*(\w))""")
_OPENING_MARK = re.compile(r'(?:(?<=[.!?] )|(?<=[.!?]" ))(?:[«“] ?|")$')
_WORD = re.compile(r"[\w.]*")
_CITATION = re.compile(r"[(\[]\s*\d")
_MISSING_SPACE = re.compile(r"[^\W\d_]{2}[.!?]+\n[^\W\d_]{2}")


def split(paragraph: str, language: str) -> list[str]:
    """The sentences of a paragraph, without the space around them."""
    return [paragraph[start:end] for start, end in spans(paragraph, language)]


def spans(paragraph: str, language: str, whole: Sequence[Span] = ()) -> Iterator[Span]:
    """Where each sentence is. None ends inside one of the spans in `whole`, which are in order.

    Text without punctuation comes in short pieces, since each use in it is stored with its own copy.
    """
    start = 0
    for end in _ends(paragraph, language, whole):
        text = paragraph[start:end]
        if len(text) > LONGEST or (len(text) > LONGEST_UNPUNCTUATED and not _CLAUSE_MARK.search(text)):
            for piece in _PIECE.finditer(paragraph, start, end):
                yield piece.start(), piece.start() + len(piece[0].rstrip())
        elif stripped := text.strip():
            first = start + text.index(stripped[0])
            yield first, first + len(stripped)
        start = end


def around(text: str, target: Sequence[Span], language: str) -> tuple[int, int, str, str]:
    """Where the sentence of a target starts and ends in a longer text, and the sentences on either side."""
    start, before, done = 0, "", 0
    for first, last in spans(text, language):
        if first >= target[-1][1]:
            return start, max(done, target[-1][1]), before, text[first:last]
        done = last
        if done <= target[0][0]:
            start, before = done + text.startswith(" ", done), text[first:last]
    return start, len(text), before, ""


def _ends(paragraph: str, language: str, whole: Sequence[Span]) -> Iterator[int]:
    start = 0
    for end in _proposed(paragraph, language):
        before = bisect_left(whole, (end, 0)) - 1
        if before >= 0 and end < whole[before][1]:
            continue
        # Only the start and the end of a sentence matter, however long it has grown.
        opening = paragraph[start : start + 20].lstrip()
        if end > start and not _goes_on(
            opening, paragraph[max(start, end - 40) : end], paragraph[end : end + 40], language
        ):
            yield end
            start = end
    yield len(paragraph)


def _proposed(paragraph: str, language: str) -> Iterator[int]:
    """sentencex never cuts inside quotation marks, so one that is left open hides the ends after it."""
    start = 0
    for piece in segment(language, paragraph):
        if start:
            opened = _OPENING_MARK.search(paragraph, max(start - 5, 0), start)  # it belongs to the next sentence
            yield opened.start() if opened else start
        for stop in _STOP.finditer(piece):
            left = piece[max(stop.start() - 200, 0) : stop.start()]
            word = _last_word(left)
            is_word = word.isalpha() and (len(word) > 6 or (word.islower() and len(word) > 3))
            if stop[1].isupper() and left.count("(") <= left.count(")") and (is_word or word in english.FUNCTION_WORDS):
                yield start + stop.end()
        start += len(piece)


def _goes_on(opening: str, left: str, right: str, language: str) -> bool:
    """Whether a sentence that began with `opening` goes on from `left` to `right`."""
    ending, following = left.rstrip(), right.lstrip()
    if not ending or not following or not ending[-1].isascii() or "\n" in left[len(ending) :]:
        return ending.endswith(("…", "”", "’")) and following[:1].islower()
    if ending == left and following == right:  # ".NET", but "It shut.Nobody came."
        return not (_MISSING_SPACE.search(f"{left[-6:]}\n{right[:2]}") and right[:2].istitle())
    # Lower case says little in a text that has no capitals.
    runs_on = following[0].islower() and not opening[:1].islower()
    if ending[-1] != "." or ending.endswith(".."):
        return following[0] in ",;:" or (runs_on and ending[-1] not in "!?")
    word = fold(_last_word(ending[:-1]))
    if word in _LEADING or following[0] in ",;:":
        return True
    if word.isdigit():
        return ending.lstrip() == f"{word}." or (len(word) <= 3 and _is_ordinal(following, language))
    if (word in _TITLES or (len(word) == 1 and ending[-2].isupper())) and following[0].isupper():  # "Dr. A. Lee"
        return fold(_first_word(following).rstrip(".")) not in _OPENING_WORDS
    short = 0 < len(word) <= 3 or "." in word or word in _NUMBERING or not re.search("[aeiouy]|[^a-z]|^$", word)
    if following[0].isdigit() or following[0] == "§" or _CITATION.match(following):
        return short and word not in english.FUNCTION_WORDS
    return runs_on and (short or len(word) == 4 or word in _CLIPPED) and word not in english.FUNCTION_WORDS


def _is_ordinal(following: str, language: str) -> bool:
    if language in ("de", "lb"):
        return fold(_first_word(following).rstrip(".")) not in german.FUNCTION_WORDS
    return language in ORDINAL_LANGUAGES and not following[0].isupper()


def _first_word(text: str) -> str:
    match = _WORD.match(text)
    return match[0] if match else ""


def _last_word(text: str) -> str:
    return _first_word(text[:-30:-1])[::-1]
