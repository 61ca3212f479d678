"""What `explain` and `audit` share: their flags, and a run with progress, output and summary."""

import argparse
import contextlib
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from textattack_relitc.cli import arguments, files
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, RunError
from textattack_relitc.core.results.summary import Summary
from textattack_relitc.report.progress import stages
from textattack_relitc.report.terminal import record_text, table
from textattack_relitc.runs.carried import Carried, check_misclassified
from textattack_relitc.runs.output import ResultsFile, check_output, check_results_name
from textattack_relitc.runs.rows import Row, rows_of
from textattack_relitc.runs.workers import Workers

_OPTIONS = ("protect", "protect_patterns", "fields", "constraints", "query_budget")
_BATCHING = ("batch_size", "rows_in_flight")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_data(parser, optional=True)
    parser.add_argument(
        "--text", action="append", help="one text in place of DATA; twice for a pair"
    )
    group = parser.add_argument_group("other columns of DATA, for the records")
    group.add_argument("--id-column", metavar="NAME", help="each row's id")
    group.add_argument("--label-column", metavar="NAME", help="gold labels, by name or number")
    group.add_argument(
        "--keep-column", action="append", default=[], metavar="NAME", help="any other column"
    )
    group.add_argument(
        "--misclassified",
        action="store_true",
        help="only the rows whose gold label the classifier misses",
    )
    arguments.add_model(parser)
    group = parser.add_argument_group("output")
    group.add_argument("--output", type=Path, metavar="OUT.jsonl", help="write one record a row")
    existing = group.add_mutually_exclusive_group()
    existing.add_argument(
        "--resume", action="store_true", help="carry on, and redo the rows in error"
    )
    existing.add_argument("--overwrite", action="store_true", help="replace the output")
    group.add_argument("--quiet", action="store_true", help="print the summary, but not each row")
    group = parser.add_argument_group("limits")
    group.add_argument(
        "--protect", action="append", metavar="WORD", help="never edit this word or phrase"
    )
    group.add_argument(
        "--protect-pattern",
        action="append",
        dest="protect_patterns",
        metavar="REGEX",
        help="nor what this matches",
    )
    group.add_argument(
        "--edit-field",
        action="append",
        dest="fields",
        metavar="COLUMN",
        help="of a pair, edit only this",
    )
    group.add_argument(
        "--constraint",
        action="append",
        dest="constraints",
        metavar="NAME",
        help="one of TextAttack's constraints",
    )
    group.add_argument(
        "--query-budget", type=arguments.at_least(1), metavar="N", help="most queries a row"
    )
    group.add_argument(
        "--max-texts-sent",
        type=arguments.at_least(1),
        metavar="N",
        help="most texts that a row sends to the classifier, for any purpose",
    )
    group.add_argument(
        "--batch-size",
        type=arguments.at_least(1),
        metavar="N",
        help="texts a call of the model (32)",
    )
    group.add_argument(
        "--rows-in-flight",
        type=arguments.at_least(1),
        metavar="N",
        help="rows that share their calls of the models (1, or 32 for explain on a GPU)",
    )
    arguments.add_run(parser)


def _input(args: argparse.Namespace) -> tuple[Iterator[Row], int, list[str]]:
    if (args.data is None) == (args.text is None):
        raise InputError("Give either DATA or --text.")
    carried = Carried.of(args.id_column, args.label_column, args.keep_column)
    check_misclassified(args.misclassified, args.label_column)
    if args.data is not None:
        return arguments.open_data(args, carried)
    if carried.names:
        raise InputError(f"--text has no column {carried.names[0]!r}. Give a table as DATA.")
    if len(args.text) > 2:
        raise InputError("Give --text once, or twice for a pair. For many texts, give a file.")
    rows = rows_of([args.text if len(args.text) == 2 else args.text[0]])
    return iter(rows), 1, list(rows[0].fields)


def run(args: argparse.Namespace, recipe: str, own_options: Sequence[str]) -> None:
    if args.output:
        check_results_name(args.output, args.resume)
        remedy = "--resume carries on from it, and --overwrite replaces it"
        check_output(
            args.output,
            args.resume or args.overwrite,
            inputs=files.inputs_of(args),
            remedy=remedy,
        )
    elif args.resume:
        raise InputError("--resume needs --output.")
    rows, total, columns = _input(args)
    console, summary = Console(soft_wrap=True, highlight=False), Summary()
    retried: dict[int, Row] = {}
    with contextlib.ExitStack() as stack:
        output = stack.enter_context(ResultsFile(args.output)) if args.output else None
        workers = stack.enter_context(Workers(args.workers, args.ray_address, args.device))
        from textattack_relitc.host.devices import on_device
        from textattack_relitc.runs.attacks import build_attack, run_attack
        from textattack_relitc.runs.classes import label_facts
        from textattack_relitc.runs.gold import Carrier, chosen_rows
        from textattack_relitc.runs.resuming import resume

        stack.enter_context(on_device(args.device))
        options = arguments.options_of(args, [*_OPTIONS, *_BATCHING, *own_options])
        attack = build_attack(recipe, arguments.model_of(args), columns, args.device, options)
        classifier = attack.goal_function.classifier
        if args.label_column is not None:
            with stages() as advance:
                chosen = chosen_rows(rows, classifier, args.misclassified, advance)
            rows, total = iter(chosen), len(chosen)
        if output and not total and not args.resume:
            output.clear()
        if output and args.resume:
            summary, retried = resume(output, rows, attack, options | {"recipe": recipe})
        progress = stack.enter_context(_progress(console))
        bar = progress.add_task("Rows", total=total, completed=summary.statuses.total())
        carrier = Carrier(label_facts(classifier, options.get("labels")))
        waiting = carrier.take(itertools.chain(retried.values(), rows))
        records = run_attack(attack, waiting, workers, retried)
        for record in map(carrier.restore, stack.enter_context(contextlib.closing(records))):
            if output:
                output.write(record)
            summary.add(record)
            progress.advance(bar)
            if not args.quiet:
                console.print(record_text(record))
    _conclude(console, summary)


def _conclude(console: Console, summary: Summary) -> None:
    if (errors := summary.statuses["error"]) > summary.attempted:
        raise RunError(
            f"{errors} of {summary.statuses.total()} rows ended in error, so the run has no "
            f"result. The last error: {summary.last_error}"
        )
    console.print(table(summary.rows()))
    for caution in summary.cautions():
        log.warning("%s", caution)


def _progress(console: Console) -> Progress:
    """Under the diffs if they go to a terminal, and on standard error if they do not."""
    where = console if console.is_terminal else Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=where, redirect_stdout=False, refresh_per_second=2)
