"""Word scores are of the model that the user gave, and say something or are left out."""

import numpy as np
import pytest
import tiny
import torch
from textattack.models.wrappers import ModelWrapper

import textattack_relitc as relitc
from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.text.document import Document

AUDIT = {"attack": "deletion", "min_similarity": 0}


class Wrapper(ModelWrapper):
    """The model, but for the texts that a `rule` of its own turns."""

    def __init__(self, inner, rule):
        self.model, self.tokenizer, self.rule = inner.model, inner.tokenizer, rule

    def __call__(self, texts):
        logits = self.model(**self.tokenizer(texts, padding=True, return_tensors="pt")).logits
        return logits + torch.tensor([[0.0, 30.0 * self.rule(text)] for text in texts])


def top_word(record):
    start, end = max(record.words, key=lambda word: word["score"])["span"]
    return record.text[start:end]


@pytest.mark.parametrize("shown_at_first", [True, False])
def test_a_wrappers_own_rule_is_what_is_explained(wrapper, editor, shown_at_first):
    model = Wrapper(wrapper, lambda text: "soup" in text or (shown_at_first and "door" in text))
    texts = ["the soup was awful", "the food was awful"]
    for job, options in ((relitc.explain, {"editor": editor}), (relitc.audit, AUDIT)):
        turned, plain = job(model, texts, **options)
        assert (turned.label, top_word(turned), top_word(plain)) == ("positive", "soup", "awful")
        assert ("Occlusion" in turned.signature) == shown_at_first
        assert ("gradients" in turned.metrics) != shown_at_first
        assert "gradients" not in plain.metrics


def test_an_audit_compares_no_gradients_of_an_edit_that_the_wrapper_turns(wrapper):
    model = Wrapper(wrapper, lambda text: "great" in text and len(text.split()) == 5)
    [record] = relitc.audit(model, "honestly the film is great today", **AUDIT)
    [expected] = relitc.audit(model, record.text, explainer="occlusion", **AUDIT)
    assert record.metrics["gradients"] is False and record.words == expected.words


def test_gradients_that_are_asked_for_by_name_are_refused(wrapper):
    with pytest.raises(relitc.InputError, match="answers otherwise than the model inside"):
        relitc.audit(Wrapper(wrapper, lambda text: "door" in text), "a", explainer="saliency")


def by_label(texts):
    rows = tiny.count_words([text.replace(".", "") for text in texts])
    return ["good" if scores[1] > 1 else "bad" for scores in rows]


@pytest.mark.parametrize(
    "text, label, expected",
    [
        ("the great food and the lovely soup here", "good", {"great", "lovely"}),
        ("the awful food and the cold soup here", "bad", {"awful", "cold"}),
        (f"{'the ' * 40}great and lovely {'soup ' * 40}", "good", {"great", "lovely"}),
    ],
)
def test_a_label_that_no_single_word_holds_is_explained_within_a_cap(editor, text, label, expected):
    [record] = relitc.explain(by_label, text, editor=editor, max_texts_sent=50)
    scored = {text[slice(*word["span"])] for word in record.words if word["score"] > 0}
    assert (record.label, scored) == (label, expected) and record.metrics["texts_sent"] <= 50


def test_where_one_word_holds_the_label_occlusion_is_the_plain_one():
    classifier = as_classifier(by_label)
    [scores] = relitc.Occlusion().attribute(classifier, [Document.of("a great film")], [1])
    assert np.flatnonzero(scores).tolist() == [1] and classifier.calls["attribution"] == 4


@pytest.mark.parametrize("cap", [None, 50])
def test_scores_that_are_all_zero_are_not_shown(editor, cap):
    [record] = relitc.explain(by_label, "we walked in", editor=editor, max_texts_sent=cap)
    assert record.label == "bad" and record.words == []
