"""The labels, notes and flags in a file that is added: which of them are news, and how old they are.

A row of an export has a stamp, so an old label goes back to its own place among the events and a corrected one is new.
Without a stamp, a label is as old as its file, and no news if its author has given it before.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from wsd_tui.annotation.senses import Draft
from wsd_tui.domain import Judgement, Record, Word, digest
from wsd_tui.formats import Reading
from wsd_tui.formats.stamps import Stamp
from wsd_tui.store.events import Judge, by_place
from wsd_tui.store.ledger import Remarks

_SLACK = 0.05  # seconds by which a file's time may lag behind the clock
_CHANGED = "labels that their author has changed or undone since; `wsd-tui label` changes them back"


class Importer:
    def __init__(self, draft: Draft, reading: Reading) -> None:
        self.events: list[Judge] = []
        self._draft, self._reading = draft, reading
        self._space, self._store = draft.space, draft.space.store
        self._histories: dict[Word, dict[str, list[Judge]]] = {}
        self._taken: dict[tuple[str, str, bool, bool], object] = {}  # what this add has said already
        self.met_labels = False

    def take(self, word: Word, record: Record, senses_of: Callable[[int], tuple[str, ...] | None]) -> bool:
        """`senses_of` gives the ids of the record's senses as they were named at a clock, or None to leave it out."""
        if not (record.senses or record.outcome or record.stamp or record.flag or record.note):
            return True
        key, stamp = record.item.key, Stamp.parse(record.stamp)
        if record.machine and stamp and not stamp.same_label(record):  # a person has corrected the export
            record = replace(record, machine=False, annotator="")
        record = replace(record, machine=True) if self._reading.machine else record
        who = self._store.person(record.annotator or (self._space.machine if record.machine else self._space.annotator))
        if record.label or record.outcome:
            self.met_labels = True
            placing = self._placing(word, key, who, record, stamp)
            if placing is not None:
                senses = senses_of(placing.pop("named_at", 0))
                if senses is None:
                    return False
                author = placing.pop("who", who)
                said = Judgement(key, senses, record.outcome, annotator=author, reason="import", machine=record.machine)
                self._label(word, said, placing)
        if stamp or record.flag or record.note:
            self._remarks(word, key, who, record, stamp)
        return True

    def _history(self, word: Word, key: str) -> list[Judge]:
        """All that was ever said of an item, in order, undone or not."""
        if word not in self._histories:
            self._histories[word] = defaultdict(list)
            for event in sorted(self._store.all_judgements(word), key=by_place):
                self._histories[word][event.judgement.item].append(event)
        return self._histories[word].get(key, [])

    def _placing(self, word: Word, key: str, who: str, record: Record, stamp: Stamp | None) -> dict[str, Any] | None:
        """Where a row's label goes among the events, as fields of its event; None if it is no news."""
        answers = [event for event in self._history(word, key) if event.judgement.senses or event.judgement.outcome]
        answers = [event for event in answers if event.judgement.machine == record.machine]
        theirs = [event for event in answers if self._store.person(event.judgement.annotator) == who]
        placing: dict[str, Any]
        if stamp and stamp.place and stamp.same_label(record):
            earlier = [
                event for event in answers if event.place == stamp.place and (event in theirs or not record.annotator)
            ]
            placing = {"given": stamp.place, "ruling": stamp.ruling, "named_at": stamp.place}
        elif stamp:
            correction = digest(stamp.place, stamp.label, record.senses, record.outcome)
            earlier = [event for event in answers if event.stamp == correction]
            placing = {"stamp": correction}
            # The label that was corrected may be the work of several people, which only a ruling changes.
            ledger = self._store.ledger(word)
            others = ledger.answers(key).keys() - {who} and "judgement" not in record.marks
            if (key in ledger.rulings or others) and not record.machine:
                placing |= {"ruling": True, "who": self._space.annotator}
                theirs = answers
        else:
            earlier = [event for event in theirs if self._is_named(event, record)]
            placing = {"given": max(self._saved(record), *(event.place + 1 for event in answers), 1)}
        if earlier:
            if all(event.judgement.reason == "import" and not self._store.live(event) for event in earlier):
                return placing | {"given": earlier[-1].place, "named_at": earlier[-1].clock}  # `remove` took it back
            standing = self._store.ledger(word).latest(key, who, machine=record.machine)
            if not any(event.ruling and self._store.live(event) for event in earlier):
                self._reading.passed[_CHANGED] += standing is None or not self._is_named(standing, record)
            return None
        if "named_at" not in placing and self._answered_since(theirs, record, stamp):
            self._reading.passed["labels of items that were answered after the file was saved"] += 1
            return None
        return placing

    def _is_named(self, event: Judge, record: Record) -> bool:
        """Whether a row has an answer's label, under any name that its senses have had."""
        said, names_of = event.judgement, self._draft.inventory(event.word.lemma).names_ever
        if said.outcome or record.outcome:
            return said.outcome == record.outcome
        written = {name.casefold() for name in record.senses}
        each_named = all(written & names_of(sense) for sense in said.senses)
        return each_named and written <= set().union(*map(names_of, said.senses))

    def _saved(self, record: Record) -> int:
        """When a row's file was saved, in microseconds."""
        saved = self._reading.saved.get(record.place.rpartition(":")[0], time.time())
        return round(1e6 * min(saved + _SLACK, time.time()))

    def _answered_since(self, answers: list[Judge], record: Record, stamp: Stamp | None) -> bool:
        return any(
            event.judgement.reason != "import"
            and event.judgement.label
            and self._store.live(event)
            and (stamp is None or (event.repeats or event.place) > stamp.place)
            and self._saved(record) / 1e6 + 0.001 < event.time <= time.time()
            for event in answers
        )

    def _label(self, word: Word, judgement: Judgement, placing: dict[str, Any]) -> None:
        subject = judgement.item, judgement.annotator, placing.get("ruling", False), judgement.machine
        if subject not in self._taken:
            self._taken[subject] = judgement.label
            self.events.append(Judge(word=word, judgement=judgement, remarks=(), **placing))
        elif self._taken[subject] != judgement.label:
            self._reading.passed["labels that contradict an earlier one for the same sentence"] += 1

    def _remarks(self, word: Word, key: str, who: str, record: Record, stamp: Stamp | None) -> None:
        ledger = self._store.ledger(word)
        now, everyone = ledger.all_remarks(key), ledger.remarks.get(key, {})
        if "judgement" in record.marks:  # the row has one person's alone
            now = everyone.get(who, Remarks())
            everyone = {who: now}
        history = [event for event in self._history(word, key) if event.remarks != ()]
        # `remove` takes back what its file said, and adding the file again says it again.
        history = [event for event in history if event.judgement.reason != "import" or self._store.live(event)]
        for field, value in Remarks(record.flag, record.note)._asdict().items():
            edited = stamp is not None and (stamp.flag != value if field == "flag" else not stamp.same_note(record))
            edited = edited and (bool(value) or field in record.blank)
            correction = digest(stamp, field, value) if edited else ""
            if value == getattr(now, field) or not (value or edited):
                continue
            if edited and not any(event.stamp == correction for event in history):
                for person, new in _shared_out(value, who, {p: getattr(r, field) for p, r in everyone.items()}).items():
                    self._remark(word, key, person, field, new, stamp=correction)
            elif not edited and not _said_before(field, value, history, exported=stamp is not None):
                self._remark(word, key, who, field, value, given=1 if stamp else 0)

    def _remark(self, word: Word, key: str, who: str, field: str, value: Any, **placing: Any) -> None:
        judgement = Judgement(key, annotator=who, reason="import", **{field: value})
        self.events.append(Judge(word=word, judgement=judgement, remarks=(field,), **placing))


def _said_before(field: str, value: Any, history: list[Judge], exported: bool) -> bool:
    values = {getattr(event.judgement, field) for event in history}
    if exported or field == "flag":
        return any(values)
    return value in values or values.issuperset(value.split(" | "))


def _shared_out(value: Any, who: str, theirs: dict[str, Any]) -> dict[str, Any]:
    """What changes for each person when the one cell that shows all their flags, or all their notes, is edited."""
    if isinstance(value, bool):
        return {who: True} if value else {person: False for person, flag in theirs.items() if flag}
    parts, changes = value.split(" | "), {}
    for person, note in theirs.items():
        if person != who and note in parts:
            parts.remove(note)
        elif person != who and note:
            changes[person] = ""
    return changes | {who: " | ".join(parts)}
