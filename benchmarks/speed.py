"""Speed against a plain implementation of the paper, back to back, and where the time goes.

The baseline is a script that takes `DATA --model M --editor E --limit N` and prints a JSON line,
with `seconds`, for each row.
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from common import SST2_CLASSIFIER, column, editor_for, parser_for, print_table

import textattack_relitc as relitc
from textattack_relitc.core.attribution import GradientExplainer
from textattack_relitc.core.backends import kernels
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.models.zero_shot import ZeroShot

BASELINE_EDITOR = "distilbert/distilbert-base-uncased"
RUNS: dict[str, dict[str, Any]] = {
    "relitc": {},
    "smallest": {"min_confidence": 0},
    "relitc-paper": {"recipe": "relitc-paper", "editor": BASELINE_EDITOR},
}
STAGES = {
    "attribution": (GradientExplainer, "attribute"),
    "editor": (Editor, "predict"),
    "zero-shot model": (ZeroShot, "log_odds"),
    "classifier": (Classifier, "logits"),
}


class Meter:
    """Seconds by stage, and the operations of the linear layers."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = dict.fromkeys(STAGES, 0.0)
        self.operations: Counter[bool] = Counter()  # by whether the pass may be rough
        self.stage = ""

    def timed(self, stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any, **options: Any) -> Any:
            self.stage, started = stage, time.perf_counter()
            result = function(*arguments, **options)
            self.seconds[stage] += time.perf_counter() - started
            return result

        return run

    def count(self, module: torch.nn.Module, inputs: Any, output: Any) -> None:
        if isinstance(module, torch.nn.Linear):
            passes = 2 if self.stage == "attribution" else 1  # backwards costs as much again
            rough = self.stage != "classifier" or kernels._all_rough.get()
            self.operations[rough] += 2 * passes * output.numel() * module.in_features


@torch.no_grad()
def peak(rough: bool) -> float:
    """Operations a second of one large linear layer, with the kernel that we would use."""
    layer, x, times = torch.nn.Linear(768, 3072), torch.randn(2048, 768), []
    with kernels.fast_linear(torch.device("cpu"), rough):
        for _ in range(10):
            started = time.perf_counter()
            layer(x)
            times.append(time.perf_counter() - started)
    return 2 * 2048 * 768 * 3072 / min(times)


def profile(texts: list[str], editor: str) -> None:
    attack, meter = relitc.Relitc.build(SST2_CLASSIFIER, editor=editor), Meter()
    with ExitStack() as stack:
        for stage, (owner, name) in STAGES.items():
            timed = meter.timed(stage, getattr(owner, name))
            stack.enter_context(mock.patch.object(owner, name, timed))
        stack.enter_context(torch.nn.modules.module.register_module_forward_hook(meter.count))
        total = sum(attack.attack(text).record.seconds for text in texts)
    shares = {stage: seconds / total for stage, seconds in meter.seconds.items()}
    at_peak = sum(count / peak(rough) for rough, count in meter.operations.items())
    row = [*shares.values(), 1 - sum(shares.values()), at_peak / total]
    print_table([*shares, "the rest", "share of the matrix-product rate"], [row])


def main(args: argparse.Namespace) -> None:
    test = args.data / args.name / ("validation.csv" if args.name == "sst2" else "test.csv")
    editor = args.editor or str(editor_for(args, args.name, SST2_CLASSIFIER))
    flags = ["--model", SST2_CLASSIFIER, "--editor", BASELINE_EDITOR, "--limit", str(args.rows)]
    printed = subprocess.check_output([sys.executable, args.baseline, test, *flags])
    baseline = sum(json.loads(line)["seconds"] for line in printed.splitlines())
    texts, table = column(test, rows=args.rows), []
    for recipe in args.recipes:
        records = relitc.explain(SST2_CLASSIFIER, texts, **{"editor": editor} | RUNS[recipe])
        seconds = sum(record.seconds for record in records)
        table.append([recipe, seconds / len(texts), f"{baseline / seconds:.1f}"])
    header = ["Run", "Seconds a row", "Times as fast"]
    print_table(header, [["baseline", baseline / len(texts), 1], *table])
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")
    if args.profile:
        profile(texts, editor)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("name", choices=("yelp_sentence", "sst2", "imdb"))
    parser.add_argument("--baseline", type=Path, required=True)
    parser.add_argument("--editor", help="by default, one fitted to the data set")
    parser.add_argument("--recipes", nargs="+", choices=RUNS, default=["relitc", "smallest"])
    parser.add_argument("--rows", type=int, default=30)
    parser.add_argument("--profile", action="store_true")
    main(parser.parse_args())
