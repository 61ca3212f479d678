"""What only pretrained models can show: English, and the files in recipes/ and examples/."""

import re
import runpy
from pathlib import Path

import checks
import pytest
import torch
from textattack.shared import AttackedText
from transformers import AutoModelForSequenceClassification

import textattack_relitc as relitc
from textattack_relitc.core.backends.deberta import DebertaPass
from textattack_relitc.core.models.critic import HEAD, Critic
from textattack_relitc.core.models.prompts import CriticPrompt
from textattack_relitc.core.models.shipped import ADAPTERS, Adapter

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
def test_the_critic_prefers_the_edit_that_a_person_would_make(attack, original, good, bad):
    prompts = [CriticPrompt(original, text, ("POSITIVE", "NEGATIVE")) for text in (good, bad)]
    first, second = attack.search_method.critic.reviews(prompts)
    assert first.convincing > max(0.5, second.convincing)
    assert second.convincing < 0.5 or "very not" in bad  # a limit that the model card states


def test_the_critic_tells_a_rewording_from_another_claim(attack):
    edits = ["The room was realy small.", "The room was really bright."]
    prompts = [CriticPrompt("The room was really small.", text) for text in edits]
    same, other = attack.search_method.critic.reviews(prompts)
    assert same.same_meaning > 0.7 > 0.3 > other.same_meaning


def test_a_long_text_keeps_its_markup_and_its_neutral_sentences(attack):
    neutral = "We took the early train from the coast and reached the theatre at about seven."
    text = f"{neutral}<br /><br />The acting was wooden and the plot dull. {neutral} I hated it."
    record = attack.attack(text).record
    checks.assert_flip(MODEL, record)
    assert record.edited.count(neutral) == 2 and "<br /><br />" in record.edited
    assert not {"wooden", "dull", "hated"} & set(checks.WORD.findall(record.edited))


def test_a_text_with_one_telling_word_has_a_second_counterfactual():
    [record] = relitc.explain(MODEL, "The new app is a mess", num_counterfactuals=2)
    assert ["mess" in each["edited"] for each in record["counterfactuals"]] == [False, True]


def test_our_pass_of_the_critic_changes_no_logit():
    model, tokenizer = Critic().adapter.merged(AutoModelForSequenceClassification, **HEAD)
    inputs = tokenizer(["The soup was good"], ["This is positive."], return_tensors="pt")
    assert torch.allclose(DebertaPass(model)(**inputs), model(**inputs).logits, atol=1e-4)


def test_the_adapters_are_small_and_name_no_local_path():
    files = [path for path in ADAPTERS.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 30e6
    assert [Adapter(ADAPTERS / name).base for name in ("editor", "critic")] == [
        "google/flan-t5-base",
        "cross-encoder/nli-deberta-v3-base",
    ]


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
    assert re.match(r"The delivery (was|arrived) on time\.", capsys.readouterr().out)


def test_the_example_script(capsys):
    runpy.run_path(ROOT / "examples" / "explain_and_audit.py")
    assert "POSITIVE -> NEGATIVE" in capsys.readouterr().out
