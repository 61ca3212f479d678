"""On IMDB: `relitc` at several confidences, beside people's edits and three other tools'."""

import argparse

from common import SST2_CLASSIFIER, column, editor_for, parser_for, print_table, results
from counterfactuals import scores

from textattack_relitc.core.backends.compute import default_device
from textattack_relitc.core.scoring.pairs import pair_records
from textattack_relitc.core.scoring.scorer import Scorer
from textattack_relitc.host.classifiers import as_classifier

METRICS = ["flip_rate", "edit_distance", "content", "judge"]
OTHERS = {"People": "human_edit", "MiCE": "mice", "CREST": "crest", "Llama-2": "llama2"}


def main(args: argparse.Namespace) -> None:
    test, runs = args.data / "imdb" / "test.csv", {}
    explain = ["explain", test, "--model", SST2_CLASSIFIER]
    explain += ["--editor", editor_for(args, "imdb", SST2_CLASSIFIER)]
    runs["relitc"] = results(args.work / "imdb-relitc-fitted-confidence.jsonl", args.rows, *explain)
    for least in (0,):
        output = args.work / f"imdb-min-confidence-{least}.jsonl"
        records = results(output, args.rows, *explain, "--min-confidence", least)
        runs[f"relitc, min_confidence={least}"] = records
    classifier, texts = as_classifier(SST2_CLASSIFIER), column(test, rows=args.rows)
    for name, edited in OTHERS.items():
        pairs = list(zip(texts, column(test, edited, args.rows), strict=True))
        runs[name] = pair_records(pairs, classifier)
    scorer = Scorer(default_device())
    table = [[name, *scores(scorer, records, METRICS)] for name, records in runs.items()]
    print_table(["Edits", *METRICS], table)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--rows", type=int, default=30)
    main(parser.parse_args())
