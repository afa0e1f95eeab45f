"""What kind of word a use is: the encoder's opinion, weighed with its letter case and with who marked it."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from wsd_tui.domain import Item
from wsd_tui.features.rows import Array
from wsd_tui.text.spelling import in_capitals

CLASSES = ("n", "v", "a", "r", "name", "other")
NAME, OTHER, CAPITAL = 4, 5, 6  # columns of the cues, after those of the four parts of speech
_CASE = -3.5, -2.0, 3.5  # what each value of `_capital` adds to the log odds of a name
_VOUCHED = 9.0  # how far a file's word for the part of speech moves those of the others
_OPENING = re.compile(r"(?:^|[.!?:\"“„«»‘`(\[•*–—-])[\W\d_]*$")


@lru_cache(maxsize=256)
def _case_tells(text: str) -> bool:
    """Not so in a heading whose words all have capitals."""
    words = [word for word in text.split() if len(word) > 3 and word[0].isalpha()]
    return any(word[0].islower() for word in words)


def _capital(item: Item) -> int:
    """1 if the target has a capital that it would not have anyway, -1 if it has none, and otherwise 0."""
    start = item.spans[0][0]
    if not item.text[start : start + 1].isupper():
        return -1
    return int(_case_tells(item.text) and not _OPENING.search(item.text, max(start - 8, 0), start))


def is_content(row: Array) -> bool:
    """Whether one row of cues is rather a noun, verb, adjective or adverb than a name or a function word."""
    return bool(np.exp(row[:NAME]).sum() > 0.5)


def cues(scores: Array, items: Sequence[Item]) -> Array:
    """From the encoder's scores: the log probability of each of CLASSES, and then `_capital`."""
    capitals = np.array([*map(_capital, items)], float)
    scores = scores.astype(float)
    scores[:, NAME] += np.array(_CASE)[capitals.astype(int) + 1]
    for row, item in zip(scores, items, strict=True):
        # The encoder ignores case, so it takes "IT" for "it". A phrase is seldom anything but itself.
        if not item.found or in_capitals(item.lemma) or len(item.spans) > 1:
            own = [CLASSES.index(item.pos)] if item.pos else slice(NAME)
            row[own] = np.logaddexp(row[own], row[NAME]) + _VOUCHED
            row[NAME] -= _VOUCHED
    scores -= np.logaddexp.reduce(scores, axis=1, keepdims=True)
    return np.column_stack([scores, capitals]).astype(np.float32)
