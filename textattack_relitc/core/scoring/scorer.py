"""Scoring a run: each metric for each row, then estimates and comparisons."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sacrebleu
import torch

from textattack_relitc.core.results.records import UNTRIED, Record, joined, text_fields
from textattack_relitc.core.scoring.content import CONTENT_MODEL, load_encoder, similarities
from textattack_relitc.core.scoring.fluency import FLUENCY_MODEL, FluencyModel
from textattack_relitc.core.scoring.judge import JUDGE_MODEL, JUDGE_TEMPLATE, Judge
from textattack_relitc.core.scoring.statistics import Estimate, estimate, p_value, welch, win_rate
from textattack_relitc.core.text.document import edit_distance

METRICS = ("flip_rate", "edit_distance", "content", "fluency", "mask_fraction", "bleu", "judge")

Values = dict[int, float | None]  # by row index; None where the row failed


def _pairs(records: Sequence[Record]) -> list[tuple[str, str]]:
    return [(joined(record.text), joined(record.edited)) for record in records]


@dataclass
class Scorer:
    """Loads each model when a metric first needs it.

    `references` maps an original text to people's edits of it. `labels` are a zero-shot judge's
    choices; by default, those that occur in the records.
    """

    device: torch.device
    content_model: str = CONTENT_MODEL
    fluency_model: str = FLUENCY_MODEL
    judge_model: str = JUDGE_MODEL
    judge_template: str = JUDGE_TEMPLATE
    references: Mapping[str, Sequence[str]] | None = None
    labels: Sequence[str] | None = None

    @cached_property
    def _encoder(self) -> Any:
        return load_encoder(self.content_model, self.device)

    @cached_property
    def _fluency(self) -> FluencyModel:
        return FluencyModel(self.fluency_model, self.device)

    def values(self, metric: str, records: Sequence[Record]) -> Values:
        """Rows skipped or in error have no value. Nor do successes for which it is not defined."""
        attempted = [record for record in records if record.status not in UNTRIED]
        if metric == "flip_rate":
            return {record.index: float(record.succeeded) for record in attempted}
        successes = [record for record in attempted if record.succeeded]
        measured = zip(
            successes, self._measure(metric, successes) if successes else [], strict=True
        )
        failures: Values = {record.index: None for record in attempted if not record.succeeded}
        return failures | {
            record.index: float(value) for record, value in measured if not math.isnan(value)
        }

    def _measure(self, metric: str, successes: list[Record]) -> Sequence[float]:
        pairs = _pairs(successes)
        if metric == "edit_distance":
            return [edit_distance(*pair) for pair in pairs]
        if metric == "mask_fraction":
            return [record.metrics.get("mask_fraction", math.nan) for record in successes]
        if metric == "content":
            return similarities(self._encoder, pairs)
        if metric == "fluency":
            return self._fluency.ratios(pairs)
        if metric == "bleu":
            return [self._bleu(*pair) for pair in pairs]
        labels = self.labels or sorted(
            {name for r in successes for name in (r.label, r.edited_label) if name}
        )
        judge = Judge(self.judge_model, labels, self.judge_template, self.device)
        texts = [tuple(text_fields(record.edited or "").values()) for record in successes]
        return judge.agrees(texts, [record.edited_label or "" for record in successes])

    def _bleu(self, original: str, edited: str) -> float:
        references = (self.references or {}).get(original)
        return (
            sacrebleu.sentence_bleu(edited, references, lowercase=True).score / 100
            if references
            else math.nan
        )


def _known(values: Values) -> list[float]:
    return [value for value in values.values() if value is not None]


def estimates(scores: Mapping[str, Values], rows: set[int] | None = None) -> dict[str, Estimate]:
    """Of each metric that has values, on all rows or on those given."""
    chosen = {
        m: _known({i: v for i, v in values.items() if rows is None or i in rows})
        for m, values in scores.items()
    }
    return {metric: estimate(metric, values) for metric, values in chosen.items() if values}


def compare(
    first: Mapping[str, Values], second: Mapping[str, Values]
) -> dict[str, dict[str, float | None]]:
    return {
        metric: {
            "p": p_value(metric, _known(first[metric]), _known(second[metric])),
            "welch_p": welch(_known(first[metric]), _known(second[metric])),
            "win_rate": win_rate(metric, first[metric], second[metric]),
        }
        for metric in first
        if _known(first[metric]) and _known(second.get(metric, {}))
    }
