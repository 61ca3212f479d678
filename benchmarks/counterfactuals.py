"""One data set's `relitc-paper`: untuned and fitted editors, and both orders of filling."""

import argparse

from common import classifier_for, editor_for, parser_for, print_table, results

from textattack_relitc import Record
from textattack_relitc.core.backends.compute import default_device
from textattack_relitc.core.scoring.scorer import Scorer, estimates

METRICS = ("flip_rate", "edit_distance", "content", "fluency", "mask_fraction", "judge")
ROWS = {"yelp_sentence": 100, "olid": 30, "callme": 20}  # 40 minutes on two cores
# A small editor with all its layers trained, as near to the paper's fit as a CPU allows.
FIT = ["--base", "distilbert/distilbert-base-uncased", "--epochs", "2", "--no-examples"]
FIT += ["--option=batch_size=32", "--option=learning_rate=2e-4", "--option=frozen_layers=0"]
FIT += ["--option=detokenize=False"]


def scores(scorer: Scorer, records: list[Record], metrics: list[str]) -> list[float | None]:
    found = estimates({name: scorer.values(name, records) for name in metrics})
    return [found[name].mean if name in found else None for name in metrics]


def main(args: argparse.Namespace) -> None:
    model = classifier_for(args, args.name)
    editors = {"untuned": "untuned", "fitted": editor_for(args, args.name, model, *FIT)}
    test = args.data / args.name / "test.csv"
    ways = [("relitc-paper", "left-to-right"), ("relitc-paper", "confidence")]
    scorer, table = Scorer(default_device()), []
    rows = args.rows or ROWS[args.name]
    # The judge knows only sentiment.
    metrics = args.metrics or [name for name in METRICS if name != "judge"]
    for recipe, order in ways:
        for kind, editor in editors.items():
            flags = ["--model", model, "--recipe", recipe, "--editor", editor, "--order", order]
            output = args.work / f"{args.name}-{recipe}-{kind}-{order}.jsonl"
            records = results(output, rows, "explain", test, *flags)
            table.append([recipe, kind, order, rows, *scores(scorer, records, metrics)])
    print_table(["Recipe", "Editor", "Order", "Rows", *metrics], table)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("name", choices=ROWS)
    parser.add_argument("--rows", type=int)
    parser.add_argument("--metrics", nargs="+", choices=METRICS)
    main(parser.parse_args())
