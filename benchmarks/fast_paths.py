"""What each piece of our own plumbing gains over a library, or over doing without it.

kernel   the 8-bit kernel for gradients, against single precision (AVX2 without bfloat16)
halving  our halving of batches, against accelerate's `find_executable_batch_size`

Both sides take each row in turn, in processor time. Run it with OMP_NUM_THREADS=1.
"""

import argparse
import os
import time
from collections.abc import Callable, Sequence
from typing import Any
from unittest import mock

from accelerate.utils import find_executable_batch_size
from common import SST2_CLASSIFIER, column, parser_for, print_table

import textattack_relitc as relitc
from textattack_relitc.core.backends import compute, kernels

Run = Callable[[str], object]
WARM_UP = "Lovely, cheerful and generous hosts."  # no negation turns it, so every model runs


def compared(name: str, ours: Run, other: Run, texts: Sequence[str]) -> list[object]:
    seconds = [0.0, 0.0]
    for run in (ours, other):
        run(WARM_UP)
    for text in texts:
        for side, run in enumerate((ours, other)):
            started = time.process_time()
            run(text)
            seconds[side] += (time.process_time() - started) / len(texts)
    return [name, *seconds, seconds[1] / seconds[0]]


def patched(run: Run, owner: object, name: str, value: object) -> Run:
    return mock.patch.object(owner, name, value)(run)


def smallest() -> Any:
    return relitc.Relitc.build(SST2_CLASSIFIER, min_confidence=0)


def audit() -> Any:
    options: dict[str, Any] = {"misspellings": "qwerty", "min_same_meaning": 0}
    return relitc.ExplanationMisspelling.build(SST2_CLASSIFIER, **options)


def kernel(texts: list[str]) -> list[list[object]]:
    return [
        compared(name, b().attack, patched(b().attack, kernels, "has_int8", lambda _: False), texts)
        for name, b in (("`min_confidence=0`", smallest), ("A misspelling audit", audit))
    ]


def halving(texts: list[str]) -> list[list[object]]:
    def theirs(run: Callable[[int], object], size: int) -> object:
        return find_executable_batch_size(run, size)()

    other = patched(smallest().attack, compute, "halving", theirs)
    return [compared("`min_confidence=0`", smallest().attack, other, texts)]


def main(args: argparse.Namespace) -> None:
    os.environ["TEXTATTACK_RELITC_CACHE"] = str(args.work / "cache")
    texts = column(args.data / "yelp_sentence" / "test.csv", rows=args.rows)
    header = ["Run", "Seconds a row", "Without ours", "Times as fast"]
    print_table(header, BENCHMARKS[args.what](texts))


BENCHMARKS = {each.__name__: each for each in (kernel, halving)}

if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("what", choices=BENCHMARKS)
    parser.add_argument("--rows", type=int, default=20)
    main(parser.parse_args())
