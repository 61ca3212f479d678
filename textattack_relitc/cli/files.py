"""Reading results files and writing what is made of them, for `report` and `export`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.records import Record, read_records
from textattack_relitc.core.results.summary import Summary
from textattack_relitc.core.results.writing import write_whole
from textattack_relitc.runs.output import check_output, input_files


def add_output(parser: argparse.ArgumentParser, about: str) -> None:
    parser.add_argument("--output", type=Path, required=True, metavar="FILE", help=about)
    parser.add_argument("--overwrite", action="store_true", help="replace the output")


def check(args: argparse.Namespace, suffixes: Sequence[str]) -> None:
    if args.output.suffix.lower() not in suffixes:
        raise InputError(f"The output's name must end in {' or '.join(suffixes)}: {args.output}")
    check_output(args.output, args.overwrite, inputs=input_files(args.results))


def named(paths: Sequence[str]) -> dict[str, str]:
    """The paths by file name, or by path if two have the same name."""
    names = [Path(path).name for path in paths]
    return {
        name if names.count(name) == 1 else path: path
        for name, path in zip(names, paths, strict=True)
    }


def read_runs(paths: Sequence[str]) -> dict[str, list[Record]]:
    """The records of each file. Of several, each record names its run."""
    runs = {name: read_records(path) for name, path in named(paths).items()}
    if empty := [name for name, records in runs.items() if not records]:
        raise InputError(f"{empty[0]} has no records.")
    for name, records in runs.items():
        for record in records if len(runs) > 1 else ():
            record.extra["run"] = name
        for caution in Summary(records).cautions():
            log.warning("%s: %s", name, caution)
    return runs


def write(path: Path, content: str, encoding: str = "utf-8") -> None:
    print(write_whole(path, content, encoding))
