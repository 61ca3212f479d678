"""What the benchmarks share: their arguments, runs that are kept, and Markdown tables."""

import argparse
import csv
import itertools
import json
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean

from textattack_relitc import Record, read_records
from textattack_relitc.cli.main import main

SST2_CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of data sets; see docs/benchmarks.md")
    parser.add_argument("--work", type=Path, required=True, help="keeps models and results")
    return parser


def column(path: Path, name: str = "text", rows: int | None = None) -> list[str]:
    with path.open(encoding="utf-8", newline="") as file:
        return [row[name] for row in itertools.islice(csv.DictReader(file), rows)]


def command(*arguments: object) -> None:
    if status := main(list(map(str, arguments))):
        raise SystemExit(status)


def results(output: Path, rows: int, *arguments: object) -> list[Record]:
    """The first `rows` records of a command, which runs only for those that `output` lacks."""
    if not output.exists() or output.read_bytes().count(b"\n") < rows:
        command(*arguments, "--limit", rows, "--output", output, "--resume", "--quiet")
    return read_records(output)[:rows]


def classifier_for(args: argparse.Namespace, name: str) -> str:
    if name not in ("olid", "callme"):
        return SST2_CLASSIFIER
    folder = args.work / f"classifier-{name}"
    if not (folder / "macro_f1.json").exists():
        script = Path(__file__).with_name("train_classifier.py")
        subprocess.run([sys.executable, script, args.data, name, "--output", folder], check=True)
    print(f"Macro F1: {json.loads((folder / 'macro_f1.json').read_text()):.3f}")
    return str(folder)


def editor_for(args: argparse.Namespace, name: str, model: str, *flags: str) -> Path:
    """The editor that `fit` makes of the data set's training file."""
    folder = args.work / f"editor-{name}{'-custom' * bool(flags)}"
    if not folder.exists():
        command("fit", args.data / name / "train.csv", "--model", model, "--output", folder, *flags)
    return folder


def metric(records: Iterable[Record], name: str) -> float | None:
    """Its mean over the successes."""
    values = [record.metrics[name] for record in records if record.succeeded]
    return mean(values) if values else None


def rate(records: Sequence[Record]) -> float:
    return sum(record.succeeded for record in records) / len(records)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        cells = ["" if c is None else f"{c:.3f}" if isinstance(c, float) else str(c) for c in row]
        print("| " + " | ".join(cells) + " |")
