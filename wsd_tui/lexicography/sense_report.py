"""A row for each sense: how frequent it is in the corpus, and its best example sentences."""

from collections.abc import Iterator, Sequence
from typing import Any

from wsd_tui.annotation import team
from wsd_tui.domain import Item, Word, WsdError
from wsd_tui.workspace import Workspace

EXAMPLES = 3


def _marked(item: Item) -> str:
    text = item.text
    for start, end in reversed(item.spans):
        text = f"{text[:start]}[[{text[start:end]}]]{text[end:]}"
    return text


def _examples(space: Workspace, word: Word) -> dict[str, list[str]]:
    """Whole, readable sentences that the model is surest of. Those that a person labelled come first."""
    trainer, labels = space.engine.trainer(word), space.store.labels(word)
    model, names = trainer.model(), trainer.inventory.names(word.pos)
    keys = sorted({*list(labels)[:1000], *space.engine.window(word)[0]} - team.hidden(space))
    items = space.store.items(word).get(keys)
    ranked: dict[str, list[tuple[tuple[bool, bool, float], str]]] = {}
    for key, item, row in zip(keys, items, model.probabilities(trainer.rows(items)).tolist(), strict=True):
        for sense_id, probability in zip(model.classes, row, strict=True):
            if labels[key] == (sense_id,) if key in labels else probability > 0.8:
                rank = key in labels, 6 <= len(item.text.split()) <= 30, probability
                text = _marked(item) if key in labels else f"{_marked(item)} (unchecked)"
                ranked.setdefault(names[sense_id], []).append((rank, text))
    return {name: [text for _, text in sorted(found, reverse=True)[:EXAMPLES]] for name, found in ranked.items()}


def sense_report(space: Workspace, words: Sequence[Word]) -> Iterator[dict[str, Any]]:
    for done, word in enumerate(words):
        space.progress("Reporting lemmas", done, len(words))
        if word not in space.store.words():
            raise WsdError(f"the project has no use of {word} to report on; add text with `wsd-tui add FILE`")
        examples = _examples(space, word)
        for sense in space.reporter.summary(word).facts.senses:
            share, best = sense.frequency, [*examples.get(sense.name, ()), *[""] * EXAMPLES]
            yield {
                "lemma": word.lemma,
                "pos": word.pos,
                "sense": sense.name,
                "gloss": sense.gloss,
                "frequency": round(share.estimate or 0, 4),
                "low": round(share.low or 0, 4),
                "high": round(share.high or 0, 4),
                "n": share.n,
                "labels": sense.labels,
                **{f"example {n + 1}": best[n] for n in range(EXAMPLES)},
            }
