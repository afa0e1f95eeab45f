"""The shapes that a word takes in a sentence."""

from collections.abc import Collection
from typing import Literal, NamedTuple

GAP = " ... "

Place = Literal[
    "particle",  # English: after the verb and a short object
    "clause-end",  # German: a separated prefix
    "later",  # anywhere after the part before it
    "anywhere",  # on either side of the head
    "preposition",  # shortly ahead of the part before it
]


class Part(NamedTuple):
    place: Place
    forms: tuple[str, ...]  # the usual one first


class Pattern(NamedTuple):
    """One of the head's forms, and one form of every part in its place. All forms are folded."""

    head: Collection[str]
    parts: tuple[Part, ...] = ()

    def written(self) -> set[str]:
        """Each form of the head with the usual form of each part, as in "bringt ... um"."""
        free = [p.forms[0] for p in reversed(self.parts) if p.place in ("anywhere", "preposition")]
        ending = "".join(GAP + p.forms[0] for p in self.parts if p.place not in ("anywhere", "preposition"))
        return {" ".join([*free, form]) + ending for form in self.head}
