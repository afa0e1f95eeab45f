"""Items' keys as 64-bit numbers, in which form a million of them can be sorted and searched."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from wsd_tui.domain import digest

Numbers = NDArray[np.uint64]


@lru_cache(maxsize=4096)
def number(text: str) -> int:
    """What stands for an id or a form in an index."""
    return int(digest(text), 16) if text else 0


def numbers(keys: Iterable[str]) -> Numbers:
    return np.frombuffer(bytes.fromhex("".join(keys)), ">u8").astype(np.uint64)


def keys_of(values: Numbers) -> list[str]:
    return [f"{value:016x}" for value in values.tolist()]


def scrambled(values: Numbers, seed: int) -> Numbers:
    """SplitMix64: a rank for each value that is random, yet the same in every copy of a project."""
    values = values + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))
