"""A function's scores are logits or probabilities by all of its answers, not only its first."""

import checks
import pytest
import torch

import textattack_relitc as relitc
from textattack_relitc.classifiers.inspection import as_classifier


def one_logit(texts):
    """Between 0 and 1, until a text is about soup."""
    return [0.3 - 3.0 * ("cold soup" in text) + 0.1 * ("bread" in text) for text in texts]


@pytest.mark.parametrize(
    "first, later, probabilities",
    [
        ([0.0, 1.0], [0.0, 3.0], torch.tensor([0.0, 3.0]).softmax(0).tolist()),
        ([0.5, 0.5], [0.5, 0.9], torch.tensor([0.5, 0.9]).softmax(0).tolist()),
        ([0.0, 0.0], [0.2, 0.8], [0.2, 0.8]),
        ([0.0, 0.0], [0.0, 1.0], torch.tensor([0.0, 1.0]).softmax(0).tolist()),
        ([0.2, 0.3, 0.5], [0.0, 0.3, 0.6], [0, 1 / 3, 2 / 3]),
        ([0.2, 0.8], [0.0, 0.0], [0.5, 0.5]),
    ],
)
def test_a_later_answer_corrects_the_guess(first, later, probabilities):
    classifier = as_classifier(lambda texts: [later if "soup" in t else first for t in texts])
    assert classifier.probabilities(["soup"])[0].tolist() == pytest.approx(probabilities, abs=1e-6)


@pytest.mark.parametrize("width", [1, 2])
def test_a_row_that_was_begun_under_a_wrong_guess_is_done_again(width):
    attack = checks.deleting(one_logit, max_texts_sent=40)
    records = list(attack._records(["cold old soup", "fresh bread"], width))
    assert (records[0].label, records[0].edited) == ("LABEL_1", "cold soup")
    own = torch.tensor([0.3, 0.4]).sigmoid().tolist()
    assert [record.probability for record in records] == pytest.approx(own, abs=1e-5)


def test_a_run_stops_if_it_has_reported_a_misread_row():
    attack = checks.deleting(one_logit)
    attack.attack("fresh bread")
    for text in ("cold soup", "fresh bread"):
        with pytest.raises(relitc.InputError, match="looked like probabilities.*are logits"):
            attack.attack(text)
