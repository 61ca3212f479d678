"""The files that release 0.2.0 stored still open, report, replay and resume."""

import json
from pathlib import Path

import pytest

from textattack_relitc import read_findings, read_records
from textattack_relitc.configs.loading import stored_config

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


def begun(release, name, kept, tmp_path):
    lines = (RELEASE.with_name(release) / f"{name}.jsonl").read_bytes().splitlines(True)
    (output := tmp_path / "out.jsonl").write_bytes(b"".join(lines[:kept]))
    data = RELEASE.with_name(release) / "reviews.csv"
    return output, [data, "--model", SST2, "--output", output, "--limit", kept + 1, "--resume"]


@pytest.mark.parametrize("release", ["release_1", "release_2"])
@pytest.mark.slow
def test_an_audit_resumes_with_its_own_method(command, tmp_path, release):
    output, run = begun(release, "audit", 1, tmp_path)
    status, printed = command("audit", *run, "--threshold", 0.5)
    assert status == 2 and "other settings" in printed
    status, printed = command("audit", *run)
    assert status == 0, printed
    old, new = (record.config["provenance"] for record in read_records(output))
    assert old["relitc"] != new["relitc"] and new["goal"]["threshold"] == 0.98
    assert all(old[part] == new[part] for part in ("goal", "search", "constraints"))


@pytest.mark.parametrize("release", ["release_1", "release_2"])
@pytest.mark.slow
def test_a_search_that_is_gone_is_not_finished_by_another(command, tmp_path, release):
    output, run = begun(release, "interrupted", 3, tmp_path)
    before = output.read_bytes()
    status, printed = command("explain", *run, "--editor", "untuned")
    assert status == 2 and "only that release" in printed and output.read_bytes() == before


@pytest.mark.parametrize(
    "name, expected",
    [
        ("explain.jsonl", {"job": "explain", "recipe": "relitc", "model": SST2, "top_k": 50}),
        ("audit.jsonl", {"job": "audit", "attack": "deletion", "threshold": 0.98, "guards": True}),
        ("comparison.json", {"job": "compare", "quick": True, "misspellings": "qwerty"}),
        ("findings.json", {"job": "shortcuts", "max_terms": 12, "pairs": 12}),
        ("replayed.jsonl", {"job": "replay"}),
    ],
)
def test_a_config_is_recovered(name, expected):
    assert expected.items() <= stored_config(RELEASE / name).items()
