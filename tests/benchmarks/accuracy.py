"""Accuracy by labels, against the papers' systems and other tools: python tests/benchmarks/accuracy.py [PART...]

There is no audit share, and every label that is given is counted.
"""

import re
from collections import Counter
from functools import cache, partial
from itertools import product
from unittest.mock import patch

import numpy as np
from common import DATA, corpus, main, new_project, percent, row, simulation
from msgspec.structs import replace

from wsd_tui.domain import Record, Word
from wsd_tui.experiments import simulated
from wsd_tui.experiments.simulation import Run, runs
from wsd_tui.features.rows import unit
from wsd_tui.formats import Reading, read
from wsd_tui.metrics.intervals import wilson
from wsd_tui.metrics.scores import calibration_error

SEEDS = 5


def curve(project, setup, preset, rounds, seeds=SEEDS, **changes):
    """The mean accuracy after each round of one label a word."""
    settings = simulated.variant(project.space, preset, **({"allocation": "round-robin"} | changes))
    curves = [[percent(step.hits) for step in run.rounds(rounds)] for run in runs(setup, settings, seeds)]
    return [float(np.mean(each)) for each in zip(*curves, strict=False)]


def with_all(project, setup, preset):
    (step,) = Run(setup, simulated.variant(project.space, preset)).growing([1.0])
    return step.hits


def labels_to(accuracies, goal):
    return next((n for n, accuracy in enumerate(accuracies) if accuracy >= goal), None)


def interval(hits):
    low, high = wilson(sum(hits), len(hits))
    return f"{percent(hits):.1f} ({100 * low:.1f}-{100 * high:.1f})"


def four_words():
    project, setup = corpus("four-words")
    ours = curve(project, setup, "default", 50)
    row("labels a word", 3, 5, 10, 20, 50, "all", "to 90%")
    row(
        "default",
        *(ours[n] for n in (3, 5, 10, 20, 50)),
        percent(with_all(project, setup, "default")),
        labels_to(ours, 90),
    )
    project, setup = corpus("four-words", preset="ims")
    ims = curve(project, setup, "ims", 400, seeds=3)
    row(
        "ims",
        *(ims[n] for n in (3, 5, 10, 20, 50)),
        percent(with_all(project, setup, "ims")),
        labels_to(ims, 90) or f"over 400 ({max(ims):.1f})",
    )


def peer_curve(tool, strategy, words, rounds, seeds=SEEDS):
    """`words` has, for each word, the vectors and the senses of its source, its pool and its test set."""
    from threadpoolctl import threadpool_limits

    hits = np.zeros(rounds + 1)
    with threadpool_limits(1):
        for seed, ((source, known), (pool, answers), (test, truth)) in product(range(seeds), words):
            names = sorted({*known, *answers})
            names += [""] * (2 - len(names))  # margins need two classes
            learner = tool(np.concatenate([pool, source]), len(names), strategy, seed)
            if known:  # a label from the domain counts for ten of the source
                learner.tell(len(pool) + np.arange(len(known)), [*map(names.index, known)], 0.1)
            for step in range(rounds + 1):
                if 0 < step <= len(pool):
                    place = learner.ask()
                    learner.tell([place], [names.index(answers[place])])
                guesses = (names[int(each)] for each in learner.predict(test))
                hits[step] += sum(guess in right for guess, right in zip(guesses, truth, strict=True))
    return (100 * hits / seeds / sum(len(test) for *_, (test, _) in words)).tolist()


def with_vectors(encode, source, pool, test):
    """What `peer_curve` takes. Vectors are centred on their word's pool, and have the length 5."""
    records = [*source, *pool, *test]
    vectors, parts = encode([r.item for r in records]), np.repeat(range(3), [len(source), len(pool), len(test)])
    words = []
    for word in sorted({record.item.word for record in test}):
        places = [np.flatnonzero([r.item.word == word for r in records] & (parts == part)) for part in range(3)]
        own = [5 * unit(vectors[each] - vectors[places[1]].mean(axis=0)) for each in places]
        senses = [[records[p].senses if each is places[2] else records[p].senses[0] for p in each] for each in places]
        words.append(list(zip(own, senses, strict=True)))
    return words


def own_vectors(project):
    return lambda items: project.space.featuriser.rows(items, ["encoder"]).dense


def peers():
    """Both sides choose from the same 1,000 random items of each word."""
    from peers import ActiveMl, SmallText, cached_vectors

    project, rounds = new_project("four-words"), 40
    pool, test = ([*read([DATA / "four-words" / f"{part}.jsonl"])] for part in ("pool", "test"))
    pool = list({record.item.key: record for record in sorted(pool, key=lambda record: record.item.key)}.values())
    unseen, words = {record.item.key for record in test}, sorted({record.item.word for record in pool})
    pool = [r for w in words for r in [r for r in pool if r.item.word == w and r.item.key not in unseen][:1000]]
    curves = {"wsd-tui": curve(project, simulation(project, pool, test), "default", rounds)}
    # The senses of "line" have names such as "phone", which stand in for glosses. The peers have no such hint.
    with patch("wsd_tui.learning.sense_vectors._worded", lambda sense: sense):
        curves["wsd-tui, without names"] = curve(project, simulation(project, pool, test), "default", rounds)
    bert, ours = (with_vectors(encode, [], pool, test) for encode in (cached_vectors, own_vectors(project)))
    for tool, name in (SmallText, "small-text"), (ActiveMl, "scikit-activeml"):
        curves |= {f"{name}, {each}": peer_curve(tool, each, bert, rounds) for each in tool.STRATEGIES}
    curves |= {f"on our vectors, {each}": peer_curve(ActiveMl, each, ours, rounds) for each in ActiveMl.STRATEGIES}
    row("labels a word", 3, 5, 10, 20, 40, "to 90%")
    for name, accuracies in curves.items():
        row(name, *(accuracies[n] for n in (3, 5, 10, 20, 40)), labels_to(accuracies, 90) or "over 40")


def modern_peers():
    """scikit-activeml's margin sampling. On finance it starts from up to 30 uses of each sense in SemCor."""
    from peers import BERT, XLM_R, ActiveMl, cached_vectors

    from wsd_tui.lexicon.semcor import SemCor

    row("labels a word", 0, 1, 2, 5, 10, 20)
    for name, model in {"finance": BERT, "german-words": XLM_R, "german-idioms": XLM_R}.items():
        project, setup = corpus(name)
        reading = Reading(project.settings.language)
        pool, test = ([*read([DATA / name / f"{part}.jsonl"], reading)] for part in ("pool", "test"))
        words, taken = sorted({record.item.word for record in pool}) if name == "finance" else [], Counter()
        source = [
            r
            for word in words
            for r in SemCor().examples(word)
            if not taken.update(r.senses[:1]) and taken[r.senses[0]] <= 30
        ]
        curves = {"wsd-tui": curve(project, setup, "default", 20, seeds=3)}
        for kind, encode in {model: partial(cached_vectors, name=model), "our vectors": own_vectors(project)}.items():
            curves[f"on {kind}"] = peer_curve(ActiveMl, "margin", with_vectors(encode, source, pool, test), 20, seeds=3)
        for tool, accuracies in curves.items():
            row(f"{name}, {tool}", *(accuracies[min(n, len(accuracies) - 1)] for n in (0, 1, 2, 5, 10, 20)))


def acronyms():
    project, setup = corpus("acronyms")
    row("acronyms, labels a word", 0, 1, 2, 5, 10, "calibration error with none")
    accuracies = curve(project, setup, "default", 10)
    error = calibration(Run(setup, simulated.variant(project.space, "default")))
    row("default", *(accuracies[n] for n in (0, 1, 2, 5, 10)), f"{error:.3f}")


def finance():
    project, setup = corpus("finance")
    words, shown = len(setup.engine.store.words()), (0, 1, 2, 3, 5, 10)
    row(f"labels a word ({words} words; commonest sense {100 * setup.baseline():.1f})", *shown, "all")
    curves = {
        "default": curve(project, setup, "default", 10, allocation="errors"),
        "default, round robin": curve(project, setup, "default", 10),
        "ims": curve(project, setup, "ims", 10),
    }
    for name, accuracies in curves.items():
        row(name, *(accuracies[n] for n in shown), percent(with_all(project, setup, name.partition(",")[0])))
    settings, fine = simulated.variant(project.space, "default"), []
    errors = {0: [], 10: []}
    for run in runs(setup, settings, SEEDS):
        errors[0].append(calibration(run))
        fine.append([percent(run.step().hits)])
        for _ in range(3 * words):
            run.spend(run.labels + 1)
            fine[-1].append(percent(run.step().hits))
        run.spend(10 * words)
        errors[10].append(calibration(run))
    mean, goal = np.mean(fine, axis=0), curves["ims"][10]
    print(f"To the {goal:.1f} of ims with {10 * words} labels, the default needs {labels_to(mean, goal)} in all.")
    print(f"Label by label, the mean starts at {mean[0]:.2f} and is never below {mean[1:].min():.2f}.")
    print("Calibration error:", {f"{n} a word": round(float(np.mean(each)), 3) for n, each in errors.items()})


def calibration(run):
    guesses = run.engine.predict([item for item, _ in run.setup.test])
    return calibration_error([guess.confidence for guess in guesses], run.step().hits.tolist())


def all_words():
    row("ALL", "F1", "first sense", "calibration error")
    for preset in ("ims", "default"):
        found = new_project(preset=preset).evaluate(DATA / "all-words" / "ALL.data.xml")
        row(
            preset,
            f"{100 * found.accuracy:.1f} (n={found.n})",
            100 * found.baselines["first sense"],
            f"{found.calibration_error:.3f}",
        )


def coarse():
    folder = DATA / "coarse-all-words"
    row("coarse-all-words", "accuracy", "first sense")
    for preset in ("ims", "default"):
        project = new_project(senses=folder / "sense_clusters-21.senses", preset=preset)
        found = project.evaluate(folder / "eng-coarse-all-words.xml", key=folder / "dataset21.test.key")
        row(preset, f"{100 * found.accuracy:.1f} (n={found.n})", 100 * found.baselines["first sense"])


def senseval3():
    folder = DATA / "senseval3"
    row("senseval3, labels a word", 0, 5, 10, "all")
    for preset in ("ims", "default"):
        project = new_project(senses=folder / "EnglishLS.dictionary.xml", preset=preset)
        setup = simulation(project, folder / "train", folder / "EnglishLS.test", skip_bad=True)
        accuracies = curve(project, setup, preset, 10, seeds=1)
        row(
            f"{preset} (n={len(setup.test)})",
            *(accuracies[n] for n in (0, 5, 10)),
            percent(with_all(project, setup, preset)),
        )


def ontonotes():
    folder = DATA / "ontonotes-wsj"
    project = new_project(senses=folder / "sense-inventories")
    records = [r for r in read([folder / "english-lexical-sample.test.xml"]) if isinstance(r, Record)]
    section = {r.item.id: found[1] for r in records if (found := re.search(r"wsj/(\d\d)/", r.item.id))}
    pool, test = (
        [r for r in records if r.item.id in section and (section[r.item.id] == "23") == last] for last in (False, True)
    )
    setup = simulation(project, pool, test, skip_bad=True)
    print(
        f"{len(setup.answers)} in the pool, {len(setup.test)} in the test; commonest sense {100 * setup.baseline():.1f}"
    )
    for preset in ("ims", "default"):
        options = {"preset": preset, "seeds": 3}
        row(f"{preset}, share of the pool", "5%", "10%", "20%", "50%", "all")
        for each in simulated.figure(project.space, setup, paper_figure=1, **options).curves:
            marked = (f"{100 * p.accuracy:.1f}{'*' * (p.p is not None and p.p < 0.01)}" for p in each.points)
            row(each.name, *(cell for n, cell in enumerate(marked) if n in (0, 1, 2, 5, 10)))
        row(f"{preset}, rounds (labels)", 0, 1, 3, 10, 35)
        for each in simulated.figure(project.space, setup, paper_figure=3, **options).curves:
            points = (each.points[min(n, len(each.points) - 1)] for n in (0, 1, 3, 10, 35))
            row(each.name, *(f"{100 * p.accuracy:.1f} ({p.labels})" for p in points))
    last = [list(run.budget(150))[-1] for run in runs(setup, simulated.variant(project.space, "default"), SEEDS)]
    print(f"The default with 150 labels in all: {np.mean([percent(step.hits) for step in last]):.1f}")


@cache
def german_model():
    import os

    folder = os.environ.get("WSD_TUI_TEST_SPACY_MODELS")
    return f"spacy:{folder}/de_core_news_sm" if folder else "spacy:de_core_news_sm"


def german():
    row("labels a word", 0, 5, 10, "all")
    for name in ("german-words", "german-idioms"):
        for preset, options in {"default": {}, "majo": {"analyser": german_model()}}.items():
            project, setup = corpus(name, preset=preset, **options)
            accuracies = curve(project, setup, preset, 10)
            accuracies += accuracies[-1:] * 10  # MaJo's loop may end sooner
            n = len(setup.test)
            low, high = wilson(accuracies[10] * n / 100, n)
            ten = f"{accuracies[10]:.1f} ({100 * low:.1f}-{100 * high:.1f})"
            row(
                f"{name}, {preset} (n={n})",
                accuracies[0],
                accuracies[5],
                ten,
                interval(with_all(project, setup, preset)),
            )


def features():
    """The feature table on 300 labels a word at most, and what `tune` does to the test set."""
    for name, analyser in {
        "four-words": german_model().replace("de_core_news", "en_core_web"),
        "german-idioms": german_model(),
    }.items():
        records = sorted(read([DATA / name / "pool.jsonl"]), key=lambda record: record.item.key)
        taken = Counter()
        pool = [r for r in records if not taken.update([r.item.word]) and taken[r.item.word] <= 300]
        tables, changes = {}, {}
        for preset in ("majo", "default"):
            project = new_project(name, analyser=analyser, preset=preset)
            project.add(pool)
            words, scores = project.store.words(), Counter()
            for word, count in words.items():
                for each in project.workbench.feature_table(word):
                    scores[each.name] += 100 * each.accuracy * count / sum(words.values())
            before = project.evaluate(DATA / name / "test.jsonl").accuracy
            kept = sum(project.workbench.tune(word).kept for word in words)
            after = project.evaluate(DATA / name / "test.jsonl").accuracy
            tables[preset], changes[preset] = (
                scores,
                f"{100 * before:.1f} to {100 * after:.1f}, {kept} of {len(words)} words changed",
            )
        row(name, "MaxEnt", "default learner")
        for spec, accuracy in tables["default"].items():
            row(spec, tables["majo"].get(spec, "-"), accuracy)
        print("tune, on the test set:", changes)


def new_senses():
    """One sense of "line" is cut to 1% of the pool and left out of the inventory; 30 labels of the others."""

    word = Word("line", "n")
    records = [record for record in read([DATA / "four-words" / "pool.jsonl"]) if record.item.word == word]
    needed, by_chance = [], []
    for rare in sorted({record.senses[0] for record in records}):
        for seed in range(SEEDS):
            usual = [record for record in records if record.senses[0] != rare]
            own = [record for record in records if record.senses[0] == rare]
            few = [own[n] for n in np.random.default_rng(seed).permutation(len(own))[: len(usual) // 99]]
            project = new_project(senses="none", seed=seed, audit_share=0)
            answers = {record.item.id: record.senses[0] for record in usual}
            project.add([replace(record, senses=()) for record in usual + few])
            for _ in range(30):  # the new sense has not been met yet
                project.label(asked := next(r["id"] for r in project.next(8) if r["id"] in answers), answers[asked])
            lines, keys = (
                project.concordance(word, sort="novel").lines,
                {r.item.key for r in few},
            )
            needed.append(next(n for n, line in enumerate(lines, 1) if line.key in keys))
            by_chance.append((len(lines) + 1) / (len(keys) + 1))
    print(
        f"Lines read until the new sense: {np.mean(needed):.1f}, at random {np.mean(by_chance):.1f}: "
        f"{np.mean(by_chance) / np.mean(needed):.1f}x"
    )


if __name__ == "__main__":
    main(
        four_words,
        peers,
        modern_peers,
        finance,
        acronyms,
        all_words,
        coarse,
        senseval3,
        ontonotes,
        german,
        features,
        new_senses,
    )
