"""Each sense's example sentences: the starred ones, and then readable, typical ones that are unlike each other."""

import re
from typing import NamedTuple

import numpy as np

from wsd_tui.annotation import team
from wsd_tui.domain import Item, Word
from wsd_tui.learning.strategies import similarity
from wsd_tui.lexicography.uses import all_uses, classified, probabilities
from wsd_tui.workspace import Workspace

LOOKED_AT = 1000  # unlabelled items
SHORTLIST = 150
SURE = 0.8  # the probability from which an unlabelled use may be an example
_END = re.compile(r"""[.!?。！？]\s*["'”’»«)]*$""")
_ODD = re.compile(r"""[^\w\s.,;!?'’"“”„«»‐-]|[\d_]""")


class Example(NamedTuple):
    item: Item
    starred: bool
    checked: bool  # a person has labelled it
    note: str


def readability(item: Item) -> float:
    """1 for a whole, plain sentence of 8 to 22 words, and less for each flaw."""
    text, start, end = item.text, item.spans[0][0], item.spans[-1][1]
    compound = "-" in (text[start - 1 : start], text[end : end + 1])
    words, first = text.split(), next((letter for letter in text if letter.isalnum()), "")
    whole = not first.islower() and bool(_END.search(text))
    paired = text.count('"') % 2 == 0 and all(text.count(a) == text.count(b) for a, b in ("()", "[]"))
    capitals = sum(word.isupper() and len(word) > 1 for word in words)
    length = max(8 - len(words), 0) / 6 + max(len(words) - 22, 0) / 20
    return 1 - 1.0 * (not whole) - 0.5 * (compound + (not paired)) - length - 0.1 * (len(_ODD.findall(text)) + capitals)


def _varied(space: Workspace, word: Word, items: list[Item], merits: list[float], given: int, count: int) -> list[int]:
    """Places after the first `given`, each the best once its likeness to those taken is held against it."""
    rows = space.engine.trainer(word).rows(items)
    alike = similarity(rows, rows)
    words = [set(item.text.casefold().split()) for item in items]
    worth, taken = np.array(merits) + alike.mean(axis=1), list(range(given))
    while len(taken) < min(count, len(items)):
        penalty = np.zeros(len(items))
        for other in taken:
            overlap = [len(each & words[other]) / len(each | words[other]) for each in words]
            penalty = np.maximum(penalty, alike[other] / 2 + 2 * np.array(overlap))
        penalty[taken] = np.inf
        taken.append(int((worth - penalty).argmax()))
    return taken


def examples(space: Workspace, word: Word, count: int) -> dict[str, list[Example]]:
    """By sense id: all that are starred, and others up to `count`. Flagged items are not picked."""
    store, ledger, hidden = space.store, space.store.ledger(word), team.hidden(space)
    found = classified(space, word, min(LOOKED_AT, space.engine.window_size(word)))
    shares, best = dict(zip(found.keys, found.shares, strict=True)), dict(zip(found.keys, found.best, strict=True))
    starred = [key for key in ledger.stars if key in store.items(word) and key not in hidden]
    unread = [key for key in starred if key not in shares]
    for key, row in zip(unread, probabilities(space, word, unread) if found.classes else (), strict=False):
        shares[key], best[key] = row, found.classes[row.argmax()]
    keys = [*starred, *found.keys[: min(found.labelled, LOOKED_AT)], *found.keys[found.labelled :]]
    keys = [key for key in dict.fromkeys(keys) if key not in hidden and best.get(key)]
    uses = all_uses(store, word)
    items, chosen = {key: uses[key][0] for key in keys}, {}
    for column, sense in enumerate(found.classes):
        own = [key for key in starred if best.get(key) == sense]
        merits = {
            key: 2 * readability(items[key]) + 3 * shares[key][column] + 0.5 * (key in ledger.labels)
            for key in keys
            if shares[key][column] > SURE and key not in ledger.stars and not ledger.all_remarks(key).flag
        }
        shortlist = [*own, *sorted(merits, key=lambda key: (-merits[key], key))[:SHORTLIST]]
        if shortlist:
            some, scores = [items[key] for key in shortlist], [merits.get(key, 0.0) for key in shortlist]
            picks = (shortlist[place] for place in _varied(space, word, some, scores, len(own), count))
            chosen[sense] = [Example(items[k], k in own, k in ledger.labels, ledger.all_remarks(k).note) for k in picks]
    return chosen
