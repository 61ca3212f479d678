"""Compare how robust and how faithful several explainers are, on the same rows."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from textattack_relitc.cli import arguments, audit, files
from textattack_relitc.core.errors import InputError, check_choice
from textattack_relitc.core.text.display import printable
from textattack_relitc.report.terminal import table


def _names(kind: str, choices: Sequence[str]) -> Callable[[str], list[str]]:
    def read(written: str) -> list[str]:
        names = list(dict.fromkeys(written.lower().replace(",", " ").split()))
        try:
            for name in names or [written]:
                check_choice(kind, name, choices)
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error)) from None
        return names

    return read


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_data(parser, optional=False)
    arguments.add_model(parser)
    group = parser.add_argument_group("comparison")
    group.add_argument(
        "--explainers",
        type=_names("explainer", arguments.EXPLAINERS),
        metavar="A,B",
        help=f"of {', '.join(arguments.EXPLAINERS)} (integrated-gradients,saliency,occlusion,lime)",
    )
    group.add_argument(
        "--attacks",
        "--attack",
        type=_names("attack", audit.ATTACKS),
        default=["misspelling"],
        metavar="A,B",
        help=f"of {', '.join(audit.ATTACKS)} (misspelling)",
    )
    group.add_argument("--quick", action="store_true", help="random edits only, with no search")
    audit.add_options(group)
    group = parser.add_argument_group("output")
    group.add_argument(
        "--output",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a .csv, .md or .tex table, or a .png, .svg or .pdf figure; may be given again. "
        "NAME.json and NAME.rows.jsonl are written beside the first",
    )
    existing = group.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="carry on from the stored rows")
    existing.add_argument("--overwrite", action="store_true", help="replace the outputs")
    arguments.add_run(parser)


def run(args: argparse.Namespace) -> None:
    from textattack_relitc.api.comparison import planned_files, run_comparison
    from textattack_relitc.report.comparison_tables import sheets
    from textattack_relitc.runs.workers import Workers

    outputs = planned_files(args.output, args.resume, args.overwrite, files.inputs_of(args))
    rows, total, _ = arguments.open_data(args)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=2) as progress:
        bar = progress.add_task("Rows", total=total)
        comparison = run_comparison(
            arguments.model_of(args),
            rows,
            args.explainers,
            args.attacks,
            args.quick,
            arguments.options_of(args, audit.OPTIONS),
            Workers(args.workers, args.ray_address, args.device),
            outputs.rows if outputs else None,
            args.resume,
            lambda done: progress.update(bar, completed=done),
        )
        progress.update(bar, completed=total)
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 120  # a log has no edge to fold the intervals at
    try:
        if outputs:
            outputs.write(comparison, comparison._render)
    finally:  # a full disk must not cost the tables, nor a closed pipe the files
        for sheet in sheets(comparison):
            console.print(printable(sheet.caption), markup=False)
            console.print(table(sheet.rows, sheet.header))
    for path in outputs.paths if outputs else ():
        print(path)
