"""The results that release 0.1.0 stored still open, score, report and resume."""

import csv
import json
from pathlib import Path

import pytest

from textattack_relitc import read_records

RELEASE = Path(__file__).parent / "release_1"
SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


@pytest.mark.parametrize("name", ["explain", "audit", "interrupted"])
def test_they_open_whole_and_report(command, tmp_path, name):
    path = RELEASE / f"{name}.jsonl"
    stored = list(map(json.loads, path.read_text().splitlines()))
    assert [record.to_dict() for record in read_records(path)] == stored
    for output in (tmp_path / "a.html", tmp_path / "a.csv"):
        assert command("report", path, "--output", output)[0] == 0
    rows = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert [row["text"] for row in rows] == [record["text"] for record in stored]
    assert "relitc:0.1.0" in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize(
    "name, rate, distance", [("interrupted", 1, (0.2 + 2 / 7) / 3), ("audit", 0.5, 0.1)]
)
def test_they_score(command, tmp_path, name, rate, distance):
    metrics = ["--metrics", "flip_rate", "edit_distance", "--output", tmp_path / "a.json"]
    assert command("score", RELEASE / f"{name}.jsonl", *metrics)[0] == 0
    [figures] = json.loads((tmp_path / "a.json").read_text())["runs"].values()
    assert [each["mean"] for each in figures["all"].values()] == pytest.approx([rate, distance])
