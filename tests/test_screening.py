"""The classifier in lower precision sorts a search's candidates, and settles no result."""

import pytest
import tiny
import torch

from textattack_relitc import Relitc, RelitcBetti2023, explain
from textattack_relitc.core.counterfactual.screening import screen
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.head import Head

TEXTS = tiny.TEXTS[:4]


@pytest.mark.parametrize("least", [None, 0])
def test_screening_saves_queries_and_keeps_the_edits(model, editor, least):
    screened = explain(model, TEXTS, editor=editor, min_confidence=least)
    queried = explain(model, TEXTS, editor=editor, min_confidence=least, query_budget=10**6)
    assert [record.edited for record in screened] == [record.edited for record in queried]
    assert sum(r.queries for r in screened) < sum(r.queries for r in queried) / 2


def test_the_original_is_not_screened(model, editor):
    attack = Relitc.build(model, editor=editor, min_confidence=0)
    classifier, seen = attack.goal_function.classifier, []
    classifier.screen = lambda texts: seen.extend(texts) or classifier.predict(texts)
    record = attack.attack(TEXTS[0]).record
    assert record.edited in seen and record.text not in seen


def test_a_screen_that_sees_a_flip_everywhere_costs_no_result(model, editor):
    attack = Relitc.build(model, editor=editor, min_confidence=0)
    classifier = attack.goal_function.classifier
    for text in TEXTS:
        wrong = -classifier.logits([text]).float()
        classifier.screen = lambda texts, wrong=wrong: 100 * wrong.expand(len(texts), -1)
        record = attack.attack(text).record
        assert record.succeeded
        assert classifier.decide([record.edited]) != classifier.decide([text])


@pytest.mark.parametrize("recipe", [Relitc, RelitcBetti2023])
def test_a_screen_that_sees_no_flip_is_checked(model, editor, recipe):
    attack = recipe.build(model, editor=editor)
    classifier, expected = attack.goal_function.classifier, attack.attack(TEXTS[0]).record
    lead = 100 * classifier.logits([TEXTS[0]]).float()
    classifier.screen = lambda texts: classifier.predict(texts) + lead
    assert expected.succeeded and attack.attack(TEXTS[0]).record.succeeded


def test_a_row_whose_candidates_all_clearly_miss_has_failed(model, editor):
    attack = Relitc.build(model, editor=editor, min_confidence=0)
    network = attack.goal_function.classifier.network.model
    network.classifier.register_forward_hook(lambda *seen: seen[2] + torch.tensor([99.0, 0]))
    assert attack.attack("the food was awful").record.status == "failed"


@pytest.mark.parametrize(
    ("head", "logits", "expected"),
    [
        (Head(("a", "b"), True), [[0, 3], [0, 1], [0, -1], [0, -3]], [True, None, None, False]),
        (Head(("a", "b", "c"), True), [[0, 3, 0], [0, 3, 3], [0, 3, 6]], [True, None, False]),
        (Head(("a", "b"), True, 0, threshold=0.95), [[5], [3], [0]], [True, None, False]),
    ],
)
def test_only_texts_far_from_the_boundary_are_settled(head, logits, expected):
    classifier = Classifier(lambda texts: torch.tensor(logits).float(), head, "given", "")
    verdicts = screen(classifier, [str(row) for row in logits], 1)
    assert [verdict and verdict.reached for verdict in verdicts] == expected
