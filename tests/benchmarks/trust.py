"""Whether the dashboard tells the truth: python tests/benchmarks/trust.py [PART...]"""

import multiprocessing
import os
from functools import cache

import numpy as np
from common import DATA, corpus, main, new_project, percent, row, simulation
from msgspec.structs import replace

from wsd_tui.engine.checks import doubted
from wsd_tui.engine.predicting import best_classes
from wsd_tui.engine.question import Request
from wsd_tui.engine.report import Reporter
from wsd_tui.engine.summary import estimate, honest_predictions
from wsd_tui.experiments.simulation import ORACLE, Run, Setup, runs
from wsd_tui.metrics.intervals import wilson

CORPORA = ("four-words", "finance", "german-idioms")
RUNS = int(os.environ.get("RUNS", 1000))
BUDGETS, BATCH = (100, 150, 200), 50


@cache
def prepared(name):
    """A corpus with each word's pool as rows, and its learner, which needs no labels and so serves every run."""
    project, setup = corpus(name)
    pools = {}
    for word in setup.engine.store.words():
        items, trainer = setup.engine.store.items(word), setup.engine.new_trainer(word)
        keys = list(items)
        pools[word] = keys, trainer.rows(items.get(keys)), items.counts(keys), trainer.learner
    return project.settings, setup, pools


def one_run(job):
    """For each budget: the truth, the estimate, its interval and n, and cross-validation on the labels."""
    settings, setup, pools = prepared(job[0])
    run, results = Run(setup, replace(settings, seed=job[1])), []
    for word, (*_, learner) in pools.items():
        run.engine.trainer(word).learner = learner
    for budget in BUDGETS:
        while run.labels < budget:
            run.answer(Request(ORACLE, BATCH))
        right, left_out = 0, {}
        for word, (keys, rows, counts, _) in pools.items():
            trainer, labelled = run.engine.trainer(word), list(run.engine.store.labels(word))
            own = dict(zip(labelled, honest_predictions(trainer, labelled), strict=True))
            answers = zip(keys, best_classes(trainer.model(), trainer.model().probabilities(rows)), strict=True)
            right += counts @ [own.get(key, answer) in setup.answers[key] for key, answer in answers]
            left_out |= {key: answer in setup.answers[key] for key, answer in own.items()}
        sample = run.queue.audit.sample()[0]
        found = estimate(sum(left_out[key] for _, key in sample), len(sample))
        if job[1] == 0:  # this is the dashboard's figure, without the cost of the rest of it
            assert found == Reporter(run.engine, run.queue.audit).status().accuracy
        truth = right / sum(counts.sum() for _, _, counts, _ in pools.values())
        results.append((truth, found.estimate, found.low, found.high, found.n, np.mean([*left_out.values()])))
    return results


def intervals():
    row(
        "corpus", "labels", "audit n", "truth", "holds it", "mean error", "width / Wilson's", "cross-validation's error"
    )
    for name in CORPORA:
        prepared(name)
        with multiprocessing.get_context("spawn").Pool() as processes:
            results = np.array(processes.map(one_run, [(name, seed) for seed in range(RUNS)], chunksize=10), float)
        for budget, (truth, found, low, high, n, chosen) in zip(BUDGETS, results.transpose(1, 2, 0), strict=True):
            wilsons = np.array([np.diff(wilson(p * size, size))[0] for p, size in zip(found, n, strict=True)])
            covered = percent((low <= truth) & (truth <= high))
            widest = f"{np.max((high - low) / wilsons):.2f}"
            row(
                name,
                budget,
                float(n.mean()),
                percent(truth),
                covered,
                percent(found - truth),
                widest,
                percent(chosen - truth),
            )


def stopping():
    """The usual queue, audit share included, until the overall advice is to stop."""
    row("corpus", "pool", "labels when advised", "share of the pool", "accuracy then", "with all labels")
    for name in CORPORA:
        settings, setup, _ = prepared(name)
        if os.environ.get("POOL_ONLY"):  # for choosing the rule without a look at the test set
            setup = held_out(name)
        ends = []
        for run in runs(setup, settings, 5):
            reporter = Reporter(run.engine, run.queue.audit)
            while run.answer(Request(ORACLE, 10)) and not reporter.status().advice.stop:
                pass
            ends.append((run.labels, percent(run.step().hits)))
        (everything,) = Run(setup, settings).growing([1.0])
        labels, accuracy = np.mean(ends, axis=0).tolist()
        row(
            name,
            everything.labels,
            round(labels),
            f"{labels / everything.labels:.0%}",
            accuracy,
            percent(everything.hits),
        )


def held_out(name):
    project = new_project(name)
    return simulation(project, DATA / name / "pool.jsonl", None)


def checks():
    row("corpus", "flips in the first 10% of the queue")
    for name in CORPORA:
        settings, setup, pools = prepared(name)
        found = []
        for seed in range(3):
            rng, answers, flipped = np.random.default_rng(seed), dict(setup.answers), set()
            uses = [(word, key) for word, (keys, *_) in pools.items() for key in keys]
            for word, key in (uses[n] for n in rng.permutation(len(uses))[: len(uses) // 20]):
                others = [sense.id for sense in setup.engine.store.senses(word) if sense.id not in answers[key]]
                answers[key] = (others[rng.integers(len(others))],)
                flipped.add(key)
            run = Run(Setup(setup.engine, answers, setup.test), settings)
            run.give([(word, key, "model") for word, key in uses])
            queue = doubted(run.engine, list(pools), ORACLE)
            found.append(sum(next(queue).item.key in flipped for _ in range(len(uses) // 10)) / len(flipped))
        row(name, percent(found))


if __name__ == "__main__":
    main(intervals, stopping, checks)
