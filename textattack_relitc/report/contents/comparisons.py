"""A comparison of explainers as the page shows it. docs/comparing.md describes its stored form."""

from collections.abc import Mapping, Sequence
from typing import Any

from textattack_relitc.core.comparison.verdict import beating_random, favoured, measure_name
from textattack_relitc.core.results.migration import config_of
from textattack_relitc.report.contents.values import model_of, number, shown, shown_signature

_ESTIMATES = ("shift_rate", "control_shift_rate", "comprehensiveness", "sufficiency")
_FIGURES = (
    *(name + end for name in _ESTIMATES for end in ("", "_low", "_high")),
    *("control_p", "noise", "inconclusive", "agreement", "seconds"),
    *("random_comprehensiveness", "random_sufficiency", "comprehensiveness_p", "sufficiency_p"),
)


def describe_comparison(stored: Mapping[str, Any]) -> dict[str, Any]:
    """All that the page says of one comparison."""
    if not stored["table"]:
        raise ValueError("its table is empty")
    return {
        "model": model_of(config_of(stored)),
        "signatures": [shown_signature(stored["signature"])],
        "settings": _picked(stored["settings"], [], ["threshold"])
        | {"measure": shown(measure_name(stored["settings"]))},
        "sound": list(map(shown, beating_random(stored["table"]))),
        "favoured": list(map(shown, favoured(stored["settings"]))),
        "rows": {key: int(stored["rows"][key]) for key in ("compared", "skipped", "error")},
        "table": [_picked(entry, ["explainer", "attack"], _FIGURES) for entry in stored["table"]],
        "tests": [
            _picked(test, ["metric", "attack", "first", "second"], ["p_holm"])
            for test in stored["tests"]
        ],
    }


def _picked(
    stored: Mapping[str, Any], names: Sequence[str], numbers: Sequence[str]
) -> dict[str, Any]:
    named = {key: shown(stored[key]) for key in names}
    return named | {key: number(stored[key], 6) for key in numbers}
