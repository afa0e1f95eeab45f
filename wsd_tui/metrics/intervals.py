"""How far a measured figure can be trusted."""

import math
from collections.abc import Sequence

Z_95 = 1.959963984540054


def wilson(hits: float, n: float) -> tuple[float, float]:
    """The 95% score interval of a proportion (Wilson 1927). Without observations it is (0, 1)."""
    if n <= 0:
        return 0.0, 1.0
    centre = hits + Z_95**2 / 2
    half = Z_95 * math.sqrt(hits * (n - hits) / n + Z_95**2 / 4)
    scale = n + Z_95**2
    # The ends are set, since rounding could leave the observed proportion outside.
    return (centre - half) / scale if hits > 0 else 0.0, (centre + half) / scale if hits < n else 1.0


def paired_t_test(a: Sequence[float], b: Sequence[float]) -> float:
    """The one-tailed p-value for "a is greater than b". It is 1 with under two pairs or no difference."""
    from scipy.stats import ttest_1samp

    differences = [float(x) - float(y) for x, y in zip(a, b, strict=True)]
    if len(differences) < 2:
        return 1.0
    if min(differences) == max(differences):
        return 0.0 if differences[0] > 0 else 1.0
    return float(ttest_1samp(differences, 0, alternative="greater").pvalue)
