"""Trying features on one word, and looking at what they extract."""

from collections.abc import Sequence
from itertools import islice

from msgspec import Struct

from wsd_tui import plugins, resources
from wsd_tui.domain import Item, Word, WsdError
from wsd_tui.experiments import crossval, tuning
from wsd_tui.features.base import make_feature
from wsd_tui.learning.strategies import similarity
from wsd_tui.learning.task import why
from wsd_tui.metrics.scores import Scores
from wsd_tui.project import team
from wsd_tui.project.workspace import Workspace
from wsd_tui.store.events import Features


class Neighbour(Struct, frozen=True):
    item: Item
    sense: str
    similarity: float


class Explanation(Struct, frozen=True):
    item: Item
    predicted: str | None
    confidence: float | None
    weights: list[tuple[str, float]]
    nearest: list[Neighbour]
    features: dict[str, list[str]]


class TableRow(Struct, frozen=True):
    name: str
    specs: tuple[str, ...]
    accuracy: float
    macro_f1: float


def in_use(space: Workspace, word: Word) -> tuple[str, ...]:
    specs = space.store.features(word) or space.settings.features
    return tuple(spec for spec in specs if space.settings.encoder != "none" or spec != "encoder")


def _lacks(space: Workspace, word: Word, spec: str) -> str:
    items = space.store.items(word)
    if spec == "encoder" and space.settings.encoder == "none":
        return "the feature 'encoder' needs a project that was made with an --encoder"
    if (
        "relations" in make_feature(spec).needs
        and space.settings.relations == "wordnet"
        and not resources.find("wordnet")
    ):
        return f"the feature '{spec}' needs WordNet; run `wsd-tui setup`"
    return next(filter(None, (space.featuriser.lacks(spec, item) for item in items.get(islice(items, 200)))), "")


def options(space: Workspace, word: Word) -> tuple[tuple[str, ...], dict[str, str]]:
    """The specs in use, and all that are worth trying, each with what keeps it from working, if anything."""
    offered = [
        f"{name}:{variant}".rstrip(":")
        for name in plugins.names("features")
        for variant in plugins.load("features", name).variants or ("",)
    ]
    lacking = {spec: _lacks(space, word, spec) for spec in [*in_use(space, word), *offered]}
    return in_use(space, word), dict(sorted(lacking.items(), key=lambda pair: bool(pair[1])))


def check(space: Workspace, word: Word, specs: Sequence[str]) -> None:
    if not specs:
        raise WsdError("a model needs features; switch at least one plugin on")
    for spec in specs:
        if problem := _lacks(space, word, spec):
            raise WsdError(problem)


def keep(space: Workspace, word: Word, specs: Sequence[str] | None) -> None:
    """Give a word its own features, or with None the project's again."""
    if specs is not None:
        check(space, word, specs)
    space.record([Features(word=word, specs=tuple(specs or ()))])


def cross_validated(space: Workspace, word: Word, specs: Sequence[str]) -> Scores:
    return crossval.scores(space.engine.new_trainer(word, specs))


def feature_table(space: Workspace, word: Word, trial: Sequence[str] = ()) -> list[TableRow]:
    """MaJo's table: each plugin and setting alone, then the best of each combined. Or just one trial."""
    used, offered = options(space, word)
    usable = [spec for spec, problem in offered.items() if not problem]

    def row(name: str, specs: Sequence[str]) -> TableRow:
        scores = cross_validated(space, word, specs)
        return TableRow(name, tuple(specs), scores.accuracy, scores.macro_f1)

    if trial:
        check(space, word, trial)
        return [row(" + ".join(trial), trial), row("in use", used)]
    rows = []
    for done, spec in enumerate(sorted(usable)):
        space.progress(f"Cross-validating {word}", done, len(usable))
        rows.append(row(spec, [spec]))
    best = {each.name.partition(":")[0]: each.name for each in sorted(rows, key=lambda each: each.accuracy)}
    sparse = [spec for plugin, spec in best.items() if plugin not in ("encoder", "ims")]
    return [
        *rows,
        row("best of MaJo's classes combined", sparse),
        row("best of all combined", [*best.values()]),
        row("in use", used),
    ]


def tune(space: Workspace, word: Word, *, save: bool = True) -> tuning.Tuning:
    used, offered = options(space, word)
    usable = [spec for spec, problem in offered.items() if not problem]
    found = tuning.tune(space.engine, word, used, usable, space.progress)
    if save and found.kept:
        keep(space, word, found.specs)
    return found


def explain(space: Workspace, item: Item, specs: Sequence[str] = ()) -> Explanation:
    trainer = space.engine.new_trainer(item.word, specs)
    model, (examples, rows), row = trainer.model(), trainer.training(), trainer.rows([item])
    names, blind = trainer.inventory.names(item.pos), team.hidden(space) | {item.key}
    probabilities = model.probabilities(row)[0]
    likeness = zip(similarity(rows, row)[:, 0].tolist(), examples, strict=True)
    nearest = [
        Neighbour(space.store.items(each.word).get([each.key])[0], "+".join(names[c] for c in each.label), value)
        for value, each in sorted((pair for pair in likeness if pair[1].key not in blind), reverse=True)[:5]
    ]
    return Explanation(
        item,
        names[model.classes[probabilities.argmax()]] if model.classes else None,
        float(probabilities.max()) if model.classes else None,
        why(model, space.featuriser, item, trainer.specs)[:12],
        nearest,
        space.featuriser.explain(item, trainer.specs),
    )
