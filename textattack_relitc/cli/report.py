"""Turn results into one self-contained HTML page, or a CSV file."""

import argparse
import itertools
from collections.abc import Sequence
from pathlib import Path

from textattack_relitc.cli import files
from textattack_relitc.core.results.records import iterate_records
from textattack_relitc.report import exports, page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", nargs="+", metavar="OUT.jsonl")
    files.add_output(parser, "report.html or report.csv")


def run(args: argparse.Namespace) -> None:
    files.check(args, (".html", ".htm", ".csv"))
    if args.output.suffix.lower() == ".csv":
        rows = exports.flat_rows(itertools.chain(*files.read_runs(args.results).values()))
        files.write(args.output, exports.to_csv(rows), "utf-8-sig")  # the mark that Excel needs
    else:
        runs = {name: iterate_records(path) for name, path in _named(args.results).items()}
        files.write(args.output, page.render(runs))


def _named(paths: Sequence[str]) -> dict[str, str]:
    """By file name, or by path if two have the same name."""
    names = [Path(path).name for path in paths]
    return {
        name if names.count(name) == 1 else path: path
        for name, path in zip(names, paths, strict=True)
    }
