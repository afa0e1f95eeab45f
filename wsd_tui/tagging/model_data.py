"""A word's model as plain data, for the cache and for exported taggers. Nothing in it can run."""

from typing import Self

import numpy as np
from msgspec import Struct

from wsd_tui.engine.predicting import Tagging
from wsd_tui.learning.task import restore


class Packed(Struct, frozen=True):
    specs: tuple[str, ...]
    names: dict[str, str]
    arrays: dict[str, tuple[str, tuple[int, ...], bytes]]  # each with its type and shape
    glosses: dict[str, str] = {}  # by name; format 1 has none

    @classmethod
    def of(cls, tagging: Tagging) -> Self:
        arrays = tagging.model.arrays() if tagging.model else {}
        packed = {name: (array.dtype.str, array.shape, array.tobytes()) for name, array in arrays.items()}
        return cls(tagging.specs, tagging.names, packed, tagging.glosses)

    def tagging(self, learner: str) -> Tagging:
        arrays = {name: np.frombuffer(data, kind).reshape(shape) for name, (kind, shape, data) in self.arrays.items()}
        return Tagging(self.specs, self.names, restore(learner, arrays) if arrays else None, self.glosses)
