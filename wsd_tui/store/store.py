"""A project's state: the journal, replayed one word at a time as it is needed."""

import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, KeysView, Sequence
from itertools import compress
from operator import attrgetter
from pathlib import Path
from typing import TypeVar, cast

import msgspec
from msgspec.structs import replace

from wsd_tui.domain import Label, Role, Sense, Word, digest
from wsd_tui.store.events import Add, Event, Features, Forms, Judge, Overlap, Undo
from wsd_tui.store.inventory import Inventory
from wsd_tui.store.items import KEY, Items, Shelf
from wsd_tui.store.journal import TABLE, Journal, JournalStorage
from wsd_tui.store.ledger import Ledger

E = TypeVar("E", bound=Event)
_order = attrgetter("clock", "id")


class Store:
    """With no folder it lives in memory, for simulations. One thread at a time may use it."""

    def __init__(self, folder: Path | None, seed: int = 0) -> None:
        self.folder, self.seed = folder, seed
        self.cache = folder and folder / "cache"
        self.db = Journal(folder and folder / "journal")
        self.journal = cast(JournalStorage, self.db.storage)
        self.shelf = Shelf(folder)
        self.clock = 0
        self.edits = 0  # counts the changes that are not plain judgements
        self.asked: Counter[str] = Counter()  # annotator: the questions they have answered
        self._log: list[Event] = []
        self._undone: set[str] = set()
        self._judged: defaultdict[Word, list[Judge]] = defaultdict(list)
        self._edited: defaultdict[str, list[Event]] = defaultdict(list)  # by lemma
        self._edit_counts: Counter[str] = Counter()
        self._judgement_counts: Counter[str] = Counter()
        self._inventories: dict[str, Inventory] = {}
        self._ledgers: dict[Word, Ledger] = {}
        self._items: dict[str, dict[tuple[Word, Role], Items]] = {}
        self._words: dict[Role, dict[Word, int]] = {}
        self.refresh()

    def fork(self, seed: int, keep: Callable[[Event], bool] = lambda event: True) -> "Store":
        """A copy in memory of some of the events, with its own random order."""
        copy = Store(None, seed)
        copy.shelf = self.shelf.fork()
        copy.adopt(filter(keep, self._log))
        return copy

    # Writing

    def record(self, events: Sequence[Event], annotator: str, *, setup: bool = False) -> str:
        """Store events durably, all or none, as one batch. Returns the batch's id."""
        batch, now = uuid.uuid4().hex[:16], round(time.time(), 3)
        self.adopt(
            replace(event, id=uuid.uuid4().hex, batch=batch, clock=clock, time=now, annotator=annotator, setup=setup)
            for clock, event in enumerate(events, self.clock + 1)
        )
        return batch

    def adopt(self, events: Iterable[Event]) -> int:
        """Store events that already have their ids, such as another copy's. Returns how many were new."""
        if new := [event for event in events if event.id not in self.journal.events]:
            self.db.table(TABLE).insert_multiple(msgspec.to_builtins(new))
            self._absorb()
        return len(new)

    # Following the journal

    def refresh(self) -> bool:
        """Take in what other processes have written. True if there was any."""
        self.journal.follow()
        return self._absorb()

    def _absorb(self) -> bool:
        events = sorted(self.journal.fresh(), key=_order)
        if not events:
            return False
        in_order = not self._log or _order(self._log[-1]) < _order(events[0])
        self._log += events
        if not in_order:
            self._log.sort(key=_order)
        self.clock = self._log[-1].clock
        targets = {target for event in events if isinstance(event, Undo) for target in event.targets}
        self._undone |= targets
        for event in events:
            if isinstance(event, Judge):
                self._absorb_judgement(event)
            elif not isinstance(event, Undo):
                self._edited[event.word.lemma].append(event)
                self._forget(event)
        if targets:
            for event in self._log:
                if event.batch in targets or event.id in targets:
                    self._forget(event)
        return True

    def _absorb_judgement(self, event: Judge) -> None:
        judged = self._judged[event.word]
        if ledger := self._ledgers.get(event.word):
            if self.live(event) and (not judged or _order(judged[-1]) < _order(event)):
                ledger.apply(event)
            else:
                del self._ledgers[event.word]
        judged.append(event)
        self._judgement_counts[event.word.lemma] += 1
        if event.judgement.reason not in ("import", "bulk"):
            self.asked[event.annotator] += 1

    def _forget(self, event: Event) -> None:
        if isinstance(event, Judge):
            self._ledgers.pop(event.word, None)
            self._judgement_counts[event.word.lemma] += 1
            return
        lemma = event.word.lemma
        self._inventories.pop(lemma, None)
        self._items.pop(lemma, None)
        for word in event.word.siblings():
            self._ledgers.pop(word, None)
        self._words.clear()
        self._edit_counts[lemma] += 1
        self.edits += 1

    # Reading

    def live(self, event: Event) -> bool:
        return event.batch not in self._undone and event.id not in self._undone

    def latest(self) -> Iterator[Event]:
        """The events that have not been undone, newest first."""
        return filter(self.live, reversed(self._log))

    def events(self, kind: type[E], word: Word | None = None) -> list[E]:
        """The events of a kind that have not been undone, oldest first."""
        events: Iterable[Event]
        if word is not None:
            events = self._judged.get(word, ()) if kind is Judge else self._edited.get(word.lemma, ())
        else:
            events = self._log if kind is Judge else (e for each in self._edited.values() for e in each)
        found = [e for e in events if isinstance(e, kind) and word in (None, e.word) and self.live(e)]
        return sorted(found, key=_order)

    def version(self, word: Word) -> tuple[int, int]:
        """Counts of the changes to a lemma's senses, items and settings, and to its judgements."""
        return self._edit_counts[word.lemma], self._judgement_counts[word.lemma]

    def fingerprint(self, word: Word) -> str:
        """Like the version, but the same in every process."""
        judged = (event for each in word.siblings() for event in self._judged.get(each, ()))
        events = [*self._edited.get(word.lemma, ()), *judged]
        return digest(*sorted(event.id for event in events if self.live(event)))

    def lemmas(self) -> KeysView[str]:
        return self._edited.keys()

    def words(self, role: Role = "pool") -> dict[Word, int]:
        """The words that have items, commonest first, with how many uses were added. Opens no file."""
        if role not in self._words:
            counts: Counter[Word] = Counter()
            for add in {add.file: add for add in self.events(Add) if add.role == role}.values():
                counts[add.word] += add.count
            self._words[role] = dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))
        return self._words[role]

    def inventory(self, lemma: str) -> Inventory:
        if lemma not in self._inventories:
            events = sorted(filter(self.live, self._edited.get(lemma, ())), key=_order)
            self._inventories[lemma] = Inventory(events)
        return self._inventories[lemma]

    def senses(self, word: Word) -> list[Sense]:
        return self.inventory(word.lemma).senses(word.pos)

    def ledger(self, word: Word) -> Ledger:
        if word not in self._ledgers:
            ledger = Ledger(self.inventory(word.lemma))
            for event in self.events(Judge, word):
                ledger.apply(event)
            self._ledgers[word] = ledger
        return self._ledgers[word]

    def files(self, lemma: str, role: Role, pos: str | None = None) -> list[str]:
        adds = sorted(filter(self.live, self._edited.get(lemma, ())), key=_order)
        return [*{a.file: 0 for a in adds if isinstance(a, Add) and a.role == role and pos in (None, a.word.pos)}]

    def items(self, word: Word, role: Role = "pool") -> Items:
        """An item that is gold is in neither the pool nor the source."""
        known = self._items.setdefault(word.lemma, {})
        if (word, role) not in known:
            gold = Items(self.shelf, self.files(word.lemma, "gold") if role != "gold" else [])
            removed = self.form_edits(word)[1] if role == "pool" else set()
            files = self.files(word.lemma, role, word.pos)
            labelled = self.ledger(word).judgements if removed else ()
            known[word, role] = Items(self.shelf, files, self.seed, gold.index[:, KEY], removed, labelled)
        return known[word, role]

    def labels(self, word: Word) -> dict[str, Label]:
        """The labels that a model may learn from: those of items that are in the pool."""
        labels = self.ledger(word).labels
        here = self.items(word).counts(labels) if labels else None
        return dict(labels if here is None or here.all() else compress(labels.items(), here.tolist()))

    def form_edits(self, word: Word) -> tuple[set[str], set[str]]:
        """The forms that were added and those that were removed."""
        added: set[str] = set()
        removed: set[str] = set()
        for event in self.events(Forms, word):
            added = (added | {*event.added}) - {*event.removed}
            removed = (removed | {*event.removed}) - {*event.added}
        return added, removed

    def features(self, word: Word) -> tuple[str, ...]:
        events = self.events(Features, word)
        return events[-1].specs if events else ()

    def overlap(self) -> dict[str, Word]:
        return {key: event.word for event in self.events(Overlap) for key in event.items}
