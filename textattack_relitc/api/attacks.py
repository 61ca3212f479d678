"""`explain` and `audit`: run a recipe over many texts."""

import importlib
from collections.abc import Callable
from pathlib import Path

from textattack_relitc.configs.jobs import AuditConfig, ExplainConfig
from textattack_relitc.configs.loading import job
from textattack_relitc.core.results.records import Record
from textattack_relitc.report.notebook import Records
from textattack_relitc.runs.inputs import open_rows
from textattack_relitc.runs.output import check_output, check_results_name, input_files
from textattack_relitc.runs.run import keeping, running


@job(ExplainConfig)
def explain(config: ExplainConfig) -> Records:
    """Find, for each text, a small natural edit that changes the model's prediction.

    Args:
        **options: Options.

    Returns:
        A list with one record for each row, in order.

    Raises:
        InputError: If the model, the texts or an option cannot be used.
        RunError: If rows keep failing. Its `records` are the rows so far.

    Example:
        >>> explain(model, frame, text_column="review", id_column="id").to_pandas()
    """
    return _collected(config)


@job(AuditConfig)
def audit(config: AuditConfig) -> Records:
    """Find, for each text, a small edit that keeps the prediction and moves its explanation.

    Args:
        **options: Options.

    Returns:
        A list with one record for each row, in order.

    Raises:
        InputError: If the model, the texts or an option cannot be used.
        RunError: If rows keep failing. Its `records` are the rows so far.

    Example:
        >>> audit(model, ["A warm, funny film."], attack="deletion", min_similarity=0).summary()
    """
    return _collected(config)


def _collected(config: ExplainConfig | AuditConfig) -> Records:
    records: list[Record] = []

    def in_order() -> Records:
        return Records(sorted(records, key=lambda record: record.index))

    with keeping(in_order):
        run_attack(config, lambda record, _: records.append(record))
    return in_order()


def run_attack(config: ExplainConfig | AuditConfig, take: Callable[[Record, bool], object]) -> None:
    """Hand each record to `take`, with whether it is new. A resumed run has stored ones."""
    output = Path(config.output) if config.output else None
    if output:
        check_results_name(output, config.resume)
        check_output(
            output,
            config.resume or config.overwrite,
            inputs=input_files(config.input_paths),
            remedy="--resume carries on from it, and --overwrite replaces it",
        )
    rows, total, columns = open_rows(config)
    importlib.import_module("textattack_relitc.host")  # before the run sets TextAttack's device
    from textattack_relitc.runs.attacks import Attacking
    from textattack_relitc.runs.gold import chosen_rows
    from textattack_relitc.runs.loop import run_rows

    with running(config, output) as run:
        attack = Attacking(config, run.model(), columns, run.device)
        if config.label_column is not None:
            chosen = chosen_rows(rows, attack.classifier, config.misclassified, run.progress)
            rows, total = iter(chosen), len(chosen)
        run_rows(run, attack, rows, total, output, take)
