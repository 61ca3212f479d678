"""`check`: one verdict on a model, beside the last one."""

from textattack_relitc.configs.jobs import CheckConfig
from textattack_relitc.configs.loading import job
from textattack_relitc.core.environment import log
from textattack_relitc.core.results import checks, requirements
from textattack_relitc.report.check import Check
from textattack_relitc.runs.inputs import open_rows, usable_rows
from textattack_relitc.runs.querying import Show, checked_output, querying


@job(CheckConfig)
def check(config: CheckConfig) -> Check:
    """Decide whether a model is fit to release.

    It compares the model's quality with the baseline's overall, by class and by group. It then
    searches both for shortcuts and biases, and says what has become of each.

    Args:
        **options: Options.

    Returns:
        The verdict. A model that fails raises nothing until you call `require`.

    Raises:
        InputError: If a model, the data or an option cannot be used.
        RunError: If a model fails on a text.

    Example:
        `check(new, frame, baseline=old, label_column="label").require()`
    """
    return run_check(config)


def run_check(config: CheckConfig, show: Show | None = None) -> Check:
    gate = requirements.parse(config.require, checks.FIGURES)
    output = checked_output(config, (".json",))
    rows = list(open_rows(config).waiting)
    usable_rows(rows, config.seed)  # too few are refused before any model loads
    from textattack_relitc.core.backends.compute import exclusive
    from textattack_relitc.runs import checking

    with querying(config, output) as queries, exclusive():
        rows = [row for row in rows if row.document.why_unusable() is None]
        asked = [each.term for each in gate if each.name == "effect" and each.term]
        verdict = Check(**vars(checking.run_check(queries, rows, asked)))
        for caution in verdict.cautions:
            log.warning("%s", caution)
        queries.finish(verdict, show, is_gated=False)
    return verdict
