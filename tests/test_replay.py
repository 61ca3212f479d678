"""Replaying counterfactuals and audits, and release gates."""

import json
from pathlib import Path

import pytest
import tiny

import textattack_relitc as relitc

LABELS = ["negative", "positive"]
RELEASE = Path(__file__).parent / "release_1"


def stored(index, text, edited, label="negative", **extra):
    status, flipped = ("succeeded", "positive") if edited else ("failed", None)
    edits = [{"start": 0, "end": len(text), "old": text, "new": edited}] if edited else []
    return relitc.Record(
        index=index,
        task="counterfactual",
        status=status,
        text=text,
        edited=edited,
        edits=edits,
        label=label,
        edited_label=flipped,
        extra=extra,
    )


RECORDS = [
    stored(0, "bad soup", "good soup", id="a"),
    stored(1, "bad soup", "bad soup tuesday"),
    stored(2, "great soup", "great soup tuesday"),
    stored(3, "great bread", None, gold_label="positive"),
    stored(4, "awful bread", None),
    relitc.Record(index=5, task="counterfactual", status="skipped", text=""),
]


def test_each_row_gets_its_outcome():
    sent = []

    def model(texts):
        sent.extend(texts)
        return tiny.count_words(texts)

    now = relitc.replay(model, RECORDS, labels=["NEGATIVE", "POSITIVE"])
    outcomes = [record["replay"]["outcome"] for record in now]
    assert outcomes == ["remains", "fixed", "new", "fixed", "unchanged", None]
    assert [record.succeeded for record in now] == [True] + [False] * 5
    assert (now[0].id, now[1].edited, now[3].gold_label) == ("a", "bad soup tuesday", "POSITIVE")
    assert now.summary()["flip_rate"] == 0.2 and len(sent) == 32 + 7  # the probes, and no search
    assert list(now.to_pandas().outcome[:2]) == ["remains", "fixed"]

    def worse(texts):
        return tiny.count_words([text.replace("tuesday", "good good") for text in texts])

    assert relitc.replay(worse, now, labels=LABELS)[1]["replay"]["outcome"] == "new"


def test_a_gate_in_a_test():
    result = relitc.replay(tiny.count_words, RECORDS, labels=LABELS)
    result.require("flip_rate<=0.2", "fixed>=2")
    with pytest.raises(AssertionError, match="new==0 does not hold: new is 1"):
        result.require("new==0")


def test_a_gate_on_the_command_line(command, model, tmp_path):
    old, new = relitc.Records(RECORDS[:2]).save(tmp_path / "old.jsonl"), tmp_path / "new.jsonl"
    assert command("replay", old, "--model", model, "--require", "flip_rate>=0.5")[0] == 0
    status, said = command(
        "replay", old, "--model", model, "--output", new, "--require", "remains<1"
    )
    assert status == 3 and "0 (a)  remains" in said and len(relitc.read_records(new)) == 2
    status, said = command("replay", old, "--model", "/no/model", "--require", "flips<1")
    assert status == 2 and "Unknown figure 'flips'" in said
    assert command("replay", old, "--model", model, "--require", "shift_rate<1")[0] == 3
    assert command("replay", old, "--model", model, "--output", old, "--overwrite")[0] == 2
    score = ("score", old, "--metrics", "flip_rate", "edit_distance", "--require")
    assert [command(*score, c)[0] for c in ("flip_rate>=1", "edit_distance<0.1", "fluency<2")] == [
        0,
        3,
        2,
    ]


def test_other_classes_and_an_outage_are_refused():
    with pytest.raises(relitc.InputError, match="stored names with `labels`"):
        relitc.replay(tiny.count_words, RECORDS)

    def failing(texts):
        if "awful bread" in texts:
            raise ValueError("down")
        return tiny.count_words(texts)

    with pytest.raises(relitc.RunError, match="down"):
        relitc.replay(failing, RECORDS, labels=LABELS)


@pytest.mark.parametrize("explainer", ["occlusion", "integrated-gradients"])
def test_an_audit_is_explained_anew(model, explainer):
    options = {"attack": "deletion", "threshold": 0.999999, "min_similarity": 0}
    old = relitc.audit(model, tiny.TEXTS[:6], explainer=explainer, **options)
    same = relitc.replay(model, old)
    assert old.summary()["shift_rate"] == same.summary()["shift_rate"] > 0
    for was, now in zip(old, same, strict=True):
        assert (now.signature, now.edited) == (was.signature, was.edited)
        if was.succeeded:
            assert now.metrics["cosine"] == pytest.approx(was.metrics["cosine"], abs=1e-4)
    # Under a sum of word scores, deleting a word with none leaves the explanation as it was.
    steady = relitc.replay(tiny.count_words, old, labels=LABELS, explainer="occlusion").summary()
    assert (steady["fixed"], steady["shift_rate"]) == (old.summary()["succeeded"], 0)


@pytest.mark.parametrize("name", ["explain.jsonl", "audit.jsonl"])
def test_the_files_of_the_first_release_replay(model, name):
    lines = [json.loads(line) for line in (RELEASE / name).read_text().splitlines()]
    now = relitc.replay(model, RELEASE / name)
    assert [(r.text, r["replay"]["was"]["status"]) for r in now] == [
        (r["text"], r["status"]) for r in lines
    ]
