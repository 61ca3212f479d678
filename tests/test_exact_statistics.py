"""Exact tests and intervals, against known values and by seeded simulation."""

import functools

import numpy as np
import pytest
import scipy.stats
from toys import labelling, linear, study

from textattack_relitc.core.comparison.paired import wilcoxon
from textattack_relitc.core.scoring.exact import bounded_mean_interval, bounded_mean_p, sign_flip_p
from textattack_relitc.core.scoring.statistics import estimate, p_value
from textattack_relitc.core.shortcuts.experiment import p_above


@pytest.mark.parametrize("count", [0, 1, 17, 48])
def test_for_a_rate_the_interval_is_clopper_and_pearson_s(count):
    known = scipy.stats.binomtest(count, 48).proportion_ci(method="exact")
    found = bounded_mean_interval([1] * count + [0] * (48 - count), 0, 1)
    assert found == pytest.approx(tuple(known), abs=1e-5)


def test_known_p_values():
    assert bounded_mean_p([1] * 9 + [0] * 30 + [-1] * 2, 0, -1) == pytest.approx(67 / 2048)
    assert sign_flip_p([3.0, 2.0, 1.0, -0.5]) == 2 / 16
    assert wilcoxon([1] * 4, [0] * 4) == 2 / 16
    assert p_value("flip_rate", [1] * 4, [0] * 4) == pytest.approx(2 / 70)


def test_a_model_of_labels(toy_folder):
    [few] = study(labelling(linear(tuesday=5)), pairs=4).measured
    assert (few.p_value, few.stands_out, few.undecided) == (1 / 16, False, True)
    [none, *_] = study(labelling(linear()), terms=(), swaps="names").measured
    assert none.count == 48 and none.interval == pytest.approx((-0.074, 0.074), abs=1e-3)


@pytest.mark.parametrize("pairs", [4, 12, 48])
@pytest.mark.parametrize(("up", "down"), [(0.02, 0), (0.3, 0), (0.1, 0.1), (0.97, 0.01)])
def test_flips_keep_their_coverage_and_level(pairs, up, down):
    @functools.cache
    def verdicts(values):
        found = estimate("effect", values, all_or_nothing=True)
        return found.low <= up - down <= found.high, p_above(np.array(values), up - down) < 0.05

    draws = np.random.default_rng(0).choice([1, 0, -1], (400, pairs), p=[up, 1 - up - down, down])
    covered, rejected = np.mean([verdicts(tuple(sorted(row * 1.0))) for row in draws], axis=0)
    assert covered >= 0.94 and rejected <= 0.06


def test_graded_scores_keep_their_coverage_level_and_power():
    draws = np.random.default_rng(0).normal(0, 0.1, (300, 24))
    intervals = [estimate("effect", row.tolist()) for row in draws]
    assert np.mean([each.low <= 0 <= each.high for each in intervals]) >= 0.93
    assert np.mean([p_above(row, 0) < 0.05 for row in draws]) <= 0.07
    assert np.mean([p_above(row + 0.1, 0) < 0.05 for row in draws]) > 0.98
