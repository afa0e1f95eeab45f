"""The model's own forecast of its accuracy: its confidence, corrected by how its predictions have fared."""

from collections.abc import Iterable
from typing import NamedTuple

BENEFIT = 60  # audit items that are imagined to have gone as expected, since a few say less than the confidence does


class Outlook(NamedTuple):
    """Of one word's model."""

    uses: int = 0
    confidence: float = 0.0  # on average over those
    tried: int = 0  # audit items
    surplus: float = 0.0  # how many more of them it got right than it expected to


def forecast(outlooks: Iterable[Outlook]) -> float | None:
    words = [each for each in outlooks if each.uses]
    if not words:
        return None
    confidence = sum(each.uses * each.confidence for each in words) / sum(each.uses for each in words)
    correction = sum(each.surplus for each in words) / (sum(each.tried for each in words) + BENEFIT)
    return min(max(confidence + correction, 0.0), 1.0)
