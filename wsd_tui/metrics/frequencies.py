"""The shares of classes among some uses: counted where they are labelled, and elsewhere predicted and corrected.

This is prediction-powered inference (Angelopoulos and others 2023). A random sample shows by how much the model
overrates each class, so the interval depends on how often the model errs, and not on how common the class is.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wsd_tui.metrics.intervals import Z

Array = NDArray[Any]

# A small sample may well hold none of the model's errors, so it is padded.
_UNBIASED = 6  # imagined items on which the model was right on average
_AS_EXPECTED = 6  # imagined items on which it erred as much as it expects to
_SURPRISE = 0.6  # the squared size of one imagined error that it does not expect


class Evidence(NamedTuple):
    """Each array has a column for each class."""

    known: Array  # how many labelled uses have it
    unlabelled: int  # uses
    predicted: Array  # the model's probabilities for all of those, or for a random part of them
    residuals: Array  # for each use of a random sample, its label less the probabilities that were made without it


class Shares(NamedTuple):
    estimate: Array
    variance: Array
    low: Array
    high: Array
    uses: float  # of all the counted classes


def shares(evidence: Evidence, counted: Array, all_residuals: Array | None = None) -> Shares:
    """The share of each of the `counted` classes among those.

    For a part of a corpus, the residuals of the whole tell how large the model's errors are.
    """
    known, unlabelled, predicted, residuals = evidence
    n, seen, errors = len(residuals), len(predicted), residuals if all_residuals is None else all_residuals
    rest = predicted.mean(axis=0) if seen else np.ones(len(known)) / len(known)
    rest = (rest + residuals.sum(axis=0) / (n + _UNBIASED)).clip(0)
    totals = (known + unlabelled * rest / rest.sum())[counted]
    total = max(totals.sum(), 1e-9)
    estimate = totals / total

    def beyond_share(rows: Array) -> Array:
        """What each row adds to a ratio, to first order."""
        return np.asarray(rows[:, counted] - estimate * rows[:, counted].sum(axis=1, keepdims=True))

    expected = (predicted * (1 - predicted))[:, counted].sum(axis=0) / max(seen, 1)
    squares = np.square(beyond_share(errors)).sum(axis=0) + _AS_EXPECTED * expected + _SURPRISE
    variance = squares / (len(errors) + _AS_EXPECTED) * (1 / (n + _UNBIASED) + 1 / max(unlabelled, 1))
    if seen < unlabelled:
        variance += beyond_share(predicted).var(axis=0) * (1 / seen - 1 / unlabelled) if seen > 1 else 1
    variance *= (unlabelled / total) ** 2
    margin = Z * np.sqrt(variance) if len(errors) else 1.0
    # The padding holds back part of the correction, so the interval reaches that much further on that side.
    held_back = beyond_share(residuals).sum(axis=0) * (1 / max(n, 1) - 1 / (n + _UNBIASED)) * unlabelled / total
    most = max(known[counted].sum() + unlabelled, 1e-9)
    low = np.maximum(estimate - margin + held_back.clip(max=0), known[counted] / most)
    high = np.minimum(estimate + margin + held_back.clip(min=0), (known[counted] + unlabelled) / most)
    return Shares(estimate, variance, np.minimum(low, estimate), np.maximum(high, estimate), float(total))


def differences(parts: Sequence[Shares]) -> Array:
    """For each class, the p-value of a chi-squared test that all parts have the same share of it.

    It allows for the model's errors, and for chance in which uses each part happens to hold. Testing every class
    gives chance several tries, so the values are multiplied by their number (Bonferroni).
    """
    from scipy.stats import chi2

    estimates, uses = np.array([part.estimate for part in parts]), np.array([[max(part.uses, 1)] for part in parts])
    pooled = ((estimates * uses).sum(axis=0) + 1) / (uses.sum() + 2)
    weights = 1 / (np.array([part.variance for part in parts]) + pooled * (1 - pooled) / uses)
    mean = (weights * estimates).sum(axis=0) / weights.sum(axis=0)
    p = chi2.sf((weights * np.square(estimates - mean)).sum(axis=0), len(parts) - 1)
    return np.asarray(np.minimum(p * (len(p) if len(p) > 2 else 1), 1))
