"""Means with confidence intervals, and the paper's two ways of comparing runs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.stats

from textattack_relitc.core.scoring.exact import bounded_mean_interval, has_many_ties

RATES = ("flip_rate", "judge")
_HIGHER_IS_BETTER = ("flip_rate", "judge", "content", "bleu")
_RANGES = {
    "edit_distance": (0, math.inf),
    "fluency": (0, math.inf),
    "mask_fraction": (0, math.inf),
    "bleu": (0, 1),
    "content": (-1, 1),
    "effect": (-1, 1),
    "comprehensiveness": (-1, 1),
    "sufficiency": (-1, 1),
    "rank_correlation": (-1, 1),
}


@dataclass(frozen=True)
class Estimate:
    """A mean over `count` values with its 95% interval, if they allow one."""

    mean: float
    low: float | None
    high: float | None
    count: int

    def __str__(self) -> str:
        return f"{self.mean:.3f}" + (
            "" if self.low is None else f" [{self.low:.3f}, {self.high:.3f}]"
        )


def estimate(metric: str, values: Sequence[float], all_or_nothing: bool = False) -> Estimate:
    """Wilson's interval for a rate, and Student's for a mean, cut to the metric's range.

    Student's is far too narrow for values that are mostly alike, or are `all_or_nothing` with the
    rare kind unseen. Those get an interval that allows for any value in the range.
    """
    count, mean = len(values), float(np.mean(values))
    least, most = _RANGES.get(metric, (-math.inf, math.inf))
    if metric in RATES:
        low, high = scipy.stats.binomtest(round(sum(values)), count).proportion_ci(method="wilson")
        return Estimate(mean, float(low), float(high), count)
    if count > 1 and math.isfinite(most - least) and (all_or_nothing or has_many_ties(values)):
        return Estimate(mean, *bounded_mean_interval(values, least, most), count)
    if not np.ptp(values):
        return Estimate(mean, None, None, count)
    half = float(scipy.stats.t.ppf(0.975, count - 1) * np.std(values, ddof=1) / math.sqrt(count))
    low, high = np.clip([mean - half, mean + half], least, most)
    return Estimate(mean, float(low), float(high), count)


def p_value(metric: str, first: Sequence[float], second: Sequence[float]) -> float | None:
    """Of the difference between two runs: Fisher's exact test for a rate, and else Welch's."""
    if metric not in RATES:
        return welch(first, second)
    counts = [[round(sum(run)), len(run) - round(sum(run))] for run in (first, second)]
    return float(scipy.stats.fisher_exact(counts).pvalue)


def welch(first: Sequence[float], second: Sequence[float]) -> float | None:
    """The two-sided p-value of Welch's t-test; None where it is not defined."""
    if min(len(first), len(second)) < 2 or not (np.ptp(first) or np.ptp(second)):
        return None
    summaries = [
        x for run in (first, second) for x in (np.mean(run), np.std(run, ddof=1), len(run))
    ]
    return float(scipy.stats.ttest_ind_from_stats(*summaries, equal_var=False).pvalue)


def win_rate(
    metric: str, first: Mapping[int, float | None], second: Mapping[int, float | None]
) -> float | None:
    """How often `first` is better on a shared row. None, a failure, loses; ties are dropped."""

    def score(value: float | None) -> float:
        if value is None:
            return -math.inf
        value = round(value, 6)
        if metric == "fluency":
            return -abs(value - 1)
        return value if metric in _HIGHER_IS_BETTER else -value

    scores = [(score(first[row]), score(second[row])) for row in first.keys() & second.keys()]
    decided = [ours > theirs for ours, theirs in scores if ours != theirs]
    return sum(decided) / len(decided) if decided else None
