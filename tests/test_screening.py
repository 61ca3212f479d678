"""Rough answers may steer the default search, but never decide its result."""

import checks
import pytest
import tiny
import torch
from hypothesis import given
from hypothesis import strategies as st

import textattack_relitc as relitc
from textattack_relitc.core.backends import kernels
from textattack_relitc.core.counterfactual.pruning import one_undone, thin
from textattack_relitc.core.counterfactual.referee import Verdict
from textattack_relitc.core.text.changes import Change
from textattack_relitc.host.wrappers import TightBatchWrapper

TEXT = "we walked in and the food was really awful !"


@pytest.fixture
def screen_says(monkeypatch):
    """Replaces the rough answers by a function of the true ones, and returns the texts asked."""
    exact, screened = TightBatchWrapper.__call__, []
    monkeypatch.setattr("textattack_relitc.host.predictions.has_int8", lambda device: True)

    def install(distort):
        def call(self, texts):
            if not kernels._all_rough.get():
                return exact(self, texts)
            screened.extend(text for text in texts if " " in text)  # a word alone is no query
            return distort(exact(self, texts))

        monkeypatch.setattr(TightBatchWrapper, "__call__", call)
        return screened

    return install


LIES = {
    "all flips": lambda logits: torch.tensor([[0.0, 9.0]] * len(logits)),
    "nothing flips": lambda logits: torch.tensor([[9.0, 0.0]] * len(logits)),
    "the opposite": lambda logits: -logits,
    "too sure": lambda logits: 100 * logits,
}


@pytest.mark.parametrize("lie", LIES)
@pytest.mark.parametrize("text", [TEXT, TEXT + " we walked in today" * 15], ids=["short", "long"])
def test_a_wrong_screen_still_ends_in_a_true_minimal_flip(model, editor, screen_says, lie, text):
    screened = screen_says(LIES[lie])
    [record] = relitc.explain(model, text, editor=editor)
    assert screened and record.queries > len(screened)
    checks.assert_flip(model, record)
    truth = float(checks.logits(model, record.edited).softmax(-1)[1])
    assert record.edited_probability == pytest.approx(truth, abs=1e-3)
    least = record.metrics["min_confidence"]
    assert truth >= least
    for undone in record.edits:
        partly = checks.applied(text, [edit for edit in record.edits if edit != undone])
        assert checks.logits(model, partly).softmax(-1)[1] < max(0.5, least)


@given(st.lists(st.floats(-3, 3), min_size=32, max_size=32), st.permutations(range(5)))
def test_thinning_ends_minimal_however_the_changes_interact(margins, order):
    changes = tuple(Change(word, "good") for word in range(5))
    margins[-1] = 3.0

    def margin(some):
        return margins[sum(2**change.word for change in some)]

    def referee(candidates):
        return [Verdict(margin(some) > 0, margin(some)) for some in candidates]

    kept = thin(changes, [changes[at] for at in order], referee, 1.0, {}, again=True)
    assert margin(kept) >= 1 and all(margin(rest) < 1 for rest in one_undone(kept))


def test_rough_answers_stay_out_of_the_goal_functions_cache(model, editor, screen_says):
    screened = screen_says(LIES["the opposite"])
    attack = relitc.Relitc.build(model, editor=editor)
    attack.goal_function.clear_cache = lambda: None
    attack.attack(TEXT)
    cache = attack.goal_function._call_model_cache
    assert screened and len(cache) > 1
    for text, probabilities in cache.items():
        truth = checks.logits(model, text.text).softmax(-1)
        assert torch.allclose(probabilities.float(), truth, atol=1e-3)


@pytest.mark.parametrize("options", [{"query_budget": 500}, {"recipe": "relitc-paper"}])
def test_a_budget_and_the_papers_search_get_only_exact_answers(model, editor, screen_says, options):
    screened = screen_says(LIES["all flips"])
    [record] = relitc.explain(model, tiny.TEXTS[0], editor=editor, **options)
    assert record.queries > 1 and not screened
