"""Between TextAttack's `AttackedText`, with its own idea of words, and our documents and edits."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence

import numpy as np
from textattack.shared import AttackedText
from textattack.transformations import Transformation

from textattack_relitc.core.text.alignment import compose, diff, follow_all
from textattack_relitc.core.text.document import Document, Edit, Span, overlapping

# What we know about a text is kept on the object, not in `attack_attrs`, whose number of keys
# takes part in TextAttack's equality.


def document_of(text: AttackedText) -> Document:
    if not hasattr(text, "relitc_document"):
        text.relitc_document = Document(tuple(text._text_input.values()))
    return text.relitc_document


def host_spans(text: AttackedText) -> list[Span]:
    """Where each of TextAttack's words stands."""
    if not hasattr(text, "relitc_spans"):
        spans, whole, end = [], text.text, 0
        for word in text.words:
            start = max(end, whole.find(word, end))
            end = start + len(word)
            spans.append((start, end))
        text.relitc_spans = spans
    return text.relitc_spans


def words_within(text: AttackedText, host_indices: Iterable[int]) -> list[int]:
    """Our words that lie wholly in the given ones of TextAttack's."""
    allowed, spans = set(host_indices), host_spans(text)
    covering = [overlapping(spans, word) for word in document_of(text).words]
    return [index for index, own in enumerate(covering) if own and allowed.issuperset(own)]


def root_of(text: AttackedText) -> AttackedText:
    while "previous_attacked_text" in text.attack_attrs:
        text = text.attack_attrs["previous_attacked_text"]
    return text


def edits_between(original: AttackedText, text: AttackedText) -> list[Edit]:
    """The edits that made `text` of `original`, through any chain of anyone's transformations."""
    edits, before, after = _edits_from_root(text), document_of(original), document_of(text)
    return edits if before.apply(edits) == after else diff(before, after)


def _edits_from_root(text: AttackedText) -> list[Edit]:
    if not hasattr(text, "relitc_edits"):
        previous = text.attack_attrs.get("previous_attacked_text")
        if previous is None:
            return []
        step = diff(document_of(previous), document_of(text))
        text.relitc_edits = compose(_edits_from_root(previous), step)
    return text.relitc_edits


def edited_text(
    text: AttackedText, edits: Sequence[Edit], transformation: Transformation
) -> AttackedText:
    """`text` after `edits`, with the bookkeeping that TextAttack's constraints and loggers read."""
    document = document_of(text).apply(edits)
    new = AttackedText(OrderedDict(zip(text.column_labels, document.fields, strict=True)))
    new.relitc_document, new.relitc_edits = document, compose(_edits_from_root(text), edits)
    spans, moved = host_spans(new), []
    for span in follow_all(host_spans(text), sorted(edits)):
        moved.append(next(iter(overlapping(spans, span)), -1) if span else -1)
    old_words, new_words = text.words, new.words
    same = {now for was, now in enumerate(moved) if now >= 0 and old_words[was] == new_words[now]}
    newly = set(range(len(spans))) - same
    new.attack_attrs.update(
        original_index_map=np.array(
            [
                moved[index] if index >= 0 else -1
                for index in text.attack_attrs["original_index_map"]
            ],
            dtype=int,
        ),
        modified_indices=newly
        | {moved[i] for i in text.attack_attrs["modified_indices"] if i < len(moved)} - {-1},
        newly_modified_indices=newly,
        last_transformation=transformation,
        previous_attacked_text=text,
    )
    if "label_names" in text.attack_attrs:
        new.attack_attrs["label_names"] = text.attack_attrs["label_names"]
    return new
