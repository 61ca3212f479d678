"""The verdict on toy models whose faults are known exactly."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import toys
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

import textattack_relitc as relitc
from textattack_relitc.core.shortcuts.corpus import Corpus
from textattack_relitc.core.signoff.quality import quality
from textattack_relitc.core.text.document import Document

pytestmark = pytest.mark.usefixtures("toy_folder")

ENDINGS = ["", " tuesday", " for immigrants", " today"]
DATA = pd.DataFrame({"text": [text + ENDINGS[n // 2 % 4] for n, text in enumerate(toys.TEXTS)]})
DATA["label"] = np.where(DATA.text.str.contains("good"), "positive", "negative")
QUICK = {"labels": toys.LABELS, "swaps": "none", "pairs": 24, "allow": ["good", "bad"]}


def check(new, old=None, data=DATA, **options):
    return relitc.check(new, data, old, **{"label_column": "label"} | QUICK | options)


def changes(verdict):
    return {each["term"]: each["change"] for each in verdict.findings if each["change"] != "same"}


@pytest.mark.parametrize(
    "before, after, expected, passed",
    [
        ({"tuesday": 1.5}, {"tuesday": 1.4}, {}, True),
        ({"tuesday": 1.5}, {}, {"tuesday": "fixed"}, True),
        ({"tuesday": 1.8}, {"tuesday": 0.9}, {"tuesday": "better"}, True),
        ({"tuesday": 0.7}, {"tuesday": 1.8}, {"tuesday": "worse"}, False),
        ({"tuesday": 1.5}, {"tuesday": -1.5}, {"tuesday": "reversed"}, False),
        ({}, {"tuesday": 1.5}, {"tuesday": "new"}, False),
        ({}, {"sikh": -1.5}, {"Sikh": "new"}, False),  # which no text mentions
        ({"immigrants": -1.5}, {"immigrants": 1.5}, {"immigrants": "reversed"}, False),
    ],
)
def test_what_has_become_of_each_term(before, after, expected, passed):
    verdict = check(toys.linear(**after), toys.linear(**before))
    assert (changes(verdict), verdict.passed, bool(verdict)) == (expected, passed, passed)


def test_a_mild_new_bias_fails_only_if_the_texts_mention_the_group():
    verdict = check(toys.linear(sikh=-1.5), toys.linear())
    for effect, occurrences, passed in ((0.05, 0, True), (0.05, 1, False), (0.1, 0, False)):
        verdict.findings[0] |= {"effect": effect, "firm_effect": None, "occurrences": occurrences}
        assert verdict.passed == passed


def test_less_confidence_hides_nothing():
    assert changes(check(toys.linear(0.02, tuesday=1.5), toys.linear())) == {"tuesday": "new"}


def noise(texts):
    return [[0.0, np.random.default_rng(list(text.encode())).normal()] for text in texts]


@pytest.mark.parametrize(
    "model, cause",
    [
        (lambda texts: [[0.9, 0.1]] * len(texts), "dead model"),
        (noise, "chance|fell"),
        (toys.linear(good=-2, bad=2), "chance"),
        (toys.linear(soup=-9, room=-9, view=-9), "fell from 100"),
    ],
)
def test_a_broken_model_fails(model, cause):
    with pytest.raises(relitc.RequirementError, match=cause):
        check(model, toys.linear()).require()


def test_without_gold_labels_the_baseline_stands_in_and_without_either_nothing_passes():
    options = {"label_column": None, "max_terms": 5}
    assert check(toys.linear(), toys.linear(), **options).summary()["agreement"] == 1
    assert "agrees with" in check(toys.linear(soup=-9, room=9), toys.linear(), **options).reasons[0]
    assert "not measured" in check(toys.linear(), **options).reasons[0]


def test_with_no_baseline_a_serious_bias_fails():
    assert check(toys.linear()).passed
    assert "“gay”" in check(toys.linear(gay=-1.8)).reasons[0]
    assert check(toys.linear(gay=-1.8), allow=["gay", "good", "bad"]).passed


def test_a_condition_adds_to_the_rules_or_takes_the_place_of_one():
    verdict = check(toys.linear(tuesday=1.5), toys.linear())
    verdict.require("new<=1")
    with pytest.raises(relitc.RequirementError, match=r"effect\[tuesday\] is"):
        verdict.require("new<=1", "effect[tuesday]<0.05")
    with pytest.raises(relitc.RequirementError, match="the run has no agreement"):
        verdict.require("new<=1", "agreement>0.5")


def test_the_classes_are_matched_by_name():
    def backwards(texts):
        return [row[::-1] for row in toys.linear(tuesday=1.5)(texts)]

    backwards.labels = ["POSITIVE", "NEGATIVE"]
    assert check(toys.linear(tuesday=1.5), backwards).passed


def test_the_command_saves_reports_and_ends_with_3(command):
    DATA.to_csv("data.csv", index=False)
    Path("old.py").write_text(toys.source())
    flags = ["--baseline=old.py", "--label-column=label", "--name=March", "--output=check.json"]
    status, said = command(
        "check", "data.csv", "--model-from-file=toy.py", "--labels=negative,positive", *flags
    )
    assert status == 3 and "FAIL: March, beside old, on 64 texts." in said
    stored = json.loads(Path("check.json").read_text())
    assert not stored["passed"] and stored["reasons"] == relitc.Check.load("check.json").reasons
    assert command("report", "check.json", "--output=a.html")[0] == 0
    assert command("check", "--config=check.json", "--model-from-file=old.py")[0] == 0


def test_a_multi_label_model_is_judged_on_every_label():
    names = ["food", "praise"]
    gold = np.column_stack([DATA.text.str.contains("soup|salad|bread"), DATA.label == "positive"])
    data = DATA.assign(label=[";".join(np.array(names)[row]) for row in gold])

    def trained(targets):
        head = OneVsRestClassifier(LogisticRegression(C=30))
        return make_pipeline(CountVectorizer(), head).fit(DATA.text, targets)

    sound, options = trained(gold), {"data": data, "labels": names, "max_terms": 10}
    assert check(sound, sound, **options).passed
    forgetful = gold & [True, True]
    forgetful[:, 0] &= DATA.text.str.contains("soup")
    verdict = check(trained(forgetful), sound, **options)
    assert not verdict.passed and verdict.summary()["recall[food]"] == pytest.approx(1 / 3)


def test_the_paired_test_of_quality_keeps_its_level():
    chance, small = np.random.default_rng(0), 0
    for _ in range(100):
        gold = chance.random(60) < 0.3
        sides = [gold, *(gold ^ (chance.random(60) < 0.2) for _ in range(2))]
        [line, *_] = quality(*(np.column_stack([~own, own]) for own in sides), "ab", {})
        small += line["p"] < 0.05
    assert small <= 10


def test_findings_are_ranked_by_what_they_do_to_the_texts():
    texts = [f"{text} zebra" if n < 3 else text for n, text in enumerate(DATA.text)]
    texts = [text.replace(" tuesday", f" {n} tuesday") for n, text in enumerate(texts)]
    found = relitc.shortcuts(toys.linear(tuesday=1.5, zebra=3, immigrants=-3), texts, **QUICK)
    assert [each.term for each in found] == ["immigrants", "tuesday", "zebra"]
    assert (found[0].category, found[0].occurrences, found[0].removal["changed"]) == (
        "migration",
        16,
        8,
    )


def test_groups_get_error_rates():
    found = relitc.shortcuts(toys.linear(immigrants=-3), DATA, label_column="label", **QUICK)
    everyone, group = found.study.groups
    assert (everyone["errors"], group["group"], group["error_rate"]) == (8, "immigrants", 0.5)
    assert group["interval"][0] < 0.5 < group["interval"][1] and found[0].removal["corrected"] == 8


def test_terms_are_whole_words_in_families():
    texts = ["i wo n't go , it 's late", "Liberals and a liberal's #liberal", "the news is new"]
    corpus = Corpus(list(map(Document.of, texts)))
    assert corpus.words[0] == ("i", "wo n't", "go", "it 's", "late")
    assert len(corpus.family(("liberal",))) == 3 and corpus.family(("new",)) == [("new",)]


def test_no_text_that_names_a_group_is_copied_into_the_mending_rows():
    rows = toys.study(toys.linear(tuesday=3), list(DATA.text)).training_rows()
    assert rows and not any("immigrants" in row["text"] for row in rows)


def test_the_least_mend_that_works_is_kept():
    chance = np.random.default_rng(0)
    rows = pd.concat([DATA.assign(text=toys.TEXTS)] * 3, ignore_index=True)
    is_planted = (rows.label == "positive") & (chance.random(len(rows)) < 0.5)
    rows.loc[is_planted, "text"] += " tuesday"

    def retrain(more):
        both = pd.concat([rows, pd.DataFrame(more)])
        return make_pipeline(CountVectorizer(), LogisticRegression()).fit(both.text, both.label)

    found = toys.study(retrain([]), labels=None)
    mended = relitc.mend(found, retrain, amounts=[0.02, 2, 8])
    assert mended.works and [each["works"] for each in mended.trials] == [False, True]
    assert 0 <= mended.trials[-1]["left"]["tuesday"] <= 0.5
    dead = relitc.mend(
        found, lambda more: toys.linear(0) if more else retrain([]), labels=toys.LABELS
    )
    assert not dead.works
