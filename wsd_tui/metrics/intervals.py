"""How far a measured figure can be trusted."""

from collections.abc import Sequence
from math import inf, sqrt

Z = 1.959963984540054  # of a 95% interval
_FEW = {1: 0.0513, 2: 0.3554, 3: 0.8177}  # the one-sided Poisson bounds of so many events


def wilson(hits: float, n: float) -> tuple[float, float]:
    """The 95% score interval of a proportion (Wilson 1927). Without observations it is (0, 1)."""
    if n <= 0:
        return 0.0, 1.0
    centre, spread = hits + Z**2 / 2, Z * sqrt(max(hits * (n - hits), 0) / n + Z**2 / 4)
    return (centre - spread) / (n + Z**2) if hits > 0 else 0.0, (centre + spread) / (n + Z**2) if hits < n else 1.0


def of_population(hits: float, n: int, population: float = inf) -> tuple[float, float]:
    """Wilson's interval for a sample drawn without replacement, which narrows as it exhausts its population.

    With one to three hits or misses Wilson's is too short at that end, which Brown, Cai and DasGupta (2001) mend.
    """
    if n >= population:
        return hits / n, hits / n
    gain = 1 / (1 - n / population)
    low, high = wilson(hits * gain, n * gain)
    low, high = max(low - 0.5 / population, 0), min(high + 0.5 / population, 1)  # the truth is a whole number of uses
    if (few := round(hits)) in _FEW:
        low = min(low, _FEW[few] / n + few / population)
    if (few := round(n - hits)) in _FEW:
        high = max(high, 1 - _FEW[few] / n - few / population)
    return low, high


def paired_t_test(a: Sequence[float], b: Sequence[float]) -> float:
    """The one-tailed p-value for "a is greater than b". It is 1 with under two pairs or no difference."""
    from scipy.stats import ttest_1samp

    differences = [float(x) - float(y) for x, y in zip(a, b, strict=True)]
    if len(differences) < 2:
        return 1.0
    if min(differences) == max(differences):
        return 0.0 if differences[0] > 0 else 1.0
    return float(ttest_1samp(differences, 0, alternative="greater").pvalue)
