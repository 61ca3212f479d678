"""`replay`: put stored results to another classifier."""

import dataclasses
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from textattack_relitc.core.attribution import ExplainerChoice
from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.errors import InputError, RunError, check_count
from textattack_relitc.core.results import findings as stored
from textattack_relitc.core.results.records import Record, read_records
from textattack_relitc.core.results.signatures import parts_of
from textattack_relitc.core.shortcuts.answers import Answers
from textattack_relitc.core.shortcuts.replaying import replay_findings
from textattack_relitc.host.classifiers import as_classifier
from textattack_relitc.host.devices import on_device
from textattack_relitc.host.model_signature import model_signature
from textattack_relitc.report.findings import Findings
from textattack_relitc.report.notebook import Records
from textattack_relitc.report.progress import stages
from textattack_relitc.runs.replaying import label_names, replay_records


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
        label_threshold: Where a sigmoid output counts as yes.
        revision: The branch, tag or commit of a model that is given by name.
        trust_remote_code: Whether such a model may run code of its own.
        batch_size: Texts in one call of the classifier, for findings.
        device: Such as `cpu` or `cuda`; by default a GPU if there is one.
        progress: Whether long work shows a bar on standard error.

    Returns:
        Records or findings of this classifier. Each has a `replay`, whose `outcome` is `fixed`,
        `remains`, `new` or `unchanged`, and `summary()` counts those.

    Raises:
        InputError: If the results cannot be read, or the classifier has other classes.
        RunError: If the classifier fails on a text. A partial replay could pass a gate.

    Example:
        >>> replay(new_model, "findings.json").require("remains==0", "new==0")
    """
    check_count("batch_size", batch_size)
    old = _loaded(results)
    with on_device(device):
        classifier = as_classifier(
            model, labels, label, label_threshold, revision, trust_remote_code
        )
    classifier = dataclasses.replace(classifier, batch_size=batch_size)
    with stages(progress) as advance:
        if isinstance(old, stored.Findings):
            used = [*(each.label for each in old.measured), *(row[1] for row in old.study.texts)]
            parts = parts_of(old.study.signature) | parts_of(model_signature(classifier))
            signature = "|".join(map(":".join, parts.items()))
            answers = Answers(classifier, advance)
            found = replay_findings(old, answers, label_names(used, classifier), signature)
            return Findings(found.measured, found.study)
        records: list[Record] = []
        for record in replay_records(old, classifier, explainer):
            if record.status == "error" and record["replay"]["was"]["status"] != "error":
                raise RunError(f"Row {record.index} could not be replayed: {record.reason}")
            records.append(record)
            advance("Replaying", len(records), len(old))
    return Records(records)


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
