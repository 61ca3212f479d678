"""What must be known of a classifier's classes beyond their names."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from textattack_relitc.classifiers.label_only import LabelWrapper, labels_in
from textattack_relitc.core.environment import digest
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.answers import asking, like_lengths
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.results.journal import Journal
from textattack_relitc.core.results.records import UNTRIED, Record
from textattack_relitc.core.text.document import Document


def label_facts(classifier: Classifier, given: Iterable[Any] | None) -> dict[str, Any]:
    """For stored results: `label_type` if the classes are no strings, and a `label_threshold`."""
    facts: dict[str, Any] = {}
    if classifier.head.threshold != 0.5:
        facts["label_threshold"] = float(classifier.head.threshold)
    model = getattr(classifier.predict, "model", None)
    own = getattr(classifier.predict, "classes", getattr(model, "classes_", ()))
    for classes in (() if given is None else given, own):
        values = [each.item() if isinstance(each, np.generic) else each for each in classes]
        kinds = {type(value) for value in values}
        names = {form.format(value) for value in values for form in ("{}", "LABEL_{}")}
        if kinds in ({int}, {float}, {bool}) and names.issuperset(classifier.labels[: len(values)]):
            return facts | {"label_type": kinds.pop().__name__}
    return facts


def with_all_classes(
    classifier: Classifier, documents: Sequence[Document], journal: Journal
) -> Classifier:
    """A model of labels only, with a class for each label that it gives these texts."""
    known = classifier.predict
    if not isinstance(known, LabelWrapper) or not known.is_open:
        return classifier
    said: list[Any] = []

    def noting(texts: list[Any]) -> Any:
        said.extend(labels_in(known.wrapper(texts)) or ())
        return np.zeros((len(texts), len(classifier.labels)))

    def ask(batch: list[Document]) -> list[Any]:
        said.clear()
        with asking():
            classifier.replace(predict=noting).logits([each.model_input for each in batch])
        return list(said)

    seen = list(known.classes)
    for batch in like_lengths(list(documents), classifier.batch_size):
        key = ("classes", classifier.identity, digest([each.fields for each in batch]))
        seen += journal.recall(key, functools.partial(ask, batch))
    wider = LabelWrapper(known.wrapper, seen, None)
    head = dataclasses.replace(classifier.head, labels=tuple(wider.label_names))
    return classifier.replace(predict=wider, head=head)


def threshold_of(records: Iterable[Record]) -> tuple[set[float], bool]:
    """The thresholds that records store, and whether one that stores none was made with one."""
    tried = [record for record in records if record.status not in UNTRIED]
    is_hidden = any(
        probability is not None and probability < 0.499  # of two classes, the less likely
        for record in tried
        if "label_threshold" not in record.extra
        for probability in (record.probability, record.edited_probability)
    )
    return {record.extra.get("label_threshold", 0.5) for record in tried}, is_hidden


def with_threshold(
    build: Callable[[float | None], Classifier],
    given: float | None,
    stored: set[float],
    is_hidden: bool,
) -> Classifier:
    """The classifier with the threshold that is given or, for a sigmoid head, the stored one."""
    classifier = build(given)
    if given is not None or classifier.head.column is None or classifier.own_classes:
        return classifier
    if is_hidden or len(stored) > 1:
        raise InputError(
            "The results were made with another label threshold than 0.5, and do not name a "
            "single one. Give it as `label_threshold`."
        )
    return build(min(stored)) if stored - {0.5} else classifier
