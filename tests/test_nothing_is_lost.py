"""Files and finished work outlast --resume, --overwrite, Ctrl-C and a full disk."""

import errno
import os
import stat
from pathlib import Path

import pytest
from toys import AUDIT, AUDIT_FLAGS, LABELS, TEXTS, flip, linear, source

import textattack_relitc as relitc
from textattack_relitc.core.results.writing import write_whole

pytestmark = pytest.mark.usefixtures("toy_folder")
COMPARE = ("compare", "in.txt", "--limit", 2, "--explainers", "occlusion", "--quick")
COMPARE += ("--attacks", "deletion", "--min-similarity", 0, "--output", "table.csv")
SWAPS = ("shortcuts", "in.txt", "--max-terms", 0, "--swaps", "names")


def fill_disk(monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", refuse)


def test_a_replaced_file_keeps_its_permissions_and_its_link():
    Path("real").write_text("old")
    Path("real").chmod(0o600)
    Path("link").symlink_to("real")
    write_whole("link", "new")
    assert Path("link").is_symlink() and Path("real").read_text() == "new"
    assert stat.S_IMODE(Path("real").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (SWAPS, "Nothing stands out"),
        (("replay", "old.jsonl"), "Remains"),
        (("score", "old.jsonl", "--metrics", "flip_rate"), "flip_rate"),
    ],
)
def test_a_full_disk_costs_neither_result_nor_file(command, toy_folder, monkeypatch, words, shown):
    relitc.Records([flip("bad soup", "good soup")]).save("old.jsonl")
    Path("out.json").write_text("mine")
    fill_disk(monkeypatch)
    status, said = command(*words, *toy_folder, "--output", "out.json", "--overwrite")
    assert status == 1 and shown in said and "out.json" in said
    assert Path("out.json").read_text() == "mine" and not list(Path().glob("*.partial"))


def test_compare_resumes_over_its_own_files_only(command, toy_folder, monkeypatch):
    both = (*COMPARE, *toy_folder, "--output", "table.md")
    assert command(*both)[0] == command(*both, "--resume", "--limit", 3)[0] == 0
    whole = Path("table.csv").read_bytes()
    with monkeypatch.context() as patch:
        fill_disk(patch)
        status, said = command(*both, "--resume", "--limit", 3)
    assert status == 1 and "Faithfulness" in said and Path("table.csv").read_bytes() == whole
    Path("table.md").write_text(notes := Path("table.md").read_text() + "My notes")
    assert command(*both, "--resume")[0] == 2 and Path("table.md").read_text() == notes


def test_resume_cuts_no_other_json_file(command, toy_folder):
    Path("out.json").write_text(mine := '{"format": 1, "findings": []}')
    flags = ("--output", "out.json", "--resume")
    assert command("audit", "in.txt", *toy_folder, *AUDIT_FLAGS, *flags)[0] == 2
    assert Path("out.json").read_text() == mine


@pytest.mark.parametrize(
    "words",
    [
        ("score", "in.txt", "--references", "m/config.json"),
        ("explain", "in.txt", "--model", "x", "--examples", "m/config.json"),
        ("audit", "in.txt", "--model", "x", "--option", "misspellings=m/config.json"),
        ("compare", "in.txt", "--model", "m"),
        ("shortcuts", "in.txt", "--model-from-file", "m/config.json"),
    ],
)
def test_no_input_is_an_output(command, words):
    write_whole("m/config.json", "{}")
    status, said = command(*words, "--output", "m/config.json", "--overwrite")
    assert status == 2 and "is also an input" in said


def stopping(texts):
    if "now stop" in texts:
        raise KeyboardInterrupt
    return linear()(texts)


def test_ctrl_c_leaves_the_finished_rows():
    texts, quick = [*TEXTS[:2], "now stop"], {"quick": True, "min_similarity": 0}
    for run in (
        lambda: relitc.audit(stopping, texts, **AUDIT),
        lambda: relitc.replay(stopping, [flip(text, "good") for text in texts], labels=LABELS),
        lambda: relitc.compare(
            stopping, texts, explainers="occlusion", attacks="deletion", **quick
        ),
    ):
        with pytest.raises(KeyboardInterrupt) as stop:
            run()
        assert [record.text for record in stop.value.records] == TEXTS[:2]


@pytest.mark.parametrize("output", [(), ("--output", "out.jsonl")])
def test_a_command_says_that_work_is_kept_only_if_it_is(command, toy_folder, output):
    stop = "    if 'the room was good' in texts: raise KeyboardInterrupt\n    weights ="
    Path("toy.py").write_text(source().replace("    weights =", stop))
    status, said = command("audit", "in.txt", *toy_folder, *AUDIT_FLAGS, *output)
    assert status == 1 and "interrupted" in said and ("kept in out.jsonl" in said) == bool(output)
