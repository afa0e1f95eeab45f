"""Which rows to ask about, and how rows resemble each other."""

from collections.abc import Callable

import numpy as np

from wsd_tui.features.rows import Array, Rows
from wsd_tui.learning.base import Model, one_thread
from wsd_tui.learning.geometry import SPARSE_WEIGHT, Space
from wsd_tui.learning.regression import RIDGE
from wsd_tui.settings import Strategy

Measure = Callable[[Rows], Array]
"""Scores any rows, each without regard to the others, so a large pool can be read in parts."""

_MOST_COMPARED = 1500
_SHORTLIST = 64
_FEW = 10  # labels below which doubt says little, so that a wider choice of typical rows pays
_WELL_COVERED = 200  # labels after which the single most doubtful row is as good as any, and quicker found
_BATCH = 16  # the most rows that are taken from one shortlist


@one_thread()
def choose(
    strategy: Strategy, model: Model, pool: Rows, open: Array, count: int, rng: np.random.Generator
) -> list[int]:
    """Up to `count` of the `open` places in the pool, the best first. Chance breaks ties.

    "margin" is Scheffer, Decomain and Wrobel's (2001), and "least-confidence" Lewis and Gale's (1994).
    """
    places = rng.permutation(np.asarray(open, int))
    if strategy == "random" or not len(places):
        return list(places[:count].tolist())
    if model.weighs_outcomes and model.label_count < _FEW:  # the first questions go to what is taken for the word
        other = model.survey(pool)[places, -1] > 0.5
        places = places[np.argsort(other, kind="stable")][: max(count, np.count_nonzero(~other))]
    if strategy == "least-confidence":
        doubt = -model.confidence(pool)[places] if model.classes else np.ones(len(places))
    else:
        doubt = _doubt_of(model, pool)[places]
    if strategy != "default" or (count == 1 and model.label_count > _WELL_COVERED):
        return list(places[_highest(doubt, count)].tolist())
    chosen: list[int] = []
    while len(places) and len(chosen) < count:
        shortlist = _highest(doubt, _SHORTLIST if model.label_count >= _FEW else 4 * _SHORTLIST)
        covariance = model.covariance(pool, places[shortlist])
        taken = shortlist[_informative(covariance, doubt[shortlist], min(count - len(chosen), _BATCH))]
        chosen += places[taken].tolist()
        if len(chosen) < count:
            places, doubt = np.delete(places, taken), np.delete(doubt, taken)
    return chosen


def _doubt_of(model: Model, pool: Rows) -> Array:
    """A hit that may well be another word is a poor question, however unsure the model is of it."""
    probabilities = model.survey(pool)
    if not model.weighs_outcomes:
        return _doubt(probabilities)
    own = 1 - probabilities[:, -1]
    senses = probabilities[:, : -1 if len(model.classes) == 3 else -2]  # a single sense is weighed against none
    return np.asarray(_doubt(senses / (senses.sum(axis=1, keepdims=True) + 1e-12)) * own**2)


def _doubt(probabilities: Array) -> Array:
    """One minus the margin between the two likeliest classes. With fewer than two, anything may be new."""
    if probabilities.shape[1] < 2:
        return np.ones(len(probabilities))
    best = second = np.zeros(len(probabilities), np.float32)
    for column in probabilities.T:
        best, second = np.maximum(best, column), np.maximum(second, np.minimum(best, column))
    return np.asarray(1 - best + second)


def _highest(values: Array, count: int) -> Array:
    """The places of the highest values, in order; the earlier of equal ones comes first."""
    least = np.partition(values, -count)[-count] if 0 < count < len(values) else -np.inf
    places = np.flatnonzero(values >= least)
    return places[np.argsort(-values[places], kind="stable")[:count]]


def _informative(covariance: Array, doubt: Array, count: int) -> list[int]:
    """The rows whose labels would most shrink the variance of the doubtful ones (Cohn and others, 1996).

    Each is counted as labelled before the next is chosen, which keeps a batch varied.
    """
    taken: list[int] = []
    for _ in range(min(count, len(doubt))):
        if taken:
            last = covariance[taken[-1]]
            covariance = covariance - np.outer(last, last) / (last[taken[-1]] + RIDGE)
        worth = np.square(covariance) @ (doubt + 1e-6) / (covariance.diagonal() + RIDGE)
        worth[taken] = -1
        taken.append(int(worth.astype(np.float32).argmax()))
    return taken


@one_thread()
def gain(model: Model, pool: Rows, open: Array) -> float:
    """The share of a word's uses that one more label is expected to fix."""
    if not len(open):
        return 0.0
    errors = 1 - model.survey(pool)[open].max(axis=1).mean() if len(model.classes) > 1 else 0.5
    return float(0.5 * errors / (model.label_count + 3))


def _comparer(rows: Rows, space: Space) -> Measure:
    """Gives the similarities of other rows to these, which have a column each."""
    points = space.embed(rows)
    most = 1 + SPARSE_WEIGHT if points.dense.size and points.columns.size else 1.0

    @one_thread()
    def compare(others: Rows) -> Array:
        if not (len(rows) and len(others)):
            return np.zeros((len(others), len(rows)))
        return points.kernel(space.embed(others)) / most

    return compare


def similarity(rows: Rows, others: Rows) -> Array:
    """A row for each of `rows` and a column for each of `others`: 1 for the same, near 0 for unrelated."""
    return _comparer(others, Space.around(max(rows, others, key=len)))(rows)


def likeness(examples: Rows, sample: Rows) -> Measure:
    """Gives each row's similarity to the nearest example, apart from what all the word's uses share."""
    compare = _comparer(examples, Space.around(sample))
    return lambda rows: compare(rows).max(axis=1, initial=-1)


def novelty(model: Model, labelled_rows: Rows, sample: Rows) -> Measure:
    """Gives each row a score that is high for a use of a rare sense with no label. `sample` is of the pool.

    Such a use has a few close neighbours, no wider neighbourhood, and no labelled row nearby. A row loses
    for resembling a higher one, so that the top of the list shows each oddity once.
    """
    sample = sample[:_MOST_COMPARED]
    compare, known = _comparer(sample, Space.around(sample)), likeness(labelled_rows[-_MOST_COMPARED:], sample)
    close, wide = slice(len(sample) // 1000, 3 + len(sample) // 500), slice(len(sample) // 50, 1 + len(sample) // 25)

    def oddness(rows: Rows, similar: Array) -> Array:
        similar[similar > 0.99] = 0  # the row itself
        nearest = -np.sort(-np.pad(similar, ((0, 0), (0, 3))))
        familiar = known(rows) if len(labelled_rows) else model.probabilities(rows).max(axis=1, initial=0) / 2
        return np.asarray(nearest[:, close].mean(axis=1) - 1.5 * nearest[:, wide].mean(axis=1) - familiar / 2)

    rivals = oddness(sample, compare(sample))

    def measure(rows: Rows) -> Array:
        similar = compare(rows)
        scores = oddness(rows, similar)
        repeats = np.where(rivals > scores[:, None], similar, 0).max(axis=1, initial=0.15)
        return np.asarray(scores - repeats / 2)

    return measure


def groups(rows: Rows, count: int) -> Array:
    """The group of each row among at most `count` groups of similar ones; group 0 is the largest."""
    from sklearn.cluster import KMeans

    landmarks = rows[:: -(-len(rows) // 256) or 1]
    profiles = similarity(rows, landmarks)
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True) + 1e-12
    count = min(count, len(np.unique(profiles.round(6), axis=0)))
    if count < 2:
        return np.zeros(len(rows), int)
    with one_thread():
        found = KMeans(count, n_init=4, random_state=0).fit_predict(profiles)
    return np.asarray(np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found])
