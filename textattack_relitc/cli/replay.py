"""Put stored counterfactuals, audits or findings to another model, with no new search."""

import argparse

from rich.console import Console

from textattack_relitc.cli import arguments, files
from textattack_relitc.core.results import findings, requirements, summary
from textattack_relitc.core.results.records import read_records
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
        files.check(args, (".jsonl", ".json"), inputs=[args.stored])
    from textattack_relitc.api.replaying import replay
    from textattack_relitc.report.findings import Findings, shown

    options = arguments.given(args, (*arguments.MODEL_OPTIONS, "explainer", "device"))
    result = replay(arguments.model_of(args), stored, **options)
    if args.output:
        result.save(args.output)
    console = Console(highlight=False)
    if isinstance(result, Findings):
        for part in shown(result):
            console.print(part)
    else:
        for record in [] if args.quiet else result:
            if record["replay"]["outcome"] in ("fixed", "remains", "new"):
                console.print(replayed_text(record), soft_wrap=True)
        console.print(table(summary.Summary(result).rows()))
    result.require(*args.require)
