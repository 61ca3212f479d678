"""`replay`: put stored results to another classifier."""

import dataclasses
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from textattack_relitc.core.attribution import ExplainerChoice
from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, RunError, check_count
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.results import findings as stored
from textattack_relitc.core.results.credentials import without_secrets
from textattack_relitc.core.results.records import Record, read_records
from textattack_relitc.core.results.signatures import parts_of
from textattack_relitc.core.shortcuts.answers import Answers, Progress
from textattack_relitc.core.shortcuts.experiment import document_of
from textattack_relitc.core.shortcuts.replaying import replay_findings
from textattack_relitc.host.classifiers import as_classifier
from textattack_relitc.host.devices import on_device
from textattack_relitc.host.label_only import OTHER
from textattack_relitc.host.model_signature import model_signature
from textattack_relitc.report.findings import Findings
from textattack_relitc.report.notebook import Records
from textattack_relitc.report.progress import stages
from textattack_relitc.runs.classes import (
    label_facts,
    threshold_of,
    with_all_classes,
    with_threshold,
)
from textattack_relitc.runs.replaying import check_model, label_names, replay_records
from textattack_relitc.runs.stopping import keeping


@exclusive()
def replay(
    model: Any,
    results: str | Path | Iterable[Record] | stored.Findings,
    *,
    explainer: ExplainerChoice = None,
    labels: Sequence[str] | None = None,
    label: str | int | None = None,
    label_threshold: float | None = None,
    revision: str | None = None,
    trust_remote_code: bool = False,
    batch_size: int = 32,
    device: str | None = None,
    progress: bool = True,
) -> Records | Findings:
    """Put stored counterfactuals, audits or findings to a classifier, with no new search.

    Args:
        model: Any classifier that `explain` takes, with the same classes as the stored one.
        results: What `explain`, `audit`, `shortcuts` or `replay` returned, or its file.
        explainer: For audits, in place of the stored one.
        labels: Names for the classifier's classes.
        label: Of a multi-label model, the label to study.
        label_threshold: Where a sigmoid output counts as yes; by default the stored one.
        revision: The branch, tag or commit of a model that is given by name.
        trust_remote_code: Whether such a model may run code of its own.
        batch_size: Texts in one call of the classifier, for findings.
        device: Such as `cpu` or `cuda`; by default a GPU if there is one.
        progress: Whether long work shows a bar on standard error.

    Returns:
        Records or findings of this classifier. Each has a `replay`, whose `outcome` is `fixed`,
        `remains`, `new`, `undecided` or `unchanged`, and `summary()` counts those.

    Raises:
        InputError: If the results cannot be read, or the classifier has other classes.
        RunError: If the classifier fails on a text. A partial replay could pass a gate.

    Example:
        >>> replay(new_model, "findings.json").require("remains==0", "new==0")
    """
    check_count("batch_size", batch_size)
    old = _loaded(results)
    with on_device(device):
        classifier = with_threshold(
            lambda own: as_classifier(model, labels, label, own, revision, trust_remote_code),
            label_threshold,
            *(_threshold_of(old) if isinstance(old, stored.Findings) else threshold_of(old)),
        )
    classifier = classifier.replace(batch_size=batch_size)
    facts = label_facts(classifier, labels)
    with stages(progress) as advance:
        if isinstance(old, stored.Findings):
            return _replayed_findings(old, classifier, facts, advance)
        records: list[Record] = []
        with keeping(lambda: Records(records)):
            for record in replay_records(old, classifier, explainer):
                if record.status == "error" and record["replay"]["was"]["status"] != "error":
                    raise RunError(f"Row {record.index} could not be replayed: {record.reason}")
                record.extra |= facts
                records.append(record)
                advance("Replaying", len(records), len(old))
    check_model(old, records, classifier)
    return Records(records)


def _replayed_findings(
    old: stored.Findings, classifier: Classifier, facts: dict[str, Any], progress: Progress
) -> Findings:
    parts = parts_of(without_secrets(old.study.signature)) | parts_of(model_signature(classifier))
    classifier = with_all_classes(classifier, [document_of(text) for text, _ in old.study.texts])
    # Texts whose class an earlier release did not know have no label to keep.
    texts = tuple(row for row in old.study.texts if row[1] != OTHER)
    old = stored.Findings(old.measured, dataclasses.replace(old.study, texts=texts))
    used: set[Any] = {each.label for each in old.measured} | {row[1] for row in texts}
    used |= {pair.get("label") for each in old.measured for pair in each.pairs}
    found = replay_findings(
        old,
        Answers(classifier, progress),
        label_names(used, classifier),
        "|".join(map(":".join, parts.items())),
    )
    if found.study.objection:
        log.warning("%s", found.study.objection)
    own: dict[str, Any] = {"label_type": None, "label_threshold": None} | facts
    return Findings(found.measured, dataclasses.replace(found.study, **own))


def _threshold_of(findings: stored.Findings) -> tuple[set[float], bool]:
    """As `threshold_of`. A file that stores none gives it away in the labels of its examples."""
    is_hidden = findings.study.label_threshold is None and any(
        (example[name] == each.label) != (example[side] > 0.5) and abs(example[side] - 0.5) > 1e-3
        for each in findings.measured
        for example in each.examples
        for name, side in (("label", "before"), ("edited_label", "after"))
    )
    return {findings.study.label_threshold or 0.5}, is_hidden


def _loaded(results: Any) -> list[Record] | stored.Findings:
    if isinstance(results, stored.Findings):
        return results
    if isinstance(results, str | Path):
        if stored.holds_findings(results):
            return stored.read_findings(results)
        results = read_records(results)
    records = list(results) if isinstance(results, Iterable) else [results]
    if not all(isinstance(record, Record) for record in records):
        raise InputError("`replay` takes the model, and then records, findings or their file.")
    if not records:
        raise InputError("There are no records to replay.")
    return records
