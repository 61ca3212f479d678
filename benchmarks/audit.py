"""Audits of the SST-2 classifier. Results are kept in --work, and a longer run carries on.

best     the default search's shift rate, for each of --attacks
paper    Table 3 of Atmakuri et al. (2022), in both alignments
speed    the processor time of a success, against the paper's search on plain Captum
"""

import argparse
import json
import time
from collections.abc import Iterator, Sequence
from typing import Any

from common import SST2_CLASSIFIER, column, metric, parser_for, print_table, rate

import textattack_relitc as relitc
from textattack_relitc import Record

KINDS = ("misspelling", "synonym", "inflection", "deletion")
HEADER = ["Rows", "Label changed", "Semantic change", "Words changed", "Shift rate"]


def audited(args: argparse.Namespace, name: str, kind: str, **options: Any) -> Iterator[Record]:
    """The records of the first rows, with `seconds` in processor time."""
    path = args.work / f"audit-{kind}-{name}.jsonl"
    stored = relitc.read_records(path)[: args.rows] if path.exists() else []
    yield from stored
    if texts := column(args.data / "sst2" / "validation.csv", rows=args.rows)[len(stored) :]:
        sources = {"misspellings": args.data / "birkbeck" / "missp.dat", "synonyms": args.synonyms}
        recipe = getattr(relitc, f"Explanation{kind.title()}")
        attack = recipe.build(SST2_CLASSIFIER, **sources, **options)
    for index, text in enumerate(texts, len(stored)):
        started = time.process_time()
        record = attack.attack(text).record
        record.index, record.seconds = index, time.process_time() - started
        with path.open("a") as file:
            print(json.dumps(record.to_dict()), file=file)
        yield record


def figures(records: Sequence[Record]) -> list[object]:
    changes, candidates = (
        sum(record.metrics.get(key, 0) for record in records)
        for key in ("label_changes", "candidates")
    )
    similarity = metric(records, "similarity")
    drift = None if similarity is None else 1 - similarity
    words = metric(records, "words_changed")
    return [len(records), changes / candidates, drift, words and f"{words:.1f}", rate(records)]


def best(args: argparse.Namespace) -> None:
    rows = [[kind, *figures(list(audited(args, "best", kind)))] for kind in args.attacks]
    print_table(["Attack", *HEADER], rows)


def paper(args: argparse.Namespace) -> None:
    rows = [
        [kind, way, *figures(list(audited(args, way, kind, search="paper", alignment=way)))]
        for kind in args.attacks
        for way in ("word", "position")
    ]
    print_table(["Attack", "Alignment", *HEADER], rows)


def speed(args: argparse.Namespace) -> None:
    """The two searches take each row in turn, so that a busy machine slows both alike."""
    plain = relitc.IntegratedGradients(steps=50, tolerance=None, rough_steps=None)
    rows = []
    for kind in args.attacks:
        ours = audited(args, "best", kind)
        theirs = audited(args, "plain", kind, search="paper", explainer=plain)
        runs = zip(*zip(ours, theirs, strict=True), strict=True)
        for search, records in zip(("best", "paper, plain Captum"), runs, strict=True):
            seconds, successes = sum(r.seconds for r in records), sum(r.succeeded for r in records)
            each = seconds / successes if successes else None
            rows.append([kind, search, len(records), successes, seconds / len(records), each])
    print_table(["Attack", "Search", "Rows", "Successes", "Seconds a row", "A success"], rows)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("what", choices=("best", "paper", "speed"))
    parser.add_argument("--rows", type=int, default=100)
    parser.add_argument("--attacks", nargs="+", choices=(*KINDS, "combined"), default=KINDS)
    parser.add_argument("--synonyms", default="masked-lm")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    {"best": best, "paper": paper, "speed": speed}[arguments.what](arguments)
