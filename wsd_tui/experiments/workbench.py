"""Trying features on one word, and looking at what they extract."""

from collections.abc import Sequence
from itertools import islice

from msgspec import Struct

from wsd_tui import plugins
from wsd_tui.annotation import team
from wsd_tui.domain import Item, Word, WsdError
from wsd_tui.engine.predicting import best_classes, confidences
from wsd_tui.experiments import crossval, tuning
from wsd_tui.features.base import make_feature
from wsd_tui.learning.strategies import similarity
from wsd_tui.learning.task import why
from wsd_tui.metrics.scores import Scores
from wsd_tui.resources import installation
from wsd_tui.store.events import Features
from wsd_tui.workspace import Workspace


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


class Workbench:
    def __init__(self, space: Workspace) -> None:
        self._space = space

    def labelled_words(self, names: Sequence[str | Word]) -> list[Word]:
        """The words with these names, or else all that have enough labels to be cross-validated."""
        words = self._space.pool_words(names)
        words = [word for word in words if names or len(self._space.store.labels(word)) >= crossval.FOLDS]
        if not words:
            raise WsdError(f"no lemma has {crossval.FOLDS} labels yet; annotate first")
        return words

    def in_use(self, word: Word) -> tuple[str, ...]:
        specs = self._space.store.features(word) or self._space.settings.features
        return tuple(spec for spec in specs if self._space.settings.encoder != "none" or spec != "encoder")

    def _lacks(self, word: Word, spec: str) -> str:
        items = self._space.store.items(word)
        if spec == "encoder" and self._space.settings.encoder == "none":
            return "the feature 'encoder' needs a project that was made with an --encoder"
        if (
            "relations" in make_feature(spec).needs
            and self._space.settings.relations == "wordnet"
            and not installation.find("wordnet")
        ):
            return f"the feature '{spec}' needs WordNet; run `wsd-tui setup`"
        return next(
            filter(None, (self._space.featuriser.lacks(spec, item) for item in items.get(islice(items, 200)))), ""
        )

    def options(self, word: Word) -> tuple[tuple[str, ...], dict[str, str]]:
        """The specs in use, and all that are worth trying, each with what keeps it from working, if anything."""
        offered = [
            f"{name}:{variant}".rstrip(":")
            for name in plugins.names("features")
            for variant in plugins.load("features", name).variants or ("",)
        ]
        lacking = {spec: self._lacks(word, spec) for spec in [*self.in_use(word), *offered]}
        return self.in_use(word), dict(sorted(lacking.items(), key=lambda pair: bool(pair[1])))

    def check(self, word: Word, specs: Sequence[str]) -> None:
        if not specs:
            raise WsdError("a model needs features; switch at least one plugin on")
        for spec in specs:
            problem = self._lacks(word, spec)
            if problem:
                raise WsdError(problem)

    def keep(self, word: Word, specs: Sequence[str] | None) -> None:
        """Give a word its own features, or with None the project's again."""
        if specs is not None:
            self.check(word, specs)
        self._space.record([Features(word=word, specs=tuple(specs or ()))])

    def cross_validated(self, word: Word, specs: Sequence[str]) -> Scores:
        return crossval.scores(self._space.engine.new_trainer(word, specs))

    def feature_table(self, word: Word, trial: Sequence[str] = ()) -> list[TableRow]:
        """MaJo's table: each plugin and setting alone, then the best of each combined. Or just one trial."""
        used, offered = self.options(word)
        usable = [spec for spec, problem in offered.items() if not problem]

        def row(name: str, specs: Sequence[str]) -> TableRow:
            scores = self.cross_validated(word, specs)
            return TableRow(name, tuple(specs), scores.accuracy, scores.macro_f1)

        if trial:
            self.check(word, trial)
            return [row(" + ".join(trial), trial), row("in use", used)]
        rows = []
        for done, spec in enumerate(sorted(usable)):
            self._space.progress(f"Cross-validating {word}", done, len(usable))
            rows.append(row(spec, [spec]))
        best = {each.name.partition(":")[0]: each.name for each in sorted(rows, key=lambda each: each.accuracy)}
        sparse = [spec for plugin, spec in best.items() if plugin not in ("encoder", "ims")]
        return [
            *rows,
            row("best of MaJo's classes combined", sparse),
            row("best of all combined", [*best.values()]),
            row("in use", used),
        ]

    def tune(self, word: Word, *, save: bool = True) -> tuning.Tuning:
        used, offered = self.options(word)
        usable = [spec for spec, problem in offered.items() if not problem]
        found = tuning.tune(self._space.engine, word, used, usable, self._space.progress)
        if save and found.kept:
            self.keep(word, found.specs)
        return found

    def explain(self, item: Item, specs: Sequence[str] = ()) -> Explanation:
        trainer = self._space.engine.new_trainer(item.word, specs)
        model, (examples, rows), row = trainer.model(), trainer.training(), trainer.rows([item])
        names, blind = trainer.inventory.names(item.pos), team.hidden(self._space) | {item.key}
        probabilities = model.probabilities(row)
        best = best_classes(model, probabilities)
        likeness = zip(similarity(rows, row)[:, 0].tolist(), examples, strict=True)
        nearest = [
            Neighbour(
                self._space.store.items(each.word).get([each.key])[0], "+".join(names[c] for c in each.label), value
            )
            for value, each in sorted((pair for pair in likeness if pair[1].key not in blind), reverse=True)[:5]
        ]
        return Explanation(
            item,
            names[best[0]] if best[0] else None,
            confidences(model, probabilities, best)[0] if best[0] else None,
            why(model, self._space.featuriser, item, trainer.specs)[:12],
            nearest,
            self._space.featuriser.explain(item, trainer.specs),
        )
