"""Measure results, ours or any other tool's, with the metrics of the RELITC paper."""

import argparse

from rich.console import Console

from textattack_relitc.api.scoring import score
from textattack_relitc.cli import arguments, files
from textattack_relitc.core.results import requirements
from textattack_relitc.core.scoring.scores import DEFAULT_METRICS, Scores, figure_names
from textattack_relitc.report.terminal import table

_OPTIONS = (
    *("metrics", "limit", "text_column", "edited_column", "references", "reference_column"),
    *("judge_template", "content_model", "fluency_model", "device"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results", nargs="+", metavar="OUT.jsonl|PAIRS.csv", help="two or more are also compared"
    )
    parser.add_argument("--metrics", nargs="+", choices=DEFAULT_METRICS, default=DEFAULT_METRICS)
    parser.add_argument(
        "--limit", type=arguments.at_least(1), metavar="N", help="only the first N rows"
    )
    parser.add_argument(
        "--text-column",
        metavar="NAME",
        help="of a table of pairs or references (text)",
    )
    parser.add_argument("--edited-column", metavar="NAME", help="of a table of pairs (edited)")
    parser.add_argument(
        "--references", metavar="DATA", help="people's edits, for BLEU; needs the classifier"
    )
    parser.add_argument(
        "--reference-column", default="human_edit", metavar="NAME", help="(human_edit)"
    )
    about = "add judge agreement, by a second classifier or an NLI model (bart-large-mnli)"
    parser.add_argument(
        "--judge", nargs="?", const=True, default=False, metavar="MODEL", help=about
    )
    parser.add_argument(
        "--judge-template", metavar="TEXT", help='what an NLI judge is asked ("This review is {}.")'
    )
    parser.add_argument("--content-model", metavar="MODEL", help="(all-mpnet-base-v2)")
    parser.add_argument("--fluency-model", metavar="MODEL", help="(bert-base-uncased)")
    files.add_output(parser, "also write the figures to this .json file", required=False)
    arguments.add_require(parser, "flip_rate>=0.95")
    arguments.add_model(parser, required=False)


def run(args: argparse.Namespace) -> None:
    added = ["bleu"] * bool(args.references) + ["judge"] * bool(args.judge)
    requirements.parse(args.require, figure_names([*args.metrics, *added]))
    if args.output:
        files.check(args, (".json",))
    options = arguments.given(args, (*_OPTIONS, *arguments.MODEL_OPTIONS))
    scores = score(args.results, model=arguments.model_of(args), judge=args.judge, **options)
    try:
        if args.output:
            scores.save(args.output)
    finally:  # a full disk must not cost the figures, nor a closed pipe the file
        _show(scores)
    if args.output:
        print(args.output)
    scores.require(*args.require)


def _show(figures: Scores) -> None:
    console = Console(highlight=False)
    for path, run_figures in figures["runs"].items():
        groups = [run_figures["all"], *run_figures["by_class"].values()]
        rows = [
            [figures._named(path, m), value.count, *(group.get(m, "") for group in groups)]
            for m, value in groups[0].items()
        ]
        header = [
            "",
            "rows",
            "all [95% interval]",
            *(f"from {name}" for name in run_figures["by_class"]),
        ]
        console.print(table(rows, header, path))
    for each in figures["comparisons"]:
        rows = [
            [m, *("" if values[k] is None else f"{values[k]:.3g}" for k in ("p", "win_rate"))]
            for m, values in each["metrics"].items()
        ]
        console.print(
            table(
                rows,
                ["", "p", "win rate of the first"],
                f"{each['first']} against {each['second']}",
            )
        )
    console.print(figures["signature"], markup=False, soft_wrap=True)
