"""A dictionary entry: all that the corpus says of a word's senses."""

from collections.abc import Sequence
from typing import NamedTuple

from wsd_tui.annotation.senses import Draft
from wsd_tui.domain import POS_WORDS, Sense, Word, counted
from wsd_tui.engine import frequencies
from wsd_tui.engine.status import Estimate
from wsd_tui.lexicography.collocates import Collocate, collocates
from wsd_tui.lexicography.examples import Example, examples
from wsd_tui.lexicography.subcorpora import Comparison, Figures, compare
from wsd_tui.lexicography.uses import all_uses
from wsd_tui.metrics.frequencies import shares
from wsd_tui.workspace import Workspace

EXAMPLES = 3
SIGNIFICANT = 0.05


class SenseEntry(NamedTuple):
    sense: Sense
    figures: Figures
    examples: list[Example]
    collocates: list[Collocate]

    @property
    def heading(self) -> str:
        """Never a WordNet key alone."""
        if self.sense.id == "none":
            return "none of these senses"
        return self.sense.title or self.sense.lemma

    @property
    def short(self) -> str:
        """Enough to tell it from the others."""
        gloss = self.sense.gloss
        return self.heading if self.sense.title or not gloss else gloss if len(gloss) < 30 else f"{gloss[:28]}…"

    @property
    def attested(self) -> bool:
        likely = self.figures.count >= 1 and (self.figures.share.estimate or 0) >= 0.01
        return bool(self.figures.labels or self.examples or likely)

    @property
    def frequency(self) -> str:
        rate = f", {self.figures.per_million:,.0f} per million words" if self.figures.per_million is not None else ""
        return f"{share_text(self.figures.share)}: about {counted(self.figures.count, 'use')}{rate}"


class Entry(NamedTuple):
    word: Word
    uses: int
    labels: int
    senses: list[SenseEntry]
    comparison: Comparison | None

    @property
    def part_of_speech(self) -> str:
        return POS_WORDS.get(self.word.pos, "")

    @property
    def attested(self) -> list[SenseEntry]:
        return [each for each in self.senses if each.attested]

    @property
    def others(self) -> str:
        rare = "; ".join(each.sense.gloss or each.heading for each in self.senses if not each.attested)
        return f"Rare or not found: {rare}." if rare else ""

    @property
    def basis(self) -> str:
        return (
            f"From {counted(self.uses, 'use')}, with {counted(self.labels, 'label')} by people and a model's "
            "predictions for the rest. Ranges are 95% intervals. † rests on predictions alone."
        )

    def table(self) -> list[list[str]]:
        """The comparison, under a header: a row for each part, and a column for each sense."""
        assert self.comparison is not None
        names, found = [each.sense.name for each in self.attested], self.comparison
        rows = [[found.field, "uses", *(f"{n}. {each.short}" for n, each in enumerate(self.attested, 1))]]
        rows += [[p.name, f"{p.uses:,}", *(share_text(p.senses[name].share) for name in names)] for p in found.parts]
        return [*rows, ["differs?", "", *(verdict(found.p[name]) for name in names)]] if found.p else rows


def share_text(share: Estimate) -> str:
    return f"{share.estimate or 0:.0%} ({100 * (share.low or 0):.0f}–{100 * (share.high or 0):.0f})"


def verdict(p: float) -> str:
    return f"{'yes' if p < SIGNIFICANT else 'unclear'}, p {'< 0.001' if p < 0.001 else f'= {p:.2g}'}"


def collocate_text(collocate: Collocate) -> str:
    return f"{collocate.text} ({collocate.count:,}{'' if collocate.labelled else '†'})"


def entry(
    space: Workspace, word: Word, by: str | None, order: Sequence[str], *, full: bool, sample: int | None
) -> Entry:
    """Unless `full` it has no collocates, for which every use has to be read."""
    store, menu = space.store, space.store.senses(word)
    first = [] if list(order) == ["frequency"] else [Draft(space).sense(word, name).id for name in order]
    comparison, best = compare(space, word, by, sample) if by else None, examples(space, word, EXAMPLES)
    company = collocates(space, word, sample=sample).senses if full else {}
    classes = space.engine.trainer(word).model().classes
    evidence = frequencies.evidence(space.engine, space.queue.audit, word)
    listed = frequencies.listed(classes, evidence)
    uses = shares(evidence, listed).uses if listed.any() else 0.0
    size = sum(each.words for each in store.text_sizes())
    size *= bool(size) and all(use.found for own in all_uses(store, word).values() for use in own)
    by_name = {sense.name: sense for sense in [Sense(*word, "none", id="none"), *menu]}
    facts, senses = space.reporter.summary(word).facts, []
    for each in facts.senses:
        sense, count = by_name[each.name], (each.frequency.estimate or 0) * uses
        figures = Figures(each.frequency, count, 1e6 * count / size if size else None, each.labels)
        senses.append(SenseEntry(sense, figures, best.get(sense.id, []), company.get(sense.name, [])))
    if order and not first:
        senses.sort(key=lambda each: (each.sense.id == "none", -each.figures.count))
    senses.sort(key=lambda each: first.index(each.sense.id) if each.sense.id in first else len(first))
    return Entry(word, store.items(word).uses, facts.labels, senses, comparison)
