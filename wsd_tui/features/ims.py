"""The features of Lee and Ng (2002), which the IMS system made the usual baseline."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

from wsd_tui.features.base import Context
from wsd_tui.text.content import function_words
from wsd_tui.text.spelling import fold, units

_COLLOCATIONS = [
    (f"C({start},{end})=", start + 3, end + 4)
    for start, end in zip((-1, 1, -2, 2, -2, -1, 1, -3, -2, -1, 1), (-1, 1, -2, 2, -1, 1, 2, -1, 1, 2, 3), strict=True)
]
_REACH = 1000  # characters; so that the work for an item is bounded, however long its text


@dataclass(frozen=True)
class Ims:
    """Eleven collocations, the tags P-3 to P3 where there are any, and the surrounding words."""

    collocations: bool = True
    tags: bool = True
    words: bool = True

    needs: ClassVar[frozenset[str]] = frozenset()
    variants: ClassVar[tuple[str, ...]] = ("", "words=false", "collocations=false,tags=false")

    def extract(self, context: Context) -> Iterator[str]:
        item, tokens = context.item, context.tokens
        if context.targets:
            first, last = context.targets[0], context.targets[-1]
            places = (first - 3, first - 2, first - 1, first, last + 1, last + 2, last + 3)
            near = [tokens[place] if 0 <= place < len(tokens) else None for place in places]
            if self.collocations:
                words = [fold(item.text[token.start : token.end]) if token else "∅" for token in near]
                words[3] = "_"
                yield from (name + " ".join(words[start:end]) for name, start, end in _COLLOCATIONS)
            if self.tags and (tokens[first].tag or tokens[first].pos):
                for offset, token in enumerate(near, -3):
                    yield f"P{offset}={token.tag or token.pos if token else '∅'}"
        if self.words:
            start = item.spans[0][0]
            sentence = item.text[max(0, start - _REACH) : start + _REACH]
            own = _content_words(item.form, context.language)
            for text in (sentence, item.before[-_REACH:], item.after[:_REACH]):
                yield from (word for word in _content_words(text, context.language) if word not in own)


@lru_cache(maxsize=1024)
def _content_words(text: str, language: str) -> tuple[str, ...]:
    common = function_words(language)
    return tuple(word for word in units(text) if word[0].isalpha() and word not in common)
