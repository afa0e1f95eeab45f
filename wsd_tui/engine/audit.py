"""The audit: a fair sample of the corpus, taken in a random order over every use of every ambiguous word.

Active learning labels the hardest items, so neither those nor the rest are a fair sample. The start of a
random order is one, as far as it has been answered, whoever chose the items in it.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from wsd_tui.domain import Word
from wsd_tui.engine.eligibility import may_ask
from wsd_tui.store.item_files import KEY
from wsd_tui.store.item_keys import Numbers, keys_of
from wsd_tui.store.store import Store

LONGEST = 5000  # uses; the interval is then under 1.5 points a side

Use = tuple[Word, str]


class Audit:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._edits, self._uses = -1, 0
        self._order: list[Use] = []

    def order(self, word: Word | None = None) -> list[Use]:
        """The order over the corpus, or the part of it that is one word's."""
        store = self._store
        if word is not None:
            return [(word, key) for key in keys_of(self._start(word)[1])]
        if self._edits != store.edits:
            words = self.words()
            heads = list(map(self._start, words))
            self._edits, self._order, self._uses = store.edits, [], sum(head[2] for head in heads)
            if heads:
                ranks, keys = np.concatenate([h[0] for h in heads]), np.concatenate([h[1] for h in heads])
                owners = np.repeat(np.arange(len(words)), [len(head[0]) for head in heads])
                first = np.argsort(ranks)[:LONGEST]
                self._order = list(zip([words[n] for n in owners[first]], keys_of(keys[first]), strict=True))
        return self._order

    def words(self) -> list[Word]:
        return [word for word in self._store.words() if len(self._store.senses(word)) > 1]

    def uses(self, word: Word | None = None) -> int:
        """How many the sample is drawn from."""
        if word is not None:
            return self._start(word)[2]
        self.order()
        return self._uses

    def _start(self, word: Word) -> tuple[Numbers, Numbers, int]:
        """The first ranks and keys, and how many there are. Source examples are left out: the model knows those."""
        ranks, keys = self._store.items(word).audit_order
        if self._store.words("source"):
            unseen = ~np.isin(keys, self._store.every(word.lemma, "source").index[:, KEY])
            ranks, keys = ranks[unseen], keys[unseen]
        return ranks[:LONGEST], keys[:LONGEST], len(keys)

    def sample(self, word: Word | None = None) -> tuple[list[Use], int]:
        """The uses before the first unanswered one: those with a label, and how many were skipped.

        One whose sense has been split keeps its place while it waits to be asked again.
        """
        uses, skipped = [], 0
        for use in self.order(word):
            ledger = self._store.ledger(use[0])
            if ledger.read(use[1]):
                uses.append(use)
            elif may_ask(self._store, *use, "audit"):
                if use[1] not in ledger.stale:
                    break
                uses.append(use)
            elif not ledger.tied(use[1]):
                skipped += 1
        return uses, skipped

    def unanswered(self, word: Word | None = None) -> Iterator[Use]:
        """What to ask next."""
        if word is None or len(self._store.senses(word)) > 1:
            yield from (use for use in dict.fromkeys(self.order(word)) if may_ask(self._store, *use, "audit"))

    def among(self, keys: set[str]) -> set[str]:
        """Those of some items that the audit would have asked about next."""
        found = set()
        for _, key in islice(self.unanswered(), len(keys)):
            if key not in keys:
                break
            found.add(key)
        return found
