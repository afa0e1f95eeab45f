"""All that the dashboard needs of one word's model. It is cached, so only words that change are fitted again."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from wsd_tui.domain import NULL_CLASSES, Label, Word, counted
from wsd_tui.engine.audit import FEWEST, Audit
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.predicting import best_classes
from wsd_tui.engine.status import Estimate, SenseFacts, State, WordFacts
from wsd_tui.engine.stopping import STABLE, stability
from wsd_tui.engine.trainer import Trainer
from wsd_tui.metrics.intervals import wilson


class Checkpoint(Struct, frozen=True):
    clock: int  # of its last label
    hits: str  # "1" or "0" for each use in the word's audit sample
    gold_hits: int


class Summary(Struct, frozen=True):
    facts: WordFacts
    checkpoints: tuple[Checkpoint, ...] = ()  # the last is today's model
    baseline: Checkpoint = Checkpoint(0, "", 0)
    gold: int = 0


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
    gold = list(store.items(word, "gold").records()) if len(trainer.senses) > 1 else []
    gold_rows = trainer.rows([record.item for record in gold])
    gold_labels = [(r.outcome,) if r.outcome else trainer.inventory.label(r.senses) for r in gold]

    def checkpoint(count: int, answers: Sequence[str], gold_answers: Sequence[str]) -> Checkpoint:
        return Checkpoint(
            examples[count - 1].clock if count else 0,
            "".join("01"[answer in labels[key]] for key, answer in zip(sample, answers, strict=True)),
            sum(answer in label for label, answer in zip(gold_labels, gold_answers, strict=True)),
        )

    checkpoints = []
    for count in _counts(len(examples)) if sample or gold else [len(examples)]:
        engine.pause()
        gold_answers = best_classes(m := trainer.model(count), m.probabilities(gold_rows)) if gold else []
        checkpoints.append(checkpoint(count, honest_predictions(trainer, sample, count), gold_answers))
    shares, errors = _expectations(engine, word, labels)
    commonest = max(shares, key=shares.__getitem__, default="")
    state, advice = _state(engine, word, len(labels), errors)
    facts = WordFacts(
        str(word),
        len(store.items(word)),
        len(labels),
        state,
        advice,
        errors,
        estimate(checkpoints[-1].hits.count("1"), len(sample)) if len(trainer.senses) > 1 else Estimate(),
        tuple(_sense_facts(trainer, labels, sample, shares)),
    )
    return Summary(
        facts, tuple(checkpoints), checkpoint(0, [commonest] * len(sample), [commonest] * len(gold)), len(gold)
    )


def _expectations(engine: Engine, word: Word, labels: dict[str, Label]) -> tuple[dict[str, float], float]:
    """Each class's share of the corpus, and the errors left: labels count as given, the rest as predicted."""
    items, model = engine.store.items(word), engine.trainer(word).model()
    totals = dict.fromkeys(model.classes, 0.0)
    unlabelled, errors = items.uses, 0.0
    for label, count in zip(labels.values(), items.counts(labels).tolist(), strict=True):
        unlabelled -= count
        for each in label:
            totals[each] = totals.get(each, 0.0) + count / len(label)
    if unlabelled and model.classes:
        keys, rows = engine.window(word)
        places = [place for place, key in enumerate(keys) if key not in labels] or list(range(len(keys)))
        weights = items.counts(keys[place] for place in places)
        probabilities = model.survey(rows)[places]
        for each, mean in zip(model.classes, (weights @ probabilities / weights.sum()).tolist(), strict=True):
            totals[each] += unlabelled * mean
        errors = unlabelled * float(weights @ (1 - probabilities.max(axis=1)) / weights.sum())
    return {each: total / max(items.uses, 1) for each, total in totals.items()}, round(errors, 1)


def _state(engine: Engine, word: Word, labels: int, errors: float) -> tuple[State, str]:
    senses, left = len(engine.trainer(word).senses), len(engine.store.items(word)) - labels
    if not left:
        return "done", "every item is labelled"
    if senses < 2:
        return ("one sense", "nothing to tell apart") if senses else ("no senses", "make its senses as you read")
    remaining = f"about {counted(errors, 'error')} left among {counted(left, 'unlabelled item')}"
    if (kappa := stability(engine, word)) is None:
        return "learning" if labels else "new", f"too few labels to tell; {remaining}"
    if kappa >= STABLE:
        return "stable", f"you can stop: predictions no longer change (kappa {kappa:.3f}); {remaining}"
    return "learning", f"go on: predictions still change (kappa {kappa:.2f}); {remaining}"


def _sense_facts(
    trainer: Trainer, labels: dict[str, Label], sample: list[str], shares: dict[str, float]
) -> Iterator[SenseFacts]:
    names = trainer.inventory.names(trainer.word.pos)
    answers = dict(zip(labels, honest_predictions(trainer, list(labels)), strict=True))
    items = trainer.store.items(trainer.word)
    unlabelled = 1 - int(items.counts(labels).sum()) / max(items.uses, 1)
    glosses = {sense.id: sense.gloss for sense in trainer.senses}
    for each in [*glosses, *(each for each in NULL_CLASSES if each in shares)]:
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
