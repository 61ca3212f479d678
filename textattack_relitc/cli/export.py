"""Write counterfactuals, or texts that mend a finding, with their labels as a training file."""

import argparse
import itertools
from typing import Any

from textattack_relitc.cli import files
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.findings import holds_findings
from textattack_relitc.report import training
from textattack_relitc.report.exports import to_json_lines
from textattack_relitc.report.findings import read_findings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", nargs="+", metavar="OUT.jsonl|findings.json")
    files.add_output(parser, "train.jsonl or train.csv")
    parser.add_argument(
        "--with-originals", action="store_true", help="put each original before its edits"
    )
    parser.add_argument(
        "--min-convincing",
        type=float,
        metavar="P",
        help="only edits with this estimate or more (0.5); 0 also keeps holes, garbled edits and "
        "those with no estimate",
    )
    parser.add_argument(
        "--term", action="append", default=[], help="of findings, only those of this term"
    )
    parser.add_argument(
        "--rows",
        type=int,
        metavar="N",
        help="for each shortcut (as many as texts were studied)",
    )


def _rows(args: argparse.Namespace) -> list[dict[str, Any]]:
    findings = list(filter(holds_findings, args.results))
    others = [path for path in args.results if path not in findings]
    if (args.term or args.rows is not None) and not findings:
        raise InputError("--term and --rows are for findings, and no file has any.")
    if args.min_convincing is not None and not others:
        raise InputError("--min-convincing picks among counterfactuals, and no file has any.")
    rows = [
        row
        for path in findings
        for row in read_findings(path).training_rows(
            args.term, rows=args.rows, with_originals=args.with_originals
        )
    ]
    if others:
        records = itertools.chain(*files.read_runs(others).values())
        rows += training.training_rows(records, args.with_originals, args.min_convincing)
    return rows


def run(args: argparse.Namespace) -> None:
    files.check(args, (".jsonl", ".csv"))
    rows = _rows(args)
    as_csv = args.output.suffix.lower() == ".csv"
    files.write(args.output, training.to_training_csv(rows) if as_csv else to_json_lines(rows))
