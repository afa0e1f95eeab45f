"""All that the dashboard needs of one word's model. It is cached, so only words that change are fitted again."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from wsd_tui.domain import NULL_CLASSES, Label, Word, counted
from wsd_tui.engine.audit import FEWEST, Audit
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.predicting import best_classes
from wsd_tui.engine.status import Estimate, SenseFacts, State, WordFacts
from wsd_tui.engine.stopping import FEWEST_LABELS, UNKNOWN, Unrest, change
from wsd_tui.engine.trainer import Trainer
from wsd_tui.metrics.intervals import wilson

NOTABLE = 0.1  # the predicted share from which an outcome that has no label is listed with the senses


class Checkpoint(Struct, frozen=True):
    clock: int  # of its last label
    hits: str  # "1" or "0" for each use in the word's audit sample
    gold_hits: int


class Summary(Struct, frozen=True):
    facts: WordFacts
    checkpoints: tuple[Checkpoint, ...] = ()  # the last is today's model
    baseline: Checkpoint = Checkpoint(0, "", 0)
    gold: int = 0
    unrest: Unrest = UNKNOWN


def estimate(hits: int, n: int, fewest: int = FEWEST) -> Estimate:
    return Estimate(hits / n, *wilson(hits, n), n) if n >= fewest else Estimate(n=n)


def honest_predictions(trainer: Trainer, keys: Sequence[str], count: int | None = None) -> list[str]:
    """What the model of the first `count` labels says of labelled items, never knowing an item's own label."""
    examples, rows = trainer.training()
    if not keys:
        return []
    count = len(examples) if count is None else count
    model = trainer.model(count)
    place = {example.key: n for n, example in enumerate(examples)}
    later = sorted({place[key] for key in keys if place[key] >= count})
    answers = dict(zip(later, best_classes(model, model.probabilities(rows[later])), strict=True)) if later else {}
    if any(place[key] < count for key in keys):
        answers.update(enumerate(best_classes(model, model.left_out())))
    return [answers[place[key]] for key in keys]


def _counts(total: int) -> Iterator[int]:
    count = 0
    while count < total:
        yield count
        count += max(1, count // (4 if count < 200 else 1))
    yield total


def summarise(engine: Engine, audit: Audit, word: Word) -> Summary:
    store, trainer = engine.store, engine.trainer(word)
    examples, labels = trainer.training()[0], store.labels(word)
    sample = [key for _, key in audit.sample(word)[0]] if word in store.words() else []
    gold = store.gold(word) if len(trainer.senses) > 1 else []
    gold_rows = trainer.rows([item for item, _ in gold])

    def checkpoint(count: int, answers: Sequence[str], gold_answers: Sequence[str]) -> Checkpoint:
        return Checkpoint(
            examples[count - 1].clock if count else 0,
            "".join("1" if answer in labels[key] else "0" for key, answer in zip(sample, answers, strict=True)),
            sum(answer in label for (_, label), answer in zip(gold, gold_answers, strict=True)),
        )

    checkpoints = []
    for count in _counts(len(examples)) if sample or gold else [len(examples)]:
        engine.pause()
        gold_answers = []
        if gold:
            model = trainer.model(count)
            gold_answers = best_classes(model, model.probabilities(gold_rows))
        checkpoints.append(checkpoint(count, honest_predictions(trainer, sample, count), gold_answers))
    shares, unrest, unlabelled = _expectations(engine, word, labels)
    commonest = max(shares, key=shares.__getitem__, default="")
    state, advice = _state(len(trainer.senses), len(labels), unrest, unlabelled)
    facts = WordFacts(
        str(word),
        len(store.items(word)),
        len(labels),
        state,
        advice,
        round(unlabelled * unrest.doubt, 1) if trainer.senses else None,
        estimate(checkpoints[-1].hits.count("1"), len(sample)) if len(trainer.senses) > 1 else Estimate(),
        tuple(_sense_facts(trainer, labels, sample, shares)),
        round(shares.get("none", 0.0) / max(1 - shares.get("not-word", 0.0), 0.1), 3) if trainer.senses else 0.0,
    )
    baseline = checkpoint(0, [commonest] * len(sample), [commonest] * len(gold))
    return Summary(facts, tuple(checkpoints), baseline, len(gold), unrest)


def _expectations(engine: Engine, word: Word, labels: dict[str, Label]) -> tuple[dict[str, float], Unrest, int]:
    """Each class's share of the corpus, with labels as given and the rest as predicted; and the unlabelled uses."""
    items, trainer = engine.store.items(word), engine.trainer(word)
    model, unlabelled = trainer.model(), items.uses
    totals, unrest = dict.fromkeys(model.classes, 0.0), UNKNOWN
    for label, count in zip(labels.values(), items.counts(labels).tolist(), strict=True):
        unlabelled -= count
        for each in label:
            totals[each] = totals.get(each, 0.0) + count / len(label)
    if unlabelled and model.classes:
        keys, rows = engine.window(word)
        places = trainer.places_without(labels)
        places = places if len(places) else np.arange(len(keys))
        weights = items.counts(keys[place] for place in places)
        probabilities = model.survey(rows)[places]
        for each, mean in zip(model.classes, (weights @ probabilities / weights.sum()).tolist(), strict=True):
            totals[each] += unlabelled * mean
        doubt = float(weights @ (1 - probabilities.max(axis=1)) / weights.sum())
        unrest = Unrest(change(trainer, rows, places) if labels else doubt, doubt)
    return {each: total / max(items.uses, 1) for each, total in totals.items()}, unrest, unlabelled


def _state(senses: int, labels: int, unrest: Unrest, unlabelled: int) -> tuple[State, str]:
    if not unlabelled:
        return "done", "every item is labelled"
    if senses < 2:
        return ("one sense", "nothing to tell apart") if senses else ("no senses", "make its senses as you read")
    remaining = f"about {counted(unlabelled * unrest.doubt, 'error')} left in {counted(unlabelled, 'unlabelled use')}"
    if labels < FEWEST_LABELS:
        return "learning" if labels else "new", "too few labels to tell"
    if unrest.settled(labels):
        return "stable", f"you can stop: {unrest}; {remaining}"
    return "learning", f"go on: {unrest}; {remaining}"


def _sense_facts(
    trainer: Trainer, labels: dict[str, Label], sample: list[str], shares: dict[str, float]
) -> Iterator[SenseFacts]:
    names = trainer.inventory.names(trainer.word.pos)
    answers = dict(zip(labels, honest_predictions(trainer, list(labels)), strict=True))
    items = trainer.store.items(trainer.word)
    unlabelled = 1 - int(items.counts(labels).sum()) / max(items.uses, 1)
    glosses = {sense.id: sense.gloss for sense in trainer.senses}
    shown = (each for each in NULL_CLASSES if shares.get(each, 0) >= NOTABLE or (each,) in labels.values())
    for each in [*glosses, *(each for each in shown if glosses or each != "none" or (each,) in labels.values())]:
        own = [key for key, label in labels.items() if each in label]
        wrong = Counter(names[answers[key]] for key in own if answers[key] not in labels[key])
        # The interval rests on the audit sample and on what is known for sure, never on the model.
        known = sum(n / len(labels[k]) for k, n in zip(own, items.counts(own).tolist(), strict=True))
        known /= max(items.uses, 1)
        low, high = wilson(sum(each in labels[key] for key in sample), len(sample)) if sample else (0.0, 1.0)
        low, high = (min(max(bound, known), known + unlabelled) for bound in (low, high))
        share = shares.get(each, 0.0)
        frequency = Estimate(share, min(low, share), max(high, share), len(sample))
        recall = 1 - wrong.total() / len(own) if own else None
        yield SenseFacts(names[each], glosses.get(each, ""), len(own), recall, frequency, dict(wrong.most_common()))
