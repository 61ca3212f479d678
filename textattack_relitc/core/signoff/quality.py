"""How well two models classify the same texts: overall, by class and by group."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import scipy.stats
from numpy.typing import NDArray

from textattack_relitc.core.comparison.paired import holm
from textattack_relitc.core.scoring.statistics import estimate

Labels = NDArray[np.bool_]  # (texts, classes): whether the text has that label
Line = dict[str, Any]

_DRAWS = 2000


def quality(
    gold: Labels,
    new: Labels,
    old: Labels | None,
    classes: Sequence[str],
    groups: Mapping[str, Sequence[int]],
) -> list[Line]:
    """A line for each figure. `p` is the one-sided paired test that the new model is worse.

    Within the classes and within the groups, it has Holm's correction.
    """
    right = [None if own is None else (own == gold).all(1) for own in (new, old)]
    everyone = np.ones(len(gold), dtype=bool)
    lines = [_macro_f1(gold, new, old), _share("accuracy", None, everyone, *right)]
    recalls = [
        _share("recall", name, gold[:, at], new[:, at], None if old is None else old[:, at])
        for at, name in enumerate(classes)
        if gold[:, at].any()
    ]
    # For two classes, one's false alarms are the other's misses.
    alarms = [
        _share("specificity", name, ~gold[:, at], ~new[:, at], None if old is None else ~old[:, at])
        for at, name in enumerate(classes)
        if len(classes) > 2 and not gold[:, at].all()
    ]
    by_group = [
        _share("group_accuracy", name, np.isin(np.arange(len(gold)), rows), *right)
        for name, rows in groups.items()
        if len(rows)
    ]
    for family in (recalls, alarms, by_group):
        if family and old is not None:
            for line, p in zip(family, holm([line["p"] for line in family]), strict=True):
                line["p"] = p
        lines += family
    return lines


def _share(figure: str, of: str | None, rows: Any, new: Any, old: Any) -> Line:
    rate = estimate("flip_rate", new[rows].tolist())
    line: Line = {"figure": figure, "of": of, "texts": rate.count, "value": rate.mean}
    line |= {"interval": [rate.low, rate.high], "baseline": None, "p": None}
    if old is not None:
        lost, won = int((old & ~new)[rows].sum()), int((new & ~old)[rows].sum())
        p = float(scipy.stats.binom.sf(lost - 1, lost + won, 0.5))
        line |= {"baseline": float(old[rows].mean()), "p": p, "lost": lost, "won": won}
    return line


def _macro_f1(gold: Labels, new: Labels, old: Labels | None) -> Line:
    """Its interval is the bootstrap's, and its test swaps the two models' answers text by text."""
    present, chance = gold.any(0), np.random.default_rng(0)

    def counts(given: Labels) -> NDArray[np.float32]:
        """(texts, 2 * classes): what each text adds to the two sides of each class's F1."""
        given, truth = given[:, present].astype(np.float32), gold[:, present]
        return np.concatenate([2 * given * truth, given + truth], axis=1)

    def f1(sums: Any) -> Any:
        above, below = np.split(sums, 2, axis=-1)
        return (above / np.maximum(below, 1)).mean(-1)

    own = counts(new)
    resampled = [f1(own[chance.integers(len(own), size=len(own))].sum(0)) for _ in range(500)]
    line = {"figure": "macro_f1", "of": None, "texts": len(gold), "value": float(f1(own.sum(0)))}
    line |= {
        "interval": np.quantile(resampled, [0.025, 0.975]).tolist(),
        "baseline": None,
        "p": None,
    }
    if old is not None:
        other = counts(old)
        gaps = (other - own)[(new != old).any(1)]
        moved = np.array([(chance.random(len(gaps)) < 0.5) @ gaps for _ in range(_DRAWS)])
        drops = f1(other.sum(0) - moved) - f1(own.sum(0) + moved)
        baseline = float(f1(other.sum(0)))
        as_large = int((drops >= baseline - line["value"] - 1e-6).sum())  # type: ignore[operator]
        line |= {"baseline": baseline, "p": (as_large + 1) / (_DRAWS + 1)}
    return line
