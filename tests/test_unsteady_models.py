"""A model that answers at random is asked until its labels are firm, and a steady one is not."""

import random

import checks
import pytest
import tiny

import textattack_relitc as relitc
from textattack_relitc.classifiers.inspection import as_classifier

NAMES = ["negative", "positive"]
TEXTS = tiny.TEXTS[:40]


def truth(text):
    return NAMES[any(word in tiny.GOOD for word in text.split())]


class Moody:
    """Gives the other label by chance, for the texts that it `doubts`."""

    def __init__(self, share, seed=0, form=str, doubts=lambda text: True):
        self.share, self.chance, self.form, self.doubts = share, random.Random(seed), form, doubts
        self.sent = 0

    def __call__(self, texts):
        self.sent += len(texts)
        strays = [self.doubts(text) and self.chance.random() < self.share for text in texts]
        rows = zip(texts, strays, strict=True)
        return [self.form(NAMES[(truth(text) == "positive") != stray]) for text, stray in rows]


def as_scores(label):
    return [0.9, 0.1] if label == "negative" else [0.2, 0.8]


@pytest.mark.parametrize("form", [str, as_scores])
@pytest.mark.parametrize("share, cap", [(0.03, None), (0.125, None), (0.125, 50), (0.2, None)])
def test_labels_and_flips_are_the_usual_ones(form, share, cap):
    model = Moody(share, form=form)
    attack, flips = checks.deleting(model, labels=NAMES, max_texts_sent=cap), 0
    for text in TEXTS:
        model.sent = 0
        record = attack.attack(text).record
        assert record.label in (truth(text), None) or record.status == "skipped"
        assert not record.succeeded or truth(record.edited) == record.edited_label != record.label
        assert cap is None or record.metrics["texts_sent"] == model.sent <= cap
        flips += record.succeeded
    assert flips >= 0.6 * sum(truth(text) == "positive" for text in TEXTS)


def test_it_is_noticed_when_only_the_users_texts_are_doubted():
    model = Moody(0.2, doubts=lambda text: any(thing in text for thing in tiny.THINGS))
    attack = checks.deleting(model, labels=NAMES)
    assert attack.goal_function.classifier.voting.is_deterministic
    flips = [record for text in TEXTS if (record := attack.attack(text).record).succeeded]
    assert len(flips) > 10 and sum(truth(r.text) == truth(r.edited) for r in flips) <= 1


def test_a_study_gets_the_usual_labels():
    classifier = as_classifier(Moody(0.125), NAMES)
    assert [NAMES[label] for label in classifier.decide(TEXTS)] == list(map(truth, TEXTS))
    assert classifier.voting.noise_rate == pytest.approx(0.125, abs=0.05)


@pytest.mark.parametrize("form", [str, as_scores])
def test_each_run_knows_it_as_the_same_model(form):
    models = [as_classifier(Moody(0.15, seed, form), NAMES) for seed in range(5)]
    assert len({classifier.fingerprint for classifier in models}) == 1


def test_a_text_without_a_usual_label_is_skipped():
    attack = checks.deleting(Moody(0.1), labels=NAMES)
    answers = iter(NAMES * 99)
    attack.goal_function.model.wrapper.model = lambda texts: [next(answers) for _ in texts]
    record = attack.attack("the soup").record
    assert record.status == "skipped" and "different answers" in record.reason


def test_a_cap_that_is_too_low_for_a_firm_label_reports_none():
    record = checks.deleting(Moody(0.2), labels=NAMES, max_texts_sent=3).attack(TEXTS[0]).record
    assert (record.status, record.label) == ("budget_exhausted", None)


def test_a_coin_is_refused():
    with pytest.raises(relitc.InputError, match="answers at random"):
        list(checks.deleting(Moody(0.5), labels=NAMES)._records(TEXTS, 1))


def test_a_steady_model_pays_32_texts_a_run_and_two_a_row(caplog):
    model = Moody(0)
    attack = checks.deleting(model, labels=NAMES)
    assert model.sent == 32
    assert attack.attack("a great film").record.succeeded
    assert model.sent - 32 == 2 + 3 + 2 and "different answers" not in caplog.text
