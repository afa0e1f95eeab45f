"""All that the dashboard needs of one word's model. It is cached, so only words that change are fitted again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
from msgspec import Struct

from wsd_tui.domain import Label, Word, counted
from wsd_tui.engine import frequencies
from wsd_tui.engine.accuracy import Gauge, right_classes
from wsd_tui.engine.audit import Audit
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.forecast import Outlook
from wsd_tui.engine.predicting import best_classes, confidences, honest_predictions
from wsd_tui.engine.status import Estimate, SenseFacts, State, WordFacts
from wsd_tui.engine.stopping import FEWEST_LABELS, UNKNOWN, Unrest, unrest
from wsd_tui.engine.trainer import Trainer
from wsd_tui.metrics.frequencies import Evidence, shares

GLANCE = 400  # items of the pool that a forecast looks at


class Checkpoint(Struct, frozen=True):
    clock: int  # of its last label
    hits: str  # "1" or "0" for each use in the word's audit sample
    gold_hits: int
    outlook: Outlook = Outlook()


class Summary(Struct, frozen=True):
    facts: WordFacts
    checkpoints: tuple[Checkpoint, ...] = ()  # the last is today's model
    baseline: Checkpoint = Checkpoint(0, "", 0)
    gold: int = 0
    unrest: Unrest = UNKNOWN


def _counts(total: int) -> Iterator[int]:
    count = 0
    while count < total:
        yield count
        count += max(1, count // (4 if count < 200 else 1))
    yield total


def outlook(engine: Engine, word: Word, sample: Sequence[str], count: int | None = None) -> Outlook:
    """What the model of the first `count` labels expects, and how it has fared on the audit items among them."""
    trainer = engine.trainer(word)
    if len(trainer.senses) < 2 or word not in engine.store.words():
        return Outlook()
    model, given = trainer.model(count), {each.key: each.label for each in trainer.training().examples[:count]}
    keys, rows = engine.window(word)
    pool = model.probabilities(rows[:GLANCE])
    own = [place for place, key in enumerate(keys[:GLANCE]) if key in given]
    pool[own] = trainer.probabilities([keys[place] for place in own], count)
    tried = [key for key in sample if key in given]
    probabilities = trainer.probabilities(tried, count)
    answers = best_classes(model, probabilities)
    hits = sum(answer in given[key] for key, answer in zip(tried, answers, strict=True))
    confidence = float(np.mean(confidences(model, pool, best_classes(model, pool))))
    return Outlook(
        engine.store.words()[word], confidence, len(tried), hits - sum(confidences(model, probabilities, answers))
    )


def summarise(engine: Engine, audit: Audit, gauge: Gauge, word: Word) -> Summary:
    store, trainer, in_pool = engine.store, engine.trainer(word), word in engine.store.words()
    examples, labels = trainer.training().examples, store.labels(word)
    sample = [key for _, key in audit.sample(word)[0]] if in_pool else []
    right = [right_classes(store, word, key) for key in sample]
    gold = store.gold(word) if len(trainer.senses) > 1 else []
    gold_rows = trainer.rows([item for item, _ in gold])

    def checkpoint(count: int, answers: Sequence[str], gold_answers: Sequence[str]) -> Checkpoint:
        return Checkpoint(
            examples[count - 1].clock if count else 0,
            "".join("1" if answer in label else "0" for label, answer in zip(right, answers, strict=True)),
            sum(answer in label for (_, label), answer in zip(gold, gold_answers, strict=True)),
            outlook(engine, word, sample, count),
        )

    checkpoints = []
    for count in _counts(len(examples)):
        engine.pause()
        model = trainer.model(count)
        gold_answers = best_classes(model, model.probabilities(gold_rows)) if gold else []
        checkpoints.append(checkpoint(count, honest_predictions(trainer, sample, count), gold_answers))
    classes, found = trainer.model().classes, frequencies.evidence(engine, audit, word)
    rest = found.unlabelled * found.predicted.sum(axis=0) / max(len(found.predicted), 1)
    share = dict(zip(classes, ((found.known + rest) / max(store.items(word).uses, 1)).tolist(), strict=True))
    commonest = max(share, key=share.__getitem__, default="")
    restless = unrest(engine, word) if found.unlabelled else UNKNOWN
    facts = WordFacts(
        str(word),
        len(store.items(word)),
        len(labels),
        *_state(len(trainer.senses), len(labels), restless, found.unlabelled),
        round(found.unlabelled * restless.doubt, 1) if trainer.senses else None,
        gauge.tally(word).estimate() if len(trainer.senses) > 1 else Estimate(),
        tuple(_sense_facts(trainer, labels, found)),
        round(share.get("none", 0.0) / max(1 - share.get("not-word", 0.0), 0.1), 3) if trainer.senses else 0.0,
        round(share.get("not-word", 0.0), 3),
    )
    baseline = checkpoint(0, [commonest] * len(sample), [commonest] * len(gold))
    return Summary(facts, tuple(checkpoints), baseline, len(gold), restless)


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
    return "learning", f"go on: {unrest.why_unsettled()}; {remaining}"


def _sense_facts(trainer: Trainer, labels: dict[str, Label], found: Evidence) -> Iterator[SenseFacts]:
    classes, names = trainer.model().classes, trainer.inventory.names(trainer.word.pos)
    listed = frequencies.listed(classes, found)
    if not listed.any():
        return
    answers = dict(zip(labels, honest_predictions(trainer, list(labels)), strict=True))
    glosses = {sense.id: sense.gloss for sense in trainer.senses}
    each_share = shares(found, listed)
    estimates, lows, highs = each_share.estimate.tolist(), each_share.low.tolist(), each_share.high.tolist()
    for each, *figures in zip(compress(classes, listed), estimates, lows, highs, strict=True):
        own = [key for key, label in labels.items() if each in label]
        wrong = Counter(names[answers[key]] for key in own if answers[key] not in labels[key])
        recall = 1 - wrong.total() / len(own) if own else None
        frequency = Estimate(figures[0], figures[1], figures[2], len(found.residuals))
        yield SenseFacts(names[each], glosses.get(each, ""), len(own), recall, frequency, dict(wrong.most_common()))
