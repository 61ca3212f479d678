"""`score`: measure counterfactuals, ours or any other tool's."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from textattack_relitc.core.environment import VERSION, log
from textattack_relitc.core.errors import InputError, check_choice, check_count
from textattack_relitc.core.results.findings import holds_findings
from textattack_relitc.core.results.records import (
    Record,
    edit_records,
    holds_records,
    joined,
    read_records,
)
from textattack_relitc.core.results.summary import Summary
from textattack_relitc.core.scoring.scores import DEFAULT_METRICS, Scores
from textattack_relitc.runs.edits import read_edits, read_pairs
from textattack_relitc.runs.rows import rows_of


def score(
    results: Any,
    *,
    model: Any = None,
    metrics: str | Sequence[str] = DEFAULT_METRICS,
    limit: int | None = None,
    text_column: str | None = None,
    edited_column: str | None = None,
    references: Any = None,
    reference_column: str = "human_edit",
    judge: bool | str = False,
    judge_template: str | None = None,
    content_model: str | None = None,
    fluency_model: str | None = None,
    labels: Sequence[str] | None = None,
    label: str | int | None = None,
    label_threshold: float | None = None,
    revision: str | None = None,
    trust_remote_code: bool = False,
    device: str | None = None,
) -> Scores:
    """Measure edits with the metrics of the RELITC paper, each with its 95% interval.

    Args:
        results: One run: records, a table or a list of (text, edit) pairs, or the file of either.
            Several runs, which are also compared, are a dict by name or a list of files.
        model: The classifier, which rechecks every flip. Pairs have no flip rate without it.
        metrics: Of `flip_rate`, `edit_distance`, `content`, `fluency` and `mask_fraction`.
        limit: Only this many rows from the top of each run.
        text_column: Of a table of pairs or references, the original texts (`text`).
        edited_column: Of a table of pairs, the edits (`edited`).
        references: A table of people's edits or its file, which adds BLEU and needs `model`.
        reference_column: The column of those edits.
        judge: True or a model's name, to add the agreement of a second classifier or an NLI model.
        judge_template: What an NLI judge is asked, with `{}` for the label.
        content_model: The sentence encoder for `content`.
        fluency_model: The masked language model for `fluency`.
        labels: Names for the classifier's classes.
        label: Of a multi-label model, the label to study.
        label_threshold: Where a sigmoid output counts as yes.
        revision: The branch, tag or commit of a model that is given by name.
        trust_remote_code: Whether such a model may run code of its own.
        device: Such as `cpu` or `cuda`; by default a GPU if there is one.

    Returns:
        The figures of each run, overall and by class, and the comparisons.

    Raises:
        InputError: If a run, a model or an option cannot be used.
        RunError: If the classifier fails on a text.

    Example:
        >>> score(explain(model, texts), metrics=["flip_rate", "edit_distance"]).summary()
    """
    metrics = [metrics] if isinstance(metrics, str) else list(metrics)
    for metric in metrics:
        check_choice("metric", metric, DEFAULT_METRICS)
    if limit is not None:
        check_count("limit", limit)
    text_column, edited_column = (
        None if name is None else str(name) for name in (text_column, edited_column)
    )
    loaded = {
        name: _load(name, run, text_column, edited_column) for name, run in _runs(results).items()
    }
    runs = {name: records[:limit] for name, (records, _) in loaded.items()}
    tables = {name for name, (_, is_table) in loaded.items() if is_table}
    human = (
        []
        if references is None
        else _pairs(references, text_column or "text", str(reference_column))
    )
    if model is None and (human or (tables and judge)):
        raise InputError(
            "BLEU, and a judge for a table of pairs, need the classifier's labels: give --model."
        )

    from textattack_relitc.core.scoring.pairs import flipping_references, rechecked
    from textattack_relitc.core.scoring.scorer import Scorer
    from textattack_relitc.host.classifiers import as_classifier
    from textattack_relitc.host.devices import on_device
    from textattack_relitc.runs.classes import threshold_of, with_threshold

    models: dict[str, Any] = {
        "content_model": content_model,
        "fluency_model": fluency_model,
        "judge_model": None if isinstance(judge, bool) else judge,
        "judge_template": judge_template,
    }
    with on_device(device) as place:
        scorer = Scorer(place, **{k: v for k, v in models.items() if v}, labels=labels)
    if model is not None:
        with on_device(device):
            classifier = with_threshold(
                lambda own: as_classifier(model, labels, label, own, revision, trust_remote_code),
                label_threshold,
                *threshold_of(r for name in runs if name not in tables for r in runs[name]),
            )
        stored, runs = runs, {name: rechecked(own, classifier) for name, own in runs.items()}
        for name in (name for name in runs if name not in tables):
            _note_denials(name, stored[name], runs[name])
        wanted = {joined(record.text) for records in runs.values() for record in records}
        scorer.labels = classifier.labels
        scorer.references = flipping_references([p for p in human if p[0] in wanted], classifier)
        if human and not scorer.references:
            log.warning(
                "No BLEU: no reference has a text of these results and an edit that flips it."
            )
    elif tables:
        log.warning(
            "Without --model, a table of pairs has no flip rate, and each of its edits counts."
        )

    metrics += ["bleu"] * bool(human) + ["judge"] * bool(judge)
    values = {
        name: {
            metric: scorer.values(metric, records)
            for metric in metrics
            if metric != "flip_rate" or model is not None or name not in tables
        }
        for name, records in runs.items()
    }
    used = (f"{key}:{getattr(scorer, key)}" for key in models if key.split("_")[0] in metrics)
    return Scores(runs, values, "|".join([f"relitc:{VERSION}", *used]))


def _runs(results: Any) -> dict[str, Any]:
    if isinstance(results, Record):
        return {"results": [results]}
    if isinstance(results, Mapping):
        return {str(name): run for name, run in results.items()}
    paths = [results] if isinstance(results, str | Path) else results
    if isinstance(paths, list | tuple) and paths and all(isinstance(p, str | Path) for p in paths):
        return {str(path): path for path in paths}
    return {"results": results}


def _load(name: str, run: Any, text: str | None, edited: str | None) -> tuple[list[Record], bool]:
    """The run's records, and whether they were made of a table of pairs."""
    if isinstance(run, str | Path):
        if holds_findings(run):
            raise InputError(f"{name} holds findings, which `replay` measures on a model.")
        if not holds_records(run):
            return read_edits(str(run), text, edited), True
        run = read_records(run)
    if not isinstance(run, Iterable):
        raise InputError(f"Expected records or pairs of texts, not a {type(run).__name__}.")
    if hasattr(run, "columns") or hasattr(run, "column_names"):
        run = _pairs(run, text or "text", edited or "edited")
    if not (rows := list(run)):
        raise InputError(f"{name} has no records.")
    if not all(isinstance(row, Record) for row in rows):
        return edit_records(_pairs(rows, text or "text", edited or "edited")), True
    for caution in Summary(rows).cautions():
        log.warning("%s: %s", name, caution)
    if len({record.index for record in rows}) < len(rows):
        log.warning("%s repeats row numbers, so its rows are numbered anew.", name)
        rows = [dataclasses.replace(record, index=index) for index, record in enumerate(rows)]
    return rows, False


def _pairs(table: Any, text: str, edited: str) -> list[tuple[str, str]]:
    if isinstance(table, str | Path):
        return read_pairs(str(table), text, edited)
    if isinstance(table, list):
        names = (text, edited)
        table = [
            dict(zip(names, row, strict=True))
            if isinstance(row, list | tuple) and len(row) == 2
            else row
            for row in table
        ]
    return [(row.fields[text], row.fields[edited]) for row in rows_of(table, (text, edited))]


def _note_denials(name: str, stored: list[Record], now: list[Record]) -> None:
    if denied := sum(was.status != record.status for was, record in zip(stored, now, strict=True)):
        log.warning("The classifier denies %d flips of %s; they count as failures.", denied, name)
