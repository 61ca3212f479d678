"""Write the edited texts with their new labels, as a training file."""

import argparse
import itertools

from textattack_relitc.cli import files
from textattack_relitc.core.environment import log
from textattack_relitc.core.text.display import spreadsheet_safe
from textattack_relitc.report import exports


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", nargs="+", metavar="OUT.jsonl")
    files.add_output(parser, "train.jsonl or train.csv")
    parser.add_argument(
        "--with-originals", action="store_true", help="put each original before its edits"
    )
    parser.add_argument(
        "--min-convincing",
        type=float,
        metavar="P",
        help="only edits with this estimate of `convincing` or more; 0.5 leaves out the holes",
    )


def run(args: argparse.Namespace) -> None:
    files.check(args, (".jsonl", ".csv"))
    rows = exports.training_rows(
        itertools.chain(*files.read_runs(args.results).values()),
        args.with_originals,
        args.min_convincing,
    )
    as_csv = args.output.suffix.lower() == ".csv"
    cells = [cell for row in rows for cell in row.values() if isinstance(cell, str)]
    if as_csv and (guarded := sum(spreadsheet_safe(cell) != cell for cell in cells)):
        log.warning(
            "%d cells got a leading ' so as not to be formulas; .jsonl keeps them exact.", guarded
        )
    files.write(args.output, exports.to_csv(rows) if as_csv else exports.to_json_lines(rows))
