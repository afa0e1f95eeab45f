"""The labels, as records for any writer."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from msgspec.structs import replace

from wsd_tui.domain import NULL_CLASSES, Item, Label, Prediction, Record, Word, counted, parted
from wsd_tui.engine.question import Question
from wsd_tui.formats import to_wire
from wsd_tui.formats.stamps import Stamp
from wsd_tui.store.events import Judge
from wsd_tui.store.ledger import Remarks
from wsd_tui.workspace import Workspace


def _record(
    space: Workspace, item: Item, label: Label, event: Judge | None, remarks: Remarks, marks: list[str]
) -> Record:
    names = space.store.names(item.word)
    senses, outcome = parted(label)
    if label and not space.store.inventory(item.lemma).usable(label):
        marks = [*marks, "ask_again"]
    author = space.store.person(event.judgement.annotator) if event else ""
    record = Record(item, tuple(names[each] for each in senses), outcome, author, *remarks, marks=tuple(marks))
    record = replace(record, machine=True) if event and event.judgement.machine else record
    if not (event or marks or any(remarks)):
        return record
    stamp = Stamp.of(record, (event.repeats or event.place) if event else 0, event is not None and event.ruling)
    return replace(record, stamp=str(stamp))


def _items(space: Workspace, word: Word, keys: Sequence[str] | None) -> Iterator[Item]:
    """Some items, or with None all of the pool."""
    # A label stays its author's work even when its item has since been made gold.
    items = space.store.items(word) if keys is None else space.store.every(word.lemma, "pool", word.pos)
    ids, seen = space.store.ids(), set()
    for record in items.records(keys):
        item = record.item
        # A repeat is written only to give its own id back.
        if (item.key, item.id) not in seen and (item.id or (item.key, None) not in seen):
            seen |= {(item.key, item.id), (item.key, None)}
            yield replace(item, id=ids.of(item))


def _records(space: Workspace, word: Word, *, everything: bool) -> Iterator[Record]:
    ledger = space.store.ledger(word)
    disputed, labels = set(ledger.disputed()), ledger.machine_labels() | ledger.stale | ledger.labels
    for item in _items(space, word, None if everything else list(labels)):
        key = item.key
        event = (ledger.deciding(key) or ledger.machine_answer(key)) if key in labels else None
        marks = ["disputed"] if key in disputed else []
        yield _record(space, item, labels.get(key, ()), event, ledger.all_remarks(key), marks)


def labelled(space: Workspace, words: Sequence[Word] = ()) -> Iterator[Record]:
    for word in words or sorted(space.store.words()):
        if space.store.ledger(word).judgements or space.store.ledger(word).machines:
            yield from _records(space, word, everything=False)


def judgements(space: Workspace, words: Sequence[Word] = ()) -> Iterator[Record]:
    """Every machine's and every person's answer to each item, and then its ruling."""
    for word in words or sorted(space.store.words()):
        ledger, current = space.store.ledger(word), space.store.inventory(word.lemma).label
        keys = [*ledger.judgements, *(key for theirs in ledger.machines.values() for key in theirs)]
        for item in _items(space, word, keys) if keys else ():
            key = item.key
            for _, theirs in sorted(ledger.machines.items()):
                if key in theirs and (label := ledger.label_of(theirs[key])):
                    yield _record(space, item, label, theirs[key], Remarks(), ["judgement"])
            for who, label in sorted(ledger.answers(key).items()):
                remarks = ledger.remarks.get(key, {}).get(who, Remarks())
                yield _record(space, item, label, ledger.judgements[key][who], remarks, ["judgement"])
            ruling = ledger.rulings.get(key)
            if ruling:
                yield _record(space, item, current(ruling.judgement.label), ruling, Remarks(), ["ruling"])


def with_predictions(space: Workspace, words: Sequence[Word] = ()) -> Iterator[tuple[Record, Prediction]]:
    """Every item of the pool, labelled or not."""
    done, total = 0, sum(space.store.words().values())
    for word in words or sorted(space.store.words()):
        records = _records(space, word, everything=True)
        while batch := list(islice(records, 1000)):
            space.progress("Tagging items", done, total)
            yield from zip(batch, space.engine.predict([record.item for record in batch]), strict=True)
            done += len(batch)


def asked(space: Workspace, question: Question, *, with_senses: bool) -> dict[str, Any]:
    """A question as `next` gives it. A blind one has no prediction at all."""
    item, names = replace(question.item, id=space.store.ids().of(question.item)), space.store.names(question.item.word)
    prediction = None if question.blind else Prediction()
    if question.probabilities:
        best = max(question.candidates, key=question.probabilities.__getitem__)
        prediction = Prediction(None if best in NULL_CLASSES else names[best], round(question.probabilities[best], 4))
    row = to_wire(Record(item), prediction) | {"reason": question.reason}
    ledger = space.store.ledger(item.word)
    if question.reason == "check" and (event := ledger.deciding(item.key) or ledger.machine_answer(item.key)):
        doubted = to_wire(_record(space, item, ledger.label_of(event), event, Remarks(), []))
        row["doubted"] = {
            name: doubted[name] for name in ("sense", "outcome", "annotator", "machine") if name in doubted
        }
    if with_senses:
        row["senses"] = [{"name": sense.name, "gloss": sense.gloss} for sense in space.store.senses(item.word)]
    return row


def unsettled(space: Workspace, words: Sequence[Word]) -> list[str]:
    """What an export has to say about labels that are missing or provisional."""
    store, notes = space.store, []
    disputed = [(word, key) for word in words for key in store.disputed(word)]
    if disputed:
        tied = sum(store.ledger(word).tied(key) for word, key in disputed)
        notes.append(
            f"Disputed: {counted(len(disputed), 'item')}, {tied:,} of them tied and so without a label. "
            "Settle them with j in the annotator or `wsd-tui label --adjudicate`. `export --judgements` has all."
        )
    stale = sum(len(store.ledger(word).stale) for word in words)
    if stale:
        notes.append(
            f"A split or retired sense is still the label of {counted(stale, 'item')}, marked ask_again; "
            "`annotate` asks those first."
        )
    guessed = sum(len(store.machine_labels(word)) for word in words)
    if guessed:
        notes.append(f"Labelled by a machine alone: {counted(guessed, 'item')}, marked machine. A key file omits them.")
    return notes
