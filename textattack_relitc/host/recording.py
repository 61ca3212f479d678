"""Writing down the outcome of one row."""

import math
from typing import Any

from textattack.shared import AttackedText

from textattack_relitc.core.results.records import Record, Text
from textattack_relitc.core.text.alignment import follow, words_changed
from textattack_relitc.core.text.document import Document, Span, edit_distance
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


def complete(record: Record, initial: Prediction, final: Prediction | None, notes: Notes) -> None:
    """Fill in `record`. `final` is the success, if there was one."""
    original = initial.attacked_text
    document = document_of(original)
    record.label, record.probability = initial.label, _rounded(initial.probability)
    record.metrics |= {
        k: _rounded(v) if isinstance(v, float) else v for k, v in notes.metrics.items()
    }
    if notes.scores is not None:
        for word, score in zip(document.words, notes.scores, strict=True):
            field, span = _local(original, word)
            record.words.append({**field, "span": span, "score": _rounded(score)})
    if final is None:
        return
    for key, value in outcome(original, final).items():
        setattr(record, key, value)
    _measure(record, document, original, final.attacked_text, notes)
    if notes.alternatives is not None:
        record.extra["counterfactuals"] = [
            outcome(original, result) for result in notes.alternatives
        ]


def _measure(
    record: Record, document: Document, original: AttackedText, edited: AttackedText, notes: Notes
) -> None:
    edits = edits_between(original, edited)
    record.metrics["edit_distance"] = _rounded(edit_distance(document.text, edited.text))
    record.metrics["words_changed"] = words_changed(document, edits)
    if notes.edited_scores is not None:
        for entry, word, score in zip(
            record.words, document.words, notes.edited_scores, strict=True
        ):
            span = None if math.isnan(score) else follow(word, edits)
            entry["edited_span"] = _local(edited, span)[1] if span else None
            entry["edited_score"] = _rounded(score) if span else None


def _rounded(value: float) -> float:
    return float(f"{value:.6g}")
