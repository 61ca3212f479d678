"""What only pretrained models can show: English, and the files in recipes/ and examples/."""

import runpy
from pathlib import Path

import checks
import pytest
from textattack.shared import AttackedText

import textattack_relitc as relitc

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
ROOT = Path(__file__).parent.parent


def offers(transformation, text):
    return {new.text for new in transformation(AttackedText(text))}


def test_case_spacing_and_emoji_stay():
    text = "Voilà 😀.  It was\tGREAT.\n"
    [record] = relitc.explain(MODEL, text, any_length=False, protect=["Voilà", "It was"])
    checks.assert_flip(MODEL, record)
    [edit] = record.edits
    assert edit["old"] == "GREAT" and edit["new"].isupper()


def test_opposites_are_not_offered_as_synonyms():
    offered = offers(relitc.WordSwapSynonym("masked-lm"), "The tea was good and the room was warm")
    assert len(offered) > 5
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


def test_the_example_script(capsys):
    runpy.run_path(ROOT / "examples" / "explain_and_audit.py")
    assert "POSITIVE -> NEGATIVE" in capsys.readouterr().out
