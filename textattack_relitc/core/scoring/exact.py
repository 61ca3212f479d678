"""Tests and intervals that hold for few values, and for values that are all or nothing."""

import numpy as np
import scipy.optimize
from numpy.typing import ArrayLike, NDArray

_WORK = 200_000  # the most sums that a permutation test tabulates, times its values
_STEPS = 1000


def has_many_ties(values: ArrayLike) -> bool:
    """As the answers of a model of labels have. Their spread then says little of what is unseen."""
    rounded = np.asarray(values).round(6)
    return 4 * len(np.unique(rounded)) <= 3 * len(rounded)


def sign_flip_p(values: ArrayLike) -> float:
    """The one-sided permutation test of paired differences, over all their changes of sign.

    The sizes are rounded to whole steps, so that the sums can be counted and need not be sampled.
    """
    steps = np.asarray(values)
    if steps.dtype.kind != "i":
        most = max(1, min(_STEPS, _WORK // len(steps)))
        steps = np.rint(steps / (np.abs(steps).max() or 1) * most).astype(int)
    chances = np.ones(1)  # of each sum of the sizes that are given a plus
    for size in np.sort(np.abs(steps[steps != 0])):
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    return min(1.0, float(chances[steps[steps > 0].sum() :].sum()))


def bounded_mean_p(values: ArrayLike, null: float, least: float) -> float:
    """Gaffke's one-sided test that values of `least` or more have a mean above `null`.

    It is the chance that the mean is not above `null` when the values, and one more at `least`,
    get random weights. For 0 and 1 that is the binomial test, and for -1, 0 and 1 the sign test.
    """
    gaps = np.append(values, least) - null
    return _outweighed(gaps[gaps > 1e-12], -gaps[gaps < -1e-12])


def bounded_mean_interval(values: ArrayLike, least: float, most: float) -> tuple[float, float]:
    """The means that `bounded_mean_p` does not reject at 2.5% on either side."""

    def lower(own: NDArray[np.float64], floor: float) -> float:
        def surplus(null: float) -> float:
            return bounded_mean_p(own, null, floor) - 0.025

        start = floor + 1e-9
        if surplus(start) >= 0:
            return floor
        return float(scipy.optimize.brentq(surplus, start, own.max(), xtol=1e-6))

    cut = np.clip(values, least, most).astype(float)
    return lower(cut, least), -lower(-cut, -most)


def _outweighed(above: NDArray[np.float64], below: NDArray[np.float64]) -> float:
    """The chance that exponential variables with the means `above` add up to no more than those
    with the means `below`. They race in turn, and an exponential forgets how long it has run.
    """
    if not len(above) or not len(below):
        return float(not len(above))
    reached, chance = np.zeros(len(above)), 0.0  # by how many of `above` have ended
    reached[0] = 1.0
    for turn in range(len(above) + len(below) - 1):
        ended = np.arange(max(0, turn - len(below) + 1), min(turn + 1, len(above)))
        rival = below[turn - ended]
        moving = reached[ended] * rival / (above[ended] + rival)
        reached[ended] -= moving
        goes_on = ended + 1 < len(above)
        reached[ended[goes_on] + 1] += moving[goes_on]
        chance += moving[~goes_on].sum()
    return float(chance)
