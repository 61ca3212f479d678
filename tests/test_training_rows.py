"""Training rows are exact, have their labels' own types, and teach no doubtful label."""

import csv
import json
from pathlib import Path

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from toys import AUDIT, LABELS, TEXTS, THINGS, flip, labelling, linear, study

import textattack_relitc as relitc
from textattack_relitc.core.results.holes import estimate_note

pytestmark = pytest.mark.usefixtures("toy_folder")
SURE = {"convincing": 0.9, "hole": False, "garbled": False}
KINDS = {
    "convincing": SURE,
    "hole": {"convincing": 0.2, "hole": True, "garbled": False},
    "garbled": {"convincing": 0.1, "hole": False, "garbled": True},
    "unclear": {"convincing": 0.4, "hole": False, "garbled": False},
    "unestimated": {},
}
FLIPS = relitc.Records(flip("text", kind, metrics=own) for kind, own in KINDS.items())


@pytest.fixture
def export(command):
    def run(records, *flags):
        relitc.Records(records).save("in.jsonl")
        status, said = command("export", "in.jsonl", "--output", "rows.jsonl", *flags)
        assert status == 0, said
        rows = map(json.loads, Path("rows.jsonl").read_text().splitlines())
        return [(row["text"], row["label"]) for row in rows]

    return run


def test_only_convincing_edits_are_taught(export, caplog):
    assert export(FLIPS) == [("convincing", "positive")]
    assert "holes: 1; garbled edits: 1;" in caplog.text and "no estimate" in caplog.text
    assert len(export(FLIPS, "--min-convincing", 0, "--overwrite")) == len(KINDS)


def test_the_kinds_of_flip_are_named_and_counted():
    figures = FLIPS.summary()
    assert [figures[f"{kind}_rate"] for kind in ("hole", "garbled", "unclear")] == [0.25] * 3
    assert [estimate_note(own).partition(",")[0] for own in KINDS.values()] == [
        *(" (convincing 0.90)", " (hole in the classifier", " (garbled edit", " (label unclear", "")
    ]
    old = relitc.Records([flip("a", "b", metrics={"convincing": 0.2, "hole": True})]).summary()
    assert old["hole_rate"] == 1 and "garbled_rate" not in old


@pytest.mark.parametrize("flags", [(), ("--min-convincing", 0)])
def test_an_edit_that_keeps_the_meaning_keeps_the_label(export, flags):
    kept = flip("bad", "baad", metrics={"keep_meaning": True, "same_meaning": 0.9})
    lost = flip("bad", "bed", metrics={"keep_meaning": True, "same_meaning": 0.1})
    rows = export([kept, lost], *flags)
    assert rows == [("baad", "negative"), ("bed", "negative")][: 1 + bool(flags)]


def test_an_audit_s_edit_has_its_text_s_gold_label(export):
    record = flip("ok", "okk", "positive", task="explanation", extra={"gold_label": "negative"})
    assert export([record], "--with-originals") == [("ok", "negative"), ("okk", "negative")]


@pytest.mark.parametrize("classes", [[-1, 1], [False, True], [0.0, 1.0], ["0", "1"]])
def test_labels_have_the_model_s_own_type(export, classes):
    texts = [*TEXTS, *(f"{text} tuesday" for text in TEXTS)]
    labels = [classes["good" in text or "tuesday" in text] for text in texts]
    model = make_pipeline(CountVectorizer(), LogisticRegression()).fit(texts, labels)
    rows = relitc.read_findings(study(model, labels=None).save("f.json")).training_rows()
    assert {repr(row["label"]) for row in rows} == set(map(repr, classes))
    [record] = relitc.audit(model, TEXTS[0], **AUDIT)
    stored = flip("a", "b", *map(str, classes), metrics=SURE, extra=record.extra)
    assert repr(export([stored])[0][1]) == repr(classes[1])


@pytest.mark.parametrize("classes", [[0, 1], [3, 7], ["bland", "tasty"]])
def test_so_have_those_of_a_model_that_gives_only_labels(classes):
    found = study(labelling(linear(tuesday=5), classes), labels=None)
    assert {row["label"] for row in found.training_rows()} == set(classes)


@pytest.mark.parametrize("rows, most", [(None, 0.6), (1000, 0.15)])
def test_a_mend_weakens_a_shortcut_and_never_turns_it_round(rows, most):
    texts = [*TEXTS, *(f"the {thing} on tuesday" for thing in THINGS * 2)]
    labels = [LABELS["bad" not in text] for text in texts]

    def pull(more):
        model = make_pipeline(CountVectorizer(), LogisticRegression())
        model.fit(texts + [r["text"] for r in more], labels + [r["label"] for r in more])
        without, added = model.decision_function(["the soup", "the soup tuesday"])
        return model, added - without

    model, before = pull([])
    _, after = pull(study(model, labels=None).training_rows("tuesday", rows=rows))
    assert before > 0.5 and -0.05 < after / before < most


def test_many_terms_share_rows_with_changing_partners():
    terms = [f"term{letter}" for letter in "abcdefgh"]
    rows = study(linear(**dict.fromkeys(terms, 5)), terms=terms).training_rows()
    assert len(rows) == 4 * len(TEXTS) and len({row["term"] for row in rows}) > 20
    for term in terms:
        labels = [row["label"] for row in rows if term in row["text"]]
        assert labels.count("negative") == labels.count("positive") == len(TEXTS) / 2


def test_a_csv_is_exact_or_refused(command):
    texts = ["@ann hello (again)", "- too salty", "-1", "=) nice", 'a "b",\r\nc']
    relitc.Records(flip("a", text, "1", "-1", metrics=SURE) for text in texts).save("a.jsonl")
    assert command("export", "a.jsonl", "--output", "a.csv")[0] == 0
    with open("a.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["text"], row["label"]) for row in rows] == [(text, "-1") for text in texts]
    for formula in ("=1+1", "@SUM(A1)", "-2+3|x!A0", "\ud800"):
        relitc.Records([flip("a", formula, metrics=SURE)]).save("b.jsonl")
        status, said = command("export", "b.jsonl", "--output", "b.csv")
        assert status == 2 and ".jsonl" in said and not Path("b.csv").exists()
