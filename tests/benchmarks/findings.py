"""Sub-corpora and collocates, against gold labels and the clock: python tests/benchmarks/findings.py [PART...]"""

from collections import Counter
from functools import cache
from unittest import mock

import numpy as np
from common import DATA, SCRATCH, main, new_project, percent, row, stopwatch
from timing import text_file
from trust import RUNS, Corpus

from wsd_tui import Project
from wsd_tui.domain import Word
from wsd_tui.engine.question import Request
from wsd_tui.experiments.simulation import ORACLE
from wsd_tui.formats import read
from wsd_tui.lexicography import fields
from wsd_tui.lexicography.collocates import collocates
from wsd_tui.lexicography.subcorpora import compare
from wsd_tui.workspace import Workspace

LABELS = 30


@cache
def prepared(name, most=None):
    """With at most so many uses of a word."""
    taken = Counter()
    records = read([DATA / name / "pool.jsonl"])
    records = [r for r in records if not taken.update([r.item.word]) and taken[r.item.word] <= (most or np.inf)]
    return Corpus(new_project(name), records, DATA / name / "test.jsonl")


def labelled(corpus, word, seed, everything=False):
    """A workspace in which the usual queue has been answered for one word."""
    run = corpus.run(seed)
    if everything:
        run.give([(word, key, "import") for key in corpus.pools[word][0]])
    while run.labels < LABELS and run.answer(Request(ORACLE, 2, word=word)):
        pass
    space = Workspace(run.engine.store, run.engine.settings, featuriser=run.engine.featuriser)
    space.engine, space.queue = run.engine, run.queue
    return space


def one_mix(corpus, seed):
    """One labelling is divided twice: with each sense three times as common in one part as in the other, and alike."""
    store, answers, rng = corpus.setup.engine.store, corpus.setup.answers, np.random.default_rng(seed)
    words = [word for word, (keys, *_) in corpus.pools.items() if len({answers[key] for key in keys}) > 1]
    word = words[seed % len(words)]
    keys, names, space = list(corpus.pools[word][0]), store.names(word), labelled(corpus, word, seed)
    ranks = {label: rank for rank, (label, _) in enumerate(Counter(answers[key] for key in keys).most_common())}
    figures, called = [], []
    for chances in (0.75, 0.25), (0.5, 0.5):
        parts = {key: "ab"[int(rng.random() < chances[ranks[answers[key]] % 2])] for key in keys}
        with mock.patch.object(fields, "value", lambda item, field, parts=parts: parts[item.key]):
            found = compare(space, word, "file")
        called.append(min(found.p.values(), default=1) < 0.05)
        for part in found.parts if chances[0] != 0.5 else ():
            own = [key for key in keys if parts[key] == part.name]
            uses = store.items(word).counts(own)
            for name, each in part.senses.items():
                truth = uses @ [(name in map(names.get, answers[k])) / len(answers[k]) for k in own] / uses.sum()
                held = each.share.low - 1e-6 <= truth <= each.share.high + 1e-6
                figures += [(abs(each.share.estimate - truth), held, each.share.high - each.share.low)] * int(
                    truth >= 0.1
                )
    return figures, called


def subcorpora():
    row("corpus", "mean error", "holds it", "mean width", "unlike parts called different", "like parts")
    for name in ("four-words", "finance"):
        runs = [one_mix(prepared(name, 1000), seed) for seed in range(RUNS)]
        figures, called = np.concatenate([run[0] for run in runs]), np.array([run[1] for run in runs])
        row(name, *map(percent, figures.T), *map(percent, called.T))


def collocations():
    """How many of a sense's first ten are among the first twenty under gold labels: the mean and least of ten runs."""
    corpus = prepared("four-words")
    for word in Word("line", "n"), Word("interest", "n"):
        gold = collocates(labelled(corpus, word, 0, everything=True), word, 20).senses
        runs = [collocates(labelled(corpus, word, seed), word).senses for seed in range(10)]
        keys, names = corpus.pools[word][0], corpus.setup.engine.store.names(word)
        for name, uses in Counter(names[corpus.setup.answers[key][0]] for key in keys).most_common():
            found = [len({each.text for each in run[name]} & {each.text for each in gold[name]}) for run in runs]
            row(
                word,
                name,
                f"{uses / len(keys):.0%}",
                float(np.mean(found)),
                min(found),
                ", ".join(c.text for c in runs[0][name][:5]),
            )


def times():
    """Each in a newly opened project of 50,000 lines whose vectors are on the disk."""
    text, table = text_file(50_000, 1)
    (project := Project.create(SCRATCH / "fifty", senses=table, encoder="fast")).add(text)
    (word,), senses = project.words(), [sense.name for sense in project.all_senses()]
    project.label({"id": item["id"], "sense": senses[n % len(senses)]} for n, item in enumerate(project.next(LABELS)))
    calls = {
        "a first comparison, before encoding": lambda p: p.compare(word, "file", 200),
        "first collocates, likewise": lambda p: p.collocates(word, 10, 400),
        "encoding": lambda p: p.concordance(word, sort="sense"),
        "the concordance by sense": lambda p: p.concordance(word, sort="sense"),
        "the comparison": lambda p: p.compare(word, "file"),
        "the collocates": lambda p: p.collocates(word),
        "the entry": lambda p: p.write_report(SCRATCH / "entry.html", word, "file"),
    }
    for name, call in calls.items():
        with stopwatch() as taken:
            call(Project.open(project.folder))
        row(name, f"{taken[0]:.1f} s")


if __name__ == "__main__":
    main(subcorpora, collocations, times)
