"""Setting a simulation up from a project and labelled files, and running the trials of a figure."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from wsd_tui import settings
from wsd_tui.annotation import export
from wsd_tui.corpus.add import add
from wsd_tui.corpus.inputs import Inputs, entries, several
from wsd_tui.domain import Record, WsdError
from wsd_tui.engine import presets
from wsd_tui.experiments import figures
from wsd_tui.experiments.scoring import own_gold, read_gold
from wsd_tui.experiments.simulation import Setup
from wsd_tui.formats import Reading
from wsd_tui.store.events import Add, Event, Judge, Overlap
from wsd_tui.store.item_keys import numbers, scrambled
from wsd_tui.workspace import Workspace

HELD_OUT = 4  # without a test set, one item in so many is kept for it


def setup(space: Workspace, pool: Inputs | None, test: Inputs | None, reading: Reading) -> Setup:
    """The pool is a labelled file, or else the project's labelled items. The test set is never in it."""

    def unlabelled(event: Event) -> bool:
        return not isinstance(event, Judge | Overlap) and not (isinstance(event, Add) and event.role == "pool")

    sandbox = Workspace(
        space.store.fork(space.settings.seed, unlabelled),
        msgspec.structs.replace(space.settings, overlap=0),
        groups=space.groups,
        featuriser=space.featuriser,
        annotator=space.annotator,
        progress=space.progress,
    )
    found = list(entries(several(pool), reading, projects=True) if pool else export.labelled(space))
    others = [each for each in found if not isinstance(each, Record)]
    records = [each for each in found if isinstance(each, Record) and each.label and not each.machine]
    if not records:
        raise WsdError("a simulation needs labels to answer from; give a labelled file, or label some items")
    tests: Inputs | None = test
    if not test and not space.store.words("gold"):
        held = scrambled(numbers(record.item.key for record in records), 3) % np.uint64(HELD_OUT) == 0
        tests = [record for record, out in zip(records, held, strict=True) if out]
    listed = [e for e in entries(several(tests), reading, projects=True) if isinstance(e, Record)] if tests else []
    unseen = {record.item.key for record in listed}
    add(sandbox, [*others, *(r for r in records if r.item.key not in unseen)], reading)  # type: ignore[list-item]
    answers = {key: label for word in sandbox.store.words() for key, label in sandbox.store.labels(word).items()}
    sandbox = sandbox.with_store(sandbox.store.fork(space.settings.seed, lambda event: not isinstance(event, Judge)))
    return Setup(sandbox.engine, answers, read_gold(sandbox, listed, reading) if tests else own_gold(sandbox))


def variant(space: Workspace, name: str, **changes: Any) -> settings.Settings:
    """The project's settings under a preset or a strategy, with no audit share."""
    values = msgspec.to_builtins(space.settings) | {"audit_share": 0.0}
    if name in presets.PRESETS and name != space.settings.preset:
        usual = msgspec.to_builtins(settings.Settings())
        values |= {key: usual[key] for key in ("features", "learner", "adaptation", "strategy", "allocation")}
        values |= presets.preset_values(name, space.settings.analyser, space.settings.language) | {"preset": name}
    elif name not in presets.PRESETS:
        values["strategy"] = name
    values |= {key: value for key, value in changes.items() if value is not None}
    own, encoder = space.settings, space.featuriser.choice
    did_without = own.senses == "wordnet" and not presets.wants_semcor(own.preset, own.learner, encoder)
    if did_without and encoder.for_senses and not space.store.words("source"):
        needed = presets.wants_semcor(values["preset"], values["learner"], encoder)
        values["source"] = "semcor" if needed else own.source
    return settings.checked(values, "simulate")


def figure(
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
