"""The metrics that a run's rows are plotted by, with the thresholds that the run held them to."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from textattack_relitc.core.results.holes import CONVINCING
from textattack_relitc.core.results.provenance import Provenance, component
from textattack_relitc.core.results.records import Record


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
    named = (
        _measure(record.config["provenance"]),
        str(record.metrics.get("measure")).replace("-", "_"),
    )
    measure = next((name for name in named if name in _AXES), "cosine")
    return [measure, "cosine" if measure == "l_infinity" else "l_infinity", "similarity"]


def axes(metrics: Iterable[str], provenances: Iterable[Provenance]) -> list[dict[str, Any]]:
    """Each metric's axis. A run that mixes settings can have several thresholds on one."""
    thresholds = {("convincing", CONVINCING)}
    for provenance in provenances:
        goal = component(provenance, "goal", "ExplanationShiftGoal")
        similarity = component(provenance, "constraints", "SentenceSimilarity")
        own = _measure(provenance)
        bounds = dict.fromkeys(("cosine", "centred_cosine") if own == "auto" else (own,), goal)
        for name, part in (bounds | {"similarity": similarity}).items():
            if isinstance(part.get("threshold"), int | float):
                thresholds.add((name, float(part["threshold"])))
    return [
        _AXES[metric]._asdict()
        | {"thresholds": sorted(value for name, value in thresholds if name == metric)}
        for metric in metrics
    ]


def _measure(provenance: Provenance) -> str:
    goal = component(provenance, "goal", "ExplanationShiftGoal")
    return str(goal.get("measure", "")).replace("-", "_")
