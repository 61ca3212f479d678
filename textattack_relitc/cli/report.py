"""Turn results, findings and comparisons into one HTML page, or results into a CSV file."""

import argparse
import codecs
import itertools
import re
from pathlib import Path

from textattack_relitc.cli import files
from textattack_relitc.core.comparison.figures import read_figures
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.checks import read_verdict
from textattack_relitc.core.results.findings import holds_findings, read_findings
from textattack_relitc.core.results.records import holds_records, iterate_records
from textattack_relitc.report import exports, page

_TABLE = re.compile(r"\.(csv|md|tex|png|svg|pdf|rows\.jsonl)$", re.IGNORECASE)  # of `compare`
_TASK = re.compile(rb'\s*\{\s*"format":\s*\d+,\s*"task":\s*"(comparison|check)"')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "what explain, audit, shortcuts, check, compare or replay wrote"
    parser.add_argument("results", nargs="+", metavar="FILE", help=about)
    files.add_output(parser, "report.html or report.csv")


def run(args: argparse.Namespace) -> None:
    files.check(args, (".html", ".htm", ".csv"))
    paths = files.named(list(dict.fromkeys(map(_stored_form, args.results))))
    tables = {name: path for name, path in paths.items() if _task_of(path) == b"comparison"}
    checks = {
        name: read_verdict(path) for name, path in paths.items() if _task_of(path) == b"check"
    }
    findings = {name: read_findings(path) for name, path in paths.items() if holds_findings(path)}
    others = [*tables, *findings, *checks]
    if args.output.suffix.lower() == ".csv":
        if others:
            raise InputError(
                f"A CSV report has a line for each record, and {others[0]} has none. "
                "Choose an output that ends in .html."
            )
        rows = exports.flat_rows(itertools.chain(*files.read_runs(args.results).values()))
        files.write(args.output, exports.to_csv(rows), "utf-8-sig")  # the mark that Excel needs
    else:
        runs = {name: iterate_records(path) for name, path in paths.items() if name not in others}
        comparisons = {name: read_figures(path).to_dict() for name, path in tables.items()}
        files.write(
            args.output,
            page.render(runs, findings=findings, comparisons=comparisons, checks=checks),
        )


def _stored_form(path: str) -> str:
    """Any file that `compare` wrote stands for the .json beside it, which has all the figures."""
    beside = _TABLE.sub(".json", path)
    if beside == path or not Path(path).is_file():
        return path
    if _task_of(beside) == b"comparison":
        return beside
    if holds_records(path):
        return path
    raise InputError(
        f"{path} holds no results. If `compare` wrote it, give the .json file that it wrote too."
    )


def _task_of(path: str) -> bytes | None:
    if not Path(path).is_file():
        return None
    with open(path, "rb") as file:
        found = _TASK.match(file.read(200).removeprefix(codecs.BOM_UTF8))
    return found[1] if found else None
