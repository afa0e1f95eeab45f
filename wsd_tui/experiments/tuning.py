"""Searching for a word's best features, and judging the search by nested cross-validation."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from msgspec import Struct

from wsd_tui.domain import Progress, Word
from wsd_tui.engine.engine import Engine
from wsd_tui.experiments import crossval
from wsd_tui.features.rows import Array
from wsd_tui.metrics.intervals import paired_t_test

STEPS = 3
SHORTLIST = 6  # after the first step, only the plugins that looked best in it are tried again
SIGNIFICANT = 0.05

Specs = tuple[str, ...]


class Tuning(Struct, frozen=True):
    word: str
    labels: int
    specs: Specs  # what the search finds on all labels
    untuned: float
    tuned: float  # the search is repeated inside each fold, so this flatters neither side
    p: float  # one-tailed, paired over items
    kept: bool


def tune(engine: Engine, word: Word, start: Specs, offered: Sequence[str], progress: Progress) -> Tuning:
    trainer = lru_cache(16)(lambda specs: engine.new_trainer(word, specs))
    base = trainer(start)
    crossval.check_enough(base)
    labels = [example.label for example in base.training()[0]]

    def merit(specs: Specs, places: Array) -> float:
        """Left-out accuracy, with the probability of the right class to break its many ties."""
        model = trainer(specs).learner.fit(trainer(specs).training()[1][places], [labels[p] for p in places])
        right = np.array([[name in labels[place] for name in model.classes] for place in places])
        left_out = model.left_out()
        hits = right[np.arange(len(places)), left_out.argmax(axis=1)]
        return float(hits.mean() + 0.1 * (left_out * right).sum(axis=1).mean())

    def search(places: Array) -> Specs:
        best, most, candidates = start, merit(start, places), list(offered)
        for step in range(STEPS):
            added = {spec: merit((*best, spec), places) for spec in candidates if spec not in best}
            candidates = sorted(added, key=added.__getitem__, reverse=True)[:SHORTLIST]
            dropped = [tuple(each for each in best if each != spec) for spec in best if len(best) > 1]
            others = [*dropped, *((spec,) for spec in candidates if not step)]
            moves = {(*best, spec): value for spec, value in added.items()} | {s: merit(s, places) for s in others}
            if not moves or moves[choice := max(moves, key=moves.__getitem__)] < most + 0.5 / len(places):
                break
            best, most = choice, moves[choice]
        return best

    untuned: list[bool] = []
    tuned: list[bool] = []
    for done, (train, test) in enumerate(crossval.splits(base)):
        progress(f"Tuning {word}", done, crossval.FOLDS + 1)
        for hits, specs in ((untuned, start), (tuned, search(train))):
            answers = crossval.held_out(trainer(specs), train, test)
            hits += [answer in labels[place] for answer, place in zip(answers, test, strict=True)]
    found, p = search(np.arange(len(labels))), paired_t_test(tuned, untuned)
    kept = p < SIGNIFICANT and set(found) != set(start)
    return Tuning(str(word), len(labels), found, float(np.mean(untuned)), float(np.mean(tuned)), p, kept)
