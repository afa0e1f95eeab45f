"""What wsd-tui ships to go with an encoder: adapters and heads, and the vectors of WordNet's senses.

tests/tools/encoder_training makes these files, and trained/NOTICE.md has their terms.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple
from zlib import crc32

import numpy as np

from wsd_tui.features.rows import Array, unit

USE, TOPIC = slice(0, 256), slice(256, 768)
"""The parts of a vector that is trained for senses: the target, and its whole window."""
LENGTHS = 1.0, 0.45
"""Of those parts. They weigh them in the similarity of two uses."""


@cache
def stored(name: str) -> dict[str, Array]:
    with (files(__package__) / "trained" / f"{name}.npz").open("rb") as stream, np.load(stream) as arrays:
        return dict(arrays)


def matrix(name: str, part: str) -> Array:
    """A large matrix is stored in 8 bits, with a scale for each row."""
    arrays = stored(name)
    return np.asarray(arrays[part] * arrays.get(f"{part}.scale", np.float32(1)), np.float32)


def adapted(name: str, part: str, weight: Array) -> Array:
    """A matrix of the hub's model, with the product of its adapter added if it has one."""
    if f"{part}.up" not in stored(name):
        return weight
    up, down = (matrix(name, f"{part}.{factor}").astype(float) for factor in ("up", "down"))
    return np.asarray(weight + up @ down, np.float32)


class WordNetSenses(NamedTuple):
    keys: list[int]  # hashed
    vectors: Array  # to be compared with the USE part
    counts: Array  # in SemCor
    proper: Array  # whether the lemma is written with a capital in that sense


def hashed(lemma: str, key: str = "") -> int:
    """The senses of a lemma are neighbours in this order."""
    return crc32(lemma.lower().replace(" ", "_").encode(errors="replace")) << 32 | crc32(key.encode(errors="replace"))


def _at(name: str, places: Array) -> WordNetSenses:
    table = stored(f"{name}-senses")
    packed = table["vectors"][table["rows"][places]]  # two numbers a byte
    vectors = unit((np.concatenate([packed >> 4, packed & 15], axis=1) - 7.5) @ table["axes"] + table["mean"])
    return WordNetSenses(table["keys"][places].tolist(), vectors, table["counts"][places], table["proper"][places])


def of_keys(name: str, keys: Sequence[str]) -> tuple[list[str], WordNetSenses]:
    """Those of some names that are sense keys of WordNet 3.0, and their senses."""
    keys = [key for key in keys if "%" in key]
    known = stored(f"{name}-senses")["keys"]
    wanted = np.array([hashed(key.rpartition("%")[0], key) for key in keys], np.uint64)
    places = known[:-1].searchsorted(wanted)
    found = known[places] == wanted
    return [key for key, there in zip(keys, found, strict=True) if there], _at(name, places[found])


def of_lemma(name: str, lemma: str) -> WordNetSenses:
    """A lemma's senses in every part of speech."""
    first = hashed(lemma)
    start, end = stored(f"{name}-senses")["keys"].searchsorted(np.array([first, first | 0xFFFFFFFF], np.uint64))
    return _at(name, np.arange(start, end))
