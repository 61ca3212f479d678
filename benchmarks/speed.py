"""Speed against the plain implementation in baseline.py, back to back, and where the time goes.

Loading a model and exporting it are not timed. Run it with OMP_NUM_THREADS=1.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from unittest import mock

from baseline import Baseline
from common import SST2_CLASSIFIER, column, editor_for, parser_for, print_table

import textattack_relitc as relitc
from textattack_relitc.core.attribution import GradientExplainer
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.models.zero_shot import ZeroShot

BASELINE_EDITOR = "distilbert/distilbert-base-uncased"
RUNS: dict[str, Callable[[str], Any]] = {
    "relitc": lambda editor: relitc.Relitc.build(SST2_CLASSIFIER, editor=editor),
    "smallest": lambda editor: relitc.Relitc.build(
        SST2_CLASSIFIER, editor=editor, min_confidence=0
    ),
    "relitc-paper": lambda _: relitc.RelitcBetti2023.build(SST2_CLASSIFIER, editor=BASELINE_EDITOR),
}
STAGES = {
    "attribution": (GradientExplainer, "attribute"),
    "editor": (Editor, "predict"),
    "zero-shot model": (ZeroShot, "log_odds"),
    "classifier": (Classifier, "logits"),
}
WARM_UP = "Lovely, cheerful and generous hosts."  # no negation turns it, so every model runs


def timed(spent: Counter[str], stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def run(*arguments: Any, **options: Any) -> Any:
        started = time.process_time_ns()
        result = function(*arguments, **options)
        spent[stage] += time.process_time_ns() - started
        return result

    return run


def processor_seconds(run: Callable[[str], object], texts: list[str]) -> float:
    """The processor's time, and not the clock's, which other work on the machine would stretch."""
    started = time.process_time()
    for text in texts:
        run(text)
    return time.process_time() - started


def profile(attack: Any, texts: list[str]) -> tuple[float, list[float]]:
    """The seconds for all the texts, and the share of each stage."""
    attack.attack(WARM_UP)
    spent: Counter[str] = Counter()
    with ExitStack() as stack:
        for stage, (owner, name) in STAGES.items():
            stack.enter_context(
                mock.patch.object(owner, name, timed(spent, stage, getattr(owner, name)))
            )
        seconds = processor_seconds(attack.attack, texts)
    return seconds, [spent[stage] / 1e9 / seconds for stage in STAGES]


def main(args: argparse.Namespace) -> None:
    test = args.data / args.name / ("validation.csv" if args.name == "sst2" else "test.csv")
    editor = args.editor or str(editor_for(args, args.name, SST2_CLASSIFIER))
    texts = column(test, rows=args.rows)
    runs = {name: profile(RUNS[name](editor), texts) for name in args.recipes}
    baseline = processor_seconds(Baseline(SST2_CLASSIFIER, BASELINE_EDITOR).counterfactual, texts)
    print(f"The baseline takes {baseline / len(texts):.2f} seconds a row.")
    print_table(
        ["Run", "Seconds a row", "Times as fast", *STAGES],
        [[name, own / len(texts), baseline / own, *shares] for name, (own, shares) in runs.items()],
    )


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("name", choices=("yelp_sentence", "sst2", "imdb"))
    parser.add_argument("--editor", help="by default, one fitted to the data set")
    parser.add_argument("--recipes", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--rows", type=int, default=30)
    main(parser.parse_args())
