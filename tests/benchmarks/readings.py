"""The right word and part of speech in raw text, with no labels: python tests/benchmarks/readings.py [PART...]"""

from collections import defaultdict

import treebanks
from common import DATA, SCRATCH, main, new_project, percent, row
from sklearn.metrics import roc_auc_score

from wsd_tui import Tagger
from wsd_tui.domain import Passage
from wsd_tui.engine.predicting import Tagging, verdicts
from wsd_tui.engine.trainer import Trainer
from wsd_tui.formats import read
from wsd_tui.store.events import Retire


def word_classes(languages=treebanks.LANGUAGES):
    """A table has one part of speech of every form that the treebank has as a noun and as a verb."""
    row("language", "table", "true uses", "tagged", "other uses", "null")
    for language in languages:
        sentences, by_form = treebanks.sentences(language), defaultdict(set)
        for sentence in sentences:
            for use in sentence.uses:
                by_form[sentence.text[use.start : use.end].lower()].add(use.word)
        shared = {form: words for form, words in by_form.items() if len({word.pos for word in words}) > 1}
        for pos, name in ("n", "nouns"), ("v", "verbs"):
            lemmas = sorted({w.lemma for words in shared.values() for w in words if w.pos == pos and w.lemma.isalpha()})
            table = SCRATCH / "senses.csv"
            table.write_text("lemma,pos,sense\n" + "".join(f"{lemma},{pos},{n}\n" for lemma in lemmas for n in "ab"))
            rows = new_project(language=language, senses=table).tag([Passage(each.text) for each in sentences])
            tagged = {(r["text"], *r["spans"][0]) for r in rows if r["predicted"]}
            own, others = [], []
            for sentence in sentences:
                for use in sentence.uses:
                    if sentence.text[use.start : use.end].lower() in shared:
                        (own if use.word.pos == pos else others).append((sentence.text, use.start, use.end) in tagged)
            row(language, name, len(own), percent(own), len(others), 100 - percent(others))


def raw_text(names=("semeval2007", "ALL")):
    """A target counts as right if the tagger finds its span by itself, and gives it a right sense."""
    project = new_project()
    row("", "targets given", "raw text", "spans found")
    for name in names:
        records = list(read([DATA / "all-words" / f"{name}.data.xml"]))
        given = [guess.predicted for _, guess in Tagger(project).stream(records)]
        passages = [Passage(text) for text in dict.fromkeys(record.item.text for record in records)]
        found = {(r.item.text, r.item.spans): g.predicted for r, g in Tagger(project).stream(passages, all_words=True)}
        parts = {name: [True] * len(records)}
        if name == "ALL":
            parts["without semeval2007"] = ["semeval2007" not in record.item.id for record in records]
        for part, wanted in parts.items():
            pairs = [(r, answer) for r, answer, kept in zip(records, given, wanted, strict=True) if kept]
            row(
                f"{part} (n={len(pairs)})",
                percent([answer in r.senses for r, answer in pairs]),
                percent([found.get((r.item.text, r.item.spans)) in r.senses for r, _ in pairs]),
                percent([(r.item.text, r.item.spans) in found for r, _ in pairs]),
            )


def missing_senses(part="test"):
    """Each item is scored twice: under all of its word's senses, and without its true one."""
    space, by_sense = new_project().space, defaultdict(list)
    for record in read([DATA / "finance" / f"{part}.jsonl"]):
        by_sense[record.item.word, record.senses].append(record.item)
    missing, found = [], []
    for (word, names), items in by_sense.items():
        whole = space.engine.inventory(word)
        without = whole.extended([Retire(sense=whole.ids(word.pos)[name]) for name in names])
        for inventory in whole, without:
            trainer = Trainer(word, inventory, space.store, space.settings, space.featuriser, space.engine.corpus)
            found += verdicts(items, space.featuriser, lambda _, t=trainer: Tagging.of(t), keep=True)
            missing += [inventory is without] * len(items)
    doubts = [1 - (each.prediction.confidence if each.prediction.predicted else 0) for each in found]
    row("AUROC", "of 'none of these'", "of low confidence")
    row("finance", *(f"{roc_auc_score(missing, each):.3f}" for each in ([v.unfit for v in found], doubts)))


if __name__ == "__main__":
    main(word_classes, raw_text, missing_senses)
