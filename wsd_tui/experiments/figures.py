"""Learning curves over several seeds, among them the two figures of Zhong, Ng and Chan (2008)."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from wsd_tui.domain import Progress
from wsd_tui.experiments.simulation import Run, Setup, Step, runs
from wsd_tui.features.rows import Array
from wsd_tui.metrics.intervals import paired_t_test
from wsd_tui.settings import Settings

SHARES = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


class CurvePoint(Struct, frozen=True):
    step: int
    labels: int
    accuracy: float  # the mean over seeds
    deviation: float
    p: float | None  # that its rival is no better here, by a one-tailed t-test paired over test items


class Curve(Struct, frozen=True):
    name: str
    rival: str  # the curve that it is tested against, if any
    points: list[CurvePoint]


class Figure(Struct, frozen=True):
    title: str
    seeds: int
    test_items: int
    baseline: float  # each word's commonest sense
    curves: list[Curve]


class Trial(NamedTuple):
    settings: Settings
    steps: Callable[[Run], Iterator[Step]]
    rival: str = ""


def figure(title: str, setup: Setup, trials: Mapping[str, Trial], seeds: int, progress: Progress) -> Figure:
    hits: dict[str, list[Array]] = {}  # for each step, a row for each seed
    curves = []
    for name, trial in trials.items():
        results: list[list[Step]] = []
        for run in runs(setup, trial.settings, seeds):
            progress("Simulating", len(hits) * seeds + len(results), len(trials) * seeds)
            results.append(list(trial.steps(run)))
        steps = list(zip(*results, strict=False))
        hits[name] = [np.array([each.hits for each in step]) for step in steps]
        rival = hits.get(trial.rival, [])
        points = [
            CurvePoint(
                n,
                round(np.mean([each.labels for each in steps[n]])),
                float(own.mean()),
                float(own.mean(axis=1).std()),
                paired_t_test(rival[n].mean(axis=0).tolist(), own.mean(axis=0).tolist()) if n < len(rival) else None,
            )
            for n, own in enumerate(hits[name])
        ]
        curves.append(Curve(name, trial.rival, points))
    return Figure(title, seeds, len(setup.test), setup.baseline(), curves)


def adaptation_trials(settings: Settings) -> dict[str, Trial]:
    """The paper's figure 1. The default learner has one way to use a source, so it has no third curve."""
    steps = partial(Run.growing, shares=SHARES)
    best = "source as prior" if settings.learner == "default" else "AUGMENT"
    trials = {
        best: Trial(replace(settings, adaptation="augment"), steps),
        "in-domain only": Trial(replace(settings, adaptation="target"), steps, best),
    }
    if settings.learner != "default":
        trials["source + in-domain"] = Trial(replace(settings, adaptation="concatenate"), steps, best)
    return trials


def learning_trials(
    variants: Mapping[str, Settings], tops: Sequence[int | None], rounds: int, labels: int | None, control: bool
) -> dict[str, Trial]:
    """A curve for each variant and each number of words; with several numbers, the paper's figure 3."""
    trials: dict[str, Trial] = {}
    for name, settings in variants.items():
        for top in tops:
            steps = (
                partial(Run.budget, labels=labels, top=top) if labels else partial(Run.rounds, rounds=rounds, top=top)
            )
            suffix = f", top {top}" if top else ""
            first = next(iter(variants)) + suffix
            trials[name + suffix] = Trial(settings, steps, first if name + suffix != first else "")
            if control and top == tops[-1] and name + suffix == first and settings.strategy != "random":
                chance = replace(settings, strategy="random", allocation="round-robin")
                trials["random" + suffix] = Trial(chance, steps, first)
    return trials
