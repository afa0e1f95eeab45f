"""Predictions for items of many words at once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Self

from wsd_tui.domain import NULL_CLASSES, Item, Prediction, Word
from wsd_tui.engine.trainer import Trainer
from wsd_tui.features.featuriser import Featuriser
from wsd_tui.features.rows import Array, Rows
from wsd_tui.learning.base import Model


class Tagging(NamedTuple):
    """All that it takes to tag a word."""

    specs: tuple[str, ...]
    names: dict[str, str]  # of its senses, by id
    model: Model | None  # None where there is nothing to tell apart

    @classmethod
    def of(cls, trainer: Trainer) -> Self:
        names = {sense.id: sense.name for sense in trainer.senses}
        choice = len(names) > 1 or any(example.label[0] in NULL_CLASSES for example in trainer.training()[0])
        if not choice:
            return cls(trainer.specs, names, None)
        model = trainer.model()
        return cls(
            tuple(s for s in trainer.specs if model.reads_sparse or trainer.featuriser.encodes([s])), names, model
        )


def best_classes(model: Model, probabilities: Array) -> list[str]:
    """The likeliest class of each row; "" where the model has no classes."""
    if not model.classes:
        return [""] * len(probabilities)
    return [model.classes[index] for index in probabilities.argmax(axis=1).tolist()]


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


def predict(
    items: Sequence[Item], featuriser: Featuriser, tagging: Callable[[Word], Tagging], *, keep: bool = False
) -> list[Prediction]:
    taggings = {word: tagging(word) for word in dict.fromkeys(item.word for item in items)}
    only = {word: Prediction(name, 1.0) for word, each in taggings.items() for name in each.names.values()}
    predictions = [only.get(item.word, Prediction()) for item in items]
    specs = {word: each.specs for word, each in taggings.items() if each.model}
    for word, places, rows in rows_by_word(items, featuriser, specs, keep=keep):
        model = taggings[word].model
        if model:
            probabilities = model.probabilities(rows)
            answers = zip(best_classes(model, probabilities), probabilities.max(axis=1).tolist(), strict=True)
            for place, (best, confidence) in zip(places, answers, strict=True):
                predictions[place] = Prediction(taggings[word].names.get(best), round(confidence, 4))
    return predictions
