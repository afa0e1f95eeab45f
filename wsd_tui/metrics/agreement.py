"""Agreement between annotators, on nominal answers. None means that a figure is undefined."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from statistics import fmean

from msgspec import Struct


class Pair(Struct, frozen=True):
    """Two annotators, on the items that both answered."""

    first: str
    second: str
    n: int
    raw: float
    kappa: float | None
    ac1: float | None


class Disagreement(Struct, frozen=True):
    """How often one annotator gave one of two answers while another gave the other."""

    first: Hashable
    second: Hashable
    count: int


class Agreement(Struct, frozen=True):
    items: int  # those with at least two answers
    raw: float | None  # the share of an item's pairs of answers that agree, averaged over items
    alpha: float | None
    ac1: float | None
    pairs: list[Pair]
    confusions: list[Disagreement]  # the commonest first


def cohen_kappa(a: Sequence[Hashable], b: Sequence[Hashable]) -> float | None:
    """Cohen (1960). It is undefined where both gave one and the same answer throughout."""
    from sklearn.metrics import cohen_kappa_score

    numbers = {answer: number for number, answer in enumerate({*a, *b})}
    if len(numbers) < 2:
        return None
    return float(cohen_kappa_score([numbers[answer] for answer in a], [numbers[answer] for answer in b]))


def _unlike_pairs(counts: Counter[Hashable]) -> int:
    return counts.total() ** 2 - sum(count * count for count in counts.values())


def krippendorff_alpha(units: Iterable[Mapping[str, Hashable] | Collection[Hashable]]) -> float | None:
    """Krippendorff's alpha. A unit holds the answers to one item, bare or by annotator; gaps are left out."""
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for unit in units:
        if len(unit) > 1:
            counts = Counter(unit.values() if isinstance(unit, Mapping) else unit)
            observed += _unlike_pairs(counts) / (len(unit) - 1)
            totals.update(counts)
    expected = _unlike_pairs(totals)
    return 1 - (totals.total() - 1) * observed / expected if expected else None


def gwet_ac1(units: Iterable[Collection[Hashable]], categories: int = 0) -> float | None:
    """Gwet (2008). Unlike kappa, it stays high where annotators agree and one answer is by far the commonest.

    A unit holds the answers to one item. `categories` is how many answers there were to choose from.
    """
    rated = [unit for unit in units if len(unit) > 1]
    shares: defaultdict[Hashable, float] = defaultdict(float)
    for unit in rated:
        for answer in unit:
            shares[answer] += 1 / (len(unit) * len(rated))
    categories = max(categories, len(shares))
    if not rated or categories < 2:
        return None
    chance = sum(share * (1 - share) for share in shares.values()) / (categories - 1)
    return (fmean(_raw(combinations(unit, 2)) for unit in rated) - chance) / (1 - chance)


def agreement(units: Sequence[Mapping[str, Hashable]], categories: int = 0) -> Agreement:
    """Every figure, from each item's answers by annotator and the number of possible answers."""
    answers: dict[tuple[str, str], list[tuple[Hashable, Hashable]]] = defaultdict(list)
    confusions: Counter[tuple[Hashable, ...]] = Counter()
    shares = []
    for unit in (unit for unit in units if len(unit) > 1):
        both = {(one, other): (unit[one], unit[other]) for one, other in combinations(sorted(unit), 2)}
        for annotators, pair in both.items():
            answers[annotators].append(pair)
        confusions.update(tuple(sorted((x, y), key=repr)) for x, y in both.values() if x != y)
        shares.append(_raw(both.values()))
    return Agreement(
        len(shares),
        fmean(shares) if shares else None,
        krippendorff_alpha(units),
        gwet_ac1((unit.values() for unit in units), categories),
        [
            Pair(
                *annotators,
                len(pairs),
                _raw(pairs),
                cohen_kappa(*zip(*pairs, strict=True)),
                gwet_ac1(pairs, categories),
            )
            for annotators, pairs in sorted(answers.items())
        ],
        [Disagreement(x, y, count) for (x, y), count in confusions.most_common()],
    )


def _raw(pairs: Iterable[tuple[Hashable, Hashable]]) -> float:
    return fmean(x == y for x, y in pairs)
