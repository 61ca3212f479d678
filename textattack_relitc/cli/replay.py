"""Put stored counterfactuals, audits or findings to another model, with no new search."""

import argparse
from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.text import Text

from textattack_relitc.cli import arguments, files
from textattack_relitc.core.results import findings, requirements, summary
from textattack_relitc.core.results.records import Record, read_records
from textattack_relitc.report.terminal import replayed_text, table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("stored", metavar="OLD.jsonl|findings.json")
    arguments.add_model(parser)
    files.add_output(parser, "the new records or findings", required=False)
    arguments.add_require(parser, "flip_rate<=0.2")
    parser.add_argument(
        "--explainer", choices=arguments.EXPLAINERS, help="for audits, in place of the stored one"
    )
    parser.add_argument("--quiet", action="store_true", help="print the summary, but not each row")


def run(args: argparse.Namespace) -> None:
    are_findings = findings.holds_findings(args.stored)
    stored = (findings.read_findings if are_findings else read_records)(args.stored)
    requirements.parse(
        args.require,
        findings.FIGURES + findings.REPLAY_FIGURES if are_findings else summary.FIGURES,
    )
    if args.output:
        files.check(args, (".jsonl", ".json"))
    from textattack_relitc.api.replaying import replay
    from textattack_relitc.report.findings import Findings, shown

    options = arguments.given(args, (*arguments.MODEL_OPTIONS, "explainer", "device"))
    result = replay(arguments.model_of(args), stored, **options)
    try:
        if args.output:
            result.save(args.output)
    finally:  # a full disk must not cost the result, nor a closed pipe the file
        console = Console(highlight=False)
        for part in shown(result) if isinstance(result, Findings) else _shown(result, args.quiet):
            console.print(part, soft_wrap=isinstance(part, Text))
    result.require(*args.require)


def _shown(records: list[Record], quiet: bool) -> Iterator[RenderableType]:
    for record in [] if quiet else records:
        if record["replay"]["outcome"] not in ("unchanged", None):
            yield replayed_text(record)
    yield table(summary.Summary(records).rows())
