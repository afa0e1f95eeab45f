"""A project's state: the journal, replayed one word at a time as it is needed."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, KeysView, Sequence
from itertools import chain, compress, repeat, takewhile
from pathlib import Path
from typing import Any, cast

import msgspec
import numpy as np
from msgspec.structs import replace

from wsd_tui.domain import Item, Label, Role, Sense, Word, digest
from wsd_tui.store import clock
from wsd_tui.store.events import (
    Add,
    Define,
    Event,
    Features,
    Forms,
    Judge,
    Merge,
    Overlap,
    Searched,
    TextSize,
    Undo,
    by_clock,
    note_spellings,
    questioned,
)
from wsd_tui.store.ids import Ids
from wsd_tui.store.inventory import Inventory
from wsd_tui.store.item_files import KEY, ItemFiles
from wsd_tui.store.item_keys import Numbers, keys_of, numbers
from wsd_tui.store.items import Items
from wsd_tui.store.journal import TABLE, Journal, JournalStorage
from wsd_tui.store.ledger import Ledger
from wsd_tui.store.snapshot import PACKED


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
        self.item_files = ItemFiles(folder, self.cache)
        self.clock = 0
        self.edits = 0  # counts the changes that are not plain judgements
        self._asked = Counter(self.journal.snapshot.asked)
        self._spellings = dict(self.journal.snapshot.spellings)
        self._log: list[Event] = []  # the journal's loose events, in order
        self._packed = set(self.journal.snapshot.packed)  # the lemmas whose older events have not been needed yet
        self._unpacked: list[Event] = []
        self._undone: set[str] = set()
        self._undone_outright: set[str] = set()  # by format 1, which spared nothing that others had used
        self._seen_by_removal: set[str] = set()
        self._kept: dict[Word, set[str]] = {}
        self._moved: dict[str, dict[str, Numbers]] = {}  # by lemma and file
        self._undone_senses: dict[str, set[str]] = {}  # by lemma: those that a label would keep
        self._ids: Ids | None = None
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

    def fork(self, seed: int, keep: Callable[[Event], bool] = lambda event: True) -> Store:
        """A copy in memory of some of the events, with its own random order."""
        copy = Store(None, seed)
        copy.item_files = self.item_files.fork()
        copy.adopt(filter(keep, self._everything()))
        return copy

    # Writing

    def record(self, events: Sequence[Event], annotator: str, *, setup: bool = False) -> str:
        """Store events durably, all or none, as one batch. Returns the batch's id."""
        batch, now = uuid.uuid4().hex[:16], round(clock.now() / 1e6, 3)
        seen = max([self.clock, *(event.given for event in events if isinstance(event, Judge))])
        self.adopt(
            replace(
                event,
                id=clock.new_id(),
                batch=event.batch or batch,
                clock=tick,
                time=now,
                annotator=annotator,
                setup=setup or event.setup,
            )
            for tick, event in enumerate(events, clock.next_clock(seen))
        )
        return batch

    def adopt(self, events: Iterable[Event]) -> int:
        """Store events that already have their ids, such as another copy's. Returns how many were new."""
        new = [event for event in events if not self.journal.holds(event)]
        if new:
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
        undos = [event for event in events if isinstance(event, Undo)]
        targets = {target for undo in undos for target in undo.targets}
        self._undone |= targets
        self._undone_outright.update(*(undo.targets for undo in undos if clock.is_format_1(undo.clock)))
        self._seen_by_removal.update(*(undo.seen for undo in undos))
        self._asked.update(questioned(events))
        if note_spellings(self._spellings, events):
            self._ledgers.clear()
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
        self._judged[event.word].append(event)
        self._judgement_counts[event.word.lemma] += 1
        ledger = self._ledgers.get(event.word)
        if ledger and not (self.live(event) and ledger.extend(event)):
            del self._ledgers[event.word]
        items = self._items.get(event.word.lemma, {}).get((event.word, "pool"))
        has_lost_items = event.word in self._kept or self._moved.get(event.word.lemma)
        outside = has_lost_items and (items is None or event.judgement.item not in items)
        if outside or self._uses_undone_sense(event):
            self._forget_lemma(event.word)

    def _uses_undone_sense(self, event: Judge) -> bool:
        undone = self._undone_senses.get(event.word.lemma)
        return bool(undone and not undone.isdisjoint(event.judgement.senses))

    def _forget(self, event: Event) -> None:
        if not isinstance(event, Judge):
            self._forget_lemma(event.word)
            return
        self._ledgers.pop(event.word, None)
        self._judgement_counts[event.word.lemma] += 1
        held = event.judgement.item in self._kept.get(event.word, ()) or self._moved.get(event.word.lemma)
        if held or self._uses_undone_sense(event):
            self._forget_lemma(event.word)

    def _forget_lemma(self, changed: Word) -> None:
        lemma = changed.lemma
        self._inventories.pop(lemma, None)
        self._items.pop(lemma, None)
        self._moved.pop(lemma, None)
        self._undone_senses.pop(lemma, None)
        for word in changed.siblings() if self._ledgers or self._kept else ():
            self._ledgers.pop(word, None)
            self._kept.pop(word, None)
        self._words.clear()
        self._overlap = self._ids = None
        self._edit_counts[lemma] += 1
        self.edits += 1

    def _unpack(self, lemma: str) -> None:
        if lemma in self._packed:
            self._packed.remove(lemma)
            events = self.journal.snapshot.unpacked(lemma)
            self._unpacked += events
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
        return list(filter(self.live, self.all_judgements(word)))

    def _spared(self, event: Event) -> bool:
        """Whether an event was undone, but holds as far as someone else's labels need it."""
        return not self.live(event) and self._undone_outright.isdisjoint([event.id, event.batch])

    # Reading

    def live(self, event: Event) -> bool:
        return event.batch not in self._undone and event.id not in self._undone

    def latest(self) -> Iterator[Event]:
        """The events that have not been undone, newest first."""
        horizon = self.journal.snapshot.horizon
        yield from filter(self.live, takewhile(lambda event: event.clock > horizon, reversed(self._log)))
        if horizon:
            yield from (event for event in reversed(self._everything()) if event.clock <= horizon and self.live(event))

    def clock_before(self, count: int) -> int:
        """The clock as it was so many events ago, for the few hundred latest."""
        return self._log[-count - 1].clock if len(self._log) > count else 0

    def person(self, name: str) -> str:
        """A name as it was first written here: "Ana" and "ana" are one person."""
        return self._spellings.get(name.casefold(), (0, name))[1]

    def asked(self, annotator: str) -> int:
        """How many questions someone has answered."""
        return self._asked[annotator.casefold()]

    def all_judgements(self, word: Word) -> list[Judge]:
        """Those that were undone too, oldest first."""
        self._unpack(word.lemma)
        judged = self._judged.get(word, [])
        judged.sort(key=by_clock)
        return judged

    def events[E: Event](self, kind: type[E], word: Word | None = None) -> list[E]:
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

    def changes(self) -> tuple[int, int]:
        """Like the version, for the whole project."""
        return self.edits, len(self._log)

    def fingerprint(self, word: Word) -> str:
        """Like the version, but the same in every process."""
        events = chain(self._edits(word.lemma), *map(self._judgements, word.siblings()))
        return digest(*(event.id for event in events))

    def lemmas(self) -> KeysView[str]:
        return self._edited.keys()

    def words(self, role: Role = "pool") -> dict[Word, int]:
        """The words that have items, commonest first, with how many uses were added.

        It opens no file, except of a lemma whose items have been moved.
        """
        if role not in self._words:
            counts: Counter[Word] = Counter()
            adds = {add.file: add for add in self.events(Add) if add.role == role}.values()
            mixed = {add.word.lemma for add in adds if add.moves}
            for add in adds:
                left = self._moved_out(add.word.lemma).get(add.file) if add.word.lemma in mixed else None
                gone = 0 if left is None else int(np.isin(self.item_files.index(add.file)[:, KEY], left).sum())
                counts.update({add.word: add.count - gone} if not gone or gone < add.count else {})
            if role == "pool" and self._undone:
                for word in {event.word for event in self._log if isinstance(event, Add) and self._spared(event)}:
                    counts.update({word: len(self.kept(word))} if self.kept(word) else {})
            self._words[role] = dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))
        return self._words[role]

    def inventory(self, lemma: str) -> Inventory:
        if lemma not in self._inventories:
            self._inventories[lemma] = Inventory(sorted(self._edits(lemma) + self._kept_senses(lemma), key=by_clock))
        return self._inventories[lemma]

    def _kept_senses(self, lemma: str) -> list[Define]:
        """A sense whose making was undone stays as long as a label has it, or another sense was merged into it."""
        made = [e for e in self._edited.get(lemma, ()) if isinstance(e, Define) and not e.changed and self._spared(e)]
        if not made:
            return []
        self._undone_senses[lemma] = {event.sense.id for event in made}
        used = {event.into for event in self._edits(lemma) if isinstance(event, Merge)}
        for word in Word(lemma).siblings():
            used.update(*(event.judgement.senses for event in self._judgements(word)))
        return [event for event in made if event.sense.id in used]

    def senses(self, word: Word) -> list[Sense]:
        return self.inventory(word.lemma).senses(word.pos)

    def ledger(self, word: Word) -> Ledger:
        if word not in self._ledgers:
            self._ledgers[word] = Ledger(self.inventory(word.lemma), self.all_judgements(word), self.live, self.person)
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

    def every(self, lemma: str, role: Role, pos: str | None = None, *, kept: bool = True) -> Items:
        """All that was added in a role, whatever has been left out since; unless `kept`, by adds that still count."""
        return self._added(lemma, role, pos, self._kept_files(lemma, role, pos) if kept else {})

    def _added(self, lemma: str, role: Role, pos: str | None, kept: dict[str, set[str]], *choice: Any) -> Items:
        moved = self._moved_out(lemma) if role == "pool" else {}
        raw = {add.file for add in self.all_adds(lemma) if add.raw and add.rules == 1}
        return Items(self.item_files, self.files(lemma, role, pos), *choice, kept=kept, moved=moved, raw=raw)

    def _moved_out(self, lemma: str) -> dict[str, Numbers]:
        """For each file, the keys that a later move took. An answer that the mover did not overrule holds its item."""
        if lemma not in self._moved:
            adds = sorted((add for add in self.all_adds(lemma) if add.role == "pool" and self.live(add)), key=by_clock)
            gone: dict[str, list[Numbers]] = {}
            for place, move in enumerate(adds):
                gone.pop(move.file, None)  # the same items have come again
                earlier = [add for add in adds[:place] if add.file != move.file] if move.moves else []
                leaving = {word: self._leaving(word, move) for word in {add.word for add in earlier}}
                for add in earlier:
                    gone.setdefault(add.file, []).append(leaving[add.word])
            self._moved[lemma] = {file: np.concatenate(keys) for file, keys in gone.items()}
        return self._moved[lemma]

    def _leaving(self, word: Word, move: Add) -> Numbers:
        keys = self.item_files.index(move.file)[:, KEY]
        answers = (e for e in self._judgements(word) if e.judgement.label and not e.judgement.machine)
        answers = (event for event in answers if word != move.word)
        mover = move.annotator.casefold()
        unseen = (e for e in answers if move.raw or e.clock > move.clock or e.judgement.annotator.casefold() != mover)
        return keys[~np.isin(keys, numbers(event.judgement.item for event in unseen))]

    def removed_adds(self, word: Word) -> list[Add]:
        """The adds to a word's pool that were taken back, and whose files are here."""
        adds = (add for add in self.all_adds(word.lemma) if add.word == word and add.role == "pool")
        return sorted((add for add in adds if self._spared(add) and self.item_files.holds(add.file)), key=by_clock)

    def kept(self, word: Word) -> set[str]:
        """The items that stay although their add was taken back: they have an answer that no removal had seen."""
        if word not in self._kept:
            removed = self.removed_adds(word)
            if not removed:
                return set()
            unseen = (event for event in self._judgements(word) if event.id not in self._seen_by_removal)
            said = [event.judgement for event in unseen]
            keys = {each.item for each in said if each.label or each.note or each.flag or each.star}
            if keys:
                staying = Items(self.item_files, self.files(word.lemma, "pool", word.pos))
                keys = {key for key, count in zip(keys, staying.counts(keys), strict=True) if not count}
            gone = Items(self.item_files, [add.file for add in removed] if keys else [])
            self._kept[word] = {key for key in keys if key in gone}
        return self._kept[word]

    def _kept_files(self, lemma: str, role: Role, pos: str | None) -> dict[str, set[str]]:
        if role != "pool" or not self._undone:
            return {}
        words = [word for word in Word(lemma).siblings() if pos in (None, word.pos) and self.kept(word)]
        return {add.file: self.kept(word) for word in words for add in self.removed_adds(word)}

    def items(self, word: Word, role: Role = "pool") -> Items:
        """An item that is gold is in neither the pool nor the source."""
        known = self._items.setdefault(word.lemma, {})
        if (word, role) not in known:
            gold = self.every(word.lemma, "gold").index[:, KEY] if role != "gold" else None
            removed = self.form_edits(word)[1] if role == "pool" else set()
            labelled = self.ledger(word).judgements if removed else ()
            kept = self._kept_files(word.lemma, role, word.pos)
            known[word, role] = self._added(word.lemma, role, word.pos, kept, self.seed, gold, removed, labelled)
        return known[word, role]

    def labels(self, word: Word) -> dict[str, Label]:
        """The labels that a model may learn from: people's, of items that are in the pool."""
        return self._in_pool(word, self.ledger(word).labels)

    def machine_labels(self, word: Word) -> dict[str, Label]:
        """Those that a model may learn from where no person has answered."""
        usable = self.inventory(word.lemma).usable
        return self._in_pool(
            word, {k: label for k, label in self.ledger(word).machine_labels().items() if usable(label)}
        )

    def _in_pool(self, word: Word, labels: dict[str, Label]) -> dict[str, Label]:
        here = self.items(word).counts(labels) if labels else None
        return dict(labels if here is None or here.all() else compress(labels.items(), here.tolist()))

    def disputed(self, word: Word) -> list[str]:
        """The items in the pool on which annotators differ and nobody has ruled."""
        return [key for key in self.ledger(word).disputed() if key in self.items(word)]

    def ids(self) -> Ids:
        if self._ids is None:
            batches = {event.batch for event in self._log if isinstance(event, Add) and event.role == "pool"}
            words = self.words() if len(batches) > 1 else ()  # one add gives no id twice
            self._ids = Ids({word: self.every(word.lemma, "pool", word.pos) for word in words})
        return self._ids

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

    def files_read(self, word: Word) -> dict[str, str]:
        """The file that each item without an origin was read from, as far as that is known."""
        found: dict[str, str] = {}
        for add in self.all_adds(word.lemma):
            runs = add.runs or [(path, add.count) for path in add.paths if len(add.paths) == 1 and not add.raw]
            if runs and self.live(add) and add.role == "pool":
                files = chain.from_iterable(repeat(file, count) for file, count in runs)
                found.update(zip(keys_of(self.item_files.index(add.file)[:, KEY]), files, strict=False))
        return found

    def text_sizes(self) -> list[TextSize]:
        """The files of raw text that the pool was found in, each once."""
        batches = {add.batch for add in self.events(Add)}
        sizes = (size for event in self.events(Searched) if event.batch in batches for size in event.sizes)
        return list({size.identity: size for size in sizes}.values())

    def overlap(self) -> dict[str, Word]:
        if self._overlap is None:
            self._overlap = {key: event.word for event in self.events(Overlap) for key in event.items}
        return self._overlap
