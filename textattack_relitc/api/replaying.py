"""`replay`: put stored results to another classifier."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from textattack_relitc.configs.jobs import ReplayConfig
from textattack_relitc.configs.loading import job
from textattack_relitc.core.environment import digest, log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results import findings as stored
from textattack_relitc.core.results import requirements, summary
from textattack_relitc.core.results.migration import config_of
from textattack_relitc.core.results.provenance import signature_of
from textattack_relitc.core.results.records import Record, read_records
from textattack_relitc.report.findings import Findings
from textattack_relitc.report.notebook import Records
from textattack_relitc.runs.querying import Queries, Show, checked_output, querying
from textattack_relitc.runs.run import keeping


@job(ReplayConfig)
def replay(config: ReplayConfig) -> Records | Findings:
    """Put stored counterfactuals, audits or findings to a classifier, with no new search.

    Args:
        **options: Options.

    Returns:
        Records or findings of this classifier. Each has a `replay`, whose `outcome` is `fixed`,
        `remains`, `new`, `undecided` or `unchanged`, and `summary()` counts those.

    Raises:
        InputError: If the results cannot be read, or the classifier has other classes.
        RunError: If the classifier fails on a text. A partial replay could pass a gate.

    Example:
        >>> replay(new_model, "findings.json").require("remains==0", "new==0")
    """
    return run_replay(config)


def run_replay(config: ReplayConfig, show: Show | None = None) -> Records | Findings:
    old = _loaded(config.results)
    are_findings = isinstance(old, stored.Findings)
    figures = stored.FIGURES + stored.REPLAY_FIGURES if are_findings else summary.FIGURES
    requirements.parse(config.require, figures)
    output = checked_output(config, (".jsonl", ".json"))
    from textattack_relitc.core.backends.compute import exclusive

    with querying(config, output) as queries, exclusive():
        new = (
            _findings(queries, old) if isinstance(old, stored.Findings) else _records(queries, old)
        )
        queries.finish(new, show)
    return new


def _records(queries: Queries, old: list[Record]) -> Records:
    from textattack_relitc.classifiers.classes import label_facts, threshold_of, with_threshold
    from textattack_relitc.runs.replaying import check_model, replay_records

    config, records = queries.config, list[Record]()
    classifier = with_threshold(queries.run.builder(), config.label_threshold, *threshold_of(old))
    queries.begin([classifier], digest([(each.text, each.edited) for each in old]))
    queries.run.foretell(2 * len(old))
    answers, facts = queries.answers(classifier), label_facts(classifier, config.labels)
    with keeping(lambda: Records(records)):
        for record in replay_records(old, answers, config.explainer):
            record.signature = signature_of(provenance := record.config["provenance"])
            record.extra |= facts | {"config": queries.stored(provenance)}
            records.append(record)
            queries.run.progress("Replaying", len(records), len(old))
    check_model(old, records, answers)
    return Records(records)


def _findings(queries: Queries, old: stored.Findings) -> Findings:
    from textattack_relitc.classifiers.classes import label_facts, with_all_classes, with_threshold
    from textattack_relitc.classifiers.label_only import OTHER
    from textattack_relitc.core.shortcuts.experiment import document_of
    from textattack_relitc.core.shortcuts.replaying import replay_findings
    from textattack_relitc.runs.replaying import label_names, replayed_provenance

    config = queries.config
    classifier = with_threshold(queries.run.builder(), config.label_threshold, *_threshold_of(old))
    queries.begin([classifier], digest([each.pairs for each in old.measured]))
    queries.run.foretell(
        len(old.study.texts) + sum(len(each.pairs) for each in old.measured) * 3 // 2
    )
    provenance = replayed_provenance(config_of(vars(old.study))["provenance"], classifier)
    own: dict[str, Any] = {"label_type": None, "label_threshold": None}
    own |= label_facts(classifier, config.labels)
    own |= {"signature": signature_of(provenance), "config": queries.stored(provenance)}
    documents = [document_of(text) for text, _ in old.study.texts]
    classifier = with_all_classes(classifier, documents, queries.journal)
    # Texts whose class an earlier release did not know have no label to keep.
    texts = tuple(row for row in old.study.texts if row[1] != OTHER)
    old = stored.Findings(old.measured, dataclasses.replace(old.study, texts=texts))
    used: set[Any] = {each.label for each in old.measured} | {row[1] for row in texts}
    used |= {pair.get("label") or None for each in old.measured for pair in each.pairs}
    found = replay_findings(old, queries.answers(classifier), label_names(used, classifier))
    if found.study.objection:
        log.warning("%s", found.study.objection)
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
