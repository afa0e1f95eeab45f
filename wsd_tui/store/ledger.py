"""What people have said about one word's items, and the label that follows from it."""

from collections import Counter

from wsd_tui.domain import Judgement, Label
from wsd_tui.store.events import Judge
from wsd_tui.store.inventory import Inventory


class Ledger:
    """An item's label is the adjudicated one, else the majority's, and none on a tie."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self.judgements: dict[str, dict[str, Judge]] = {}  # item: annotator: their latest
        self.rulings: dict[str, Judge] = {}
        self.skips: dict[str, dict[str, int]] = {}  # item: annotator: the clock when they last skipped it
        self.labels: dict[str, Label] = {}  # in the order in which they were first given
        self.clocks: dict[str, int] = {}  # when each of those was
        self.audited: set[str] = set()  # the items that the audit asked about
        self.stale: dict[str, Label] = {}  # labels with a retired sense: exported, asked again, not learnt
        self._counts: Counter[Label] = Counter()

    def apply(self, event: Judge) -> None:
        key, who = event.judgement.item, event.judgement.annotator
        said = self.judgements.setdefault(key, {})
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
        label = self._verdict(key)
        self.stale.pop(key, None)
        if key in self.labels:
            self._counts[self.labels[key]] -= 1
        if self._inventory.usable(label):
            self.labels[key] = label
            self._counts[label] += 1
            self.clocks.setdefault(key, event.clock)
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
        since = self.rulings[key].clock if key in self.rulings else 0
        answers = {who: label for who, label in self.answers(key).items() if self.judgements[key][who].clock > since}
        if len(answers) < 2:
            return answers
        # Today's senses outrank retired ones, and someone who read the sentence outranks a bulk label.
        usable = {who: label for who, label in answers.items() if self._inventory.usable(label)}
        return {who: label for who, label in usable.items() if self._reason(key, who) != "bulk"} or usable or answers

    def _verdict(self, key: str) -> Label:
        if len(said := self.judgements[key]) == 1 and key not in self.rulings:  # nearly always
            (only,) = said.values()
            return self._inventory.label(only.judgement.label)
        if self._inventory.usable(ruling := self._ruling(key)) or not (votes := [*self._votes(key).values()]):
            return ruling
        if len(votes) == 1:
            return votes[0]
        (best, count), *others = Counter(votes).most_common(2)
        return () if others and others[0][1] == count else best

    def _reason(self, key: str, annotator: str) -> str:
        return self.judgements[key][annotator].judgement.reason

    def answers(self, key: str) -> dict[str, Label]:
        """Each annotator's label for an item, in today's sense ids."""
        return {
            who: self._inventory.label(label)
            for who, event in self.judgements.get(key, {}).items()
            if (label := event.judgement.label)
        }

    def judgement(self, key: str, annotator: str) -> Judgement | None:
        event = self.judgements.get(key, {}).get(annotator)
        return event.judgement if event else None

    def answered(self, key: str) -> bool:
        """Labelled, or waiting for an adjudicator: either way, not to be asked."""
        return key in self.labels or (key in self.judgements and key not in self.stale and bool(self.answers(key)))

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
        return annotator in self.answers(key) or (key in self.rulings and self.rulings[key].annotator == annotator)
