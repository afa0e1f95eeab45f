"""Ids that name one item each, even after two copies of a project gave one id to different items."""

from collections.abc import Mapping

import numpy as np

from wsd_tui.domain import Item, Word, digest
from wsd_tui.store.item_files import ID, KEY
from wsd_tui.store.item_keys import keys_of, number
from wsd_tui.store.items import Items


def id_suffix(item: Item) -> str:
    return f"~{digest(item.word, item.key)[:6]}"


class Ids:
    """Each of the items that share an id gets a suffix, so that the bare id can label none of them by mistake."""

    def __init__(self, pools: Mapping[Word, Items]) -> None:
        self.renamed: dict[str, tuple[Word, str]] = {}  # by the id with its suffix: the word and the key
        self.clashes: dict[str, list[str]] = {}  # by the bare id: those with a suffix
        indexes = {word: items.index for word, items in pools.items() if items.uses}
        if not indexes:
            return
        names = [np.where(index[:, ID] == 0, index[:, KEY], index[:, ID]) for index in indexes.values()]
        owners = [index[:, KEY] ^ np.uint64(number(str(word))) for word, index in indexes.items()]
        every_name = np.concatenate(names)
        order = np.argsort(every_name)
        name, owner = every_name[order], np.concatenate(owners)[order]
        shared = name[1:][(name[1:] == name[:-1]) & (owner[1:] != owner[:-1])]
        for (word, index), own in zip(indexes.items(), names, strict=True) if len(shared) else ():
            for record in pools[word].records(keys_of(index[np.isin(own, shared), KEY])):
                item = record.item
                if (number(item.id) or int(item.key, 16)) in shared and self._suffixed(item) not in self.renamed:
                    self.renamed[self._suffixed(item)] = word, item.key
                    self.clashes.setdefault(item.id or item.key, []).append(self._suffixed(item))

    @staticmethod
    def _suffixed(item: Item) -> str:
        return f"{item.id or item.key}{id_suffix(item)}"

    def of(self, item: Item) -> str:
        """The id that people see, which is "" where that is the item's key."""
        return self._suffixed(item) if self.clashes and (item.id or item.key) in self.clashes else item.id
