"""A project's state: the journal, replayed one word at a time as it is needed."""

import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, KeysView, Sequence
from itertools import chain, compress, takewhile
from pathlib import Path
from typing import TypeVar, cast

import msgspec
from msgspec.structs import replace

from wsd_tui.domain import Item, Label, Role, Sense, Word, digest
from wsd_tui.store.events import Add, Event, Features, Forms, Judge, Overlap, Undo, by_clock, questioned
from wsd_tui.store.inventory import Inventory
from wsd_tui.store.items import Items
from wsd_tui.store.journal import TABLE, Journal, JournalStorage
from wsd_tui.store.ledger import Ledger
from wsd_tui.store.shelf import KEY, Shelf
from wsd_tui.store.snapshot import PACKED

E = TypeVar("E", bound=Event)


def _now() -> float:
    return round(time.time(), 3)


def _with_capitals(forms: set[str]) -> set[str]:
    return forms | {form.upper() for form in forms} | {form[:-1].upper() + "s" for form in forms if form.endswith("s")}


class Store:
    """With no folder it lives in memory, for simulations. One thread at a time may use it."""

    def __init__(self, folder: Path | None, seed: int = 0, *, cached: bool = True) -> None:
        """Unless `cached`, the project's cache is neither believed nor written."""
        self.folder, self.seed = folder, seed
        self.cache = folder / "cache" if folder and cached else None
        self.db = Journal(folder and folder / "journal", self.cache)
        self.journal = cast(JournalStorage, self.db.storage)
        self.shelf = Shelf(folder, self.cache)
        self.clock = 0
        self.edits = 0  # counts the changes that are not plain judgements
        self.asked = Counter(self.journal.snapshot.asked)  # annotator: the questions they have answered
        self._log: list[Event] = []  # the journal's loose events, in order
        self._packed = set(self.journal.snapshot.packed)  # the lemmas whose older events have not been needed yet
        self._unpacked: list[Event] = []
        self._undone: set[str] = set()
        self._judged: defaultdict[Word, list[Judge]] = defaultdict(list)
        self._edited: defaultdict[str, list[Event]] = defaultdict(list)  # by lemma
        self._edited.update({lemma: [] for lemma in self.journal.snapshot.packed})
        self._edit_counts: Counter[str] = Counter()
        self._judgement_counts: Counter[str] = Counter()
        self._inventories: dict[str, Inventory] = {}
        self._ledgers: dict[Word, Ledger] = {}
        self._items: dict[str, dict[tuple[Word, Role], Items]] = {}
        self._words: dict[Role, dict[Word, int]] = {}
        self._overlap: dict[str, Word] | None = None
        self._absorb()

    def fork(self, seed: int, keep: Callable[[Event], bool] = lambda event: True) -> "Store":
        """A copy in memory of some of the events, with its own random order."""
        copy = Store(None, seed)
        copy.shelf = self.shelf.fork()
        copy.adopt(filter(keep, self._everything()))
        return copy

    # Writing

    def record(self, events: Sequence[Event], annotator: str, *, setup: bool = False) -> str:
        """Store events durably, all or none, as one batch. Returns the batch's id."""
        batch, now = uuid.uuid4().hex[:16], _now()
        self.adopt(
            replace(event, id=uuid.uuid4().hex, batch=batch, clock=clock, time=now, annotator=annotator, setup=setup)
            for clock, event in enumerate(events, self.clock + 1)
        )
        return batch

    def adopt(self, events: Iterable[Event]) -> int:
        """Store events that already have their ids, such as another copy's. Returns how many were new."""
        if new := [event for event in events if not self.journal.holds(event)]:
            self.db.table(TABLE).insert_multiple(msgspec.to_builtins(new))
            self._absorb()
        return len(new)

    # Following the journal

    def refresh(self) -> bool:
        """Take in what other processes have written. True if there was any."""
        self.journal.follow()
        return self._absorb()

    def _absorb(self) -> bool:
        events = sorted(self.journal.fresh(), key=by_clock)
        if not events:
            return False
        in_order = not self._log or by_clock(self._log[-1]) < by_clock(events[0])
        self._log += events
        if not in_order:
            self._log.sort(key=by_clock)
        self.clock = self._log[-1].clock
        targets = {target for event in events if isinstance(event, Undo) for target in event.targets}
        self._undone |= targets
        self.asked.update(questioned(events))
        for event in events:
            if isinstance(event, Judge):
                self._absorb_judgement(event)
            elif not isinstance(event, Undo):
                self._edited[event.word.lemma].append(event)
                self._forget(event)
        if targets:
            for event in chain(self._log, self._unpacked):
                if event.batch in targets or event.id in targets:
                    self._forget(event)
        return True

    def _absorb_judgement(self, event: Judge) -> None:
        judged = self._judged[event.word]
        if ledger := self._ledgers.get(event.word):
            if self.live(event) and (not judged or by_clock(judged[-1]) < by_clock(event)):
                ledger.apply(event)
            else:
                del self._ledgers[event.word]
        judged.append(event)
        self._judgement_counts[event.word.lemma] += 1

    def _forget(self, event: Event) -> None:
        if isinstance(event, Judge):
            self._ledgers.pop(event.word, None)
            self._judgement_counts[event.word.lemma] += 1
            return
        lemma = event.word.lemma
        self._inventories.pop(lemma, None)
        self._items.pop(lemma, None)
        for word in event.word.siblings() if self._ledgers else ():
            self._ledgers.pop(word, None)
        self._words.clear()
        self._overlap = None
        self._edit_counts[lemma] += 1
        self.edits += 1

    def _unpack(self, lemma: str) -> None:
        if lemma in self._packed:
            self._packed.remove(lemma)
            self._unpacked += (events := self.journal.snapshot.unpacked(lemma))
            for event in events:
                if isinstance(event, Judge):
                    self._judged[event.word].append(event)
                else:
                    self._edited[lemma].append(event)

    def _everything(self) -> list[Event]:
        for lemma in list(self._packed):
            self._unpack(lemma)
        return sorted(self._log + self._unpacked, key=by_clock)

    def _edits(self, lemma: str) -> list[Event]:
        self._unpack(lemma)
        return sorted(filter(self.live, self._edited.get(lemma, ())), key=by_clock)

    def _judgements(self, word: Word) -> list[Judge]:
        self._unpack(word.lemma)
        judged = self._judged.get(word, [])
        judged.sort(key=by_clock)  # in place: a ledger takes only what comes after these
        return list(filter(self.live, judged)) if self._undone else judged

    # Reading

    def live(self, event: Event) -> bool:
        return event.batch not in self._undone and event.id not in self._undone

    def latest(self) -> Iterator[Event]:
        """The events that have not been undone, newest first."""
        horizon = self.journal.snapshot.horizon
        yield from filter(self.live, takewhile(lambda event: event.clock > horizon, reversed(self._log)))
        if horizon:
            yield from (event for event in reversed(self._everything()) if event.clock <= horizon and self.live(event))

    def since(self, moment: float) -> list[Event]:
        """The events that have not been undone, from after a time of day until now."""
        events, now = self._everything() if self.journal.snapshot.newest > moment else self._log, _now()
        return [event for event in events if moment < event.time <= now and self.live(event)]

    def events(self, kind: type[E], word: Word | None = None) -> list[E]:
        """The events of a kind that have not been undone, oldest first."""
        events: Iterable[Event]
        if word is not None:
            events = self._judgements(word) if kind is Judge else self._edits(word.lemma)
        else:
            events = self._everything() if issubclass(kind, PACKED) else self._log
        return [e for e in events if isinstance(e, kind) and word in (None, e.word) and self.live(e)]

    def version(self, word: Word) -> tuple[int, int]:
        """Counts of the changes to a lemma's senses, items and settings, and to its judgements."""
        return self._edit_counts[word.lemma], self._judgement_counts[word.lemma]

    def fingerprint(self, word: Word) -> str:
        """Like the version, but the same in every process."""
        events = chain(self._edits(word.lemma), *map(self._judgements, word.siblings()))
        return digest(*(event.id for event in events))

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
            self._inventories[lemma] = Inventory(self._edits(lemma))
        return self._inventories[lemma]

    def senses(self, word: Word) -> list[Sense]:
        return self.inventory(word.lemma).senses(word.pos)

    def ledger(self, word: Word) -> Ledger:
        if word not in self._ledgers:
            ledger = Ledger(self.inventory(word.lemma))
            for event in self._judgements(word):
                ledger.apply(event)
            self._ledgers[word] = ledger
        return self._ledgers[word]

    def files(self, lemma: str, role: Role, pos: str | None = None) -> list[str]:
        edits = self._edited.get(lemma, ())  # adds are never packed
        adds = [
            e for e in edits if isinstance(e, Add) and e.role == role and pos in (None, e.word.pos) and self.live(e)
        ]
        return [*dict.fromkeys(add.file for add in sorted(adds, key=by_clock))]

    def all_adds(self, lemma: str) -> list[Add]:
        """Those that were taken back too."""
        return [event for event in self._edited.get(lemma, ()) if isinstance(event, Add)]

    def every(self, lemma: str, role: Role, pos: str | None = None) -> Items:
        """All that was added in a role, whatever has been left out since."""
        return Items(self.shelf, self.files(lemma, role, pos))

    def items(self, word: Word, role: Role = "pool") -> Items:
        """An item that is gold is in neither the pool nor the source."""
        known = self._items.setdefault(word.lemma, {})
        if (word, role) not in known:
            gold = self.every(word.lemma, "gold").index[:, KEY] if role != "gold" else None
            removed = self.form_edits(word)[1] if role == "pool" else set()
            files = self.files(word.lemma, role, word.pos)
            labelled = self.ledger(word).judgements if removed else ()
            known[word, role] = Items(self.shelf, files, self.seed, gold, removed, labelled)
        return known[word, role]

    def labels(self, word: Word) -> dict[str, Label]:
        """The labels that a model may learn from: those of items that are in the pool."""
        labels = self.ledger(word).labels
        here = self.items(word).counts(labels) if labels else None
        return dict(labels if here is None or here.all() else compress(labels.items(), here.tolist()))

    def gold(self, word: Word) -> list[tuple[Item, Label]]:
        current = self.inventory(word.lemma).label
        return [(record.item, current(record.label)) for record in self.items(word, "gold").records()]

    def names(self, word: Word) -> dict[str, str]:
        return self.inventory(word.lemma).names(word.pos)

    def form_edits(self, word: Word) -> tuple[set[str], set[str]]:
        """The forms that were added and those that were removed."""
        added: set[str] = set()
        removed: set[str] = set()
        for event in self.events(Forms, word):
            more, fewer = {*event.added}, {*event.removed}
            if not event.cased:
                more, fewer = _with_capitals(more), _with_capitals(fewer)
            added = (added | {*event.added}) - fewer
            removed = (removed | fewer) - more
        return added, removed

    def features(self, word: Word) -> tuple[str, ...]:
        events = self.events(Features, word)
        return events[-1].specs if events else ()

    def overlap(self) -> dict[str, Word]:
        if self._overlap is None:
            self._overlap = {key: event.word for event in self.events(Overlap) for key in event.items}
        return self._overlap
