"""The classifier's verdict on edits, whether ours, another tool's or people's."""

import dataclasses
from collections.abc import Iterable, Sequence

from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.answers import Answers
from textattack_relitc.core.results.records import (
    UNTRIED,
    Record,
    Text,
    edit_records,
    joined,
    text_fields,
)
from textattack_relitc.core.text.document import Document


def _input(text: Text | None) -> Document:
    return Document(tuple(text_fields(text or "").values()))


def _labels(texts: Iterable[Text | None], answers: Answers) -> dict[Document, str]:
    """Each text is sent alone, as for a record's verdict."""
    documents = (_input(text) for text in texts if joined(text).strip())
    return {document: answers.unbatched(document)[0] for document in documents}


def rechecked(records: Sequence[Record], answers: Answers) -> list[Record]:
    """The records with this classifier's labels. A flip that it denies is a failure."""
    tried = [record for record in records if record.status not in UNTRIED]
    labels = _labels((text for r in tried for text in (r.text, r.edited)), answers)
    return [r if r.status in UNTRIED else _relabelled(r, labels) for r in records]


def _relabelled(record: Record, labels: dict[Document, str]) -> Record:
    label, edited_label = labels.get(_input(record.text)), labels.get(_input(record.edited))
    if record.task == "explanation":
        if (label, edited_label) != (record.label, record.edited_label):
            raise InputError(
                f"The classifier gives row {record.index} other labels than the audit stored, and "
                "an audit holds only for its own model. Leave out --model, or audit this one."
            )
        return record
    if record.succeeded and edited_label in (None, label):
        return dataclasses.replace(
            record, status="failed", label=label, edited=None, edited_label=None, edits=[]
        )
    return dataclasses.replace(record, label=label, edited_label=edited_label)


def flipping_references(pairs: Sequence[tuple[str, str]], answers: Answers) -> dict[str, list[str]]:
    """For BLEU: by original text, the people's edits that flip the classifier."""
    references: dict[str, list[str]] = {}
    for (text, edited), record in zip(pairs, rechecked(edit_records(pairs), answers), strict=True):
        if record.succeeded:
            references.setdefault(text, []).append(edited)
    return references
