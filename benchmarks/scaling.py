"""How a run grows with its cores, its workers, its rows and the length of its texts. For Linux."""

import argparse
import itertools
import operator
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import mean
from typing import Any
from unittest import mock

import torch
from common import SST2_CLASSIFIER, column, editor_for, parser_for, print_table

import textattack_relitc as relitc
from textattack_relitc.api.attacks import run_attack
from textattack_relitc.classifiers.networks import TightBatchWrapper
from textattack_relitc.configs.jobs import ExplainConfig
from textattack_relitc.core.backends.runners import OnnxBackend
from textattack_relitc.core.models.network import Network

_WARM_UP = 20  # rows before the clock starts, by when every worker has loaded its models


def peaks(texts: list[str], marks: list[int], *flags: object) -> list[int]:
    """The peak memory in MB of `explain`'s own process, as it passes each number of rows."""
    with tempfile.TemporaryDirectory() as folder:
        data, output = Path(folder, "data.txt"), Path(folder, "out.jsonl")
        # Twice over, so that the process is still there at the last mark.
        data.write_text("\n".join(texts * 2))
        explain = ["-m", "textattack_relitc", "explain", data, "--output", output, "--quiet"]
        output.touch()
        with subprocess.Popen([sys.executable, *map(str, [*explain, *flags])]) as run:
            found, done = [], 0
            with output.open("rb") as written:
                for mark in marks:
                    while done < mark and run.poll() is None:
                        time.sleep(0.05)
                        done += written.read().count(b"\n")
                    status = Path(f"/proc/{run.pid}/status").read_text()
                    found.append(int(status.split("VmHWM:")[1].split()[0]) // 1024)
            run.terminate()
        return found


def _one_and_two(args: argparse.Namespace, config_for: Callable[[int, list[str]], Any]) -> None:
    texts = column(args.data / "yelp_sentence" / "test.csv", rows=_WARM_UP + 300)
    usable, rates, edits = os.sched_getaffinity(0), [], []
    timed: list[tuple[float, relitc.Record]] = []
    for count in (1, 2):
        os.sched_setaffinity(0, sorted(usable)[:count])  # a local Ray shares out the cores it sees
        torch.set_num_threads(count)
        timed.clear()
        run_attack(
            config_for(count, texts), lambda own, _: timed.append((time.perf_counter(), own))
        )
        rates.append(300 / (timed[-1][0] - timed[_WARM_UP - 1][0]))
        edits.append([record.edited for _, record in timed])
    header = ["Rows a second with one", "With two", "Ratio", "Share of the same results"]
    print_table(header, [[*rates, rates[1] / rates[0], float(mean(map(operator.eq, *edits)))]])


def cores(args: argparse.Namespace) -> None:
    _one_and_two(args, lambda _, texts: ExplainConfig(SST2_CLASSIFIER, texts))


def workers(args: argparse.Namespace) -> None:
    _one_and_two(args, lambda count, texts: ExplainConfig(SST2_CLASSIFIER, texts, workers=count))


def length(args: argparse.Namespace) -> None:
    """The first 30 words of the longest reviews, against their first 300."""
    reviews = [text.split() for text in column(args.data / "imdb" / "test.csv")]
    reviews.sort(key=len, reverse=True)
    editor = editor_for(args, "imdb", SST2_CLASSIFIER)
    table = []
    for least in (None, 0):
        seconds = []
        for words in (30, 300):
            texts = [" ".join(review[:words]) for review in reviews[: args.rows]]
            records = relitc.explain(SST2_CLASSIFIER, texts, editor=editor, min_confidence=least)
            seconds.append(mean(record.seconds for record in records))
        table.append([str(least), *seconds, seconds[1] / seconds[0]])
    print_table(["min_confidence", "Seconds at 30 words", "At 300 words", "Ratio"], table)
    longest = " ".join(itertools.chain(*reviews[:2]))
    flags = ["--model", SST2_CLASSIFIER, "--editor", editor]
    print(f"Peak memory for a text past 512 tokens: {peaks([longest], [1], *flags)[0]} MB")


def batching(args: argparse.Namespace) -> None:
    """Calls of any model, with 32 rows in flight and with one."""
    texts = column(args.data / "yelp_sentence" / "test.csv", rows=32)
    editor = editor_for(args, "yelp_sentence", SST2_CLASSIFIER)
    passes = [(OnnxBackend, "outputs"), (TightBatchWrapper, "plainly"), (Network, "scores")]
    calls, edits = [], []
    for width in (1, 32):
        with ExitStack() as stack:
            spies = [
                stack.enter_context(
                    mock.patch.object(owner, name, autospec=True, side_effect=getattr(owner, name))
                )
                for owner, name in passes
            ]
            records = relitc.explain(SST2_CLASSIFIER, texts, editor=editor, rows_in_flight=width)
            edits.append([own.edited for own in records])
        calls.append(sum(spy.call_count for spy in spies) / len(texts))
    header = ["Calls a row, one at a time", "32 in flight", "Ratio", "Share of the same results"]
    print_table(header, [[*calls, calls[1] / calls[0], float(mean(map(operator.eq, *edits)))]])


def memory(args: argparse.Namespace) -> None:
    texts = column(args.data / "yelp_sentence" / "test.csv")
    found = peaks(texts, [100, 1000], "--model", SST2_CLASSIFIER)
    print_table(["MB at 100 rows", "At 1,000", "Ratio"], [[*found, found[1] / found[0]]])


def driver(args: argparse.Namespace) -> None:
    """With tiny models, since only the rows and their records pass through the driver."""
    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    import tiny

    flags = ["--model", tiny.classifier(args.work / "tiny-classifier"), "--workers", 2]
    flags += ["--editor", tiny.masked_lm(args.work / "tiny-editor"), "--query-budget", 2]
    found = peaks(
        list(itertools.islice(itertools.cycle(tiny.TEXTS), 10_000)), [1000, 10_000], *flags
    )
    print_table(["MB at 1,000 rows", "At 10,000", "Ratio"], [[*found, found[1] / found[0]]])


if __name__ == "__main__":
    benchmarks = {
        each.__name__: each for each in (cores, workers, batching, length, memory, driver)
    }
    parser = parser_for(__doc__)
    parser.add_argument("what", choices=benchmarks)
    parser.add_argument("--rows", type=int, default=5, help="for `length`")
    arguments = parser.parse_args()
    benchmarks[arguments.what](arguments)
