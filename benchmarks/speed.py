"""Speed against the plain implementation in baseline.py, back to back, and where the time goes.

The runs take each row in turn, so that a machine whose speed drifts slows them all alike. Loading a
model and exporting it are not timed. Run it with OMP_NUM_THREADS=1.
"""

import argparse
import itertools
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from unittest import mock

from baseline import Baseline
from common import SST2_CLASSIFIER, column, parser_for, print_table

import textattack_relitc as relitc
from textattack_relitc.core.attribution import GradientExplainer
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.critic import Critic
from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.models.trained_editor import TrainedEditor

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
    "trained editor": (TrainedEditor, "rewrites"),
    "critic": (Critic, "reviews"),
    "infilling": (Editor, "predict"),
    "classifier": (Classifier, "logits"),
}
WARM_UP = "Lovely, cheerful and generous hosts."
FOREIGN = "Das Essen war sehr gut."


def timed(spent: Counter[str], stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def run(*arguments: Any, **options: Any) -> Any:
        started = time.process_time_ns()
        result = function(*arguments, **options)
        spent[stage] += time.process_time_ns() - started
        return result

    return run


def profile(run: Callable[[str], object], text: str) -> Counter[str]:
    """Nanoseconds in all and in each stage: the processor's, which other work stretches least."""
    spent: Counter[str] = Counter()
    with ExitStack() as stack:
        for stage, (owner, name) in STAGES.items():
            stack.enter_context(
                mock.patch.object(owner, name, timed(spent, stage, getattr(owner, name)))
            )
        timed(spent, "all", run)(text)
    return spent


def main(args: argparse.Namespace) -> None:
    test = args.data / args.name / ("validation.csv" if args.name == "sst2" else "test.csv")
    texts = column(test, rows=args.rows)
    runs = {name: RUNS[name](args.editor).attack for name in args.recipes}
    runs["baseline"] = Baseline(SST2_CLASSIFIER, BASELINE_EDITOR).counterfactual
    totals: dict[str, Counter[str]] = {name: Counter() for name in runs}
    for run in runs.values():
        run(WARM_UP)
    if "relitc" in runs:
        runs["relitc"](FOREIGN)  # which loads the model that infills
    for text, name in itertools.product(texts, runs):
        totals[name] += profile(runs[name], text)
    print_table(
        ["Run", "Seconds a row", "Times as fast", *STAGES],
        [
            [name, own["all"] / 1e9 / len(texts), totals["baseline"]["all"] / own["all"]]
            + [own[stage] / own["all"] for stage in STAGES]
            for name, own in totals.items()
        ],
    )


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("name", choices=("yelp_sentence", "sst2", "imdb"))
    parser.add_argument("--editor", default="untuned", help="the model that infills")
    parser.add_argument("--recipes", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--rows", type=int, default=30)
    main(parser.parse_args())
