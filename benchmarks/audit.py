"""Table 3 of Atmakuri et al. (2022), and the time that a success costs."""

import argparse
from collections.abc import Sequence

from common import SST2_CLASSIFIER, column, metric, parser_for, print_table, rate, results

import textattack_relitc as relitc
from textattack_relitc import Record

KINDS = ("misspelling", "synonym", "inflection", "deletion")


def figures(records: Sequence[Record]) -> list[object]:
    changes, candidates = (
        sum(record.metrics.get(key, 0) for record in records)
        for key in ("label_changes", "candidates")
    )
    similarity = metric(records, "similarity")
    drift = None if similarity is None else 1 - similarity
    words = metric(records, "words_changed")
    return [len(records), changes / candidates, drift, words and f"{words:.1f}", rate(records)]


def table(args: argparse.Namespace) -> None:
    audit = ["audit", args.data / "sst2" / "validation.csv", "--model", SST2_CLASSIFIER]
    audit += ["--misspellings", args.data / "birkbeck" / "missp.dat"]
    rows = []
    for kind in (*KINDS, "combined"):
        ways = [("best", "word"), ("paper", "word"), ("paper", "position")]
        for search, alignment in ways[:1] if kind == "combined" else ways:
            headline = search == "best" and kind in ("misspelling", "combined")
            flags = ["--attack", kind, "--search", search, "--alignment", alignment]
            output = args.work / f"audit-{kind}-{search}-{alignment}.jsonl"
            records = results(output, 100 if headline else args.rows, *audit, *flags)
            rows.append([kind, search, alignment, *figures(records)])
    measures = ["Rows", "Label changed", "Semantic change", "Words changed", "Success"]
    print_table(["Attack", "Search", "Alignment", *measures], rows)


def speed(args: argparse.Namespace) -> None:
    """`best` against the paper's search on plain 50-step calls, pooled over the four attacks."""
    texts = column(args.data / "sst2" / "validation.csv", rows=args.rows)
    plain = relitc.IntegratedGradients(steps=50, tolerance=None, rough_steps=None)
    corpus = args.data / "birkbeck" / "missp.dat"
    rows = []
    for search, explainer in (("best", None), ("paper", plain)):
        options = {"search": search, "explainer": explainer, "misspellings": corpus}
        records = [
            r for k in KINDS for r in relitc.audit(SST2_CLASSIFIER, texts, attack=k, **options)
        ]
        seconds, successes = sum(r.seconds for r in records), sum(r.succeeded for r in records)
        rows.append([search, len(records), successes, seconds / max(1, successes)])
    print_table(["Search", "Attacks", "Successes", "Seconds a success"], rows)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("what", choices=("table", "speed"))
    parser.add_argument("--rows", type=int, default=30)
    arguments = parser.parse_args()
    (table if arguments.what == "table" else speed)(arguments)
