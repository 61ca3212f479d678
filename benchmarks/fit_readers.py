"""Fit the readers' weights to a blind reading of edits to training rows.

    fit_readers.py sheet TRAIN.csv --work DIR --model M [--editor E] [--rows N]
    fit_readers.py collect DIR...
    fit_readers.py fit

`sheet` searches the first rows, and writes some of each passage's flips, shuffled, to
DIR/sheet.txt. A reader who sees nothing else writes DIR/marks.txt, with a line for each text: its
number, y or n for whether it reads well, and its label or "unclear". `collect` replaces
reader_marks.csv with the features and marks, but not the texts, of such folders. `fit` prints how
much each feature adds, and writes the package's weights.json.
"""

import argparse
import dataclasses
import json
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import column, print_table
from scipy.optimize import minimize
from scipy.special import log_expit
from sklearn.metrics import roc_auc_score

from textattack_relitc import Candidate, EditRequest, Reader, Relitc
from textattack_relitc.cli.arguments import add_model, model_of
from textattack_relitc.core.counterfactual.readers import fitted
from textattack_relitc.core.counterfactual.readers.label import LabelReader, ResidueReader
from textattack_relitc.core.text.sentences import as_written

MARKS = Path(__file__).with_name("reader_marks.csv")
WEIGHTS = Path(fitted.__file__).with_name("weights.json")
BEST, OTHERS = 4, 2  # of a passage's flips: those that the readers like most, and random ones
RIDGE, FOLDS = 1.0, 5


class Recorder(Reader):
    """Placed first, it sees the flips before any other reader has ruled one out."""

    def __init__(self) -> None:
        self.seen: defaultdict[EditRequest, list[Candidate]] = defaultdict(list)

    def read(self, request: EditRequest, candidates: Sequence[Candidate]) -> list[float]:
        self.seen[request] += candidates
        return [1.0] * len(candidates)


def sheet(args: argparse.Namespace) -> None:
    attack, recorder = Relitc.build(model_of(args), editor=args.editor), Recorder()
    own = attack.search_method.readers
    attack.search_method.readers = [recorder, *own]
    readers = [reader for reader in own if isinstance(reader, fitted.FittedReader)]
    by_classifier = [LabelReader(None), ResidueReader(attack.transformation.proposer.alone, None)]
    chance, items = random.Random(0), []
    for text in column(args.train, rows=args.rows)[args.skip :]:
        recorder.seen.clear()
        record = attack.attack(text).record
        print(f"{text}\n  {record.edited} {record.metrics.get('convincing')}", flush=True)
        for request, flips in recorder.seen.items():
            flips = chance.sample(flips, len(flips))
            flips.sort(key=lambda flip: flip.text not in (record.edited or ""))
            flips = flips[: 2 * BEST]
            scores = np.prod([reader.read(request, flips) for reader in readers], axis=0)
            ranked = [flips[at] for at in np.argsort(-scores)]
            chosen = ranked[:BEST] + chance.sample(ranked[BEST:], min(OTHERS, len(ranked[BEST:])))
            rows: list[dict[str, Any]] = [{} for _ in chosen]
            for reader in readers + by_classifier:
                name, features = reader.features(request, chosen)
                for row, values in zip(rows, features, strict=True):
                    row |= {f"{name}.{key}": value for key, value in values.items()}
            asked = dataclasses.asdict(request) | {"editable": None}
            items += [
                {"text": flip.text, "request": asked, "features": row}
                for flip, row in zip(chosen, rows, strict=True)
            ]
    chance.shuffle(items)
    args.work.mkdir(parents=True, exist_ok=True)
    (args.work / "key.json").write_text(json.dumps(items))
    lines = [f"Labels: {', '.join(attack.goal_function.classifier.labels)}"]
    lines += [f"{number}\t{as_written(item['text'])}" for number, item in enumerate(items, 1)]
    (args.work / "sheet.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


def collect(args: argparse.Namespace) -> None:
    rows = []
    passages: dict[str, int] = {}
    for folder in args.folders:
        items = json.loads((folder / "key.json").read_text())
        for line in filter(str.strip, (folder / "marks.txt").read_text().splitlines()):
            number, reads, label = line.strip().split(None, 2)
            item = items[int(number) - 1]
            marks = {
                "data": folder.name,
                "passage": passages.setdefault(item["request"]["text"], len(passages)),
                "reads_well": int(reads == "y"),
                "has_label": int(label.lower() == item["request"]["target"].lower()),
            }
            rows.append(marks | item["features"])
    table = pd.DataFrame(rows).sort_values(["data", "passage"]).fillna(0)
    table.to_csv(MARKS, index=False, float_format="%.3g")


def log_probability(table: pd.DataFrame, weights: dict[str, dict[str, float]]) -> np.ndarray:
    """Of being convincing: the product of the readers' scores."""
    total = np.zeros(len(table))
    for name, own in weights.items():
        terms = (w * table[f"{name}.{key}"].values for key, w in own.items() if key != "bias")
        total += log_expit(own["bias"] + sum(terms))
    return total


def regression(table: pd.DataFrame, columns: Sequence[str]) -> dict[str, dict[str, float]]:
    """The readers are fitted together, since a mark does not say which of them was at fault."""
    names = dict.fromkeys(name.split(".")[0] for name in columns)
    keys = [f"{name}.bias" for name in names] + list(columns)
    spread = np.array([1.0] * len(names) + [table[name].std() for name in columns])
    convincing = (table.reads_well & table.has_label).values

    def unpacked(values: np.ndarray) -> dict[str, dict[str, float]]:
        weights: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for key, value in zip(keys, values / spread, strict=True):
            weights[key.split(".")[0]][key.split(".")[1]] = float(value)
        return weights

    def loss(values: np.ndarray) -> float:
        fit = log_loss(log_probability(table, unpacked(values)), convincing).sum()
        return fit + RIDGE * (values[len(names) :] ** 2).sum() + 0.05 * (values**2).sum()

    start = np.array([2.0] * len(names) + [0.0] * len(columns))
    return unpacked(minimize(loss, start, method="L-BFGS-B").x)


def log_loss(log_p: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return -np.where(truth, log_p, np.log1p(-np.exp(log_p).clip(max=1 - 1e-9)))


def held_out(table: pd.DataFrame, columns: Sequence[str]) -> list[float]:
    """Log loss and area under the ROC curve, on passages that each fit has not seen."""
    log_p, truth = np.zeros(len(table)), (table.reads_well & table.has_label).values
    for fold in range(FOLDS):
        left = (table.passage % FOLDS == fold).values
        log_p[left] = log_probability(table[left], regression(table[~left], columns))
    return [float(log_loss(log_p, truth).mean()), float(roc_auc_score(truth, log_p))]


def fit(_: argparse.Namespace) -> None:
    table = pd.read_csv(MARKS)
    weights: dict[str, dict[str, float]] = {}
    for suffix in ("_by_classifier", ""):
        names = ("fluency", f"label{suffix}", f"residue{suffix}")
        columns = [name for name in table if name.split(".")[0] in names]
        rows = [["nothing", *held_out(table, columns)]]
        rows += [[c, *held_out(table, [o for o in columns if o != c])] for c in columns]
        print_table(["Left out", "Log loss", "Area under the curve"], rows)
        weights |= regression(table, columns)
    rounded = {name: {k: round(v, 3) for k, v in own.items()} for name, own in weights.items()}
    WEIGHTS.write_text(json.dumps(rounded, indent=2) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    steps = parser.add_subparsers(required=True)
    parsers = {step: steps.add_parser(step.__name__) for step in (sheet, collect, fit)}
    for step, own_parser in parsers.items():
        own_parser.set_defaults(run=step)
    parsers[sheet].add_argument("train", type=Path)
    parsers[sheet].add_argument("--work", type=Path, required=True)
    parsers[sheet].add_argument("--editor", default="untuned")
    parsers[sheet].add_argument("--rows", type=int, default=30, help="up to this row")
    parsers[sheet].add_argument("--skip", type=int, default=0, help="from this row")
    add_model(parsers[sheet])
    parsers[collect].add_argument("folders", type=Path, nargs="+")
    arguments = parser.parse_args()
    arguments.run(arguments)
