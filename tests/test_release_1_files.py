"""The results that release 0.1.0 stored still open, score, report and resume."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from textattack_relitc import read_records
from textattack_relitc.runs.upgrades import changed_choice

RELEASE = Path(__file__).parent / "release_1"
SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
EXPLAIN, AUDIT = (read_records(RELEASE / f"{n}.jsonl")[0].signature for n in ("explain", "audit"))
# As a later release might sign the same command, with other defaults in another form.
LATER = "|".join(
    [
        "relitc:9.0|goal:CounterfactualGoal(target=None,min_confidence=None)",
        "search:Search(settings=Settings(max_fraction=0.6,beam=3),explainer=Evidence())",
        "transformation:Infilling(editor_name=other/base@0123(untuned))|constraints:none",
    ]
)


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


@pytest.mark.parametrize(
    "name, flags, rows",
    [
        ("interrupted", "explain --editor untuned", 4),
        ("audit", "audit --attack deletion --threshold 0.98", 2),
    ],
)
@pytest.mark.slow
def test_they_resume_with_the_same_command(command, tmp_path, caplog, name, flags, rows):
    output = Path(shutil.copyfile(RELEASE / f"{name}.jsonl", tmp_path / "out.jsonl"))
    before = output.read_bytes()
    run = [RELEASE / "reviews.csv", "--model", SST2, "--output", output, "--limit", rows]
    status, printed = command(*flags.split(), *run, "--resume")
    assert status == 0, printed
    assert output.read_bytes().startswith(before) and len(read_records(output)) == rows
    assert "relitc 0.1.0 and" in caplog.text


@pytest.mark.parametrize(
    "then, given, cause",
    [
        (("", ""), {}, None),
        (("", ""), {"editor": "untuned", "max_fraction": 0.75, "order": "confidence"}, None),
        (("top_k=50", "top_k=9"), {"top_k": 9}, None),
        (("", ""), {"recipe": "relitc-paper"}, "another recipe"),
        (("", ""), {"editor": "my-editor"}, "editor"),
        (("", ""), {"order": "left-to-right"}, "order=confidence"),
        (("", ""), {"explainer": "lime"}, "explainer=IntegratedGradients"),
        (("", ""), {"num_counterfactuals": 2}, "num_counterfactuals=1"),
        (("target=None", "target=1"), {}, "target=1"),
        (("target=None", "target=None,query_budget=9"), {"query_budget": 8}, "query_budget=9"),
        (("target=None", "target=None,query_budget=9"), {}, "query_budget=9"),
        (("(untuned)", "(fitted)"), {"editor": "untuned"}, "fitted editor"),
        (("num_counterfactuals=1", "num_counterfactuals=3"), {}, "num_counterfactuals=3"),
        (("constraints:none", "constraints:ProtectedWords(words=['a'])"), {}, "ProtectedWords"),
    ],
)
def test_a_new_default_is_told_from_another_choice(then, given, cause):
    change = changed_choice(EXPLAIN.replace(*then), LATER, {"recipe": "relitc"} | given)
    assert change is None if cause is None else cause in change


def test_an_audit_s_own_choices_are_compared():
    given = {"recipe": "explanation-deletion"}
    assert "threshold=0.98" in changed_choice(AUDIT, AUDIT.replace("=0.98", "=0.5"), given)
    assert "WordSwap" in changed_choice(AUDIT, AUDIT.replace("LeastRelevant", "WordSwap"), given)
    then = AUDIT + r",ProtectedWords(words=['a b'],patterns=['x|\\]'])"
    now = AUDIT + r',ProtectedWords(words=["a b"],patterns=["x\u007c\\]"])'
    assert changed_choice(then, now, given | {"protect": "a b"}) is None
    assert "protect=" in changed_choice(then, now.replace("a b", "c"), given | {"protect": "c"})
