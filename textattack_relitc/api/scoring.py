"""`score`: measure counterfactuals, ours or any other tool's."""

import dataclasses
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from textattack_relitc.configs.jobs import ScoreConfig
from textattack_relitc.configs.loading import job
from textattack_relitc.core.environment import VERSION, digest, log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results import requirements
from textattack_relitc.core.results.findings import holds_findings
from textattack_relitc.core.results.records import (
    Record,
    edit_records,
    holds_records,
    joined,
    read_records,
)
from textattack_relitc.core.results.summary import Summary
from textattack_relitc.core.scoring.scores import Scores, figure_names
from textattack_relitc.runs.querying import Queries, Show, checked_output, querying
from textattack_relitc.tables.edits import read_edits, read_pairs
from textattack_relitc.tables.rows import rows_of

_MODELS = ("content_model", "fluency_model", "judge_model", "judge_template")


@job(ScoreConfig)
def score(config: ScoreConfig) -> Scores:
    """Measure edits with the metrics of the RELITC paper, each with its 95% interval.

    Args:
        **options: Options.

    Returns:
        The figures of each run, overall and by class, and the comparisons.

    Raises:
        InputError: If a run, a model or an option cannot be used.
        RunError: If the classifier fails on a text.

    Example:
        >>> score(explain(model, texts), metrics=["flip_rate", "edit_distance"]).summary()
    """
    return run_score(config)


def run_score(config: ScoreConfig, show: Show | None = None) -> Scores:
    if config.results is None:
        raise InputError("There is nothing to score. Give results, or a table of pairs.")
    metrics = [*config.metrics, *["bleu"] * (config.references is not None)]
    metrics += ["judge"] * bool(config.judge)
    requirements.parse(config.require, figure_names(metrics))
    output = checked_output(config, (".json",))
    loaded = {
        name: _load(name, run, config.text_column, config.edited_column)
        for name, run in _runs(config.results).items()
    }
    runs = {name: records[: config.limit] for name, (records, _) in loaded.items()}
    tables = {name for name, (_, is_table) in loaded.items() if is_table}
    columns = config.text_column or "text", config.reference_column
    human = [] if config.references is None else _pairs(config.references, *columns)
    has_model = bool(config.pick("model", "model_from_file", "chat_model"))
    if not has_model and (human or (tables and config.judge)):
        raise InputError(
            "BLEU, and a judge for a table of pairs, need the classifier's labels: give --model."
        )
    if not has_model and tables:
        log.warning(
            "Without --model, a table of pairs has no flip rate, and each of its edits counts."
        )

    from textattack_relitc.core.scoring.scorer import Scorer

    models = config.pick("content_model", "fluency_model", "judge_template")
    models |= {"judge_model": config.judge} if isinstance(config.judge, str) else {}
    with querying(config, output) as queries:
        scorer = Scorer(queries.run.device, **models, labels=config.labels)
        data = digest([(r.text, r.edited) for records in runs.values() for r in records], human)
        if has_model:
            runs = _rechecked(queries, data, runs, tables, human, scorer)
        else:
            queries.begin([], data)
        values = {
            name: {
                metric: scorer.values(metric, records)
                for metric in metrics
                if metric != "flip_rate" or has_model or name not in tables
            }
            for name, records in runs.items()
        }
        used = {"relitc": VERSION} | {
            key: str(getattr(scorer, key)) for key in _MODELS if key.split("_")[0] in metrics
        }
        signature = "|".join(map(":".join, used.items()))
        scores = Scores(runs, values, signature, queries.stored(used))
        queries.finish(scores, show)
    return scores


def _rechecked(
    queries: Queries,
    data: str,
    stored: dict[str, list[Record]],
    tables: set[str],
    human: list[tuple[str, str]],
    scorer: Any,
) -> dict[str, list[Record]]:
    """The runs with the classifier's own labels. The scorer gets the references that flip it."""
    from textattack_relitc.classifiers.classes import threshold_of, with_threshold
    from textattack_relitc.core.scoring.pairs import flipping_references, rechecked

    ours = [name for name in stored if name not in tables]
    thresholds = threshold_of(record for name in ours for record in stored[name])
    classifier = with_threshold(queries.run.builder(), queries.config.label_threshold, *thresholds)
    queries.begin([classifier], data)
    answers = queries.answers(classifier)
    queries.run.foretell(2 * (sum(map(len, stored.values())) + len(human)))
    runs = {name: rechecked(own, answers) for name, own in stored.items()}
    for name in ours:
        _note_denials(name, stored[name], runs[name])
    wanted = {joined(record.text) for records in runs.values() for record in records}
    scorer.labels = classifier.labels
    scorer.references = flipping_references([p for p in human if p[0] in wanted], answers)
    if human and not scorer.references:
        log.warning("No BLEU: no reference has a text of these results and an edit that flips it.")
    return runs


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
