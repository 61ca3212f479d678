"""Turn results into one self-contained HTML page, or a CSV file."""

import argparse
import itertools

from textattack_relitc.cli import files
from textattack_relitc.report import exports, page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", nargs="+", metavar="OUT.jsonl")
    files.add_output(parser, "report.html or report.csv")


def run(args: argparse.Namespace) -> None:
    files.check(args, (".html", ".htm", ".csv"))
    runs = files.read_runs(args.results)
    if args.output.suffix.lower() == ".csv":
        rows = exports.flat_rows(itertools.chain(*runs.values()))
        files.write(args.output, exports.to_csv(rows), "utf-8-sig")  # the mark that Excel needs
    else:
        files.write(args.output, page.render(runs))
