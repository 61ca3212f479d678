"""Runs with a classifier that fails or changes, and carrying on from them."""

import json
import re
import shutil
from pathlib import Path

import checks
import pytest

import textattack_relitc as relitc
from textattack_relitc import read_records
from textattack_relitc.runs.output import ResultsFile

TEXTS = ["the food was good", "the soup was bad", "a good red view", "a bad soup spoon"]
MODEL = """
from pathlib import Path

def model(texts):
    broken, liked = Path("broken").read_text().split(), Path("liked").read_text().split()
    if any(word in text for text in texts for word in broken):
        raise ValueError("the service is down")
    return [[1.0, 3.0 * sum(map(text.count, liked))] for text in texts]
"""
OPTIONS = {"attack": "deletion", "explainer": "occlusion", "min_similarity": 0}


@pytest.fixture
def audit(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"model.py": MODEL, "broken": "", "liked": "good", "in.txt": "\n".join(TEXTS)}
    for name, content in files.items():
        Path(name).write_text(content)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in OPTIONS.items()]
    start = ["audit", "in.txt", "--model-from-file", "model.py", "--output", "out.jsonl", *flags]
    return lambda *more: command(*start, *more)


def errors():
    return [record.index for record in read_records("out.jsonl") if record.status == "error"]


@pytest.mark.expects_errors
def test_rows_in_error_are_in_no_rate_and_are_redone_in_place(audit, caplog):
    Path("broken").write_text("soup")
    assert audit("--limit", 3)[0] == 0 and errors() == [1]
    assert "1 of 3 rows ended in error" in caplog.text
    failed = relitc.Record(task="counterfactual", status="error", text="x")
    flipped = relitc.Record(task="counterfactual", status="succeeded", text="x", edited="y")
    assert relitc.FlipRate().calculate([failed, flipped])["flip_rate"] == 1
    Path("broken").write_text("")
    assert audit("--resume")[0] == 0
    resumed = read_records("out.jsonl")
    audit("--overwrite")
    assert checks.without_times(resumed) == checks.without_times(read_records("out.jsonl"))
    assert not list(Path().glob(".out*"))


@pytest.mark.expects_errors
def test_rows_that_keep_failing_stop_the_run_but_not_its_resumption(audit):
    Path("in.txt").write_text("\n".join([TEXTS[1]] * 12 + [TEXTS[0]] * 13))
    Path("broken").write_text("soup")
    status, printed = audit()
    assert status == 1 and "10 rows in a row" in printed and "is down" in printed
    assert errors() == list(range(10)) and "rate" not in printed
    assert audit("--resume")[0] == 0
    assert errors() == list(range(12)) and len(read_records("out.jsonl")) == 25


@pytest.mark.expects_errors
def test_a_short_run_that_mostly_fails_has_no_result(audit):
    Path("broken").write_text("soup view")
    status, printed = audit()
    assert status == 1 and "3 of 4 rows" in printed and "rate" not in printed


@pytest.mark.expects_errors
def test_a_stopped_run_in_python_keeps_its_records():
    def model(texts):
        return [[0.0, 2.0 / ("soup" not in text)] for text in texts]

    with pytest.raises(relitc.RunError, match="ZeroDivisionError") as stop:
        relitc.audit(model, [TEXTS[0], *[TEXTS[1]] * 20], **OPTIONS)
    assert [record.status == "error" for record in stop.value.records] == [False] + [True] * 10


def test_a_kill_among_redone_rows_loses_none(tmp_path):
    def record(index, status):
        return relitc.Record(index=index, task="explanation", status=status, text="x")

    def statuses(records):
        return [each.status for each in records]

    (tmp_path / "run").mkdir()
    path = tmp_path / "run" / "out.jsonl"
    with ResultsFile(path) as output:
        for index, status in enumerate(["error", "failed", "error"]):
            output.write(record(index, status))
    with ResultsFile(path) as output:
        list(output.stored())
        output.write(record(0, "succeeded"))
        resumed, replaced = (shutil.copytree(path.parent, tmp_path / n) / path.name for n in "ab")
    assert statuses(read_records(resumed)) == ["error", "failed", "error"]
    with ResultsFile(resumed) as output:
        assert statuses(output.stored()) == ["succeeded", "failed", "error"]
    assert resumed.read_bytes() == path.read_bytes()
    with ResultsFile(replaced) as output:
        output.write(record(0, "error"))
    with ResultsFile(replaced) as output:
        assert statuses(output.stored()) == ["error"]


def test_another_classifier_is_noticed_by_one_stored_row(audit):
    audit("--limit", 3)
    before = Path("out.jsonl").read_bytes()
    Path("liked").write_text("good red")  # the label stays, and only its probability moves
    status, printed = audit("--resume")
    assert status == 2 and "another classifier" in printed and "row 2" in printed
    Path("broken").write_text("soup")
    status, printed = audit("--resume")
    assert status == 1 and "Cannot check the stored rows" in printed
    assert Path("out.jsonl").read_bytes() == before


@pytest.mark.parametrize("library", ["relitc", "transformers"])
def test_a_run_carries_on_after_an_upgrade(audit, command, caplog, library):
    audit("--limit", 2)
    Path("out.jsonl").write_text(
        re.sub(f'({library}(:|": "))', r"\g<1>0.", Path("out.jsonl").read_text())
    )
    old = read_records("out.jsonl")
    assert audit("--resume", "--threshold", 0.6)[0] == 2
    status, printed = audit("--resume")
    assert status == 0 and "mixed versions" in printed and f"{library} 0." in caplog.text
    assert read_records("out.jsonl")[:2] == old and len(read_records("out.jsonl")) == 4
    caplog.clear()
    assert command("report", "out.jsonl", "--output", "a.html")[0] == 0
    assert "mix 2 and 2 rows" in caplog.text and "mix 2 and 2 rows" in Path("a.html").read_text()


def test_an_output_named_csv_is_refused_unless_it_is_begun(audit, command):
    status, printed = audit("--output", "out.CSV")
    assert status == 2 and ".jsonl" in printed and not Path("out.CSV").exists()
    audit("--limit", 2)
    Path("out.jsonl").rename("out.csv")
    assert audit("--output", "out.csv", "--resume")[0] == 0
    assert [record.text for record in read_records("out.csv")] == TEXTS
    assert command("score", "out.csv", "--metrics", "flip_rate", "--output", "a.json")[0] == 0
    assert json.loads(Path("a.json").read_text())["runs"]["out.csv"]["all"]["flip_rate"]["count"]
