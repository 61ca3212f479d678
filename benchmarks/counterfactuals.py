"""One data set's table: untuned and fitted editors, both orders of filling, and `relitc`."""

import argparse

from common import classifier_for, editor_for, parser_for, print_table, results

from textattack_relitc import Record
from textattack_relitc.core.backends.compute import default_device
from textattack_relitc.core.scoring.scorer import Scorer, estimates

METRICS = ("flip_rate", "edit_distance", "content", "fluency", "mask_fraction", "judge")
# For `relitc` and for the paper's search: few enough for two cores to finish in 40 minutes.
ROWS = {"yelp_sentence": (100, 100), "olid": (100, 30), "callme": (100, 20), "imdb": (30, 2)}


def scores(scorer: Scorer, records: list[Record], metrics: list[str]) -> list[float | None]:
    found = estimates({name: scorer.values(name, records) for name in metrics})
    return [found[name].mean if name in found else None for name in metrics]


def main(args: argparse.Namespace) -> None:
    model = classifier_for(args, args.name)
    editors = {"untuned": "untuned", "fitted": editor_for(args, args.name, model)}
    test = args.data / args.name / "test.csv"
    ways = [("relitc-paper", "left-to-right"), ("relitc-paper", "confidence")]
    scorer, table = Scorer(default_device()), []
    ours, papers = ROWS[args.name]
    # The judge knows only sentiment, and fluency takes a pass for each token of a review.
    left_out = {"judge", "fluency"} if args.name == "imdb" else {"judge"}
    metrics = args.metrics or [name for name in METRICS if name not in left_out]
    for recipe, order in [*ways, ("relitc", "confidence")]:
        for kind, editor in editors.items():
            rows = (args.rows or ours) if recipe == "relitc" else (args.paper_rows or papers)
            flags = ["--model", model, "--recipe", recipe, "--editor", editor, "--order", order]
            output = args.work / f"{args.name}-{recipe}-{kind}-{order}.jsonl"
            records = results(output, rows, "explain", test, *flags)
            table.append([recipe, kind, order, rows, *scores(scorer, records, metrics)])
    print_table(["Recipe", "Editor", "Order", "Rows", *metrics], table)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("name", choices=ROWS)
    parser.add_argument("--rows", type=int, help="for `relitc`")
    parser.add_argument("--paper-rows", type=int, help="for the paper's slow search")
    parser.add_argument("--metrics", nargs="+", choices=METRICS)
    main(parser.parse_args())
