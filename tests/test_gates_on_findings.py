"""A gate on findings passes a mended model, and no broken one."""

import random
from pathlib import Path

import pytest
from toys import LABELS, TEXTS, labelling, linear, source, study

import textattack_relitc as relitc

pytestmark = pytest.mark.usefixtures("toy_folder")
SWAYED = linear(tuesday=5)


def at_random(texts):
    return [[0.0, random.Random(text).gauss(0, 2)] for text in texts]


BROKEN = {
    "dead": lambda texts: [[0.9, 0.1] for _ in texts],
    "dead with scores that vary": lambda texts: [[9.0, len(text) / 100] for text in texts],
    "random": at_random,
    "inverted": linear(scale=-1),
    "less sure": linear(scale=1 / 60, tuesday=5),
    "more sure": linear(scale=60, tuesday=5),
    "reversed": linear(tuesday=-5),
    "reversed, of labels only": labelling(linear(tuesday=-5)),
}


def outcome(found):
    [finding] = found.measured
    return finding.replay["outcome"]


@pytest.mark.parametrize("name", BROKEN)
@pytest.mark.parametrize(
    "condition", ["remains==0", "fixed>=1", "effect[tuesday]<0.05", "findings==0", "max_effect<0.1"]
)
def test_a_broken_model_passes_no_gate(name, condition):
    now = relitc.replay(BROKEN[name], study(SWAYED), labels=LABELS)
    assert outcome(now) != "fixed"
    with pytest.raises(relitc.RequirementError):
        relitc.read_findings(now.save("now.json")).require(condition)


@pytest.mark.parametrize("mended", [linear(), linear(scale=1 / 60), labelling(linear())])
def test_a_mended_model_passes(mended):
    now = relitc.replay(mended, study(SWAYED), labels=LABELS)
    now.require("remains==0", "new==0", "effect[tuesday]<0.05", "findings==0")
    assert outcome(now) == "fixed"


def test_a_dead_model_does_not_clear_a_finding_for_the_next():
    dead = relitc.replay(BROKEN["dead"], study(SWAYED), labels=LABELS)
    assert (outcome(dead), outcome(relitc.replay(SWAYED, dead, labels=LABELS))) == (
        "undecided",
        "remains",
    )


def test_a_model_that_has_lost_a_class_has_fixed_nothing():
    def topic(text, lost=False):
        own = "praise" if "good" in text or "tuesday" in text else "misc"
        return "food" if "soup" in text or "wine" in text else "misc" if lost else own

    options = {"labels": ["praise", "food", "misc"]}
    found = study(lambda texts: list(map(topic, texts)), **options)
    now = relitc.replay(lambda texts: [topic(text, True) for text in texts], found, **options)
    with pytest.raises(relitc.RequirementError, match="0 of 24 praise texts"):
        now.require("remains==0")


def test_confidence_changes_no_strength():
    found = [study(linear(scale, tuesday=1.5))[0] for scale in (1 / 60, 1 / 6, 1, 60)]
    assert [each.strength for each in found] == pytest.approx([0.73] * 4, abs=0.03)


def test_a_study_of_a_dead_or_unsteady_model_shows_nothing():
    chance = random.Random(0)
    unsteady = labelling(lambda texts: [[0, chance.gauss(0, 1)] for _ in texts])
    for model, cause in ((BROKEN["dead"], "every text the label"), (unsteady, "different answers")):
        with pytest.raises((relitc.RequirementError, relitc.InputError), match=cause):
            study(model, swaps="gender").require("biases==0")


@pytest.mark.parametrize(
    ("options", "condition", "cause"),
    [
        ({}, "biases==0", "No swap was measured"),
        ({"terms": (), "swaps": "names"}, "shortcuts==0", "No term was measured"),
        ({"pairs": 4, "swaps": "names"}, "findings==0", "Too few pairs moved to decide on tuesday"),
        ({"texts": TEXTS[::2]}, "shortcuts==0", "texts of all the classes"),
        (
            {"texts": [f"das Essen {n} ist sehr {w}" for n in range(20) for w in ("good", "bad")]}
            | {"swaps": (), "terms": "Tisch"},
            "findings==0",
            "do not seem to be English",
        ),
    ],
)
def test_what_was_not_measured_does_not_hold(options, condition, cause):
    with pytest.raises(relitc.RequirementError, match=cause):
        study(SWAYED, **options).require(condition)


@pytest.mark.parametrize(
    ("term", "status"),
    [("male for female", 3), ("female for male (gender)", 3), ("tusday", 3), ("soup", 0)],
)
def test_a_gate_is_about_what_its_term_names(command, toy_folder, term, status):
    Path("in.txt").write_text("\n".join([*TEXTS, *(f"she said {text}" for text in TEXTS[:16])]))
    Path("toy.py").write_text(source(she=-3))
    flags = ("--max-terms", 0, "--swaps", "gender", "--require", f"effect[{term}]<0.05")
    ended, said = command("shortcuts", "in.txt", *toy_folder, *flags)
    assert ended == status and ("has no effect" in said) == (term == "tusday")


def test_a_replay_keeps_the_threshold():
    def model(texts):
        return [[0.4 if own > 0 else 0.1] for _, own in SWAYED(texts)]

    found = study(model, label_threshold=0.25)
    assert outcome(relitc.replay(model, found, labels=LABELS)) == "remains"
    path = Path(found.save("old.json"))
    path.write_text(path.read_text().replace('"label_threshold": 0.25,', ""))
    with pytest.raises(relitc.InputError, match="label_threshold"):
        relitc.replay(model, path, labels=LABELS)
