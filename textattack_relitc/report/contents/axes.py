"""The metrics that a run's rows are plotted by, with the thresholds that the run held them to."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from textattack_relitc.core.results.holes import CONVINCING
from textattack_relitc.core.results.records import Record
from textattack_relitc.core.results.signatures import parts_of

_NUMBER = r"(-?\d+(?:\.\d+)?(?:e-?\d+)?)"


class Axis(NamedTuple):
    """A metric's name on the page, and the range of its values."""

    name: str
    low: float
    high: float


_AXES = {
    "convincing": Axis("estimate that a reader accepts it", 0, 1),
    "edit_distance": Axis("edit distance", 0, 1),
    "cosine": Axis("cosine", -1, 1),
    "centred_cosine": Axis("centred cosine", -1, 1),
    "l_infinity": Axis("L∞ distance", 0, 2),
    "top_k": Axis("overlap of the top words", 0, 1),
    "rank_correlation": Axis("rank correlation", -1, 1),
    "rank_biased_overlap": Axis("rank-biased overlap", 0, 1),
    "similarity": Axis("semantic similarity", 0, 1),
}


def plotted_metrics(record: Record) -> list[str]:
    """For the run that this record belongs to. An audit's own measure comes first."""
    if record.task == "counterfactual":
        return ["convincing", "edit_distance"]
    named = (_measure(record.signature), str(record.metrics.get("measure")).replace("-", "_"))
    measure = next((name for name in named if name in _AXES), "cosine")
    return [measure, "cosine" if measure == "l_infinity" else "l_infinity", "similarity"]


def axes(metrics: Iterable[str], signatures: Iterable[str]) -> list[dict[str, Any]]:
    """Each metric's axis. A run that mixes settings can have several thresholds on one."""
    thresholds = {("convincing", CONVINCING)}
    for signature in signatures:
        parts = parts_of(signature)
        if found := re.search(rf"measure=[^,]*,threshold={_NUMBER}", parts.get("goal", "")):
            own = _measure(signature)
            names = ("cosine", "centred_cosine") if own == "auto" else (own,)
            thresholds |= {(name, float(found[1])) for name in names}
        if found := re.search(rf"Similarity\(threshold={_NUMBER}", parts.get("constraints", "")):
            thresholds.add(("similarity", float(found[1])))
    return [
        _AXES[metric]._asdict()
        | {"thresholds": sorted(value for name, value in thresholds if name == metric)}
        for metric in metrics
    ]


def _measure(signature: str) -> str:
    found = re.search(r"\bmeasure=([\w-]+)", parts_of(signature).get("goal", ""))
    return found[1].replace("-", "_") if found else ""
