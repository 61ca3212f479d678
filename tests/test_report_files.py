"""What `report` and `export` read, refuse and write, with no browser."""

import csv
import json
import tracemalloc

import pytest
from made_records import experiment, flip, saved, saved_findings, unedited

import textattack_relitc as relitc
from textattack_relitc.report.contents import runs

RECORDS = [
    flip("the soup was cold", {"cold": "good"}),
    flip("=1+1 good food", {"good": "bad"}, "positive"),
    unedited("", "skipped"),
]


def test_a_formula_stays_text_in_csv(command, tmp_path):
    command("report", saved(RECORDS, tmp_path / "a.jsonl"), "--output", tmp_path / "a.csv")
    rows = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert [row["text"] for row in rows] == ["the soup was cold", "'=1+1 good food", ""]


def test_export_gives_edited_texts_their_new_labels(command, tmp_path):
    command("export", saved(RECORDS, tmp_path / "a.jsonl"), "--output", tmp_path / "train.jsonl")
    rows = map(json.loads, (tmp_path / "train.jsonl").read_text().splitlines())
    assert [(row["text"], row["label"]) for row in rows] == [
        ("the soup was good", "positive"),
        ("=1+1 bad food", "negative"),
    ]


@pytest.mark.parametrize(
    "content, cause",
    [
        ('{"format": 2}', "format 2"),
        ("text", "Line 1"),
        ("", "has no records"),
        (json.dumps(RECORDS[0] | {"task": "ranking"}), 'its task is "ranking"'),
        (json.dumps(RECORDS[0] | {"index": 7, "edits": [{}]}), "Row 7 of a.jsonl is malformed"),
    ],
    ids=["later format", "no JSON", "empty", "unknown task", "malformed edit"],
)
def test_what_is_no_results_file_is_refused(command, tmp_path, content, cause):
    (tmp_path / "a.jsonl").write_text(content)
    status, printed = command("report", tmp_path / "a.jsonl", "--output", tmp_path / "a.html")
    assert status == 2 and cause in printed
    assert not (tmp_path / "a.html").exists()


@pytest.mark.parametrize(
    "output, cause",
    [("a.html", "f.json is malformed: it lacks the key 'text'"), ("a.csv", ".html")],
)
def test_findings_that_cannot_be_shown_are_refused(command, tmp_path, output, cause):
    path = saved_findings([experiment("tuesday", 0.4, examples=[{}])], tmp_path / "f.json")
    status, printed = command("report", path, "--output", tmp_path / output)
    assert status == 2 and cause in printed


def test_a_table_of_texts_is_refused(command, tmp_path):
    (tmp_path / "texts.csv").write_text("text\ngood food")
    status, printed = command("report", tmp_path / "texts.csv", "--output", tmp_path / "a.html")
    assert status == 2 and "texts.csv holds no results" in printed


def test_a_csv_of_several_runs_names_them(command, tmp_path):
    paths = [saved(RECORDS[:1], tmp_path / name) for name in ("a.jsonl", "b.jsonl")]
    command("report", *paths, "--output", tmp_path / "a.csv")
    rows = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert [row["run"] for row in rows] == ["a.jsonl", "b.jsonl"]


def test_only_a_last_line_may_be_cut_short(command, tmp_path, caplog):
    path = saved(RECORDS, tmp_path / "a.jsonl")
    whole = path.read_bytes()
    path.write_bytes(whole[:-1])
    assert len(relitc.read_records(path)) == 3 and "cut short" not in caplog.text
    path.write_bytes(whole[:-50])
    assert command("report", path, "--output", tmp_path / "a.html")[0] == 0
    assert "cut short" in caplog.text and len(relitc.read_records(path)) == 2
    path.write_bytes(whole[:-50] + b"\n" + whole)
    with pytest.raises(relitc.InputError, match="Line 3"):
        relitc.read_records(path)


def test_a_page_is_made_without_holding_the_records(command, tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "TEXT_BUDGET", 10_000)
    path = saved([flip("cold " * 300, {"cold": "good"})] * 300, tmp_path / "a.jsonl")
    tracemalloc.start()
    try:
        assert command("report", path, "--output", tmp_path / "a.html")[0] == 0
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size
