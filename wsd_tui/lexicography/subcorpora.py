"""How common each sense is in each part of a corpus, and whether the parts differ."""

from collections import Counter, defaultdict
from functools import cache
from itertools import compress

import numpy as np
from msgspec import Struct

from wsd_tui.domain import Word, WsdError
from wsd_tui.engine import frequencies
from wsd_tui.engine.status import Estimate
from wsd_tui.features.rows import Array
from wsd_tui.lexicography import fields
from wsd_tui.lexicography.fields import Division, Group
from wsd_tui.lexicography.uses import all_uses, classified
from wsd_tui.metrics.frequencies import Evidence, differences, shares
from wsd_tui.workspace import Workspace

MOST_GROUPS = 2000


class Figures(Struct, frozen=True):
    """Of one sense in one part."""

    share: Estimate
    count: float
    per_million: float | None  # words of that part's text, if its size is known
    labels: int


class Part(Struct, frozen=True):
    name: str
    position: float | None  # on an axis, if the field has an order
    uses: int
    senses: dict[str, Figures]  # by name


class Comparison(Struct, frozen=True):
    field: str
    parts: list[Part]
    p: dict[str, float]  # by sense: of so large a difference between parts that are alike
    read: int  # items that the figures rest on
    whole: bool

    @property
    def ordered(self) -> bool:
        return sum(part.position is not None for part in self.parts) > 1


def text_sizes(space: Workspace, division: Division) -> Counter[Group]:
    """The running words of each part, as far as raw text was added."""
    sizes: Counter[Group] = Counter()
    for file in space.store.text_sizes():
        values = file.fields.get(division.field) or {fields.of_file(division.field, file.file): file.words}
        for value, words in values.items():
            sizes[division.group(value)] += words
    return sizes


def compare(space: Workspace, word: Word, by: str, sample: int | None = None) -> Comparison:
    """With `sample`, the model reads only so many of the unlabelled items."""
    uses = all_uses(space.store, word)
    everything = [use for own in uses.values() for use in own]
    division = Division.parse(by, everything) if everything else Division(by, lambda value: Group(None, value))
    group_of = cache(division.group)
    members: defaultdict[Group, list[str]] = defaultdict(list)
    searched: Counter[Group] = Counter()
    for key, own in uses.items():
        for use in own:
            members[group := group_of(fields.value(use, division.field))].append(key)
            searched[group] += use.found
    if len(members) > MOST_GROUPS:
        raise WsdError(
            f"{by} makes {len(members):,} groups, and the most is {MOST_GROUPS:,}; give a range, as in year:10"
        )
    found, sizes = classified(space, word, sample), text_sizes(space, division)
    places = {key: place for place, key in enumerate(found.keys)}
    audited, residuals = frequencies.audit_residuals(space.engine, space.queue.audit, word)

    def evidence(keys: list[str]) -> Evidence:
        read, own = np.array([places[key] for key in keys if key in places], int), set(keys)
        known, predicted = found.shares[read[read < found.labelled]], found.shares[read[read >= found.labelled]]
        return Evidence(
            known.sum(axis=0), len(keys) - len(known), predicted, residuals[[key in own for key in audited]]
        )

    listed = frequencies.listed(found.classes, evidence(list(uses)))
    names = [space.store.names(word)[each] for each in compress(found.classes, listed)]
    parts, estimates = [], []
    for group in sorted(members, key=lambda g: (g.position is None, g.position or 0, fields.natural(g.name))):
        own_evidence = evidence(members[group])
        estimates.append(each := shares(own_evidence, listed, residuals))
        labelled = [places[key] for key in set(members[group]) if places.get(key, found.labelled) < found.labelled]
        labels: Array = (found.shares[labelled] > 0).sum(axis=0)[listed]
        words = sizes[group] if searched[group] == len(members[group]) else 0
        figures = (
            Figures(
                Estimate(share, low, high, len(own_evidence.residuals)),
                share * each.uses,
                1e6 * share * each.uses / words if words else None,
                count,
            )
            for share, low, high, count in zip(
                *(c.tolist() for c in (each.estimate, each.low, each.high, labels)), strict=True
            )
        )
        parts.append(Part(group.name, group.position, len(members[group]), dict(zip(names, figures, strict=True))))
    p = dict(zip(names, differences(estimates).tolist(), strict=True)) if len(parts) > 1 else {}
    return Comparison(by, parts, p, len(found.keys), found.whole)
