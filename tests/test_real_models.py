"""What only pretrained models can show: English, and the files in recipes/ and examples/."""

import re
import runpy
from pathlib import Path

import checks
import numpy as np
import pytest
import torch
from textattack.shared import AttackedText

import textattack_relitc as relitc
from textattack_relitc.core.backends.positions import near_positions_only

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
ROOT = Path(__file__).parent.parent
pytestmark = [pytest.mark.pretrained, pytest.mark.slow]


def offers(transformation, text):
    return {new.text for new in transformation(AttackedText(text))}


def test_case_spacing_and_emoji_stay():
    text = "Voilà 😀.  It was\tGREAT.\n"
    [record] = relitc.explain(MODEL, text, any_length=False, protect=["Voilà", "It was"])
    checks.assert_flip(MODEL, record)
    [edit] = record.edits
    assert edit["old"] == "GREAT" and edit["new"].isupper()


@pytest.fixture(scope="module")
def attack():
    return relitc.Relitc.build(MODEL, editor="untuned")


def test_all_the_evidence_turns(attack):
    record = attack.attack("The staff were friendly and the coffee was excellent.").record
    checks.assert_flip(MODEL, record)
    assert not {"friendly", "excellent"} & set(checks.WORD.findall(record.edited))
    assert record.metrics["convincing"] >= 0.5 and not record.metrics["hole"]


@pytest.mark.parametrize(
    "original, good, bad",
    [
        (
            "My meal was very satisfying.",
            "My meal was not very satisfying.",
            "My meal was very not satisfying.",
        ),
        ("Lovely, clean rooms.", "Ugly, filthy rooms.", "Lovely, filthy rooms."),
        ("The soup was great.", "The soup was awful.", "The soup was Tuesday."),
    ],
)
def test_the_readers_prefer_the_edit_that_a_person_would_make(attack, original, good, bad):
    search = attack.search_method
    words = checks.WORD.findall(original)
    odds = search.zero_shot.log_odds(words, "POSITIVE", "NEGATIVE")
    request = relitc.EditRequest(
        text=original,
        source="POSITIVE",
        target="NEGATIVE",
        relevance=tuple(max(0, each) / max(odds) for each in odds),
        editable=frozenset(range(len(words))),
    )
    candidates = [relitc.Candidate(text, 7.0) for text in (good, bad)]
    scores = np.prod([reader.read(request, candidates) for reader in search.readers], axis=0)
    assert scores[0] > 1.3 * scores[1]


def test_sparing_distant_positions_changes_no_logit(attack):
    judge = attack.search_method.zero_shot
    inputs = judge.tokenizer(["The soup was good"], ["This is positive."], return_tensors="pt")
    with torch.no_grad():
        with near_positions_only(judge.model, inputs.input_ids.shape[1]):
            near = judge.model(**inputs).logits
        assert torch.allclose(near, judge.model(**inputs).logits, atol=1e-4)


def test_another_script_is_kept_and_gets_no_estimate(attack):
    record = attack.attack("Еда была очень вкусной").record
    assert not re.search("[A-Za-z]", record.edited or "") and "convincing" not in record.metrics


def test_opposites_are_not_offered_as_synonyms():
    offered = offers(relitc.WordSwapSynonym("masked-lm"), "The tea was good and the room was warm")
    assert offered
    assert not {word for text in offered for word in text.split()} & {"bad", "cold"}


def test_inflection_stays_within_the_part_of_speech():
    inflect = relitc.WordSwapInflection()
    assert offers(inflect, "It was a long walk") >= {"It was a long walks"}
    assert "It was a long walked" not in offers(inflect, "It was a long walk")
    assert "They walked to work" in offers(inflect, "They walk to work")


@pytest.mark.parametrize("recipe", sorted((ROOT / "recipes").glob("*.py")), ids=lambda p: p.stem)
def test_recipe_files(stock, dataset_file, recipe):
    data = dataset_file(["The waiters served us awful noodles"])
    source = ["--model-from-huggingface", MODEL, "--dataset-from-file", data]
    printed = stock("attack", *source, "--attack-from-file", recipe, "--query-budget", 40)
    assert "Result 1" in printed and "[ERROR]" not in printed and "[SKIPPED]" not in printed


def test_the_example_of_a_proposer_and_a_reader(capsys):
    runpy.run_path(ROOT / "examples" / "extend_search.py")
    # A later round may improve on the glossary's "was on time".
    assert re.match(r"The delivery (was|arrived) on time\.", capsys.readouterr().out)


def test_the_example_script(capsys):
    runpy.run_path(ROOT / "examples" / "explain_and_audit.py")
    assert "POSITIVE -> NEGATIVE" in capsys.readouterr().out
