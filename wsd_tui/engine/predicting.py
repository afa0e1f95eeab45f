"""Predictions for items of many words at once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from wsd_tui.domain import NULL_CLASSES, Item, Prediction, Word
from wsd_tui.engine.trainer import Trainer
from wsd_tui.features.featuriser import Featuriser
from wsd_tui.features.rows import Array, Rows
from wsd_tui.features.word_classes import is_content
from wsd_tui.learning.base import Model


class Tagging(NamedTuple):
    """All that it takes to tag a word."""

    specs: tuple[str, ...]
    names: dict[str, str]  # of its senses, by id
    model: Model | None  # None where there is nothing to tell apart
    glosses: dict[str, str]  # by name

    @classmethod
    def of(cls, trainer: Trainer) -> Self:
        names = {sense.id: sense.name for sense in trainer.senses}
        glosses = {sense.name: sense.gloss for sense in trainer.senses}
        examples = chain(trainer.training().examples, trainer.machine_training().examples)
        choice = len(names) > 1 or any(example.label[0] in NULL_CLASSES for example in examples)
        if not (choice or (names and trainer.featuriser.knows_classes and trainer.model().weighs_outcomes)):
            return cls(trainer.specs, names, None, glosses)
        model = trainer.model()
        specs = tuple(spec for spec in trainer.specs if model.reads_sparse or trainer.featuriser.encodes([spec]))
        return cls(specs, names, model, glosses)


def best_classes(model: Model, probabilities: Array) -> list[str]:
    """The likeliest class of each row; "" where the model has no answer, as for a word without senses."""
    if not model.classes:
        return [""] * len(probabilities)
    names, best = model.classes, probabilities.argmax(axis=1)
    if model.weighs_outcomes and names == NULL_CLASSES:
        names = "", "not-word"
    elif model.weighs_outcomes:  # doubt among the senses is no reason for null, which must outweigh them all
        best = np.where(probabilities[:, -2:].sum(axis=1) > 0.5, best, probabilities[:, :-2].argmax(axis=1))
    return [names[index] for index in best.tolist()]


def confidences(model: Model, probabilities: Array, best: Sequence[str]) -> list[float]:
    """The probability of each row's answer."""
    columns = {name: place for place, name in enumerate(model.classes)}
    return [row[columns[name]] if name else 0.0 for row, name in zip(probabilities.tolist(), best, strict=True)]


def honest_predictions(trainer: Trainer, keys: Sequence[str], count: int | None = None) -> list[str]:
    """What the model of the first `count` labels answers, never knowing an item's own label."""
    return best_classes(trainer.model(count), trainer.probabilities(keys, count)) if keys else []


def places_by_word(items: Sequence[Item]) -> dict[Word, list[int]]:
    places: defaultdict[Word, list[int]] = defaultdict(list)
    for place, item in enumerate(items):
        places[item.word].append(place)
    return places


def rows_by_word(
    items: Sequence[Item], featuriser: Featuriser, specs: dict[Word, tuple[str, ...]], *, keep: bool = False
) -> Iterator[tuple[Word, list[int], Rows]]:
    """Some words' places in `items`, and their rows. They are encoded together, one pass for each sentence."""
    places = places_by_word(items)
    for features in set(specs.values()):
        words = [word for word in specs if specs[word] == features]
        rows = featuriser.rows([items[place] for word in words for place in places[word]], features, keep=keep)
        end = 0
        for word in words:
            start, end = end, end + len(places[word])
            yield word, places[word], rows[start:end]


class Verdict(NamedTuple):
    prediction: Prediction = Prediction()
    own: float = 1.0  # the probability that the item is a use of its word
    unfit: float = 0.0  # and that, if so, none of the senses fits
    anyway: Prediction | None = None  # if the item is held to be another part of speech, its sense were it this one
    ranked: Sequence[tuple[float, str]] = ()  # the probability and name of each sense, in no order


_UNKNOWN = Verdict(Prediction(null_reason="unknown-word"), unfit=1.0)


def verdicts(
    items: Sequence[Item], featuriser: Featuriser, tagging: Callable[[Word], Tagging], *, keep: bool = False
) -> list[Verdict]:
    taggings = {word: tagging(word) for word in dict.fromkeys(item.word for item in items)}
    only = {word: Verdict(Prediction(name, 1.0)) for word, each in taggings.items() for name in each.names.values()}
    found = [only.get(item.word) or _UNKNOWN for item in items]
    specs = {word: each.specs for word, each in taggings.items() if each.model}
    for word, places, rows in rows_by_word(items, featuriser, specs, keep=keep):
        _, names, model, _ = taggings[word]
        if model:
            for place, verdict in zip(places, _verdicts(model, names, rows), strict=True):
                found[place] = verdict
    return found


def _verdicts(model: Model, names: dict[str, str], rows: Rows) -> Iterator[Verdict]:
    probabilities = model.probabilities(rows)
    for place, (best, row) in enumerate(zip(best_classes(model, probabilities), probabilities.tolist(), strict=True)):
        none, other = row[-2:] if model.weighs_outcomes else (0.0, 0.0)
        anyway = None
        if best == "not-word" and model.weighs_outcomes and rows.cues is not None and is_content(rows.cues[place]):
            second = max(row[:-1])
            name = names.get(model.classes[row.index(second)])
            anyway = Prediction(name, round(second / sum(row[:-1]) / 2, 4), null_reason=None if name else "none")
        why: Any = None if best in names else best or "unknown-word"
        confidence = round(row[model.classes.index(best)], 4) if best else None
        ranked = [(share, names[each]) for each, share in zip(model.classes, row, strict=True) if each in names]
        prediction = Prediction(names.get(best), confidence, null_reason=why)
        yield Verdict(prediction, 1 - other, none / (1 - other + 1e-9), anyway, ranked)
