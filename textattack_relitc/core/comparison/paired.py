"""Tests for two series of measurements on the same rows."""

from collections.abc import Sequence

import numpy as np
import scipy.stats

from textattack_relitc.core.scoring.exact import sign_flip_p

_MOST_COUNTED = 200  # differences; of more, the normal approximation is as good


def mcnemar(first: Sequence[float], second: Sequence[float]) -> float:
    """The exact two-sided p-value, for outcomes that are 0 or 1."""
    differences = np.subtract(first, second)
    wins, discordant = int((differences > 0).sum()), int(np.count_nonzero(differences))
    return float(scipy.stats.binomtest(wins, discordant).pvalue) if discordant else 1.0


def wilcoxon(first: Sequence[float], second: Sequence[float]) -> float:
    """The two-sided p-value of the signed-rank test. A difference of rounding is a tie."""
    differences = np.subtract(first, second).round(6)
    differences = differences[differences != 0]
    if len(differences) > _MOST_COUNTED:
        return float(scipy.stats.wilcoxon(differences).pvalue)
    # SciPy approximates where sizes tie, as all do for a model of labels. Half ranks are doubled.
    ranks = (2 * scipy.stats.rankdata(np.abs(differences)) * np.sign(differences)).astype(int)
    return min(1.0, 2 * sign_flip_p(ranks), 2 * sign_flip_p(-ranks))


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values of a family of tests, corrected for their number."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return np.maximum.accumulate(scaled).clip(max=1)[np.argsort(order)].tolist()
