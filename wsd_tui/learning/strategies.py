"""Which rows to ask about, and how rows resemble each other."""

import numpy as np

from wsd_tui.features.base import Array, Rows
from wsd_tui.learning.base import Model, one_thread
from wsd_tui.learning.geometry import Space
from wsd_tui.learning.regression import RIDGE
from wsd_tui.settings import Strategy

_SHORTLIST = 192
_BATCH = 32  # the most rows that are taken from one shortlist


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
    if strategy == "least-confidence":
        doubt = -model.confidence(pool)[places] if model.classes else np.ones(len(places))
    else:
        doubt = _doubt(model.survey(pool))[places]
    if strategy != "default":
        return list(places[_highest(doubt, count)].tolist())
    chosen: list[int] = []
    while len(places) and len(chosen) < count:
        shortlist = _highest(doubt, _SHORTLIST)
        covariance = model.covariance(pool, places[shortlist])
        taken = shortlist[_informative(covariance, doubt[shortlist], min(count - len(chosen), _BATCH))]
        chosen += places[taken].tolist()
        places, doubt = np.delete(places, taken), np.delete(doubt, taken)
    return chosen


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
    """Doubtful rows whose labels would most shrink the variance of the others (Cohn and others, 1996).

    Each is counted as labelled before the next is chosen, which keeps a batch varied.
    """
    taken: list[int] = []
    for _ in range(min(count, len(doubt))):
        if taken:
            last = covariance[taken[-1]]
            covariance = covariance - np.outer(last, last) / (last[taken[-1]] + RIDGE)
        worth = (doubt + 1e-6) * (np.square(covariance) @ (doubt + 1e-6)) / (covariance.diagonal() + RIDGE)
        worth[taken] = -1
        taken.append(int(worth.astype(np.float32).argmax()))
    return taken


@one_thread()
def gain(model: Model, pool: Rows, open: Array) -> float:
    """The share of a word's uses that one more label is expected to fix."""
    if not len(open):
        return 0.0
    errors = 1 - model.survey(pool)[open].max(axis=1).mean() if len(model.classes) > 1 else 0.5
    return float(0.25 * errors / (model.label_count + 1))


@one_thread()
def similarity(rows: Rows, others: Rows) -> Array:
    """A row for each of `rows` and a column for each of `others`: 1 for the same, near 0 for unrelated."""
    if not (len(rows) and len(others)):
        return np.zeros((len(rows), len(others)))
    space = Space.around(rows if len(rows) > len(others) else others)
    most = bool(space.centre.size) + space.sparse_weight * bool(rows.sparse.nnz or others.sparse.nnz)
    return space.embed(others).kernel(space.embed(rows)) / (most or 1)


def novelty(model: Model, labelled_rows: Rows, pool: Rows) -> Array:
    """For each row of the pool, how unlike every known sense it is. Higher is stranger."""
    if not len(labelled_rows):
        return np.asarray(1 - model.probabilities(pool).max(axis=1, initial=0))
    return np.asarray(1 - similarity(labelled_rows[-1000:], pool).max(axis=0))


def groups(rows: Rows, count: int) -> Array:
    """The group of each row among at most `count` groups of similar ones; group 0 is the largest."""
    from sklearn.cluster import KMeans

    landmarks = rows[:: -(-len(rows) // 256) or 1]
    profiles = similarity(rows, landmarks)
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True) + 1e-12
    if (count := min(count, len(np.unique(profiles.round(6), axis=0)))) < 2:
        return np.zeros(len(rows), int)
    with one_thread():
        found = KMeans(count, n_init=4, random_state=0).fit_predict(profiles)
    return np.asarray(np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found])
