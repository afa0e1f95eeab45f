"""The words and the tags near the target: MaJo's feature classes 1 and 2."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from wsd_tui.features.base import Context
from wsd_tui.text.spelling import fold

Window = Annotated[int, Meta(ge=1, le=1000)]


def word_at(context: Context, index: int) -> str:
    token = context.tokens[index]
    return fold(context.item.text[token.start : token.end])


def tag_at(context: Context, index: int) -> str:
    return context.tokens[index].tag or context.tokens[index].pos


def is_punctuation(context: Context, index: int) -> bool:
    return not any(map(str.isalnum, word_at(context, index)))


def neighbours(context: Context, window: int, *, punctuation: bool = False) -> Iterator[tuple[str, int]]:
    """The tokens near any part of the target, each with its place: "-2", "+1" or "between" the parts."""
    if not context.targets:
        return
    first, last = min(context.targets), max(context.targets)

    def nearest(indices: Sequence[int]) -> Iterator[tuple[int, int]]:
        counted = (i for i in indices if punctuation or not is_punctuation(context, i))
        return zip(range(1, window + 1), counted, strict=False)

    yield from ((f"-{distance}", index) for distance, index in nearest(range(first - 1, -1, -1)))
    between = {
        index
        for target in context.targets
        for outwards in (range(target + 1, last), range(target - 1, first, -1))
        for _, index in nearest(outwards)
    }
    yield from (("between", index) for index in sorted(between.difference(context.targets)))
    yield from ((f"+{distance}", index) for distance, index in nearest(range(last + 1, len(context.tokens))))


@dataclass(frozen=True)
class Words:
    """The words in a window, as a bag or with their places."""

    window: Window = 5
    places: bool = False

    needs: ClassVar[frozenset[str]] = frozenset()
    variants: ClassVar[tuple[str, ...]] = ("window=2", "window=5", "window=10", "window=2,places=true")

    def extract(self, context: Context) -> Iterator[str]:
        for place, index in neighbours(context, self.window):
            yield f"{place}={word_at(context, index)}" if self.places else word_at(context, index)


@dataclass(frozen=True)
class Tags:
    """The target's own tag, and the tags in a window with their places."""

    window: Window = 3
    punctuation: bool = False
    grain: Literal["fine", "coarse"] = "fine"

    needs: ClassVar[frozenset[str]] = frozenset({"tags"})
    variants: ClassVar[tuple[str, ...]] = (
        "window=1",
        "window=3",
        "window=5",
        "window=3,punctuation=true",
        "window=3,grain=coarse",
    )

    def extract(self, context: Context) -> Iterator[str]:
        own = [("0", index) for index in context.targets]
        for place, index in (*own, *neighbours(context, self.window, punctuation=self.punctuation)):
            coarse = context.tokens[index].pos if self.grain == "coarse" else ""
            yield f"{place}={coarse or tag_at(context, index)}"
