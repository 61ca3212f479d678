"""A text's label, probabilities and word scores."""

from dataclasses import dataclass, field
from typing import Any

from textattack_relitc.core.results.records import Text


@dataclass(frozen=True, kw_only=True)
class Scored:
    text: Text
    label: str | None = None
    probability: float | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    words: list[dict[str, Any]] = field(default_factory=list)
    reason: str | None = None
