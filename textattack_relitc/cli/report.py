"""Turn results and findings into one self-contained HTML page, or results into a CSV file."""

import argparse
import itertools
from collections.abc import Sequence
from pathlib import Path

from textattack_relitc.cli import files
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.findings import holds_findings, read_findings
from textattack_relitc.core.results.records import iterate_records
from textattack_relitc.report import exports, page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", nargs="+", metavar="FILE", help="results, findings or replays")
    files.add_output(parser, "report.html or report.csv")


def run(args: argparse.Namespace) -> None:
    files.check(args, (".html", ".htm", ".csv"))
    paths = _named(args.results)
    findings = {name: read_findings(path) for name, path in paths.items() if holds_findings(path)}
    if args.output.suffix.lower() == ".csv":
        if findings:
            raise InputError(
                f"A CSV report has a line for each record, and {next(iter(findings))} has none. "
                "Choose an output that ends in .html."
            )
        rows = exports.flat_rows(itertools.chain(*files.read_runs(args.results).values()))
        files.write(args.output, exports.to_csv(rows), "utf-8-sig")  # the mark that Excel needs
    else:
        runs = {name: iterate_records(path) for name, path in paths.items() if name not in findings}
        files.write(args.output, page.render(runs, findings=findings))


def _named(paths: Sequence[str]) -> dict[str, str]:
    """By file name, or by path if two have the same name."""
    names = [Path(path).name for path in paths]
    return {
        name if names.count(name) == 1 else path: path
        for name, path in zip(names, paths, strict=True)
    }
