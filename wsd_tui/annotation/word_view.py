"""A word as the screens see it: its menu of senses, and what has been said of its items. It only reads."""

from collections.abc import Iterable
from typing import NamedTuple

from wsd_tui.domain import Item, Judgement, Label, Sense, Word
from wsd_tui.learning.strategies import similarity
from wsd_tui.store.ledger import Remarks
from wsd_tui.workspace import Workspace


class MenuEntry(NamedTuple):
    sense: Sense
    number: int  # from 0. A sense keeps it for good, so one that is merged or retired leaves a gap


class WordView:
    def __init__(self, space: Workspace, word: Word) -> None:
        self.word = word
        self._space, self._store = space, space.store

    def menu(self) -> list[MenuEntry]:
        inventory = self._store.inventory(self.word.lemma)
        ever = [sense.id for sense in inventory.defined.values() if inventory.fits(sense, self.word.pos)]
        numbers = {sense_id: number for number, sense_id in enumerate(ever)}
        return [MenuEntry(sense, numbers[sense.id]) for sense in inventory.senses(self.word.pos)]

    def name(self, class_id: str) -> str:
        return self._store.names(self.word)[class_id]

    def size(self) -> int:
        return len(self._store.items(self.word))

    def labelled(self) -> int:
        return len(self._store.ledger(self.word).labels)

    def count(self, class_id: str) -> int:
        """How many labels name a sense."""
        return self._store.ledger(self.word).count(class_id)

    def label(self, key: str) -> Label:
        return self._store.ledger(self.word).labels.get(key, ())

    def standing(self, key: str) -> tuple[str, Label]:
        """Who gave an item its label, be it a machine, and the label."""
        ledger = self._store.ledger(self.word)
        event = ledger.deciding(key) or ledger.machine_answer(key)
        if event is None:
            return "nobody", ()
        author = self._store.person(event.judgement.annotator)
        return f"the machine {author}" if event.judgement.machine else author, ledger.label_of(event)

    def mine(self, key: str) -> Judgement | None:
        """The annotator's own answer, flag and note."""
        return self._store.ledger(self.word).judgement(key, self._space.annotator)

    def remarks(self, key: str) -> Remarks:
        return self._store.ledger(self.word).all_remarks(key)

    def starred(self, key: str) -> bool:
        return key in self._store.ledger(self.word).stars

    def notes(self, key: str) -> dict[str, str]:
        """By annotator."""
        theirs = self._store.ledger(self.word).remarks.get(key, {})
        return {who: remarks.note for who, remarks in theirs.items() if remarks.note}

    def items(self, keys: Iterable[str]) -> list[Item]:
        return self._store.items(self.word).get(keys)

    def item_id(self, item: Item) -> str:
        """What `label` takes for an item."""
        return self._store.ids().of(item) or item.key

    def my_uses(self, class_id: str, most: int) -> list[Item]:
        """The items that the annotator has given a sense, the latest first."""
        ledger, me, pool = self._store.ledger(self.word), self._space.annotator, self._store.items(self.word)
        keys: list[str] = []
        for key in sorted(ledger.labels, key=ledger.clocks.__getitem__, reverse=True):
            if len(keys) == most:
                break
            if class_id in ledger.answers(key).get(me, ()) and key in pool:
                keys.append(key)
        return self.items(keys)

    def nearest_uses(self, item: Item, most: int) -> dict[str, list[Item]]:
        """For each sense, the annotator's own uses of it that are most like an item. This needs the features."""
        trainer, ledger = self._space.engine.trainer(self.word), self._store.ledger(self.word)
        examples, rows = trainer.training()
        if not examples:
            return {}
        pool, nearest = self._store.items(self.word), dict[str, list[str]]()
        for place in (-similarity(rows, trainer.rows([item]))[:, 0]).argsort():
            key = examples[place].key
            if key != item.key and key in pool:
                for class_id in ledger.answers(key).get(self._space.annotator, ()):
                    nearest.setdefault(class_id, []).append(key)
        return {class_id: self.items(keys[:most]) for class_id, keys in nearest.items()}
