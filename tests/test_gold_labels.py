"""A column of gold labels means what its author meant, or is refused."""

from pathlib import Path

import pandas as pd
import pytest
from toys import AUDIT, AUDIT_FLAGS, LABELS, TEXTS, linear, study

import textattack_relitc as relitc
from textattack_relitc.tables.gold_names import gold_label
from textattack_relitc.tables.metadata import MetadataColumns

THREE = ["positive", "negative", "neutral"]


def read(column, labels):
    metadata = MetadataColumns(label="gold")
    cells = [metadata.keys({"gold": value})["gold_label"] for value in column]
    return [gold_label(cell, labels, 0).label for cell in cells]


@pytest.mark.parametrize(
    ("column", "labels", "names"),
    [
        ([-1, 0, 1], THREE, ["negative", "neutral", "positive"]),
        (["-1", "+1"], ["ham", "spam"], ["ham", "spam"]),
        ([-1, 0, 2], THREE, [None, "positive", "neutral"]),
        ([-1, 0, 1], LABELS, [None, *LABELS]),
        ([-1, -1], LABELS, [None, None]),
        (["NA", "#N/A", "null", None, "1"], LABELS, [None] * 4 + ["positive"]),
        (["NA", "none", None], ["NA", "None"], ["NA", "None", None]),
        (["1.10", "1.1"], ["1.1", "1.10"], ["1.10", "1.1"]),
    ],
)
def test_a_column_is_read_as_a_whole(column, labels, names):
    assert read(column, labels) == names


def test_minus_one_is_refused_where_it_could_be_either():
    with pytest.raises(relitc.InputError, match="-1 may be one of the classes"):
        read([-1, 0, 1], ["against", "for", "unrelated"])


def test_a_limit_does_not_change_what_the_numbers_mean(command, toy_folder):
    Path("a.csv").write_text("text,gold\nbad soup,-1\ngood soup,1\n")
    flags = ("--label-column", "gold", "--limit", 1, "--output", "out.jsonl")
    assert command("audit", "a.csv", *toy_folder, *AUDIT_FLAGS, *flags)[0] == 0
    assert relitc.read_records("out.jsonl")[0].gold_label == "negative"


def test_numbers_in_another_order_are_refused(toy_folder):
    frame = pd.DataFrame({"text": TEXTS, "gold": [int("bad" in text) for text in TEXTS]})
    options = {"label_column": "gold", "labels": LABELS}
    with pytest.raises(relitc.InputError, match="0 of 64 rows.*another order"):
        study(linear(), frame, **options)
    with pytest.raises(relitc.InputError, match="another order"):
        relitc.audit(linear(), frame, max_texts_sent=20, **options, **AUDIT)
    named = frame.assign(gold=[LABELS[own] for own in frame.gold])[:12]  # picked as mistakes
    assert relitc.audit(linear(), named, **options, **AUDIT).summary()["accuracy"] == 0


def test_columns_named_by_numbers_and_long_ids():
    ids = pd.array([2**62 + 1, None], dtype="Int64")
    frame = pd.DataFrame({0: ids, 1: TEXTS[:2], 2: [1, 0], 3: ids})
    columns = {"id_column": 0, "text_column": 1, "label_column": 2, "keep_columns": 3}
    table = relitc.audit(linear(), frame, labels=LABELS, **columns, **AUDIT).to_pandas()
    assert list(table.id) == list(table["3"]) == [2**62 + 1, None]
    assert list(table.gold_label) == LABELS[::-1]
