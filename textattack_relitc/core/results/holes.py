"""How a counterfactual's estimate is put into words, wherever it is shown."""

from collections.abc import Mapping
from typing import Any


def estimate_note(metrics: Mapping[str, Any]) -> str:
    """Empty for a result with no estimate."""
    if "convincing" not in metrics:
        return ""
    warning = "hole in the classifier, " if metrics.get("hole") else ""
    return f" ({warning}convincing {metrics['convincing']:.2f})"
