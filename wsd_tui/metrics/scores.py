"""Scoring predictions against gold labels."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from wsd_tui.domain import Label
from wsd_tui.metrics.intervals import wilson

BINS = 10


class Recall(Struct, frozen=True):
    n: int
    hits: int
    recall: float


class Confusion(Struct, frozen=True):
    truth: str
    predicted: str | None
    count: int


class Scores(Struct, frozen=True):
    """With no items, accuracy and macro F1 are 0 and the interval is (0, 1)."""

    n: int
    accuracy: float
    low: float
    high: float
    macro_f1: float  # over the classes that are gold or predicted
    recall: dict[str, Recall]  # by gold class, the commonest first
    confusions: list[Confusion]  # the errors, the commonest first


def score(truth: Sequence[Label], predicted: Sequence[str | None]) -> Scores:
    """Any of an item's gold classes is right, and None is wrong.

    An item with several gold classes counts under the predicted one, or else under its first. An item with
    none, as a skip has, is left out.
    """
    pairs = Counter(
        (guess if guess is not None and guess in label else label[0], guess)
        for label, guess in zip(truth, predicted, strict=True)
        if label
    )
    gold: Counter[str] = Counter()
    for (name, _), count in pairs.items():
        gold[name] += count
    n, hits = gold.total(), sum(pairs[name, name] for name in gold)
    return Scores(
        n,
        hits / max(n, 1),
        *wilson(hits, n),
        _macro_f1(pairs),
        {name: Recall(size, pairs[name, name], pairs[name, name] / size) for name, size in gold.most_common()},
        [Confusion(name, guess, count) for (name, guess), count in pairs.most_common() if name != guess],
    )


def _macro_f1(pairs: Counter[tuple[str, str | None]]) -> float:
    from sklearn.metrics import f1_score

    if not pairs:
        return 0.0
    truth, guesses = [name for name, _ in pairs], [guess or "" for _, guess in pairs]
    classes = sorted({*truth, *guesses} - {""})
    weights = list(pairs.values())
    return float(f1_score(truth, guesses, labels=classes, average="macro", sample_weight=weights, zero_division=0))


def calibration_error(confidences: Sequence[float], hits: Sequence[bool]) -> float:
    """Expected calibration error (Naeini, Cooper and Hauskrecht 2015), over ten bins of equal width."""
    gaps: dict[int, float] = defaultdict(float)
    for confidence, hit in zip(confidences, hits, strict=True):
        gaps[min(int(confidence * BINS), BINS - 1)] += float(confidence) - float(hit)
    return sum(map(abs, gaps.values())) / max(len(hits), 1)
