"""The kinds of model that users bring."""

import itertools

import checks
import pytest
import tiny
import transformers
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from textattack.models.wrappers import HuggingFaceModelWrapper, ModelWrapper

import textattack_relitc as relitc

TEXTS = ["the food was awful", "honestly the film is great today"]


@pytest.mark.parametrize(
    "classifier, lm",
    [
        ("bert-cased", "roberta"),
        ("roberta", "xlm-roberta"),
        ("xlm-roberta", "bert-cased"),
        ("gpt2", "bert"),
    ],
)
@pytest.mark.parametrize("recipe", ["relitc", "relitc-paper"])
@pytest.mark.slow
def test_families_mix(classifier_of, masked_lm_of, classifier, lm, recipe):
    model = classifier_of(classifier)
    for record in relitc.explain(model, TEXTS, editor=masked_lm_of(lm), recipe=recipe):
        checks.assert_flip(model, record)
        assert not set(record.edited) & set("▁Ġ#<[")


def test_three_classes_with_a_target(tmp_path, editor):
    names = ("food", "film", "trip")
    rows = [(t, i) for t in tiny.TEXTS for i, name in enumerate(names) if name in t]
    model = tiny.classifier(tmp_path, labels=names, rows=rows)
    for target, label in (("FILM", "film"), (2, "trip")):
        [record] = relitc.explain(model, TEXTS[0], editor=editor, target=target)
        checks.assert_flip(model, record)
        assert record.edited_label == label
    assert relitc.explain(model, TEXTS[0], editor=editor, target="food")[0].status == "skipped"
    [record] = relitc.explain(model, TEXTS[0], editor=editor)
    assert record.edited_label == names[checks.logits(model, TEXTS[0]).argsort()[-2]]


def test_a_pair_is_edited_in_the_chosen_field(tmp_path, editor):
    premises = itertools.cycle(["we walked in", "the actors walk out"])
    rows = [((next(premises), text), label) for text, label in tiny.labelled_texts()]
    model = tiny.classifier(tmp_path, rows=rows)
    pair = {"premise": "we walked in", "hypothesis": TEXTS[0]}
    [record] = relitc.explain(model, pair, editor=editor, fields=["hypothesis"])
    assert record.text == pair and record.edited["premise"] == pair["premise"]
    assert {edit["field"] for edit in record.edits} == {"hypothesis"}
    assert checks.applied(TEXTS[0], record.edits) == record.edited["hypothesis"]
    assert checks.label_of(model, *record.edited.values()) == "positive"


def test_a_single_logit(tmp_path, editor):
    rows = [(text, [1.0 - label]) for text, label in tiny.labelled_texts()]
    kind = "multi_label_classification"
    model = tiny.classifier(tmp_path, labels=["toxic"], rows=rows, problem_type=kind)
    [record] = relitc.explain(model, TEXTS[0], editor=editor)
    assert (record.label, record.edited_label) == ("toxic", "not toxic")
    assert checks.logits(model, record.edited)[0] < 0


def test_one_label_of_many_at_a_threshold(tmp_path, editor):
    rows = [(text, [1.0 - label, float("food" in text)]) for text, label in tiny.labelled_texts()]
    kind = "multi_label_classification"
    model = tiny.classifier(tmp_path, labels=["rude", "food"], rows=rows, problem_type=kind)
    with pytest.raises(relitc.InputError, match="rude, food"):
        relitc.explain(model, TEXTS[0], editor=editor)
    [record] = relitc.explain(model, TEXTS[0], editor=editor, label="food", label_threshold=0.3)
    assert record.edited_label == "not food"
    assert checks.logits(model, record.edited)[1].sigmoid() < 0.3


@pytest.mark.parametrize("learner", [LogisticRegression, LinearSVC])
def test_a_scikit_learn_pipeline(editor, learner, caplog):
    texts, labels = zip(*tiny.labelled_texts(), strict=True)
    pipeline = make_pipeline(TfidfVectorizer(), learner()).fit(texts, ["ny"[y] for y in labels])
    for record in relitc.explain(pipeline, TEXTS, editor=editor):
        assert list(pipeline.predict([record.text, record.edited])) == [
            record.label,
            record.edited_label,
        ]
        assert record.label != record.edited_label
    assert "SHAP" in caplog.text


def test_probabilities_are_not_softmaxed_again(editor):
    class Rounded(ModelWrapper):
        def __call__(self, texts):
            return [[0.01, 0.99001] if "great" in text else [0.9, 0.1] for text in texts]

    [record] = relitc.explain(Rounded(), TEXTS[1], editor=editor, labels=["no", "yes"])
    assert (record.label, record.edited_label) == ("yes", "no")
    assert record.probability == pytest.approx(0.99, abs=1e-3)


def test_a_users_subclass_gives_the_verdict(wrapper, editor):
    class Reversed(HuggingFaceModelWrapper):
        def __call__(self, texts):
            return -super().__call__(texts)

    model = Reversed(wrapper.model, wrapper.tokenizer)
    assert relitc.explain(model, TEXTS[0], editor=editor)[0].label == "positive"


def test_a_transformers_pipeline(model, editor):
    pipeline = transformers.pipeline("text-classification", model, device="cpu")
    checks.assert_flip(model, relitc.explain(pipeline, TEXTS[0], editor=editor)[0])


def test_what_is_no_classifier_is_refused(model, editor, tmp_path):
    for wrong, cause in [
        (editor, "is not a text classifier"),
        (tmp_path, "Cannot load"),
        (42, "cannot be used as a model"),
        (lambda texts: [{"label": "yes"}] * len(texts), "a label or a row of scores"),
    ]:
        with pytest.raises(relitc.InputError, match=cause):
            relitc.explain(wrong, TEXTS, editor=editor)
    with pytest.raises(relitc.InputError, match="is not a masked language model"):
        relitc.explain(model, TEXTS, editor=model)
