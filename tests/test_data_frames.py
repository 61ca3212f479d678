"""Tables with ids, gold labels and other columns; results as tables; scoring and augmenting."""

import json

import datasets
import pandas as pd
import pytest
import tiny

import textattack_relitc as relitc
from textattack_relitc.tables.gold_names import gold_label
from textattack_relitc.tables.metadata import MetadataColumns

LABELS = ["negative", "positive"]
FRAME = pd.DataFrame(
    {
        "key": [7, 8, 9, 10],
        "body": ["the food was good", "the soup was bad", None, "the trip was awful"],
        "gold": [1, 1, 0, None],
        "status": ["open", "=1+1", "", "shut"],
    }
)
COLUMNS = {"text_column": "body", "id_column": "key", "label_column": "gold"}
FLAGS = ("--text-column", "body", "--id-column", "key", "--label-column", "gold")


@pytest.fixture
def explain(model, editor):
    return lambda texts, **options: relitc.explain(
        model, texts, editor=editor, min_confidence=0, **options
    )


def test_a_data_frame_goes_in_and_comes_out(explain, tmp_path):
    records = explain(FRAME.set_index("key"), keep_columns="status", **COLUMNS)
    assert isinstance(records, list) and [record.id for record in records] == [7, 8, 9, 10]
    assert [r.gold_label for r in records] == ["positive", "positive", "negative", None]
    assert [record.id for record in records.misclassified()] == [8]
    table = records.to_pandas()
    assert list(table.source_status) == list(FRAME.status) and table.status[2] == "skipped"
    summary = records.summary()
    assert (summary["rows"], summary["flip_rate"], summary["accuracy"]) == (4, 1, 0.5)
    saved = relitc.read_records(records.save(tmp_path / "out.jsonl"))
    assert list(map(dict, saved)) == list(map(dict, records))
    assert "'=1+1" in records.save(tmp_path / "out.csv").read_text()
    assert "<html" in records.report(tmp_path / "report.html").read_text()
    with pytest.raises(relitc.InputError, match=r"\.jsonl or \.csv"):
        records.save(tmp_path / "out.xlsx")


def test_a_data_set_names_its_own_classes(model):
    features = {
        "text": datasets.Value("string"),
        "label": datasets.ClassLabel(names=["pos", "neg"]),
    }
    rows = {"text": ["the food was good", "the soup was bad", "warm bread ."], "label": [0, 0, -1]}
    data = datasets.Dataset.from_dict(rows, datasets.Features(features))
    options = {"attack": "deletion", "min_similarity": 0, "explainer": "occlusion"}
    [record] = relitc.audit(model, data, label_column="label", misclassified=True, **options)
    assert (record.index, record.label, record.gold_label) == (1, "negative", "positive")
    with pytest.raises(relitc.InputError, match="Choose a split"):
        relitc.audit(model, datasets.DatasetDict(train=data))


@pytest.mark.parametrize(
    ("value", "labels", "name"),
    [
        (" Positive", ["NEGATIVE", "POSITIVE"], "POSITIVE"),
        ("1.0", LABELS, "positive"),
        (False, LABELS, "negative"),
        (1, ["1", "2", "3"], "1"),
        (-1, ["-1", "1"], "-1"),
        ("card_arrival", ["card arrival", "refund"], "card arrival"),
        ("", LABELS, None),
    ],
)
def test_gold_labels_as_people_write_them(value, labels, name):
    cell = MetadataColumns(label="gold").keys({"gold": value})["gold_label"]
    assert gold_label(cell, labels, 0).label == name


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "text_column: one of 'key', 'body'"),
        ({"text_column": "body", "id_column": "id"}, "no column 'id'"),
        ({"text_column": "body", "label_column": "key"}, "gold label 7 of row 0"),
        ({"text_column": "body", "misclassified": True}, "needs the label column"),
    ],
)
def test_bad_columns_are_refused(explain, options, cause):
    with pytest.raises(relitc.InputError, match=cause):
        explain(FRAME, **options)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_columns_reach_the_records_and_exports_of_a_command(command, model, editor, tmp_path, kind):
    data, first, second = (tmp_path / name for name in (f"data.{kind}", "a.jsonl", "b.jsonl"))
    getattr(FRAME.rename(columns={"body": "review"}), f"to_{kind}")(data, index=False)
    run = ("explain", data, "--model", model, "--editor", editor, "--min-confidence", 0, *FLAGS[2:])
    assert command(*run, "--output", first, "--limit", 1)[0] == 0
    assert command(*run, "--output", first, "--resume", "--keep-column", "status")[0] == 2
    assert command(*run, "--output", first, "--resume")[0] == 0
    status, said = command(*run, "--output", second, "--misclassified", "--keep-column", "status")
    [wrong] = relitc.read_records(second)
    assert status == 0 and "(should be positive)" in said
    assert (wrong.index, str(wrong.id), wrong["columns"]) == (1, "8", {"status": "=1+1"})

    command("report", first, second, "--output", tmp_path / "all.csv")
    table = pd.read_csv(tmp_path / "all.csv")
    assert list(zip(table.run, table.id, strict=True))[-2:] == [("a.jsonl", 10), ("b.jsonl", 8)]
    command("export", second, "--min-convincing", 0, "--output", tmp_path / "train.jsonl")
    row = json.loads((tmp_path / "train.jsonl").read_text())
    assert (str(row["source_id"]), row["status"], row["label"]) == ("8", "=1+1", "positive")


def test_fit_offers_no_cap_that_it_lacks(command, capsys):
    for name, has_cap in (("fit", False), ("explain", True)):
        with pytest.raises(SystemExit):
            command(name, "--help")
        assert ("--max-texts-sent" in capsys.readouterr().out) == has_cap


def test_scoring_from_python():
    pairs = pd.DataFrame(
        {"text": ["bad soup", "dull film"], "edited": ["good soup", "dull old film"]}
    )
    metrics = ["flip_rate", "edit_distance"]
    scores = relitc.score(pairs, model=tiny.count_words, metrics=metrics)
    assert (scores.summary()["flip_rate"], scores.summary()["edit_distance"]) == (0.5, 0.5)
    assert list(scores.to_pandas().query("label.isna()").metric) == metrics
    unchecked = relitc.score({"a": pairs, "b": [("bad soup", "a b c")]}, metrics=metrics)
    assert unchecked["comparisons"][0]["metrics"]["edit_distance"]["win_rate"] == 1
    with pytest.raises(relitc.RequirementError, match="b: .* has no flip_rate"):
        unchecked.require("flip_rate>0")


def test_the_augmenter_gives_new_labels(model, editor):
    options = {"editor": editor, "transformations_per_example": 2}
    augmenter = relitc.CounterfactualAugmenter(model, min_convincing=0, **options)
    good, bad, empty = augmenter.augment_many(["the food was good", "the soup was bad", ""])
    assert good and bad and empty == []
    for rows, label, words in ((good, "negative", tiny.BAD), (bad, "positive", tiny.GOOD)):
        assert {own for _, own in rows} == {label} and set(rows[0].text.split()) & set(words)
    rows, ids = augmenter.augment_text_with_ids(["the food was good"], ["a"], show_progress=False)
    assert rows == [("the food was good", "positive"), *good] and set(ids) == {"a"}
    augmenter.min_convincing = 1
    assert augmenter.augment("the food was good") == []
