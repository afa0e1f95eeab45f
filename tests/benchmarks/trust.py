"""Whether the dashboard tells the truth: python tests/benchmarks/trust.py [PART...]

RUNS sets the number of simulated annotators, and CORPORA a comma-separated choice of corpora.
"""

import multiprocessing
import os
from collections import defaultdict
from copy import copy
from functools import cache

import numpy as np
from common import DATA, main, new_project, percent, row, simulation
from msgspec.structs import replace

from wsd_tui.domain import Judgement, parted
from wsd_tui.engine import frequencies
from wsd_tui.engine.advice import advice
from wsd_tui.engine.forecast import forecast
from wsd_tui.engine.predicting import best_classes, honest_predictions
from wsd_tui.engine.question import Request
from wsd_tui.engine.report import Reporter
from wsd_tui.engine.status import WordFacts
from wsd_tui.engine.stopping import unrest
from wsd_tui.engine.summary import outlook
from wsd_tui.experiments.simulation import ORACLE, Run, Setup
from wsd_tui.formats import Reading, read
from wsd_tui.metrics.frequencies import shares
from wsd_tui.metrics.intervals import wilson
from wsd_tui.store.events import Judge

SINGLE, SINGLE_USES = "single words", 150
CORPORA = os.environ.get("CORPORA", f"four-words,finance,acronyms,german-idioms,{SINGLE}").split(",")
RUNS = int(os.environ.get("RUNS", 1000))
BUDGETS = (25, 50, 100, 200, 400)


class Corpus:
    """A pool with its rows and learners, which need no labels and so serve every run."""

    def __init__(self, project, records, test):
        self.settings, self.setup = project.settings, simulation(project, records, test)
        self.pools, self.learners = {}, {}
        for word in self.setup.engine.store.words():
            items = self.setup.engine.store.items(word)
            keys = list(items)
            places = {key: place for place, key in enumerate(keys)}
            self.pools[word] = places, self.setup.engine.new_trainer(word).rows(items.get(keys)), items.counts(keys)

    def run(self, seed, answers=None, **settings):
        setup = Setup(self.setup.engine, answers or self.setup.answers, self.setup.test)
        run = Run(setup, replace(self.settings, seed=seed, **settings))
        make = run.engine.new_trainer

        def quickly(word, specs=(), trust=None):
            trainer, (places, rows, _) = make(word, specs, trust), self.pools[word]
            if (word, trainer.trust) not in self.learners:
                self.learners[word, trainer.trust] = trainer.learner
            trainer.learner = copy(self.learners[word, trainer.trust])
            trainer.rows = lambda items: rows[[places[item.key] for item in items]]
            return trainer

        run.engine.new_trainer, run.engine._trust._trainer = quickly, lambda word: quickly(word, trust=1.0)
        return run

    def truth(self, run):
        """The model's accuracy over the ambiguous words, with each labelled item predicted without its label."""
        right = total = 0
        for word in run.queue.audit.words():
            (keys, rows, counts), trainer = self.pools[word], run.engine.trainer(word)
            labelled = list(run.engine.store.labels(word))
            own = dict(zip(labelled, honest_predictions(trainer, labelled), strict=True))
            answers = zip(keys, best_classes(trainer.model(), trainer.model().probabilities(rows)), strict=True)
            right += counts @ [own.get(key, answer) in self.setup.answers[key] for key, answer in answers]
            total += counts.sum()
        return right / total


@cache
def prepared(name, encoder=None):
    """One corpus, or for SINGLE one for each word that has enough uses."""
    found = []
    for source in ("four-words", "german-idioms") if name == SINGLE else [name]:
        language = "de" if source.startswith("german") else "en"
        project = new_project(source, encoder=encoder if language == "en" else None)
        records = list(read([DATA / source / "pool.jsonl"], Reading(language)))
        by_word = defaultdict(list)
        for record in records:
            by_word[record.item.word].append(record)
        parts = [own[:SINGLE_USES] for own in by_word.values() if len(own) >= SINGLE_USES][:4]
        found += [
            Corpus(project, part, DATA / source / "test.jsonl") for part in (parts if name == SINGLE else [records])
        ]
    return found


def corpus_for(name, seed, encoder=None):
    return prepared(name, encoder)[seed % len(prepared(name, encoder))]


def in_parallel(function, name, runs, encoders=(None,)):
    for encoder in encoders:
        prepared(name, encoder)  # so that the vectors are made once
    with multiprocessing.get_context("spawn").Pool() as processes:
        return processes.map(function, [(name, seed) for seed in range(runs)], chunksize=5)


def step(run, batch):
    """Small pools are labelled in fifths of a batch."""
    small = sum(run.engine.store.words().values()) <= SINGLE_USES
    return run.answer(Request(ORACLE, batch // 5 if small else batch))


def advised_to_stop(run):
    """The dashboard's advice, without the cost of the rest of it."""
    store, tally = run.engine.store, run.queue.gauge.tally()
    if not tally.is_within(run.engine.settings.precision):
        return False
    sizes = {word: (len(store.items(word)), len(store.labels(word))) for word in run.queue.audit.words()}
    words = {w: WordFacts(str(w), *size, "done" if size[0] == size[1] else "learning") for w, size in sizes.items()}
    return advice(run.queue, words, {word: unrest(run.engine, word) for word in words}, tally.estimate()).stop


def one_run(job):
    """By moment: the labels, the truth, the estimate with its interval and n, and the forecast."""
    corpus = corpus_for(*job)
    run, moments = corpus.run(job[1]), {}

    def now():
        found, audit = run.queue.gauge.tally().estimate(), run.queue.audit
        outlooks = (outlook(run.engine, w, [key for _, key in audit.sample(w)[0]]) for w in audit.words())
        expected = forecast(outlooks) if job[1] < 100 else np.nan
        if job[1] == 0:
            status = Reporter(run.queue).status(unlabelled=100)
            assert (found, round(expected, 6)) == (status.accuracy, round(status.forecast, 6))
        return run.labels, corpus.truth(run), found.estimate, found.low, found.high, found.n, expected

    while ("stop" not in moments or run.labels < BUDGETS[-1]) and step(run, 25 * (1 + (run.labels >= 200))):
        if run.labels in BUDGETS:
            moments[run.labels] = now()
        if "±5" not in moments and run.queue.gauge.tally().is_within(0.05):
            moments["±5"] = moments.get(run.labels) or now()
        if "stop" not in moments and advised_to_stop(run):
            moments["stop"] = moments.get(run.labels) or now()
    return moments


def intervals():
    row("corpus", "moment", "labels", "audit n", "truth", "holds it", "mean error", "forecast's error")
    for name in CORPORA:
        results = in_parallel(one_run, name, RUNS)
        for moment in (*BUDGETS, "±5", "stop"):
            reached = [each[moment] for each in results if moment in each]
            if reached:
                labels, truth, found, low, high, n, expected = np.array(reached, float).T
                held = percent((low - 1e-9 <= truth) & (truth <= high + 1e-9))
                errors = percent(found - truth), 100 * float(np.nanmean(np.abs(expected - truth)))
                row(name, moment, round(labels.mean()), round(n.mean()), percent(truth), held, *errors)


def one_race(job):
    """Labels to an interval of ±5 points now and as version 0.1.0 measured, and both models at the smaller number."""
    now, before = corpus_for(*job), corpus_for(*job, "fast")
    run, old = now.run(job[1]), before.run(job[1], audit_share=0.15)
    while not run.queue.gauge.tally().is_within(0.05):
        step(run, 5)
    while old.labels < run.labels:
        old.answer(Request(ORACLE, min(5, run.labels - old.labels)))
    models = now.truth(run), before.truth(old)
    while np.diff(wilson(*old.queue.gauge.tally()[:2]))[0] > 0.1 and step(old, 10):
        pass
    return run.labels, old.labels, *models


def labels_to_trust():
    row("corpus", "labels to ±5", "0.1.0", "ratio", "accuracy then", "0.1.0 with as many labels")
    for name in CORPORA:
        labels, before, model, old = np.mean(in_parallel(one_race, name, min(RUNS, 40), (None, "fast")), axis=0)
        row(name, round(labels), round(before), f"{labels / before:.0%}", 100 * float(model), 100 * float(old))


def one_count(job):
    """Each sense's frequency after 50 audit items of one word: if it is held, and the width now and by Wilson."""
    (corpus,) = prepared(job[0])
    words = [
        word
        for word, (keys, *_) in corpus.pools.items()
        if len(keys) >= 60 and corpus.setup.engine.store.senses(word)[1:]
    ]
    run, word = corpus.run(job[1]), words[job[1] % len(words)]
    while len(sample := run.queue.audit.sample(word)[0]) < 50:
        mode = "audit" if run.labels >= 30 else "model"
        run.answer(Request(ORACLE, 10 if run.labels < 30 else -(-(50 - len(sample)) // 2), word=word, mode=mode))
    classes, evidence = (
        run.engine.trainer(word).model().classes,
        frequencies.evidence(run.engine, run.queue.audit, word),
    )
    listed, (keys, _, counts), labels = (
        frequencies.listed(classes, evidence),
        corpus.pools[word],
        run.engine.store.labels(word),
    )
    found, results = shares(evidence, listed), []
    for each, low, high in zip(np.array(classes)[listed], found.low, found.high, strict=True):
        truth = (
            counts
            @ [(each in corpus.setup.answers[key]) / len(corpus.setup.answers[key]) for key in keys]
            / counts.sum()
        )
        known = evidence.known[classes.index(each)] / counts.sum()
        old = wilson(sum(each in labels[key] for _, key in sample), len(sample))
        old = np.clip(old, known, known + evidence.unlabelled / counts.sum())
        results.append((low - 1e-6 <= truth <= high + 1e-6, high - low, old[1] - old[0], truth))
    return results


def sense_frequencies():
    row("corpus", "holds it", "for shares of 10% or more", "mean width", "0.1.0", "ratio")
    for name in ("four-words", "finance", "german-idioms"):
        held, width, old, truth = np.concatenate(in_parallel(one_count, name, RUNS)).T
        row(
            name,
            percent(held),
            percent(held[truth >= 0.1]),
            percent(width),
            percent(old),
            f"{width.sum() / old.sum():.2f}",
        )


def spoilt(corpus, share, systematic, rng):
    """The pool's answers, with some wrong: at random, or so that words have one sense always taken for another."""
    store, answers = corpus.setup.engine.store, dict(corpus.setup.answers)
    for word, (keys, *_) in corpus.pools.items():
        senses = [sense.id for sense in store.senses(word)]
        common = sorted(senses, key=lambda sense: -sum(sense in answers[key] for key in keys))
        for key in keys if senses[1:] else ():
            others = [sense for sense in senses if sense not in answers[key]]
            if systematic and answers[key] == (common[1],):
                answers[key] = (common[0],)
            elif others and not systematic and rng.random() < share:
                answers[key] = (others[rng.integers(len(others))],)
    return answers


def one_check(job):
    """Of the first 100 checks, each answered rightly, how many find an error."""
    (corpus,), found = prepared(job[0]), []
    for systematic in (False, True):
        run, given = corpus.run(job[1]), spoilt(corpus, 0.25, systematic, np.random.default_rng(job[1]))
        said = (
            (w, Judgement(k, *parted(given[k]), annotator="m", machine=True))
            for w, (ks, *_) in corpus.pools.items()
            for k in ks
        )
        run.engine.store.record([Judge(word=word, judgement=judgement) for word, judgement in said], "m")
        errors, before = 0, corpus.truth(run)
        for _ in range(10):
            items = [question.item for question in run.queue.next(Request(ORACLE, 10, mode="check"))]
            errors += sum(given[item.key] != corpus.setup.answers[item.key] for item in items)
            run.give([(item.word, item.key, "check") for item in items])
        wrong = np.mean([given[key] != label for key, label in corpus.setup.answers.items()])
        found += [100 * wrong, errors, 100 * before]
    return found


def machine_checks():
    row(
        "corpus",
        *(f"{kind}: {what}" for kind in ("random", "systematic") for what in ("wrong", "errors in 100", "model")),
    )
    for name in CORPORA[:4]:
        row(name, *np.mean(in_parallel(one_check, name, 4), axis=0).tolist())


def checks():
    row("corpus", "a person's slips in the first 10% of the queue")
    for name in CORPORA[:4]:
        (corpus,), found = prepared(name), []
        for seed in range(3):
            given = spoilt(corpus, 0.05, False, np.random.default_rng(seed))
            run, uses = (
                corpus.run(seed, given),
                [(w, key, "model") for w, (keys, *_) in corpus.pools.items() for key in keys],
            )
            run.give(uses)
            slips = {key for key, label in corpus.setup.answers.items() if given[key] != label}
            queue = run.queue.next(Request(ORACLE, len(uses) // 10, mode="check"))
            found.append(sum(question.item.key in slips for question in queue) / len(slips))
        row(name, percent(found))


if __name__ == "__main__":
    main(intervals, labels_to_trust, sense_frequencies, machine_checks, checks)
