"""Several annotators: the overlap sample, their agreement and their disputes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from wsd_tui.domain import Item, Label, Word
from wsd_tui.metrics.agreement import Agreement, agreement
from wsd_tui.store.events import Overlap
from wsd_tui.store.item_files import KEY
from wsd_tui.store.item_keys import keys_of, scrambled
from wsd_tui.workspace import Workspace


class Agreements(Struct, frozen=True):
    overall: Agreement
    lemmas: dict[str, Agreement]
    overlap: int  # the size of the overlap sample
    disputed: int  # disagreements that wait for an adjudicator
    # The same without the items that anyone called "not this word", which is easy to agree on and is no sense.
    senses_only: Agreement
    lemmas_senses_only: dict[str, Agreement]


class Dispute(NamedTuple):
    item: Item
    answers: dict[str, Label]


def draw_overlap(space: Workspace, size: int) -> None:
    """Make the overlap sample this large. It has a random order of its own, apart from the audit's."""
    store, drawn = space.store, space.store.overlap()
    candidates = []
    for word in store.words():
        if len(store.senses(word)) != 1:
            keys = np.unique(store.items(word).index[:, KEY])
            ranks = scrambled(keys, store.seed + 1)
            first = np.argsort(ranks)[: size + len(drawn)]
            candidates += [(r, word, k) for r, k in zip(ranks[first].tolist(), keys_of(keys[first]), strict=True)]
    new = [(word, key) for _, word, key in sorted(candidates) if key not in drawn][: max(size - len(drawn), 0)]
    words = dict.fromkeys(word for word, _ in new)
    space.record([Overlap(word=w, items=tuple(key for word, key in new if word == w)) for w in words], setup=True)


def hidden(space: Workspace) -> set[str]:
    """The overlap items that the annotator has yet to label: no screen shows an answer for them."""
    ledger = space.store.ledger
    return {key for key, word in space.store.overlap().items() if not ledger(word).seen_by(key, space.annotator)}


def agreements(space: Workspace, words: Sequence[Word] = ()) -> Agreements:
    """Over all items that two or more people have read and labelled by themselves, in today's senses."""
    units: dict[Word, list[dict[str, str]]] = {}
    for word in words or space.store.words():
        ledger, names = space.store.ledger(word), space.store.names(word)
        for key, said in ledger.judgements.items():
            if len(said) > 1:
                answers = {
                    who: label
                    for who, label in ledger.answers(key).items()
                    if said[who].judgement.reason != "bulk" and (key, who) not in ledger.checkers
                }
                unit = {who: "+".join(sorted(names[each] for each in label)) for who, label in answers.items()}
                if len(unit) > 1:
                    units.setdefault(word, []).append(unit)
    uses = {word: [unit for unit in each if "not-word" not in unit.values()] for word, each in units.items()}

    def pooled(some: dict[Word, list[dict[str, str]]]) -> Agreement:
        named = [{who: f"{word} {name}" for who, name in unit.items()} for word in some for unit in some[word]]
        return agreement(named, sum(choices(word, some) for word in some if some[word]))

    def choices(word: Word, some: dict[Word, list[dict[str, str]]]) -> int:
        names = {sense.name for sense in space.store.senses(word)}
        return len(names.union(*(unit.values() for unit in some[word])))

    return Agreements(
        pooled(units),
        {str(word): agreement(units[word], choices(word, units)) for word in units},
        len(space.store.overlap()),
        sum(len(space.store.disputed(word)) for word in words or space.store.words()),
        pooled(uses),
        {str(word): agreement(uses[word], choices(word, uses)) for word in uses},
    )


def disputes(space: Workspace) -> list[Dispute]:
    store, found = space.store, []
    for word in store.words():
        keys = store.disputed(word)
        if keys:
            items = [replace(item, id=store.ids().of(item)) for item in store.items(word).get(keys)]
            found += [Dispute(item, store.ledger(word).answers(item.key)) for item in items]
    return found
