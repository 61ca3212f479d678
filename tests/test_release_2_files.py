"""The files that release 0.2.0 stored still open, report, replay and resume."""

import json
import shutil
from pathlib import Path

import pytest

from textattack_relitc import read_findings, read_records

RELEASE = Path(__file__).parent / "release_2"
SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TOY = ("--model-from-file", RELEASE / "toy.py", "--labels", "negative,positive")
RESULTS = ["explain.jsonl", "audit.jsonl", "interrupted.jsonl", "replayed.jsonl"]
FINDINGS = ["findings.json", "replayed_findings.json"]


def within(stored, opened):
    """Whether all that was stored is there. A later release may add keys."""
    if isinstance(stored, dict):
        return all(key in opened and within(own, opened[key]) for key, own in stored.items())
    if isinstance(stored, list):
        return len(stored) == len(opened) and all(map(within, stored, opened))
    return stored == opened


@pytest.mark.parametrize("name", RESULTS)
def test_results_open_whole(name):
    stored = list(map(json.loads, (RELEASE / name).read_text().splitlines()))
    assert [record.to_dict() for record in read_records(RELEASE / name)] == stored


@pytest.mark.parametrize("name", FINDINGS)
def test_findings_open_whole(name):
    stored = json.loads((RELEASE / name).read_text())
    assert stored["findings"] and within(stored, read_findings(RELEASE / name).to_dict())


@pytest.mark.parametrize("name", [*RESULTS, *FINDINGS, "comparison.json"])
def test_each_makes_a_report(command, tmp_path, name):
    status, printed = command("report", RELEASE / name, "--output", tmp_path / "a.html")
    assert status == 0, printed
    assert "relitc:0.2.0" in (tmp_path / "a.html").read_text("utf-8")


def test_findings_remain_in_the_model_that_had_them(command, tmp_path):
    output = tmp_path / "again.json"
    status, printed = command("replay", RELEASE / "findings.json", *TOY, "--output", output)
    assert status == 0, printed
    outcomes = {each["replay"]["outcome"] for each in json.loads(output.read_text())["findings"]}
    assert outcomes == {"remains"}


@pytest.mark.parametrize(
    "name, kept, flags",
    [
        ("interrupted", 3, "explain --editor untuned"),
        ("audit", 1, "audit --attack deletion --threshold 0.98"),
    ],
)
@pytest.mark.slow
@pytest.mark.pretrained
def test_they_resume_with_the_same_command(command, tmp_path, name, kept, flags):
    output = Path(shutil.copyfile(RELEASE / f"{name}.jsonl", tmp_path / "out.jsonl"))
    output.write_bytes(before := b"".join(output.read_bytes().splitlines(True)[:kept]))
    run = [RELEASE / "reviews.csv", "--model", SST2, "--output", output, "--limit", kept + 1]
    status, printed = command(*flags.split(), *run, "--resume")
    assert status == 0, printed
    assert output.read_bytes().startswith(before) and len(read_records(output)) == kept + 1
