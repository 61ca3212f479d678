"""`textattack-relitc explain` and `audit`: output, resuming and refusals."""

import errno
import json
import os
import signal
import subprocess
import sys
import time

import checks
import pytest
import tiny

from textattack_relitc import read_records


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out.jsonl"


@pytest.fixture
def explain(data, model, editor, output):
    return ["explain", data, "--model", model, "--editor", editor, "--output", output]


def test_records_diffs_and_summary(command, explain, output, model):
    status, printed = command(*explain, "--limit", 5)
    assert status == 0
    assert all(each in printed for each in ("{+", "Flip rate", "Edit distance", "Mask fraction"))
    assert [record.text for record in read_records(output)] == tiny.TEXTS[:5]
    for record in read_records(output):
        checks.assert_flip(model, record)
    keys = "format signature index task status reason text edited label edited_label probability"
    keys += " edited_probability edits words metrics queries seconds config"
    assert list(json.loads(output.read_text().splitlines()[0])) == keys.split()


def test_audit_one_text(command, model):
    options = ["--misspellings", "qwerty", "--min-similarity", 0]
    status, printed = command("audit", "--text", "the food was bad", "--model", model, *options)
    assert status == 0 and "Shift rate" in printed


def test_a_model_from_a_file(command, editor, tmp_path):
    (tmp_path / "model.py").write_text("from tiny import count_words as model")
    options = ["--model-from-file", tmp_path / "model.py", "--labels", "no,yes"]
    status, printed = command("explain", "--text", "bad food", "--editor", editor, *options)
    assert status == 0 and "-> yes" in printed


def test_an_output_is_not_overwritten_unasked(command, explain, output):
    output.write_text("mine\n")
    for flags in ([], ["--resume"], ["--overwrite", "--target", "nonsense"]):
        assert command(*explain, *flags)[0] == 2
        assert output.read_text() == "mine\n"
    assert command(*explain, "--overwrite")[0] == 0
    assert len(read_records(output)) == 8


def test_resuming_refuses_other_data_or_settings(command, explain, output, data):
    command(*explain, "--limit", 3)
    before = output.read_bytes()
    status, printed = command(*explain, "--resume", "--seed", 1)
    assert status == 2 and "seed=765, and now seed=1" in printed
    data.write_text("\n".join(tiny.TEXTS[1:9]))
    status, printed = command(*explain, "--resume")
    assert status == 2 and "other data" in printed
    assert output.read_bytes() == before


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.slow
def test_a_stopped_run_resumes_to_the_same_results(command, explain, output, data, stop):
    data.write_text("\n".join(tiny.TEXTS[:60]))
    explain += ["--min-confidence", "0"]  # another process has no stand-in for the critic
    arguments = [sys.executable, "-m", "textattack_relitc", *explain, "--quiet"]
    with subprocess.Popen(arguments, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL)) as run:
        while run.poll() is None and not (output.exists() and output.stat().st_size):
            time.sleep(0.01)
        run.send_signal(stop)
    assert run.returncode in (1, -signal.SIGKILL)
    assert 0 < len(read_records(output)) < 60
    with output.open("a") as file:
        file.write('{"format": 1, "signa')
    assert command(*explain, "--resume")[0] == 0
    resumed = read_records(output)
    command(*explain, "--overwrite")
    assert checks.without_times(resumed) == checks.without_times(read_records(output))


def test_a_full_disk_keeps_whole_rows(command, explain, output, monkeypatch):
    real = os.write

    def cramped(descriptor, content):
        if output.read_bytes().count(b"\n") < 2:
            return real(descriptor, content)
        real(descriptor, content[:20])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "write", cramped)
        status, printed = command(*explain)
    assert status == 1 and "No space left" in printed and len(read_records(output)) == 2
    assert command(*explain, "--resume")[0] == 0 and len(read_records(output)) == 8


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["--text-column", "body"], "no column 'body'"),
        (["--option", "speed=9"], "Unknown option 'speed'"),
        (["--model", "/no/such/model"], "there is no such folder"),
        (["--text", "hello"], "DATA or --text"),
    ],
)
def test_bad_usage_stops_before_any_work(command, explain, output, flags, cause):
    status, printed = command(*explain, *flags)
    assert status == 2 and cause in printed and not output.exists()


def test_light_commands_import_neither_torch_nor_textattack(command, explain, output, tmp_path):
    command(*explain, "--limit", 1)
    report = ["report", output, "--output", tmp_path / "report.html"]
    for arguments, status in ((["--help"], 0), (report, 0), (["explain"], 2), (explain, 2)):
        start = [sys.executable, "-X", "importtime", "-m", "textattack_relitc"]
        run = subprocess.run([*start, *arguments], capture_output=True, text=True)
        imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
        assert run.returncode == status and "argparse" in imported
        assert not imported & {"torch", "textattack"}
