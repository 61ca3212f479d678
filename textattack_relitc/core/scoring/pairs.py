"""Edits made by other tools or by people, as records and as references."""

from collections.abc import Sequence

from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.results.records import Record


def pair_records(pairs: Sequence[tuple[str, str]], classifier: Classifier | None) -> list[Record]:
    """An empty edit is a failure. With a classifier, so is one that keeps the label."""
    texts = sorted(
        {text for pair in pairs for text in pair if text.strip()}, key=lambda t: (len(t), t)
    )
    labels = {}
    if classifier is not None:
        labels = {
            t: classifier.labels[label]
            for t, label in zip(texts, classifier.decide(texts), strict=True)
        }
    records = []
    for index, (text, edited) in enumerate(pairs):
        flips = bool(edited.strip()) and (classifier is None or labels.get(text) != labels[edited])
        status = "skipped" if not text.strip() else "succeeded" if flips else "failed"
        record = Record(
            index=index, task="counterfactual", status=status, text=text, label=labels.get(text)
        )
        if record.succeeded:
            record.edited, record.edited_label = edited, labels.get(edited)
        records.append(record)
    return records


def flipping_references(
    pairs: Sequence[tuple[str, str]], classifier: Classifier
) -> dict[str, list[str]]:
    """For BLEU: by original text, the people's edits that flip the classifier."""
    references: dict[str, list[str]] = {}
    for (text, edited), record in zip(pairs, pair_records(pairs, classifier), strict=True):
        if record.succeeded:
            references.setdefault(text, []).append(edited)
    return references
