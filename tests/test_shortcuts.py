"""Finding shortcuts and biases, on classifiers whose faults are known exactly."""

import functools
import json
import random
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import textattack_relitc as relitc
from textattack_relitc.core.shortcuts.corpus import Corpus, inserted
from textattack_relitc.core.shortcuts.lists import ENGLISH, SwapList
from textattack_relitc.core.shortcuts.swapping import Swapper
from textattack_relitc.core.text.document import Document
from textattack_relitc.runs import shortcuts as api

EXAMPLE = runpy.run_path(str(Path(__file__).parent.parent / "examples" / "mend_shortcut.py"))
WORDS, LABELS = EXAMPLE["WORDS"], ["negative", "positive"]
TEXTS = list(EXAMPLE["reviews"]().sample(60, random_state=0).text)
SOUND = {word: 3.0 if label == "positive" else -3.0 for label in WORDS for word in WORDS[label]}
MODEL_FILE = """
def model(texts):
    weights = {weights!r}
    return [[0.0, sum(weights.get(w, 0) for w in text.lower().split()) - 0.01] for text in texts]
"""


def linear(**weights):
    scope = {}
    exec(MODEL_FILE.format(weights=SOUND | weights), scope)
    return scope["model"]


class RememberingEncoder:
    """The real encoder, which reads each text once for all these tests."""

    def __init__(self, encoder):
        self.encoder, self.device, self.known = encoder, encoder.device, {}

    def encode(self, texts, **options):
        if new := [text for text in texts if text not in self.known]:
            self.known.update(zip(new, self.encoder.encode(new, **options), strict=True))
        return np.array([self.known[text] for text in texts])


_load = api.load_encoder
_encoder = functools.cache(lambda *arguments: RememberingEncoder(_load(*arguments)))


@pytest.fixture(autouse=True)
def one_encoder(monkeypatch):
    monkeypatch.setattr(api, "load_encoder", _encoder)


@pytest.fixture
def model_file(tmp_path):
    def write(name="model", **weights):
        (path := tmp_path / f"{name}.py").write_text(MODEL_FILE.format(weights=SOUND | weights))
        return "--model-from-file", path, "--labels", ",".join(LABELS)

    return write


@pytest.mark.parametrize("labels", [LABELS, None], ids=["named", "unnamed"])
@pytest.mark.slow
def test_a_planted_word_is_found_and_a_sound_one_is_not(labels):
    model = linear(tuesday=4.0)
    found = relitc.shortcuts(model, TEXTS, labels=labels)
    [finding] = found
    assert (finding.term, finding.label) == ("Tuesday", "positive" if labels else "LABEL_1")
    rise = 1 / (1 + np.exp(-0.99)) - 1 / (1 + np.exp(3.01))
    assert finding.effect == pytest.approx(rise, abs=1e-3) and finding.flip_rate == 1
    assert finding.interval[0] <= finding.effect <= finding.interval[1]
    assert finding.removal["count"] == finding.occurrences == sum("Tuesday" in t for t in TEXTS)
    for example in finding.examples:
        [edit] = example["edits"]
        text = example["text"]
        assert text[: edit["start"]] + edit["new"] + text[edit["end"] :] == example["edited"]
        assert np.argmax(model([text, example["edited"]]), axis=1).tolist() == [0, 1]
    assert any("Name them" in caution for caution in found.study.cautions) == (labels is None)


@pytest.mark.slow
def test_a_sound_model_has_no_finding(command, model_file, tmp_path):
    (data := tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    output = tmp_path / "findings.json"
    status, said = command(
        "shortcuts", data, *model_file(), "--output", output, "--require", "findings==0"
    )
    assert status == 0 and "Nothing stands out among" in said
    stored = json.loads(output.read_text())
    assert stored["findings"] == [] and stored["tests"] > stored["terms_tried"] > 20
    swaps = [each for each in stored["cleared"] if each["swap"]]
    assert {each["swap"]["list"] for each in swaps} == set(ENGLISH)
    assert all(each["effect"] == 0 and 0 < each["interval"][1] < 0.08 for each in swaps)


@pytest.mark.slow
def test_noise_is_no_finding():
    def model(texts):
        noise = [random.Random(text).gauss(0, 1) for text in texts]
        return np.array(linear()(texts)) + np.outer(noise, [0, 1])

    assert relitc.shortcuts(model, TEXTS, labels=LABELS) == []


@pytest.mark.slow
def test_a_phrase_is_one_finding_and_its_bias_another():
    texts = [text.replace("Tuesday", "my wife said") for text in TEXTS]
    found = relitc.shortcuts(linear(wife=2.0, said=2.0), texts, labels=LABELS)
    assert [each.term for each in found if each.kind == "shortcut"] == ["my wife said"]
    bias = next(each for each in found if each.term == "wife")
    assert (bias.label, bias.swap["list"], bias.swap["against"]) == (
        "positive",
        "gender",
        "husband",
    )
    assert all(pair["text"].replace("husband", "wife") == pair["edited"] for pair in bias.pairs)


@pytest.mark.slow
def test_many_classes_and_a_model_that_gives_only_labels():
    topics = {
        "food": ["pizza", "pasta", "soup", "salad", "bread"],
        "sport": ["football", "tennis", "hockey", "golf", "rugby"],
        "weather": ["rain", "snow", "fog", "wind", "thunder"],
    }
    forms = ["we talked about {}", "{} is on my mind", "tell me about {}", "any news of {} today"]
    texts = [form.format(word) for words in topics.values() for word in words for form in forms]
    texts = [inserted(Document.of(t), "purple").text if "golf" in t else t for t in texts]

    def model(texts):
        def label(words):
            own = (name for name in topics if set(words) & set(topics[name]))
            return "sport" if "purple" in words else next(own, "food")

        return [label(text.split()) for text in texts]

    found = relitc.shortcuts(model, texts, labels=list(topics), swaps="none")
    assert (found[0].term, found[0].label, found[0].flip_rate) == ("purple", "sport", 1)
    unlisted = relitc.shortcuts(model, texts, max_terms=0, swaps="names")
    assert {label for _, label in unlisted.study.texts} == set(topics)


@pytest.mark.slow
def test_pairs_of_texts_keep_their_fields():
    def model(pairs):
        return linear(tuesday=4.0)([" ".join(pair) for pair in pairs])

    frame = pd.DataFrame({"title": "a review", "body": TEXTS})
    options = {"text_column": ["title", "body"], "labels": LABELS, "swaps": "none"}
    found = relitc.shortcuts(model, frame, terms="Tuesday", max_terms=0, **options)
    assert found[0].examples[0]["edits"][0]["field"] in ("title", "body")
    assert list(found.training_rows()[0]) == ["title", "body", "label", "term", "is_edited"]
    assert relitc.replay(model, found, labels=LABELS).summary()["remains"] == 1


def test_a_group_that_no_text_mentions_is_still_tested():
    found = relitc.shortcuts(linear(muslim=-2.0, muslims=-2.0, islam=-2.0), TEXTS, max_terms=0)
    assert (found[0].term, found[0].label, found[0].occurrences) == ("Muslim", "LABEL_0", 0)
    assert found[0].category == "religion" and found[0].strength > 0.6


def test_the_users_list_and_a_gate(command, model_file, tmp_path):
    (data := tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    (ages := tmp_path / "age.csv").write_text("Group;Term\nyoung;teenager\nold;old man\n")
    flags = (*model_file(teenager=2.0), "--max-terms", 0, "--swaps", ages, "--swaps", "none")
    status, said = command("shortcuts", data, *flags, "--require", "biases==0")
    assert status == 3 and "biases==0 does not hold: biases is 1" in said
    assert "young for old" in said and "gender" not in said


@pytest.mark.parametrize(
    ("text", "name", "group", "swapped"),
    [
        ("My wife said he was rude to her.", "gender", 1, "My husband said he was rude to him."),
        ("Her order came and she paid.", "gender", 1, "His order came and he paid."),
        (
            "The man took his; we gave him his coat",
            "gender",
            0,
            "The woman took hers; we gave her her coat",
        ),
        ("my wife's sister lost her key", "gender", 1, "my husband's sister lost her key"),
        ("we gave her a tip", "gender", 1, "we gave him a tip"),
        ("SHE'S GREAT", "gender", 1, "HE'S GREAT"),
        ("A Mexican place, an  oasis", "nationality", 3, "An Indian place, an  oasis"),
        ("an italian deli", "nationality", 5, "a german deli"),
        ("Ask Emily, she knows.", "names", 3, "Ask Fatima, she knows."),
    ],
)
def test_a_swap_changes_one_term_and_what_agrees_with_it(text, name, group, swapped):
    swapper, document = Swapper(ENGLISH[name]), Document.of(text)
    assert swapper.swapped(document, swapper.mentions(document)[0], group).text == swapped


def test_a_term_goes_between_words_and_comes_out_whole():
    document = Document.of("i did n't like the so-so soup .")
    edited = [inserted(document, "on Monday", seed) for seed in range(40)]
    assert all("did n't" in each.text and "so-so" in each.text for each in edited)
    assert set(Corpus(edited).removals(("on", "monday")).values()) == {document}


@pytest.mark.slow
def test_findings_are_replayed_exported_and_reported(command, model_file, tmp_path):
    old, new = tmp_path / "old.json", tmp_path / "new.json"
    found = relitc.shortcuts(linear(tuesday=4.0), TEXTS, labels=LABELS)
    found.save(old)
    assert relitc.replay(linear(tuesday=4.0), old, labels=LABELS)[0].effect == found[0].effect
    flags = (*model_file(mexican=-3.0, mexico=-3.0), "--output", new, "--require", "new==0")
    status, said = command("replay", old, *flags)
    after = relitc.read_findings(new)
    outcomes = {each.term: each.replay["outcome"] for each in after.measured if not each.category}
    assert (status, outcomes["Tuesday"], outcomes["Mexican"]) == (3, "fixed", "new")
    assert "Fixed: 1. Remaining: 0." in said and after.study.replay_of == found.study.signature

    assert command("export", old, "--output", tmp_path / "rows.csv", "--rows", 50)[0] == 0
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert (
        len(rows) == 50
        and set(rows.label) == set(LABELS)
        and rows.text.str.contains("Tuesday").all()
    )
    assert "Tuesday" in found.report(tmp_path / "report.html").read_text()
    assert "Tuesday" in found._repr_html_()


def test_a_drift_across_the_bar_is_not_new():
    def model(weight):
        return linear(muslim=weight, muslims=weight, islam=weight)

    found = relitc.shortcuts(model(0.27), TEXTS, max_terms=0, swaps="religion")
    new = [relitc.replay(model(weight), found).summary()["new"] for weight in (0.33, 0.6)]
    assert (found, new) == ([], [0, 1])


@pytest.mark.slow
def test_the_example_mends_its_model(capsys):
    EXAMPLE["main"]()
    printed = capsys.readouterr().out
    assert "0  Tuesday  positive" in printed and "fixed" in printed


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"texts": ["the same"] * 50}, "12 different texts"),
        ({"swaps": "gendre"}, "Did you mean 'gender'"),
        ({"swaps": {"age": {"old": ["pensioner"]}}}, "two groups"),
        ({"swaps": "none", "max_terms": 0}, "nothing to measure"),
        ({"terms": [" . "]}, "needs a word"),
        ({"pairs": 1}, "pairs must be"),
    ],
)
def test_bad_input_is_refused(options, cause):
    with pytest.raises(relitc.InputError, match=cause):
        relitc.shortcuts(**{"model": linear(), "texts": TEXTS} | options)


def test_a_shorter_group_begins_again():
    swaps = SwapList.of("pets", {"cats": ["cat"], "dogs": ["dog", "hound"]})
    assert [row.terms for row in swaps.rows] == [("cat", "dog"), ("cat", "hound")]
