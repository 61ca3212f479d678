"""`compare`: one table of how far each explainer can be trusted."""

import importlib
from pathlib import Path

from textattack_relitc.configs.jobs import CompareConfig
from textattack_relitc.configs.loading import job
from textattack_relitc.core.comparison.figures import figures_of
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, RunError
from textattack_relitc.core.results.records import UNTRIED, Record
from textattack_relitc.report.comparison import Comparison, check_name
from textattack_relitc.runs.comparison_files import ComparisonFiles
from textattack_relitc.runs.inputs import open_rows
from textattack_relitc.runs.output import input_files
from textattack_relitc.runs.querying import Show
from textattack_relitc.runs.run import keeping, running


@job(CompareConfig)
def compare(config: CompareConfig) -> Comparison:
    """Measure how robust and how faithful each of several explainers is, on the same texts.

    Args:
        **options: Options.

    Returns:
        The figures, with their intervals and paired tests.

    Raises:
        InputError: An option, the model or an output cannot be used, or there is no usable text.
        RunError: Rows keep ending in error. Its `records` are the rows so far.

    Example:
        `compare(model, texts, explainers=["saliency", "occlusion"]).save("table.tex")`
    """
    return run_compare(config)


def run_compare(config: CompareConfig, show: Show | None = None) -> Comparison:
    files = None
    if paths := list(map(Path, config.output)):
        for path in paths:
            check_name(path)
        inputs = input_files(config.input_paths)
        files = ComparisonFiles(paths, config.resume, config.overwrite, inputs)
    rows, total, _ = open_rows(config)
    importlib.import_module("textattack_relitc.host")  # before the run sets TextAttack's device
    from textattack_relitc.runs.comparing import Study
    from textattack_relitc.runs.loop import run_rows

    records, stored = list[Record](), files.rows if files else None
    with running(config, stored) as run, keeping(lambda: records):
        study = Study(run.classifier(), config)
        if config.device is not None:
            study.to(run.device)
        run_rows(run, study, rows, total, stored, lambda record, _: records.append(record))
    records.sort(key=lambda record: record.index)
    _check(records)
    own = config.stored() | {"provenance": study.provenance}
    comparison = Comparison(**vars(figures_of(records, own, study.settings)))
    try:
        if files:
            files.write(comparison, comparison._render)
    finally:  # a full disk must not cost the tables, nor a closed pipe the files
        if show:
            show(comparison)
    return comparison


def _check(records: list[Record]) -> None:
    errors = [record for record in records if record.status == "error"]
    compared = sum(record.status not in UNTRIED for record in records)
    if errors:
        said = f"{len(errors)} of {len(records)} rows ended in error"
        if len(errors) > compared:
            raise RunError(f"{said}, so there is no table. The last error: {errors[-1].reason}")
        log.warning("%s, and count for no explainer. The last error: %r", said, errors[-1].reason)
    if not compared:
        raise InputError("There is no text to compare the explainers on.")
