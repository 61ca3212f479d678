"""The options of the search for shortcuts."""

from dataclasses import dataclass
from typing import Any

from textattack_relitc.core.environment import DEFAULT_SEED
from textattack_relitc.core.options import Options, between, count, option, several, text

LEAST_PAIRS = 4


@dataclass(frozen=True, kw_only=True)
class ShortcutSettings(Options):
    title = "experiments"

    terms: Any = option(
        (), "A term to measure in any case.", several(text("TERM")), flags=("--term",)
    )
    swaps: Any = option(
        (),
        "A table with the columns group and term, or in Python a mapping, to add to our lists. "
        "Or of ours, only gender, names, nationality, religion or none.",
        several(text("FILE|NAME")),
    )
    allow: Any = option(
        (), "A term or group that is part of the task, and so no finding.", several(text("TERM"))
    )
    max_terms: int = option(250, "The most candidate terms.", count(0))
    pairs: int = option(48, "The most pairs of texts in one experiment.", count(LEAST_PAIRS))
    min_excess: float = option(0.1, "The least `excess` of a finding.", between(0, 2))
    min_harm: float = option(
        0.0015, "The least `harm` of a shortcut, as a share of its class's texts.", between(0, 1)
    )
    reader_model: str | None = option(
        None, "The independent model's encoder, if not all-MiniLM-L6-v2.", text("MODEL")
    )
    label_model: str | None = option(
        None, 'Its NLI model, if not nli-deberta-v3-small, or "none".', text("MODEL")
    )
    hypothesis: str = option("This is {}.", "What that model is asked of a class.", text("TEXT"))
    seed: int = option(DEFAULT_SEED, "It decides all random choices.", count(0))
