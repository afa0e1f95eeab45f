"""Scoring a project's model on labelled files, on its gold set or on its own labels."""

from collections.abc import Iterable

import msgspec

from wsd_tui.annotation.senses import Draft
from wsd_tui.corpus.inputs import Inputs, entries, several
from wsd_tui.domain import Item, Label, Record, WsdError, joined
from wsd_tui.experiments import evaluation
from wsd_tui.experiments.evaluation import Evaluation, Gold
from wsd_tui.formats import Reading
from wsd_tui.workspace import Workspace


def _gold(space: Workspace, records: Iterable[Record]) -> list[tuple[Item, Label]]:
    """A gold sense that the project lacks stays in the score, as one that the model always misses."""
    draft, gold = Draft(space), []
    for record in records:
        item = msgspec.structs.replace(record.item, lemma=space.spelt(record.item.lemma))
        draft.copy_in(item.word)
        senses = tuple(dict.fromkeys(draft.find(item.word, name) or f"?:{name}" for name in record.senses))
        label = joined(senses, record.outcome)
        if label and not record.machine:
            gold.append((item, label))
    return gold


def read_gold(space: Workspace, sources: Inputs, reading: Reading) -> Gold:
    found = entries(several(sources), reading, projects=True)
    gold = _gold(space, (entry for entry in found if isinstance(entry, Record)))
    if not any(not each.startswith("?:") for _, label in gold for each in label):
        raise WsdError("the test file has no item with one of the project's senses; give a labelled file, or its --key")
    sources_of = {lemma: space.store.every(lemma, "source") for lemma in {item.lemma for item, _ in gold}}
    seen = sum(item.key in sources_of[item.lemma] for item, _ in gold if sources_of[item.lemma].uses)
    if seen:
        raise WsdError(f"{seen:,} test items are source examples too; add the file --as gold, which sets them apart")
    return gold


def own_gold(space: Workspace) -> Gold:
    return [pair for word in space.store.words("gold") for pair in space.store.gold(word)]


def evaluate(space: Workspace, sources: Inputs | None, reading: Reading, folds: int | None) -> Evaluation:
    if sources and folds:
        raise WsdError("cross-validation is on the project's own labels; give a file or --folds, not both")
    gold = read_gold(space, sources, reading) if sources else [] if folds else own_gold(space)
    if gold:
        return evaluation.on_gold(space.engine, gold, space.progress)
    return evaluation.cross_validated(space.engine, folds or 5, space.progress)
