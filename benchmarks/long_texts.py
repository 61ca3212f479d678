"""How the cost of explaining a text grows when the text is ten times as long.

The classifier is a function that looks for one word, so the time and memory are our own.
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
from common import print_table

from textattack_relitc import Explainer, Lime, Occlusion, Shap
from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.attribution.shift import rank_biased_overlap
from textattack_relitc.core.text.document import Document

SENTENCE = "My aunt paid $12.50 for the bus, and we were home before noon. "
Job = Callable[[str], int | None]  # returns the characters that it sent to the classifier


def explaining(explainer: Explainer, text: str) -> int:
    sent = []

    def model(texts: list[str]) -> list[list[float]]:
        sent.append(sum(map(len, texts)))
        return [[1.5, 3.0 * ("lovely" in each)] for each in texts]

    classifier = as_classifier(model)
    sent.clear()
    explainer.attribute(classifier, [Document.of(text)], [1])
    return sum(sent)


def finding_words(text: str) -> None:
    Document.of(text).why_unusable()


def comparing(text: str) -> None:
    rank_biased_overlap(*np.random.default_rng(0).normal(size=(2, text.count(" "))))


def measure(job: Job, text: str) -> list[str]:
    started = time.process_time()
    sent = job(text)
    seconds = time.process_time() - started
    tracemalloc.start()  # in a run of its own, since it slows Python down
    job(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [f"{sent:,}" if sent else "", f"{seconds:.4f}", f"{peak / 1e6:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--characters", type=int, nargs="+", default=[1_000, 10_000])
    args = parser.parse_args()
    jobs: dict[str, Job] = {"finding words": finding_words, "rank-biased overlap": comparing}
    jobs |= {type(e).__name__: partial(explaining, e) for e in (Occlusion(), Shap(), Lime())}
    rows = []
    for name, job in jobs.items():
        job(SENTENCE)  # imports and other work that is done once
        for size in args.characters:
            text = ("A lovely day. " + SENTENCE * (size // len(SENTENCE) + 1))[:size]
            rows.append([name, f"{size:,}", *measure(job, text)])
    print_table(["Step", "Characters", "Characters sent", "CPU seconds", "Peak MB"], rows)


if __name__ == "__main__":
    main()
