"""The commands that run a job. Each calls `api`, and prints what comes of it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rich.console import Console, RenderableType
from rich.text import Text
from tqdm.auto import tqdm

from textattack_relitc.api.attacks import run_attack
from textattack_relitc.api.checking import run_check
from textattack_relitc.api.comparison import run_compare
from textattack_relitc.api.fitting import run_fit
from textattack_relitc.api.replaying import run_replay
from textattack_relitc.api.scoring import run_score
from textattack_relitc.api.shortcuts import run_shortcuts
from textattack_relitc.api.what_if import run_serve
from textattack_relitc.configs import jobs
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import RequirementError, RunError
from textattack_relitc.core.results.records import Record
from textattack_relitc.core.results.summary import Summary
from textattack_relitc.core.text.display import printable
from textattack_relitc.report import check as checked
from textattack_relitc.report import findings, terminal
from textattack_relitc.report.comparison_tables import sheets


def _print(parts: Iterable[RenderableType], width_of_a_log: int | None = None) -> None:
    console = Console(highlight=False)
    if width_of_a_log and not console.is_terminal:
        console.width = width_of_a_log
    for part in parts:
        console.print(part, soft_wrap=isinstance(part, Text))


def explain(config: jobs.ExplainConfig | jobs.AuditConfig, quiet: bool) -> None:
    """Find the smallest edit that reads well and changes the classifier's mind."""
    summary = Summary()

    def take(record: Record, is_new: bool) -> None:
        summary.add(record)
        if is_new and not quiet:
            with tqdm.external_write_mode():
                _print([terminal.record_text(record)])

    run_attack(config, take)
    if (errors := summary.statuses["error"]) > summary.attempted:
        raise RunError(
            f"{errors} of {summary.statuses.total()} rows ended in error, so the run has no "
            f"result. The last error: {summary.last_error}"
        )
    _print([terminal.table(summary.rows())])
    for caution in summary.cautions():
        log.warning("%s", caution)


def audit(config: jobs.AuditConfig, quiet: bool) -> None:
    """Find small edits that keep the label and move its explanation."""
    explain(config, quiet)


def fit(config: jobs.FitConfig) -> None:
    """Fit an editor to a classifier, on unlabelled texts."""
    print(run_fit(config))


def compare(config: jobs.CompareConfig) -> None:
    """Compare how robust and how faithful several explainers are, on the same rows."""

    def show(comparison: Any) -> None:
        for sheet in sheets(comparison):
            # A log has no edge to fold the intervals at.
            _print([Text(printable(sheet.caption)), terminal.table(sheet.rows, sheet.header)], 120)

    run_compare(config, show)
    if config.output:
        stored = Path(config.output[0]).with_suffix(".json"), config.begun
        print(*dict.fromkeys([*map(Path, config.output), *stored]), sep="\n")


def shortcuts(config: jobs.ShortcutsConfig) -> None:
    """Find the words, phrases and swaps that move the classifier and would not move a reader."""
    run_shortcuts(config, lambda found: _print(findings.shown(found)))


def check(config: jobs.CheckConfig) -> None:
    """Decide whether a model is fit to release, and end with status 3 if it is not."""
    if not run_check(config, lambda verdict: _print(checked.shown(verdict))).passed:
        raise RequirementError("The model fails the check.")


def replay(config: jobs.ReplayConfig, quiet: bool) -> None:
    """Put stored counterfactuals, audits or findings to another model, with no new search."""

    def show(new: Any) -> None:
        is_findings = isinstance(new, findings.Findings)
        _print(findings.shown(new) if is_findings else terminal.replayed(new, quiet))

    run_replay(config, show)


def serve(config: jobs.ServeConfig) -> None:
    """Keep the models loaded, and open a page on which to try what changes their answers."""
    run_serve(config)


def score(config: jobs.ScoreConfig) -> None:
    """Measure results, ours or any other tool's, with the metrics of the RELITC paper."""
    run_score(config, lambda scores: _print(terminal.scored(scores)))
    if config.output:
        print(config.output)
