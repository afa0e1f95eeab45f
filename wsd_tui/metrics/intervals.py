"""How far a measured figure can be trusted."""

from collections.abc import Sequence
from functools import lru_cache


@lru_cache(maxsize=4096)
def wilson(hits: float, n: int) -> tuple[float, float]:
    """The 95% score interval of a proportion (Wilson 1927). Without observations it is (0, 1)."""
    if n <= 0:
        return 0.0, 1.0
    from scipy.stats import binomtest

    low, high = binomtest(round(hits), n).proportion_ci(method="wilson")
    return float(low), float(high)


def paired_t_test(a: Sequence[float], b: Sequence[float]) -> float:
    """The one-tailed p-value for "a is greater than b". It is 1 with under two pairs or no difference."""
    from scipy.stats import ttest_1samp

    differences = [float(x) - float(y) for x, y in zip(a, b, strict=True)]
    if len(differences) < 2:
        return 1.0
    if min(differences) == max(differences):
        return 0.0 if differences[0] > 0 else 1.0
    return float(ttest_1samp(differences, 0, alternative="greater").pvalue)
