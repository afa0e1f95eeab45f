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
    """Over all items that two or more people have read and labelled, in today's senses."""
    units: dict[Word, list[dict[str, str]]] = {}
    for word in words or space.store.words():
        ledger, names = space.store.ledger(word), space.store.names(word)
        for key, said in ledger.judgements.items():
            if len(said) > 1:
                answers = {w: a for w, a in ledger.answers(key).items() if said[w].judgement.reason != "bulk"}
                unit = {who: "+".join(sorted(names[each] for each in label)) for who, label in answers.items()}
                if len(unit) > 1:
                    units.setdefault(word, []).append(unit)
    pooled = [{who: f"{word} {name}" for who, name in unit.items()} for word, each in units.items() for unit in each]
    return Agreements(
        agreement(pooled),
        {str(word): agreement(each) for word, each in units.items()},
        len(space.store.overlap()),
        sum(len(space.store.disputed(word)) for word in words or space.store.words()),
    )


def disputes(space: Workspace) -> list[Dispute]:
    store, found = space.store, []
    for word in store.words():
        keys = store.disputed(word)
        if keys:
            items = [replace(item, id=store.ids().of(item)) for item in store.items(word).get(keys)]
            found += [Dispute(item, store.ledger(word).answers(item.key)) for item in items]
    return found
