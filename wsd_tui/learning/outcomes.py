"""Whether a use is the word at all, and whether any of its senses fits: the prior of the two null classes."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from wsd_tui.features.rows import Array
from wsd_tui.features.word_classes import CAPITAL, CLASSES, NAME

_BENEFIT = 2.0  # of the doubt, in log odds: a missed use costs more than a false one
_PROPER = 1.5  # for a sense that is written with a capital, where the use has one; against it where it has none
_SUREST = 10.0
# Of what the multilingual encoder has learnt from English, little but nouns and verbs carries over.
_FOREIGN = np.array([2.0, 2.0, 0.1, 0.1, 0.4, 0.01])
NO_OPINION = -3.5, 0.0  # a `fit` for senses of which too little is known


class Outcomes(NamedTuple):
    own: Array  # which of the word classes are this word's
    rivals: Array  # how far each of the others counts against it
    proper: Array  # which of its senses are written with a capital
    fit: Array  # the log odds of "none of these" are the first less the second times the best sense's match

    @classmethod
    def of(cls, parts: set[str], capital: bool, proper: Array, fit: tuple[float, float], *, foreign: bool) -> Self:
        """`parts` are the word's parts of speech, of which "" is any."""
        own = np.array([name in parts or ("" in parts and place < NAME) for place, name in enumerate(CLASSES)])
        own[NAME] = capital or proper.any()
        return cls(own, ~own * (_FOREIGN if foreign else 1.0), proper, np.array(fit))

    def case(self, cues: Array) -> Array:
        """What letter case adds to each sense's score."""
        return np.asarray(_PROPER * cues[:, CAPITAL, None] * self.proper)

    def odds(self, matches: Array, cues: Array) -> Array:
        """The log odds of "none of these", given that it is the word, and those of "not this word"."""
        shares = np.exp(cues[:, :CAPITAL].astype(float))
        other = np.log(shares @ self.rivals + 1e-12) - np.log(shares @ self.own + 1e-12) - _BENEFIT
        none = self.fit[0] - self.fit[1] * matches.max(axis=1) if matches.size else np.full(len(cues), _SUREST)
        return np.column_stack([none, other]).clip(-_SUREST, _SUREST)

    def arrays(self) -> dict[str, Array]:
        return {f"outcomes_{name}": value for name, value in self._asdict().items()}

    @classmethod
    def restore(cls, arrays: Mapping[str, Array]) -> Self | None:
        return cls(*(arrays[f"outcomes_{name}"] for name in cls._fields)) if "outcomes_own" in arrays else None


def with_outcomes(senses: Array, odds: Array) -> Array:
    """The probabilities of all classes, from those of the senses among themselves and the two `odds`."""
    none, other = np.hsplit(1 / (1 + np.exp(-odds)), 2)
    return np.hstack([senses * ((1 - none) * (1 - other)), none * (1 - other), other])


def corrected(odds: Array, correction: Array) -> Array:
    """Labels overturn the prior where they correct its probability by a half, however sure it was."""
    return np.asarray(odds + 2 * correction * np.maximum(np.abs(odds), 5))
