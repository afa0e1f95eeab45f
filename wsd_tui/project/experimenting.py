"""Setting up evaluations and simulations. Neither changes the project."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import numpy as np

from wsd_tui import settings
from wsd_tui.domain import Item, Label, Record, WsdError, joined
from wsd_tui.experiments import evaluation, figures
from wsd_tui.experiments.evaluation import Evaluation, Gold
from wsd_tui.experiments.simulation import Setup
from wsd_tui.formats import Reading
from wsd_tui.project import creating, exporting
from wsd_tui.project.adding import add
from wsd_tui.project.senses import Draft
from wsd_tui.project.sources import Sources, entries, several
from wsd_tui.project.workspace import Workspace
from wsd_tui.store.events import Add, Event, Judge, Overlap
from wsd_tui.store.keys import numbers, scrambled

HELD_OUT = 4  # without a test set, one item in so many is kept for it


def _gold(space: Workspace, records: Iterable[Record]) -> list[tuple[Item, Label]]:
    """A gold sense that the project lacks stays in the score, as one that the model always misses."""
    draft, gold = Draft(space), []
    for record in records:
        item = msgspec.structs.replace(record.item, lemma=space.spelt(record.item.lemma))
        draft.copy_in(item.word)
        senses = tuple(dict.fromkeys(draft.find(item.word, name) or f"?:{name}" for name in record.senses))
        if label := joined(senses, record.outcome):
            gold.append((item, label))
    return gold


def read_gold(space: Workspace, sources: Sources, reading: Reading) -> Gold:
    found = entries(several(sources), reading, projects=True)
    gold = _gold(space, (entry for entry in found if isinstance(entry, Record)))
    if not any(not each.startswith("?:") for _, label in gold for each in label):
        raise WsdError("the test file has no item with one of the project's senses; give a labelled file, or its --key")
    sources_of = {lemma: space.store.every(lemma, "source") for lemma in {item.lemma for item, _ in gold}}
    if seen := sum(item.key in sources_of[item.lemma] for item, _ in gold if sources_of[item.lemma].uses):
        raise WsdError(f"{seen:,} test items are source examples too; add the file --as gold, which sets them apart")
    return gold


def own_gold(space: Workspace) -> Gold:
    return [pair for word in space.store.words("gold") for pair in space.store.gold(word)]


def evaluate(space: Workspace, sources: Sources | None, reading: Reading, folds: int | None) -> Evaluation:
    if sources and folds:
        raise WsdError("cross-validation is on the project's own labels; give a file or --folds, not both")
    gold = read_gold(space, sources, reading) if sources else [] if folds else own_gold(space)
    if gold:
        return evaluation.on_gold(space.engine, gold, space.progress)
    return evaluation.cross_validated(space.engine, folds or 5, space.progress)


def simulation(space: Workspace, pool: Sources | None, test: Sources | None, reading: Reading) -> Setup:
    """The pool is a labelled file, or else the project's labelled items. The test set is never in it."""

    def unlabelled(event: Event) -> bool:
        return not isinstance(event, Judge | Overlap) and not (isinstance(event, Add) and event.role == "pool")

    sandbox = Workspace(None, msgspec.structs.replace(space.settings, overlap=0), progress=space.progress)
    sandbox.store, sandbox.groups = space.store.fork(space.settings.seed, unlabelled), space.groups
    sandbox.featuriser = space.featuriser
    found = list(entries(several(pool), reading, projects=True) if pool else exporting.labelled(space))
    others = [each for each in found if not isinstance(each, Record)]
    records = [each for each in found if isinstance(each, Record) and each.label]
    if not records:
        raise WsdError("a simulation needs labels to answer from; give a labelled file, or label some items")
    tests: Sources | None = test
    if not test and not space.store.words("gold"):
        held = scrambled(numbers(record.item.key for record in records), 3) % np.uint64(HELD_OUT) == 0
        tests = [record for record, out in zip(records, held, strict=True) if out]
    listed = [e for e in entries(several(tests), reading, projects=True) if isinstance(e, Record)] if tests else []
    unseen = {record.item.key for record in listed}
    add(sandbox, [*others, *(r for r in records if r.item.key not in unseen)], reading)  # type: ignore[list-item]
    answers = {key: label for word in sandbox.store.words() for key, label in sandbox.store.labels(word).items()}
    sandbox.store = sandbox.store.fork(space.settings.seed, lambda event: not isinstance(event, Judge))
    sandbox.use(sandbox.settings)
    sandbox.featuriser = space.featuriser
    return Setup(sandbox.engine, answers, read_gold(sandbox, listed, reading) if tests else own_gold(sandbox))


def variant(space: Workspace, name: str, **changes: Any) -> settings.Settings:
    """The project's settings under a preset or a strategy, with no audit share."""
    values = msgspec.to_builtins(space.settings) | {"audit_share": 0.0}
    if name in creating.PRESETS and name != space.settings.preset:
        usual = msgspec.to_builtins(settings.Settings())
        values |= {key: usual[key] for key in ("features", "learner", "adaptation", "strategy", "allocation")}
        values |= creating.preset_values(name, space.settings.analyser, space.settings.language) | {"preset": name}
    elif name not in creating.PRESETS:
        values["strategy"] = name
    return settings.checked(values | {key: value for key, value in changes.items() if value is not None}, "simulate")


def simulate(
    space: Workspace,
    setup: Setup,
    *,
    compare: Sequence[str] = (),
    paper_figure: int | None = None,
    tops: Sequence[int] = (),
    rounds: int | None = None,
    labels: int | None = None,
    seeds: int = 3,
    **changes: Any,
) -> figures.Figure:
    """`compare` names other presets or strategies; without it, random selection is the control."""
    own = variant(space, changes.pop("preset", space.settings.preset), **changes)
    if paper_figure == 1:
        title, trials = "Adaptation as in-domain data grows", figures.adaptation_trials(own)
    elif paper_figure in (None, 3):
        variants = {own.preset: own} | {name: variant(space, name, seed=own.seed) for name in compare}
        numbers_of_words = tops or ((10, 25, 50, 100) if paper_figure else (None,))
        title = "Active learning"
        trials = figures.learning_trials(
            variants, numbers_of_words, rounds or (35 if paper_figure else 10), labels, not compare
        )
    else:
        raise WsdError(f"the paper has no curve in a figure {paper_figure}; give --figure 1 or 3")
    return figures.figure(title, setup, trials, seeds, space.progress)
