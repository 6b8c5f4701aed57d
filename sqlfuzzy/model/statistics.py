"""The test behind findings and break points: how unlikely so large a covariance is by chance."""

from math import log1p


def surprise(excess: float, variance: float, step: float) -> float:
    """Minus the logarithm of Bennett's bound on the chance that a sum is this far from its mean.

    `variance` is that of the sum, and `step` is how much one record may add to it. For many small steps this is
    z² / 2. For a few large ones, as with a rare outcome or an outlier, it is the far lower figure of a Poisson count.
    """
    if variance <= 0 or step <= 0:
        return 0.0
    ratio = step * abs(excess) / variance
    if ratio < 1e-6:
        return excess**2 / variance / 2
    return variance / step**2 * ((1 + ratio) * log1p(ratio) - ratio)
