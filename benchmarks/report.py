"""The time and memory that `report` takes on a very large run, and how soon its page opens.

The records have real texts, with a random score for each word and two words replaced at random.
Time is also given as a multiple of what `json.loads` needs for the same lines.
"""

import itertools
import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from common import column, parser_for, print_table
from playwright.sync_api import Browser, sync_playwright

from textattack_relitc import Record

CASES = {
    "sentences": ("yelp_sentence", "counterfactual"),
    "audit": ("yelp_sentence", "explanation"),
    "reviews": ("imdb", "counterfactual"),
}
METRICS = {
    "counterfactual": ("convincing", "edit_distance", "mask_fraction"),
    "explanation": ("cosine", "l_infinity", "top_k", "rank_correlation", "similarity"),
}
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
# A child starts with its parent's peak memory, so a small process starts the command and reports.
PEAK_OF_COMMAND = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=2);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def made_up_record(text: str, task: str, vocabulary: list[str], chance: random.Random) -> Record:
    spans = [word.span() for word in re.finditer(r"\w+", text)]
    replaced = sorted(chance.sample(spans, min(2, len(spans))))
    edits = [
        {"start": start, "end": end, "old": text[start:end], "new": chance.choice(vocabulary)}
        for start, end in replaced
    ]
    edited = text
    for edit in reversed(edits):
        edited = f"{edited[: edit['start']]}{edit['new']}{edited[edit['end'] :]}"
    words = [{"span": span, "score": round(chance.gauss(0, 1), 6)} for span in spans]
    if task == "explanation":
        for word, after in zip(words, re.finditer(r"\w+", edited), strict=True):
            word |= {"edited_span": after.span(), "edited_score": round(chance.gauss(0, 1), 6)}
    metrics = {name: round(chance.random(), 6) for name in METRICS[task]}
    return Record(
        signature="model:none|search:" + "settings," * 60,
        task=task,
        status="succeeded",
        text=text,
        edited=edited,
        label="NEGATIVE",
        edited_label="POSITIVE" if task == "counterfactual" else "NEGATIVE",
        probability=0.99,
        edited_probability=0.98,
        edits=edits,
        words=words,
        metrics=metrics | {"hole": metrics.get("convincing", 1) < 0.5},
    )


def write_run(path: Path, texts: list[str], task: str, rows: int) -> None:
    chance, vocabulary = random.Random(0), re.findall(r"\w+", " ".join(texts))
    with path.open("w") as file:
        for index, text in zip(range(rows), itertools.cycle(texts)):
            record = made_up_record(text, task, vocabulary, chance)
            file.write(json.dumps(record.to_dict() | {"index": index}) + "\n")


def seconds_to_parse(path: Path) -> float:
    start = time.perf_counter()
    with path.open("rb") as file:
        for line in file:
            json.loads(line)
    return time.perf_counter() - start


def seconds_and_megabytes(results: Path, page: Path) -> tuple[float, int]:
    report = ["textattack-relitc", "report", results, "--output", page, "--overwrite"]
    start = time.perf_counter()
    kilobytes = subprocess.check_output([sys.executable, "-c", PEAK_OF_COMMAND, *report])
    return time.perf_counter() - start, int(kilobytes) * 1024 // 10**6


def seconds_in_browser(browser: Browser, path: Path) -> tuple[float, float, int]:
    """Until the rows are painted, until a click on a word has redrawn them, and the rows listed."""
    with browser.new_page() as page:
        start = time.perf_counter()
        page.goto(path.resolve().as_uri())
        page.evaluate(PAINTED)
        opened = time.perf_counter()
        page.evaluate(f"document.querySelector('#words button').click(); {PAINTED}")
        return opened - start, time.perf_counter() - opened, page.evaluate("runs[0].kept")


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
            folder, task = CASES[case]
            results = args.work / f"report-{case}-{args.rows}.jsonl"
            page = results.with_suffix(".html")
            if not results.exists():
                write_run(results, column(args.data / folder / "train.csv"), task, args.rows)
            seconds, peak = seconds_and_megabytes(results, page)
            ratio = seconds / seconds_to_parse(results)
            trials = [seconds_in_browser(browser, page) for _ in range(3)]
            opens, click, kept = map(median, zip(*trials, strict=True))
            sizes = [os.path.getsize(path) // 10**6 for path in (results, page)]
            table.append([case, *sizes, kept, seconds, ratio, peak, opens, click])
    header = ["Case", "Results, MB", "Page, MB", "Rows listed", "Seconds", "Times json.loads"]
    print_table([*header, "Peak MB", "Opens, s", "Click, s"], table)
