"""What people have said about one word's items, and the label that follows from it.

This is the only place that decides which label counts, and it sees nothing but events. docs/team.md has the rule.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from wsd_tui.domain import Judgement, Label
from wsd_tui.store.events import Judge, by_place
from wsd_tui.store.inventory import Inventory


class Remarks(NamedTuple):
    flag: bool = False
    note: str = ""


def _counting(events: Iterable[Judge], live: Callable[[Judge], bool]) -> list[Judge]:
    """The events that count, in order.

    An exported answer that was read back counts only where its original is unknown: if that was undone, it stays
    undone. A corrected export counts from the first time that it was added.
    """
    events = sorted(events, key=by_place)
    if not any(event.given or event.stamp for event in events):
        return list(filter(live, events))
    originals = {_identity(event) for event in events if event.judgement.reason != "import"}
    counting = []
    for event in filter(live, events):
        if event.judgement.reason == "import":
            if _identity(event) in originals:
                continue
            originals.add(_identity(event))
            if event.stamp:
                correction = (*_identity(event)[:-1], event.stamp)
                if correction in originals:
                    continue
                originals.add(correction)
        counting.append(event)
    return counting


def _identity(event: Judge) -> tuple[object, ...]:
    said = event.judgement
    return said.item, said.annotator.casefold(), said.machine, bool(said.label) or event.remarks, event.place


class Ledger:
    """Each person's latest answer stands. An item's label is its ruling, else the majority's, and none on a tie.

    Machines' answers are kept apart, so whatever does not ask for them rests on people alone.
    """

    def __init__(
        self, inventory: Inventory, events: Iterable[Judge], live: Callable[[Judge], bool], person: Callable[[str], str]
    ) -> None:
        """`events` has those that were undone too. `person` gives the one spelling of an annotator's name."""
        self._inventory, self._person = inventory, person
        self.judgements: dict[str, dict[str, Judge]] = {}  # item: annotator: their latest
        self.rulings: dict[str, Judge] = {}
        self.remarks: dict[str, dict[str, Remarks]] = {}  # item: annotator: theirs
        self.skips: dict[str, dict[str, int]] = {}  # item: annotator: the clock when they last skipped it
        self.labels: dict[str, Label] = {}  # in the order in which they were first given
        self.clocks: dict[str, int] = {}  # when each of those was
        self.audited: set[str] = set()  # the items that the audit asked about
        self.stale: dict[str, Label] = {}  # labels with a retired sense: exported, asked again, not learnt
        self.machines: dict[str, dict[str, Judge]] = {}  # machine: item: its latest
        self.stars: dict[str, None] = {}  # the items wanted as examples, in that order; everyone shares them
        self.checkers: set[tuple[str, str]] = set()  # item and annotator, who first met it with another's label shown
        self._counts: Counter[Label] = Counter()
        self._last: tuple[int, int, str] = (0, 0, "")
        for event in _counting(events, live):
            self._apply(event)

    def extend(self, event: Judge) -> bool:
        """Take in a live event, if it simply comes after all others. If not, the ledger has to be made again."""
        follows = event.judgement.reason != "import" and by_place(event) > self._last
        if follows:
            self._apply(event)
        return follows

    def _apply(self, event: Judge) -> None:
        self._last = by_place(event)
        key, who = event.judgement.item, self._person(event.judgement.annotator)
        if event.remarks:
            self._remark(key, who, event.judgement, (name for name in event.remarks if name != "star"))
            if "star" in event.remarks:
                self.stars.pop(key, None)
                self.stars.update({key: None} if event.judgement.star else {})
        if not (event.judgement.senses or event.judgement.outcome):
            return
        if event.judgement.machine:
            theirs = self.machines.setdefault(who, {})
            if event.judgement.label or key not in theirs:
                theirs[key] = event
            return
        said = self.judgements.setdefault(key, {})
        if event.judgement.reason == "check" and event.judgement.label and who not in self.answers(key):
            self.checkers.add((key, who))
        if event.judgement.reason == "audit":
            self.audited.add(key)
        if event.ruling:
            self.rulings[key] = event
        elif event.judgement.label:
            said[who] = event
            if key in self.skips:
                self.skips[key].pop(who, None)
        else:
            self.skips.setdefault(key, {})[who] = event.clock
            if who not in said or not said[who].judgement.label:  # a skip never takes a label away
                said[who] = event
        if event.remarks is None and said.get(who) is event:  # in format 1, an answer held all of its author's
            self._remark(key, who, event.judgement, Remarks._fields)
        self._settle(key, event.clock)

    def _remark(self, key: str, who: str, judgement: Judgement, fields: Iterable[str]) -> None:
        if judgement.flag or judgement.note or key in self.remarks:
            theirs = self.remarks.setdefault(key, {})
            theirs[who] = theirs.get(who, Remarks())._replace(**{name: getattr(judgement, name) for name in fields})

    def _settle(self, key: str, clock: int) -> None:
        label = self._verdict(key)
        self.stale.pop(key, None)
        if key in self.labels:
            self._counts[self.labels[key]] -= 1
        if self._inventory.usable(label):
            self.labels[key] = label
            self._counts[label] += 1
            self.clocks.setdefault(key, clock)
        else:
            self.labels.pop(key, None)
            self.clocks.pop(key, None)
            if label:
                self.stale[key] = label

    def count(self, class_id: str) -> int:
        """How many labels name a class."""
        return sum(count for label, count in self._counts.items() if class_id in label)

    def _ruling(self, key: str) -> Label:
        return self._inventory.label(self.rulings[key].judgement.label) if key in self.rulings else ()

    def _votes(self, key: str) -> dict[str, Label]:
        """The answers that count. A ruling settles those before it, even once its sense is split."""
        since = self.rulings[key].place if key in self.rulings else 0
        answers = {who: label for who, label in self.answers(key).items() if self.judgements[key][who].place > since}
        if len(answers) < 2:
            return answers
        # Today's senses outrank retired ones, and someone who read the sentence outranks a bulk label.
        usable = {who: label for who, label in answers.items() if self._inventory.usable(label)}
        return {who: label for who, label in usable.items() if self._reason(key, who) != "bulk"} or usable or answers

    def _verdict(self, key: str) -> Label:
        said = self.judgements[key]
        if len(said) == 1 and key not in self.rulings:  # nearly always
            (only,) = said.values()
            return self._inventory.label(only.judgement.label)
        ruling = self._ruling(key)
        if self._inventory.usable(ruling) or not (votes := [*self._votes(key).values()]):
            return ruling
        if len(votes) == 1:
            return votes[0]
        (best, count), *others = Counter(votes).most_common(2)
        return () if others and others[0][1] == count else best

    def _reason(self, key: str, annotator: str) -> str:
        return self.judgements[key][annotator].judgement.reason

    def deciding(self, key: str) -> Judge | None:
        """The ruling or the answer that an item's label goes by."""
        label = self.labels.get(key) or self.stale.get(key)
        if not label:
            return None
        if key in self.rulings and (self._inventory.usable(self._ruling(key)) or not self._votes(key)):
            return self.rulings[key]
        return self.judgements[key][min(who for who, vote in self._votes(key).items() if vote == label)]

    def answers(self, key: str) -> dict[str, Label]:
        """Each annotator's label for an item, in today's sense ids."""
        return {
            who: self._inventory.label(label)
            for who, event in self.judgements.get(key, {}).items()
            if (label := event.judgement.label)
        }

    def latest(self, key: str, annotator: str, *, machine: bool = False) -> Judge | None:
        return self.machines.get(annotator, {}).get(key) if machine else self.judgements.get(key, {}).get(annotator)

    def label_of(self, event: Judge) -> Label:
        """An answer's label in today's sense ids."""
        return self._inventory.label(event.judgement.label)

    def machine_answer(self, key: str) -> Judge | None:
        """The answer that most machines gave, or on a tie the latest."""
        events = [event for theirs in self.machines.values() if (event := theirs.get(key)) and event.judgement.label]
        if len(events) < 2:
            return events[0] if events else None
        votes = Counter(map(self.label_of, events))
        return max(events, key=lambda e: (self._inventory.usable(self.label_of(e)), votes[self.label_of(e)], e.place))

    def machine_label(self, key: str) -> Label:
        """It may name a retired sense."""
        event = self.machine_answer(key)
        return self.label_of(event) if event else ()

    def machine_labels(self) -> dict[str, Label]:
        """Of the items that no person has answered."""
        keys = dict.fromkeys(key for theirs in self.machines.values() for key in theirs)
        alone = (key for key in keys if key not in self.judgements or not (self.answers(key) or key in self.rulings))
        return {key: label for key in alone if (label := self.machine_label(key))}

    def checked(self, key: str) -> bool:
        """Whether an item's label has had a second look."""
        answers = self.answers(key)
        return key in self.rulings or len(answers) > 1 or any(self._reason(key, who) == "check" for who in answers)

    def judgement(self, key: str, annotator: str) -> Judgement | None:
        """A person's answer with their flag and note, if there is any of those."""
        event, remarks = self.judgements.get(key, {}).get(annotator), self.remarks.get(key, {}).get(annotator)
        if event is None and remarks is None:
            return None
        return replace(event.judgement if event else Judgement(key), **(remarks or Remarks())._asdict())

    def all_remarks(self, key: str) -> Remarks:
        """Whether anyone has flagged an item, and everyone's notes."""
        theirs = self.remarks.get(key)
        if not theirs:
            return Remarks()
        ordered = [theirs[who] for who in {**self.judgements.get(key, {}), **theirs} if who in theirs]
        return Remarks(any(each.flag for each in ordered), " | ".join(each.note for each in ordered if each.note))

    def answered(self, key: str) -> bool:
        """Labelled, or waiting for an adjudicator: either way, not to be asked."""
        return key in self.labels or self.tied(key)

    def tied(self, key: str) -> bool:
        """Whether an item has no label because its annotators differ."""
        return key in self.judgements and key not in self.labels and key not in self.stale and bool(self.answers(key))

    def read(self, key: str) -> bool:
        """Whether the item has a label that was given to it alone, and not in bulk."""
        return key in self.labels and (
            key in self.rulings or any(self._reason(key, who) != "bulk" for who in self.answers(key))
        )

    def disputed(self) -> list[str]:
        """The items on which annotators differ and nobody has ruled."""
        shared = (key for key, said in self.judgements.items() if len(said) > 1)
        unruled = (key for key in shared if not self._inventory.usable(self._ruling(key)))
        return [key for key in unruled if len({*self._votes(key).values()}) > 1]

    def seen_by(self, key: str, annotator: str) -> bool:
        """Whether someone has labelled an item or ruled on it."""
        ruling = self.rulings.get(key)
        return annotator in self.answers(key) or (
            ruling is not None and self._person(ruling.judgement.annotator) == annotator
        )
