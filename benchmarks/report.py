"""The time and memory that `report` takes on a very large run, and how soon its page opens.

The records have real texts, with a random score for each word and two words replaced at random.
The command's time is also given as a multiple of what `json.loads` needs for the same lines.
"""

import functools
import itertools
import json
import random
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

from common import column, parser_for, print_table
from playwright.sync_api import Browser, sync_playwright

from textattack_relitc import Record

CASES = {"sentences": "yelp_sentence", "reviews": "imdb"}
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
# A child starts with its parent's peak memory, so a small process starts the command and reports.
USAGE_OF_COMMAND = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=2);"
    "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
    "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
)


@functools.cache
def scored_words(text: str) -> list[dict[str, Any]]:
    chance = random.Random(text)
    words = re.finditer(r"\w+", text)
    return [{"span": word.span(), "score": round(chance.gauss(0, 1), 6)} for word in words]


def made_up_record(text: str, vocabulary: list[str], chance: random.Random) -> Record:
    spans = [word["span"] for word in scored_words(text)]
    replaced = sorted(chance.sample(spans, min(2, len(spans))))
    edits = [
        {"start": start, "end": end, "old": text[start:end], "new": chance.choice(vocabulary)}
        for start, end in replaced
    ]
    edited = text
    for edit in reversed(edits):
        edited = f"{edited[: edit['start']]}{edit['new']}{edited[edit['end'] :]}"
    metrics = {name: round(chance.random(), 6) for name in ("convincing", "edit_distance")}
    return Record(
        signature="model:none|search:" + "settings," * 60,
        task="counterfactual",
        status="succeeded",
        text=text,
        edited=edited,
        label="NEGATIVE",
        edited_label="POSITIVE",
        probability=0.99,
        edited_probability=0.98,
        edits=edits,
        words=scored_words(text),
        metrics=metrics | {"hole": metrics["convincing"] < 0.5},
    )


def write_run(path: Path, texts: list[str], rows: int) -> None:
    chance, vocabulary = random.Random(0), re.findall(r"\w+", " ".join(texts))
    with path.open("w") as file:
        for index, text in zip(range(rows), itertools.cycle(texts)):
            record = made_up_record(text, vocabulary, chance)
            file.write(json.dumps(record.to_dict() | {"index": index}) + "\n")


def seconds_to_parse(path: Path) -> float:
    start = time.process_time()
    with path.open("rb") as file:
        for line in file:
            json.loads(line)
    return time.process_time() - start


def seconds_and_megabytes(results: Path, page: Path) -> tuple[float, int]:
    report = ["textattack-relitc", "report", str(results), "--output", str(page), "--overwrite"]
    printed = subprocess.check_output([sys.executable, "-c", USAGE_OF_COMMAND, *report])
    seconds, kilobytes = map(float, printed.split())
    return seconds, round(kilobytes * 1024 / 10**6)


def opening(browser: Browser, path: Path) -> tuple[float, float, int]:
    """The wall time and the renderer's CPU time until the rows are painted, and the rows listed."""
    with browser.new_page() as page:
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable")
        start = time.perf_counter()
        page.goto(path.resolve().as_uri())
        page.evaluate(PAINTED)
        wall = time.perf_counter() - start
        used = {m["name"]: m["value"] for m in session.send("Performance.getMetrics")["metrics"]}
        return wall, used["ProcessTime"], page.evaluate("runs[0].kept")


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    table = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for case in args.cases:
            results = args.work / f"report-{case}-{args.rows}.jsonl"
            page = results.with_suffix(".html")
            if not results.exists():
                write_run(results, column(args.data / CASES[case] / "train.csv"), args.rows)
            seconds, peak = seconds_and_megabytes(results, page)
            ratio = seconds / seconds_to_parse(results)
            trials = [opening(browser, page) for _ in range(3)]
            wall, rendering, kept = map(median, zip(*trials, strict=True))
            sizes = [path.stat().st_size // 10**6 for path in (results, page)]
            table.append([case, *sizes, kept, seconds, ratio, peak, wall, rendering])
    header = ["Case", "Results, MB", "Page, MB", "Rows listed", "CPU seconds", "Times json.loads"]
    print_table([*header, "Peak MB", "Opens, wall seconds", "Opens, CPU seconds"], table)
