"""Fit the weights that wsd_tui/learning/blend.py has for an encoder: python tests/tools/fit_blend.py [auto|fast]

It needs the public corpora of the benchmarks, and reads only their pools. A quarter of each is held out, the rest is
annotated in simulation, and the weights are those under which the held-out senses are likeliest. Each corpus counts
the same, and so does each number of labels. Copy the result into blend.py, and run it again until it stays.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))

from common import DATA, new_project, simulation

from wsd_tui.engine.question import Request
from wsd_tui.experiments import simulated
from wsd_tui.experiments.evaluation import gold_rows
from wsd_tui.experiments.simulation import ORACLE, runs
from wsd_tui.formats import read
from wsd_tui.learning.base import shares
from wsd_tui.learning.blend import Blend, Schedule

ROUNDS = (1, 2, 3, 5, 8, 12, 20)


def setups(encoder):
    for name in ("finance", "acronyms", "four-words"):
        project = new_project(name, encoder=encoder)
        pool = sorted(read([DATA / name / "pool.jsonl"]), key=lambda record: record.item.key)[:3000]
        yield name, project, simulation(project, pool, None), 6 if name == "four-words" else 1
    project = new_project(senses=DATA / "senseval3" / "EnglishLS.dictionary.xml", encoder=encoder)
    yield "senseval3", project, simulation(project, DATA / "senseval3" / "train", None, skip_bad=True), 1


def observed(run):
    """After some rounds, for each word: its labels, the terms of its blend on the held-out items, and their senses."""
    tests = list(gold_rows(run.engine, run.setup.test, keep=True))
    for done in range(1, ROUNDS[-1] + 1):
        run.answer(Request(ORACLE, per_word=1))
        for word, places, rows in tests if done in ROUNDS else ():
            trainer = run.engine.trainer(word)
            model, size, points = trainer.model(), len(trainer.senses), trainer.learner.space.embed(rows)
            right = shares([run.setup.test[place][1] for place in places], model.classes)[:, :size] > 0
            if model.label_count and size > 1:
                scores, correction = model.prior.scores(rows), model.correction.scores(points, points.scales)
                terms = scores[:, :size], model.prior.expected(scores), correction[:, :size], model.counts[:size]
                yield done, model.label_count, terms, right


def schedule_of(values):
    return Schedule(Blend(*values[:4]), Blend(*values[4:]))


def loss(values, corpora):
    schedule, total = schedule_of(values), 0.0
    for found in corpora.values():
        likelihoods = [(schedule.after(n).probabilities(*terms) * right).sum(axis=1) for _, n, terms, right in found]
        total -= np.log(np.concatenate(likelihoods) + 1e-3).mean()
    return total


if __name__ == "__main__":
    corpora = {
        name: [
            each
            for run in runs(setup, simulated.variant(project.space, "default", allocation="round-robin"), seeds)
            for each in observed(run)
        ]
        for name, project, setup, seeds in setups(sys.argv[1] if sys.argv[1:] else "auto")
    }
    start = [1.0, 0.0, 6.0, 0.2] * 2
    best = minimize(loss, start, (corpora,), "L-BFGS-B", options={"maxiter": 30, "ftol": 1e-5}).x.round(2).tolist()
    print(schedule_of(best))
    for name, found in corpora.items():
        hits = {done: [] for done in ROUNDS}
        for done, labels, terms, right in found:
            guesses = schedule_of(best).after(labels).probabilities(*terms).argmax(axis=1)
            hits[done] += right[np.arange(len(right)), guesses].tolist()
        print(name, *(f"{done}: {100 * np.mean(each):.1f}" for done, each in hits.items()))
