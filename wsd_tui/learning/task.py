"""The way in: a learner for a word, a stored model, and the reasons for a prediction."""

from collections.abc import Mapping, Sequence

from wsd_tui import plugins
from wsd_tui.domain import Item, Label, Sense, Word
from wsd_tui.features.base import hashed
from wsd_tui.features.featuriser import Featuriser
from wsd_tui.features.rows import Array
from wsd_tui.learning.base import Learner, Model, Task
from wsd_tui.settings import Settings


def prepare(
    word: Word,
    senses: Sequence[Sense],
    source: Sequence[tuple[Item, Label]],
    sample: Sequence[Item],
    featuriser: Featuriser,
    specs: Sequence[str],
    settings: Settings,
    aliases: Mapping[str, str] = {},
    trust: float = 1.0,
) -> Learner:
    """The settings' learner, with all work done that needs no labels."""
    source = () if settings.adaptation == "target" else source
    task = Task(word, senses, source, sample, featuriser, tuple(specs), settings, aliases, trust)
    learner: Learner = plugins.load("learners", settings.learner)(task)
    return learner


def restore(learner_name: str, arrays: Mapping[str, Array]) -> Model:
    """The model whose `arrays()` these are. It predicts, but has no training rows to leave out."""
    model: Model = plugins.load("learners", learner_name).restore(arrays)
    return model


def why(model: Model, featuriser: Featuriser, item: Item, specs: Sequence[str]) -> list[tuple[str, float]]:
    """An item's features with their weights for the predicted class, the weightiest first."""
    if not model.classes:
        return []
    row = featuriser.rows([item], specs)
    weights = model.weights(row, model.classes[int(model.probabilities(row).argmax())])
    named = [
        (f"{spec.partition(':')[0]}: {name}", weights.get(-1 if featuriser.encodes([spec]) else column, 0.0))
        for spec, names in featuriser.explain(item, specs).items()
        for name, column in zip(names, hashed(spec, names), strict=True)
    ]
    return sorted((pair for pair in named if pair[1]), key=lambda pair: -abs(pair[1]))
