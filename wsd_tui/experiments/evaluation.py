"""Scoring the models beside the baselines, on gold items or by cross-validation."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import asdict

from wsd_tui.domain import Item, Label, Progress, Word, WsdError
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.predicting import best_classes, confidences, honest_predictions, rows_by_word
from wsd_tui.engine.trainer import Trainer
from wsd_tui.experiments import crossval
from wsd_tui.features.rows import Rows
from wsd_tui.metrics.scores import Scores, calibration_error, score

Gold = Sequence[tuple[Item, Label]]


class Evaluation(Scores, frozen=True):
    """Senses are named "word sense" overall, and by themselves under each lemma."""

    method: str
    calibration_error: float | None
    baselines: dict[str, float]  # "commonest sense" is each word's commonest in the gold items, or in the other folds
    lemmas: dict[str, Scores]


class _Answers(NamedTuple):
    word: Word
    truth: list[Label]
    predicted: list[str]
    confidences: list[float]
    first: str
    unlearnt: list[str]  # by the model of no labels
    commonest_hits: int


def gold_rows(engine: Engine, gold: Gold, *, keep: bool = False) -> Iterator[tuple[Word, list[int], Rows]]:
    items = [item for item, _ in gold]
    specs = {word: engine.store.features(word) or engine.settings.features for word in {i.word: 0 for i in items}}
    return rows_by_word(items, engine.featuriser, specs, keep=keep)


def _answers(
    trainer: Trainer, truth: list[Label], predicted: list[str], confidences: list[float], rows: Rows, commonest: int
) -> _Answers:
    names, unlearnt = trainer.inventory.names(trainer.word.pos), trainer.learner.fit(rows[:0], [])
    return _Answers(
        trainer.word,
        [tuple(names[each] for each in label) for label in truth],
        [names[each] for each in predicted],
        confidences,
        trainer.senses[0].name if trainer.senses else "",
        [names[each] for each in best_classes(unlearnt, unlearnt.probabilities(rows))],
        commonest,
    )


def on_gold(engine: Engine, gold: Gold, progress: Progress) -> Evaluation:
    """A gold item that is among the labels too is predicted without its own."""

    def answers() -> Iterator[_Answers]:
        total = len({item.word for item, _ in gold})
        for done, (word, places, rows) in enumerate(gold_rows(engine, gold)):
            progress("Scoring lemmas", done, total)
            trainer = engine.trainer(word)
            probabilities = trainer.model().probabilities(rows)
            keys, truth = [gold[place][0].key for place in places], [gold[place][1] for place in places]
            trained = {each.key for each in (*trainer.training().examples, *trainer.machine_training().examples)}
            seen = [key for key in keys if key in trained]
            left_out = dict(zip(seen, honest_predictions(trainer, seen), strict=True))
            best = [
                left_out.get(k, each)
                for k, each in zip(keys, best_classes(trainer.model(), probabilities), strict=True)
            ]
            sure = [] if seen else confidences(trainer.model(), probabilities, best)
            yield _answers(trainer, truth, best, sure, rows, commonest_hits(truth))

    return _evaluation("gold", answers())


def cross_validated(engine: Engine, folds: int, progress: Progress) -> Evaluation:
    def answers() -> Iterator[_Answers]:
        words = [word for word in engine.store.words() if engine.store.labels(word)]
        for done, word in enumerate(words):
            progress("Cross-validating lemmas", done, len(words))
            trainer = engine.trainer(word)
            examples, rows = trainer.training()
            own = [place for place, example in enumerate(examples) if example.word == word]
            predicted = crossval.predictions(trainer, folds)
            hits = 0
            for train, test in crossval.splits(trainer, folds):
                counts = Counter(each for place in train for each in examples[place].label)
                commonest = max(trainer.model().classes, key=counts.__getitem__)
                hits += sum(commonest in examples[place].label for place in test if examples[place].word == word)
            truth = [examples[place].label for place in own]
            yield _answers(trainer, truth, [predicted[place] for place in own], [], rows[own], hits)

    if folds < 2:
        raise WsdError("cross-validation needs two or more folds")
    return _evaluation(f"{folds}-fold cross-validation", answers())


def commonest_hits(truth: Iterable[Label]) -> int:
    return max(Counter(each for label in truth for each in label).values(), default=0)


def _evaluation(method: str, answers: Iterable[_Answers]) -> Evaluation:
    words = sorted(answers, key=lambda each: (-len(each.truth), each.word))
    if not words:
        raise WsdError("there is nothing to score; label some items, or give a labelled file")
    overall = score(
        [tuple(f"{each.word} {name}" for name in label) for each in words for label in each.truth],
        [f"{each.word} {name}" if name else None for each in words for name in each.predicted],
    )
    hits = {
        "first sense": sum(each.first in label for each in words for label in each.truth),
        "commonest sense": sum(each.commonest_hits for each in words),
        "source only": sum(a in label for each in words for a, label in zip(each.unlearnt, each.truth, strict=True)),
    }
    rated = [each for each in words if each.confidences]
    right = [answer in label for each in rated for answer, label in zip(each.predicted, each.truth, strict=True)]
    return Evaluation(
        **asdict(overall),
        method=method,
        calibration_error=calibration_error([c for each in rated for c in each.confidences], right) if rated else None,
        baselines={name: count / overall.n for name, count in hits.items()},
        lemmas={str(each.word): score(each.truth, [name or None for name in each.predicted]) for each in words},
    )
