"""Which explainers a comparison can recommend."""

from collections.abc import Mapping, Sequence
from typing import Any

LEVEL = 0.05
_BETTER = {"comprehensiveness": 1, "sufficiency": -1}


def beating_random(table: Sequence[Mapping[str, Any]]) -> list[str]:
    """The explainers that are surely more faithful than a random ranking by one metric, and not
    surely less by the other. With four explainers one of eight tests would often pass by chance,
    so they are corrected together.
    """
    from textattack_relitc.core.comparison.paired import holm

    entries = {entry["explainer"]: entry for entry in table}
    trials = [(name, metric) for name in entries for metric in _BETTER]
    p_values = holm([entries[name][f"{metric}_p"] for name, metric in trials])
    is_better: dict[str, list[bool]] = {name: [] for name in entries}
    for (name, metric), p in zip(trials, p_values, strict=True):
        if p < LEVEL:
            lead = entries[name][metric] - entries[name][f"random_{metric}"]
            is_better[name].append(_BETTER[metric] * lead > 0)
    return [name for name, own in is_better.items() if own and all(own)]


def favoured(settings: Mapping[str, Any]) -> list[str]:
    """The explainers whose shift rate is low only because the measure can hardly move them."""
    unsigned = ("saliency", "smoothgrad") if settings["measure"] == "cosine" else ()
    return [name for name in settings["explainers"] if name.lower() in unsigned]


def measure_name(settings: Mapping[str, Any]) -> str:
    if settings["measure"] == "auto":
        return "cosine (centred, for scores with no signs)"
    return str(settings["measure"]).replace("-", " ")
