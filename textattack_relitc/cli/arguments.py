"""Flags that several commands share, and reading what they name."""

import argparse
import ast
import runpy
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from textattack_relitc.core.environment import DEFAULT_SEED
from textattack_relitc.core.errors import InputError, first_line
from textattack_relitc.core.models.checkpoint import Checkpoint
from textattack_relitc.runs.carried import Carried
from textattack_relitc.runs.rows import Row, select
from textattack_relitc.runs.tables import FORMATS, Table

EXPLAINERS = (
    "integrated-gradients",
    "smoothgrad",
    "saliency",
    "input-x-gradient",
    "occlusion",
    "shap",
    "lime",
)
MODEL_OPTIONS = ("labels", "label", "label_threshold")


def at_least(least: int) -> Callable[[str], int]:
    def whole_number(written: str) -> int:
        if int(written) < least:
            raise argparse.ArgumentTypeError(f"must be {least} or more")
        return int(written)

    return whole_number


def _option(written: str) -> tuple[str, Any]:
    key, equals, value = written.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("must look like KEY=VALUE")
    try:
        return key.replace("-", "_"), ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return key.replace("-", "_"), value


def add_model(parser: argparse.ArgumentParser, required: bool = True) -> None:
    group = parser.add_argument_group("classifier")
    source = group.add_mutually_exclusive_group(required=required)
    source.add_argument("--model", help="a Hugging Face name or folder")
    source.add_argument(
        "--model-from-file", type=Path, metavar="FILE.py", help="a Python file that defines `model`"
    )
    group.add_argument("--revision", help="the branch, tag or commit of --model")
    group.add_argument(
        "--trust-remote-code", action="store_true", help="let --model run code of its own"
    )
    group.add_argument(
        "--labels",
        type=lambda s: [n.strip() for n in s.split(",")],
        metavar="A,B",
        help="names for the classes",
    )
    group.add_argument("--label", help="of a multi-label model, the label to study")
    group.add_argument(
        "--label-threshold",
        type=float,
        metavar="P",
        help="where a sigmoid output counts as yes (0.5)",
    )
    group.add_argument("--device", help="cpu, cuda, cuda:1... (a GPU if there is one)")


def add_data(parser: argparse.ArgumentParser, optional: bool) -> None:
    group = parser.add_argument_group("input")
    about = (
        "a CSV, TSV, JSON, Parquet, spreadsheet or txt file, compressed or not; - for stdin; "
        "hf:NAME for a data set"
    )
    group.add_argument("data", metavar="DATA", nargs="?" if optional else None, help=about)
    group.add_argument(
        "--text-column", action="append", default=[], metavar="NAME", help="twice for pairs"
    )
    group.add_argument("--format", choices=FORMATS, help="if the file's name does not tell")
    group.add_argument("--encoding", help="if the file is neither Unicode nor Windows-1252")
    group.add_argument("--split", help="of a Hugging Face data set")
    some = group.add_mutually_exclusive_group()
    some.add_argument("--limit", type=at_least(1), metavar="N", help="only the first N rows")
    some.add_argument("--sample", type=at_least(1), metavar="N", help="only N seeded random rows")


def add_run(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("run")
    group.add_argument("--seed", type=at_least(0), default=DEFAULT_SEED)
    group.add_argument("--explainer", choices=EXPLAINERS, help="how words are scored")
    group.add_argument(
        "--workers", type=at_least(1), metavar="N", help="spread the work over N Ray workers"
    )
    group.add_argument(
        "--ray-address", metavar="ADDRESS", help="use this Ray cluster, not a local one"
    )
    group.add_argument(
        "--option",
        type=_option,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="any other option",
    )


def add_require(parser: argparse.ArgumentParser, example: str) -> None:
    parser.add_argument(
        "--require",
        action="append",
        default=[],
        metavar="CONDITION",
        help=f"end with status 3 unless this holds, as in '{example}'; may be repeated",
    )


def given(args: argparse.Namespace, names: Sequence[str]) -> dict[str, Any]:
    """Those of the flags that were set, so that the defaults stay with the Python function."""
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def options_of(args: argparse.Namespace, names: Sequence[str]) -> dict[str, Any]:
    shared = (*MODEL_OPTIONS, "seed", "explainer", "max_texts_sent")
    return given(args, (*shared, *names)) | dict(args.option)


def open_data(
    args: argparse.Namespace, carried: Carried | None = None
) -> tuple[Iterator[Row], int, list[str]]:
    """The chosen rows, how many they are, and their columns."""
    if len(args.text_column) > 2:
        raise InputError("Give --text-column once, or twice for pairs.")
    table = Table(
        args.data,
        args.text_column,
        kind=args.format,
        encoding=args.encoding,
        split=args.split,
        carried=carried,
    )
    rows = select(table, table.total, args.limit, args.sample, args.seed)
    return rows, min(table.total, args.limit or args.sample or table.total), table.columns


def model_of(args: argparse.Namespace) -> Any:
    if args.revision is not None or args.trust_remote_code:
        if args.model is None:
            raise InputError("--revision and --trust-remote-code need --model.")
        return Checkpoint(args.model, args.revision, args.trust_remote_code)
    if args.model_from_file is None:
        return args.model
    if not args.model_from_file.is_file():
        raise InputError(f"There is no file {args.model_from_file}.")
    import textattack_relitc.host  # noqa: F401  (the file may import TextAttack)

    try:
        defined = runpy.run_path(str(args.model_from_file))
    except Exception as error:  # the user's own code
        raise InputError(
            f"{args.model_from_file} raised {type(error).__name__}: {first_line(error)}"
        ) from error
    if "model" not in defined:
        raise InputError(f"{args.model_from_file} must define a variable named `model`.")
    return defined["model"]
