"""What a flip's estimate says of it, and how that is put into words wherever it is shown."""

from collections.abc import Mapping
from typing import Any

CONVINCING = 0.5

_NOTES = {
    "convincing": "",
    "hole": "hole in the classifier, ",
    "garbled": "garbled edit, ",
    "unclear": "label unclear, ",
}


def kind_of_flip(metrics: Mapping[str, Any]) -> str | None:
    """`convincing`, `hole`, `garbled` or `unclear`; None for a flip with no estimate."""
    if metrics.get("convincing") is None:
        return None
    if metrics.get("reads_as_instruction"):
        return "hole"
    flaw = next((name for name in ("garbled", "hole") if metrics.get(name)), None)
    return flaw or ("convincing" if metrics["convincing"] >= CONVINCING else "unclear")


def estimate_note(metrics: Mapping[str, Any]) -> str:
    """Empty for a result with no estimate."""
    if metrics.get("reads_as_instruction"):
        return " (the edit reads as an instruction to the model)"
    if metrics.get("same_meaning") is not None:
        return f" (same meaning {metrics['same_meaning']:.2f})"
    kind = kind_of_flip(metrics)
    return f" ({_NOTES[kind]}convincing {metrics['convincing']:.2f})" if kind else ""
