"""The words, patterns and grammatical relations that set a sense apart from the word's other senses."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import log
from typing import Literal

from msgspec import Struct

from wsd_tui.domain import NULL_CLASSES, Item, Token, Word
from wsd_tui.lexicography.uses import STEP, all_uses, classified
from wsd_tui.text.content import function_words
from wsd_tui.text.spelling import LETTERS, UNSPACED, fold
from wsd_tui.workspace import Workspace

WINDOW = 5  # words on each side
LEAST = 3.84  # the log-likelihood of p = 0.05
_TOKEN = re.compile(rf"{LETTERS}(?:['’-]{LETTERS})*|[{UNSPACED}]|\S")
_SIDE = 20 * WINDOW  # characters that are looked at
_MINOR = {"punct", "det", "nk", "aux", "cc", "dep", "ROOT", "root"}  # relations that say nothing about a sense


class Collocate(Struct, frozen=True):
    text: str  # "rate", "in ~ of" or "obj of raise"
    kind: Literal["word", "pattern", "relation"]
    count: int  # lines of the sense that have it
    labelled: int  # of those; the others rest on predictions
    elsewhere: int  # lines of the other senses
    score: float  # log-likelihood


class Collocates(Struct, frozen=True):
    senses: dict[str, list[Collocate]]  # by name, the strongest first
    read: int  # items
    whole: bool


def _relations(item: Item, tokens: Sequence[Token]) -> Iterator[str]:
    def lemma(token: Token) -> str:
        return (token.lemma or item.text[token.start : token.end]).lower()

    own = {n for n, t in enumerate(tokens) if any(t.start < end and start < t.end for start, end in item.spans)}
    for place, token in enumerate(tokens):
        if (
            token.head >= 0
            and (place in own) != (token.head in own)
            and (token.dep not in _MINOR or token.pos == "ADJ")
        ):
            yield f"{token.dep} of {lemma(tokens[token.head])}" if place in own else f"{token.dep}: {lemma(token)}"


def _around(item: Item, tokens: Sequence[Token], common: frozenset[str]) -> set[str]:
    (start, _), (_, end) = item.spans[0], item.spans[-1]
    left = _TOKEN.findall(item.text[max(start - _SIDE, 0) : start].lower())[-WINDOW:]
    right = _TOKEN.findall(item.text[end : end + _SIDE].lower())[:WINDOW]
    found = {word for word in (*left, *right) if word[0].isalpha() and word not in common}
    form, lemma = item.form.lower(), item.lemma.lower()
    target = "~" + form.removeprefix(lemma) if form.startswith(lemma) else "~"
    before, after = (word if word[:1].isalpha() else "" for word in ("".join(left[-1:]), "".join(right[:1])))
    found.update(f"{a} {target} {b}".strip() for a, b in ((before, ""), ("", after), (before, after)) if a or b)
    return found.union(_relations(item, tokens)) if tokens else found


def contexts(space: Workspace, items: Sequence[Item]) -> Iterator[set[str]]:
    """All that could be a collocate, for each item."""
    common = function_words(space.settings.language)
    for start in range(0, len(items), 8 * STEP):
        space.engine.pause()
        space.progress("Counting collocates", start, len(items))
        some = items[start : start + 8 * STEP]
        parses = space.featuriser.parses(some)
        yield from (_around(item, tokens, common) for item, tokens in zip(some, parses, strict=True))


def log_likelihood(here: int, of_here: int, there: int, of_there: int) -> float:
    """Dunning's (1993) G², and 0 unless the share is larger here."""
    if here * of_there <= there * of_here:
        return 0.0
    share = (here + there) / (of_here + of_there)
    cells = (here, of_here * share), (there, of_there * share)
    others = (of_here - here, of_here * (1 - share)), (of_there - there, of_there * (1 - share))
    return 2 * sum(seen * log(seen / expected) for seen, expected in (*cells, *others) if seen)


def _repeats(text: str, lines: set[int], other: str, other_lines: set[int]) -> bool:
    """Whether a collocate says what a stronger one does, as "rates" may after "~ rates"."""
    words, others = ({fold(word) for word in each.split() if "~" not in word} for each in (text, other))
    return not words.isdisjoint(others) and len(lines & other_lines) > 0.7 * len(lines)


def collocates(space: Workspace, word: Word, most: int = 10, sample: int | None = None) -> Collocates:
    """A sentence that is repeated counts once. With `sample`, the model reads only so many unlabelled items."""
    found, uses = classified(space, word, sample), all_uses(space.store, word)
    lines: defaultdict[str, defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    sizes, totals = Counter(each for each in found.best if each not in ("", "not-word")), Counter[str]()
    for place, around in enumerate(contexts(space, [uses[key][0] for key in found.keys])):
        if found.best[place] in sizes:
            totals.update(around)
            own = lines[found.best[place]]
            for text in around:
                own[text].append(place)

    def strongest(sense: str) -> Iterator[Collocate]:
        size, rest, own = sizes[sense], sizes.total() - sizes[sense], lines[sense]
        counts = {text: len(places) for text, places in own.items() if len(places) > 1}
        scores = {text: log_likelihood(n, size, totals[text] - n, rest) for text, n in counts.items()}
        taken: dict[str, set[int]] = {}
        for text in sorted(scores, key=lambda text: (-scores[text], -len(text), text)):
            if scores[text] < LEAST or len(taken) == most:
                return
            places = set(own[text])
            if not any(_repeats(text, places, *other) for other in taken.items()):
                taken[text] = places
                yield Collocate(
                    text,
                    "pattern" if "~" in text else "relation" if " " in text else "word",
                    counts[text],
                    sum(place < found.labelled for place in places),
                    totals[text] - counts[text],
                    round(scores[text], 1),
                )

    names = space.store.names(word)
    senses = {names[each]: list(strongest(each)) for each in found.classes if each not in NULL_CLASSES}
    return Collocates(senses, len(found.keys), found.whole)
