"""What the queue is asked for, and what it answers."""

from collections.abc import Iterator
from itertools import chain
from typing import Literal

from msgspec import Struct

from wsd_tui.domain import NULL_CLASSES, Item, Reason, Word
from wsd_tui.engine.predicting import best_classes
from wsd_tui.features.rows import Array, Rows
from wsd_tui.features.word_classes import CLASSES, NAME
from wsd_tui.learning.base import Model
from wsd_tui.settings import Settings
from wsd_tui.store.store import Store

Mode = Literal["model", "audit", "check"]


class Question(Struct, frozen=True):
    item: Item
    reason: Reason = "model"
    probabilities: dict[str, float] = {}  # by class; empty for a blind item, and before there is a model
    outweighed: tuple[str, ...] = ()  # classes that are not the model's answer, even if one is the likeliest
    parts: str = ""  # of speech, such as "vnar": the likeliest for this item first

    @property
    def blind(self) -> bool:
        return self.reason in ("audit", "overlap")

    @property
    def candidates(self) -> dict[str, float]:
        return {each: share for each, share in self.probabilities.items() if each not in self.outweighed}

    @property
    def suggestion(self) -> str | None:
        """The model's answer, unless it cannot tell that from the next."""
        candidates = self.candidates
        best, second, *_ = [*sorted(candidates.values(), reverse=True), 0.0, 0.0]
        return max(candidates, key=candidates.__getitem__) if best - second > 1e-6 else None


class Request(Struct, frozen=True):
    annotator: str
    count: int = 1
    per_word: int | None = None  # so many of every word, instead of `count` in all
    word: Word | None = None  # only this one
    mode: Mode = "model"
    block: int = 1  # stay on a word for so many questions, since reading a new menu is slow
    showing: Question | None = None  # on screen and not answered yet
    among: tuple[Word, ...] = ()  # only these, for the model's own questions
    taken: frozenset[str] = frozenset()  # claimed by others
    machine: bool = False  # the annotator is one


def queued_words(store: Store, settings: Settings) -> Iterator[Word]:
    """The words worth asking about, commonest first. One sense is enough only while more may come."""
    ambiguous = (
        word for word in store.words() if len(store.senses(word)) != 1 or store.inventory(word.lemma).improvised
    )
    first = next(ambiguous, None)
    if first:
        return chain([first], ambiguous)
    return iter(store.words() if settings.senses in ("table", "none") else ())


def suggested(store: Store, item: Item, reason: Reason, model: Model, row: Rows, shares: Array) -> Question:
    """An item with what a model says of it."""
    (best,) = best_classes(model, shares[None])
    probabilities = dict(zip(model.classes, shares.tolist(), strict=True)) if best else {}
    outweighed = NULL_CLASSES if model.weighs_outcomes and best not in NULL_CLASSES else ()
    parts = "" if row.cues is None else "".join(CLASSES[place] for place in (-row.cues[0, :NAME]).argsort())
    return Question(item, reason, _among_parts(store, item, probabilities), outweighed, parts)


def _among_parts(store: Store, item: Item, probabilities: dict[str, float]) -> dict[str, float]:
    """An item that is asked again after a split has one of the parts, so only those are suggested."""
    old = store.ledger(item.word).stale.get(item.key)
    parts = store.inventory(item.lemma).parts(old) if old else set()
    total = sum(probabilities.get(part, 0.0) for part in parts)
    if not total:
        return probabilities
    return {each: share / total if each in parts else 0.0 for each, share in probabilities.items()}
