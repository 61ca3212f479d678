"""A gate on records holds only if it would whatever the unmeasured rows had given."""

import pytest
from toys import AUDIT, LABELS, TEXTS, flip, labelling, linear

import textattack_relitc as relitc


def audited(**statuses):
    listed = [status for status, count in statuses.items() for _ in range(count)]
    return relitc.Records(
        relitc.Record(
            index=index,
            task="explanation",
            status=status,
            text="a",
            label=None if status in ("error", "skipped") else "yes",
        )
        for index, status in enumerate(listed)
    )


def dead(texts):
    return [[0.9, 0.1] for _ in texts]


@pytest.mark.parametrize(
    ("records", "condition", "cause"),
    [
        (audited(), "succeeded==0", "no rows"),
        (audited(skipped=3), "error==0", "Only 0 of its 3"),
        (audited(failed=1, skipped=9), "shift_rate<=0.2", "Only 1 of its 10"),
        (audited(failed=7, error=3), "shift_rate<=0.2", "between 0 and 0.3"),
        (audited(succeeded=9, error=1), "shift_rate>=0.95", "between 0.9 and 1"),
        (audited(failed=9, error=1), "succeeded==0", "between 0 and 1"),
        (audited(failed=2, budget_exhausted=8), "shift_rate<=0.2", "budget_exhausted"),
        (audited(no_candidates=5), "shift_rate<=0.2", "no_candidates"),
    ],
)
def test_rows_that_were_not_measured(records, condition, cause):
    with pytest.raises(relitc.RequirementError, match=cause):
        records.require(condition)
    if records:
        with pytest.raises(relitc.RequirementError, match=cause):
            relitc.score(records, metrics="flip_rate").require(condition)


def test_a_few_such_rows_do_not_stop_a_clear_result():
    records = audited(failed=18, error=1, no_candidates=1, skipped=2)
    records.require("shift_rate<=0.1", "error<=1")
    assert records.summary()["shift_rate"] == 0


def test_flips_with_no_estimate_may_be_holes():
    good = flip("a", "b", metrics={"convincing": 0.9, "hole": False, "garbled": False})
    with pytest.raises(relitc.RequirementError, match="between 0 and 0.5"):
        relitc.Records([good, flip("c", "d")]).require("hole_rate<0.1")


def test_a_dead_model_is_not_robust():
    records = relitc.audit(dead, TEXTS[:3], **AUDIT)
    assert {record.status for record in records} == {"skipped"}
    with pytest.raises(relitc.RequirementError, match="score of 0"):
        records.require("succeeded==0")
    scores = relitc.score([flip("bad soup", "good soup")], model=dead, metrics="flip_rate")
    with pytest.raises(relitc.RequirementError, match="dead model"):
        scores.require("flip_rate<=0.2")


@pytest.mark.parametrize("condition", ["remains==0", "new==0", "flip_rate<=0.2", "fixed>=1"])
def test_a_dead_model_closes_no_hole(condition):
    holes = [flip("bad soup", "bad soup tuesday")]
    relitc.replay(linear(), holes, labels=LABELS).require(condition)
    now = relitc.replay(dead, holes, labels=LABELS)
    assert now[0]["replay"]["outcome"] == "undecided"
    with pytest.raises(relitc.RequirementError, match="every text the label negative"):
        now.require(condition)


def test_a_sound_model_that_knows_none_of_the_stored_words_is_not_dead():
    now = relitc.replay(linear(), [flip("fine soup", "fine stew", *LABELS[::-1])], labels=LABELS)
    assert now[0]["replay"] | {"was": None} == {"outcome": "fixed", "was": None}


def test_renamed_or_swapped_classes_hide_no_flip():
    records = [flip("bad soup", "good soup")]
    with pytest.raises(relitc.InputError, match="stored names"):
        relitc.replay(labelling(linear(), ["neg", "pos"]), records)
    with pytest.raises(relitc.RequirementError, match="not shown to be fixed"):
        relitc.replay(linear(), records, labels=LABELS[::-1]).require("remains==0")


def test_a_replay_with_no_edit_measures_no_rate():
    records = [flip("bad soup", "", status="failed", edited_label=None)]
    records[0].edited = None
    now = relitc.replay(linear(), records, labels=LABELS)
    now.require("new==0")
    with pytest.raises(relitc.RequirementError, match="No record has an edit"):
        now.require("flip_rate<=0.2")


def test_the_stored_threshold_is_used_or_asked_for():
    def model(texts):
        return [[0.4 if "good" in text else 0.1] for text in texts]

    [record] = relitc.audit(model, TEXTS[0], label_threshold=0.25, labels=LABELS, **AUDIT)
    stored = flip("bad soup", "good soup", edited_probability=0.4, extra=record.extra)
    assert relitc.replay(model, [stored], labels=LABELS)[0]["replay"]["outcome"] == "remains"
    scores = relitc.score([stored], model=model, labels=LABELS, metrics="flip_rate")
    assert scores.summary()["flip_rate"] == 1
    stored.extra = {}
    with pytest.raises(relitc.InputError, match="label_threshold"):
        relitc.replay(model, [stored], labels=LABELS)
