"""Writing down the outcome of one row."""

import math
from typing import Any

from textattack.shared import AttackedText

from textattack_relitc.core.results.records import Record, Text
from textattack_relitc.core.text.alignment import follow_all, words_changed
from textattack_relitc.core.text.document import Span, edit_distance
from textattack_relitc.host.predictions import Notes, Prediction
from textattack_relitc.host.texts import document_of, edits_between


def text_value(text: AttackedText) -> Text:
    fields = document_of(text).fields
    return fields[0] if len(fields) == 1 else dict(zip(text.column_labels, fields, strict=True))


def _local(text: AttackedText, span: Span) -> tuple[dict[str, str], list[int]]:
    """The `field` key that pairs need, and the span in characters of that field."""
    document = document_of(text)
    index = document.field_at(span[0])
    field = {"field": text.column_labels[index]} if len(document.fields) > 1 else {}
    return field, [position - document.starts[index] for position in span]


def outcome(original: AttackedText, result: Prediction) -> dict[str, Any]:
    """The keys that describe one edited text."""
    edits = []
    for start, end, new in edits_between(original, result.attacked_text):
        field, span = _local(original, (start, end))
        old = document_of(original).text[start:end]
        edits.append({**field, "start": span[0], "end": span[1], "old": old, "new": new})
    return {
        "edited": text_value(result.attacked_text),
        "edited_label": result.label,
        "edited_probability": _rounded(result.probability),
        "edits": edits,
    }


def complete(record: Record, initial: Prediction, final: Prediction | None) -> None:
    """Fill in the labels and the edit. `final` is the success, if there was one."""
    record.label, record.probability = initial.label, _rounded(initial.probability)
    if final is None:
        return
    original, edited = initial.attacked_text, final.attacked_text
    document = document_of(original)
    for key, value in outcome(original, final).items():
        setattr(record, key, value)
    record.metrics["edit_distance"] = _rounded(edit_distance(document.text, edited.text))
    record.metrics["words_changed"] = words_changed(document, edits_between(original, edited))


def add_notes(
    record: Record, original: AttackedText, final: Prediction | None, notes: Notes | None
) -> None:
    """Add what a goal or a search has to say of the row."""
    if notes is None:
        return
    document = document_of(original)
    record.metrics |= {
        k: _rounded(v) if isinstance(v, float) else v for k, v in notes.metrics.items()
    }
    if notes.scores is not None:
        places = (_local(original, word) for word in document.words)
        record.words = [
            {**field, "span": span, "score": _rounded(score)}
            for (field, span), score in zip(places, notes.scores, strict=True)
        ]
    if final is not None and notes.edited_scores is not None:
        edits = edits_between(original, final.attacked_text)
        became = follow_all(document.words, edits)
        for entry, word, score in zip(record.words, became, notes.edited_scores, strict=True):
            span = None if math.isnan(score) else word
            entry["edited_span"] = _local(final.attacked_text, span)[1] if span else None
            entry["edited_score"] = _rounded(score) if span else None
    if notes.alternatives is not None:
        record.extra["counterfactuals"] = [
            outcome(original, result) | keys for result, keys in notes.alternatives
        ]


def _rounded(value: float) -> float:
    return float(f"{value:.6g}")
