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
        self.stale: dict[str, Label] = {}  # labels with a retired sense: exported, asked again, not learnt

    def apply(self, event: Judge) -> None:
        key, who = event.judgement.item, event.judgement.annotator
        said = self.judgements.setdefault(key, {})
        if event.ruling:
            self.rulings[key] = event
        elif event.judgement.label:
            said[who] = event
            self.skips.get(key, {}).pop(who, None)
        else:
            self.skips.setdefault(key, {})[who] = event.clock
            if who not in said or not said[who].judgement.label:  # a skip never takes a label away
                said[who] = event
        label = self._verdict(key)
        self.stale.pop(key, None)
        if self._inventory.usable(label):
            self.labels[key] = label
            self.clocks.setdefault(key, event.clock)
        else:
            self.labels.pop(key, None)
            self.clocks.pop(key, None)
            if label:
                self.stale[key] = label

    def _verdict(self, key: str) -> Label:
        ruling = self._inventory.label(self.rulings[key].judgement.label) if key in self.rulings else ()
        if self._inventory.usable(ruling):
            return ruling
        answers = list(self.answers(key).values())
        if len(answers) < 2:
            return answers[0] if answers else ruling
        # Someone who read the sentence outranks a bulk label, and today's senses outrank retired ones.
        read = [label for who, label in self.answers(key).items() if self._reason(key, who) != "bulk"]
        answers = [*filter(self._inventory.usable, read)] or [*filter(self._inventory.usable, answers)] or answers
        (best, votes), *others = Counter(answers).most_common(2)
        return () if others and others[0][1] == votes else best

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
        return [
            key
            for key, said in self.judgements.items()
            if len(said) > 1 and key not in self.rulings and len(set(self.answers(key).values())) > 1
        ]
