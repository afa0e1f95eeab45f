"""The labels, as records for any writer."""

from collections.abc import Iterator, Sequence
from itertools import islice

from wsd_tui.domain import Prediction, Record, Word, parted
from wsd_tui.project.workspace import Workspace


def _records(space: Workspace, word: Word, *, everything: bool) -> Iterator[Record]:
    ledger, names = space.store.ledger(word), space.store.names(word)
    seen: set[str] = set()
    # A label stays its author's work even when its item has since been made gold.
    items = space.store.items(word) if everything else space.store.every(word.lemma, "pool", word.pos)
    for record in items.records(None if everything else [*ledger.labels, *ledger.stale]):
        key = record.item.key
        if key in seen and not record.item.id:  # a repeat is written only to give its own id back
            continue
        seen.add(key)
        label = ledger.labels.get(key) or ledger.stale.get(key, ())
        said = [event.judgement for event in ledger.judgements.get(key, {}).values()]
        authors = [who for who, answer in ledger.answers(key).items() if answer == label]
        if key in ledger.rulings:
            authors = [ledger.rulings[key].annotator]
        senses, outcome = parted(label)
        yield Record(
            record.item,
            tuple(names[each] for each in senses),
            outcome,
            min(authors, default=""),
            any(each.flag for each in said),
            " | ".join(each.note for each in said if each.note),
        )


def labelled(space: Workspace, words: Sequence[Word] = ()) -> Iterator[Record]:
    for word in words or sorted(space.store.words()):
        if space.store.ledger(word).judgements:
            yield from _records(space, word, everything=False)


def with_predictions(space: Workspace, words: Sequence[Word] = ()) -> Iterator[tuple[Record, Prediction]]:
    """Every item of the pool, labelled or not."""
    done, total = 0, sum(space.store.words().values())
    for word in words or sorted(space.store.words()):
        records = _records(space, word, everything=True)
        while batch := list(islice(records, 1000)):
            space.progress("Tagging items", done, total)
            yield from zip(batch, space.engine.predict([record.item for record in batch]), strict=True)
            done += len(batch)
