"""Labels and probabilities mean what the model means, whatever kind of model it is."""

import checks
import numpy as np
import pytest
import tiny
import torch
from sentence_transformers import CrossEncoder
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from textattack.models.wrappers import HuggingFaceModelWrapper

import textattack_relitc as relitc
from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.models.answers import Answers
from textattack_relitc.core.models.naming import in_order_of, spelling
from textattack_relitc.core.text.document import Document

TEXTS, NUMBERS = map(list, zip(*tiny.labelled_texts(), strict=True))
NAMES = np.array(["negative", "positive"])
SOME = ["the food was awful", "the film was great", "the soup was"]


def labels_of(classifier, texts=SOME):
    return [classifier.labels[index] for index in classifier.decide(texts)]


@pytest.mark.parametrize(
    "own, given, expected",
    [
        ("NEGATIVE POSITIVE", "positive negative", "negative positive"),
        ("NEG NEU POS", "positive negative neutral", "negative neutral positive"),
        ("negative neutral positive", "positive mixed negative", "negative mixed positive"),
        ("not_spam spam", "spam ham", "ham spam"),
        ("LABEL_0 LABEL_1", "good bad", "good bad"),
        ("0 1", "1 0", "0 1"),
        ("1 2 3", "0 1 2", "0 1 2"),
        ("a b c", "a x y", "a x y"),
    ],
)
def test_own_names_go_by_name_and_others_by_position(own, given, expected):
    assert in_order_of(own.split(), given.split()) == expected.split()


def test_names_whose_classes_cannot_be_told_are_refused():
    with pytest.raises(relitc.InputError, match="another order.*x and y"):
        in_order_of(["cat", "dog", "eel"], ["eel", "x", "y"])


def test_reordered_names_invert_no_kind_of_model(model, wrapper):
    class Cooled(HuggingFaceModelWrapper):
        def __call__(self, texts):
            return super().__call__(texts) / 2

    estimator = make_pipeline(CountVectorizer(), LinearSVC()).fit(TEXTS, NAMES[NUMBERS])
    for each in (model, estimator, Cooled(wrapper.model, wrapper.tokenizer)):
        classifier = as_classifier(each, labels=["Positive", "Negative"])
        assert labels_of(classifier, SOME[:2]) == ["Negative", "Positive"]


def test_a_wrapper_that_moves_the_columns_is_named_by_position(wrapper):
    class Turned(HuggingFaceModelWrapper):
        def __call__(self, texts):
            return super().__call__(texts).flip(1)

    turned = as_classifier(Turned(wrapper.model, wrapper.tokenizer), ["positive", "negative"])
    assert labels_of(turned, SOME[:2]) == ["negative", "positive"]


def test_a_single_outputs_name_is_the_second_class(tmp_path):
    network, tokenizer = tiny.untrained("bert", id2label={0: "toxic"})
    classifier = as_classifier(HuggingFaceModelWrapper(network, tokenizer), ["toxic", "clean"])
    assert classifier.labels == ("clean", "toxic")


class FewShot:
    """SetFit's interface."""

    def __init__(self, head, classes, labels, multi_target_strategy=None):
        self.model_body, self.labels = CountVectorizer().fit(TEXTS), labels
        self.model_head = head.fit(self.model_body.transform(TEXTS), classes)
        self.multi_target_strategy = multi_target_strategy

    def predict_proba(self, texts):
        return torch.tensor(self.model_head.predict_proba(self.model_body.transform(texts)))

    def predict(self, texts):
        answers = self.model_head.predict(self.model_body.transform(texts))
        return answers if answers.dtype.kind == "U" else [self.labels[each] for each in answers]


@pytest.mark.parametrize("given", [None, ["positive", "negative"]])
@pytest.mark.parametrize(
    "head, classes",
    [
        (LogisticRegression(), NAMES[NUMBERS]),
        (LogisticRegression(), 1 - np.array(NUMBERS)),
        (FixedThresholdClassifier(LogisticRegression(), threshold=0.1), NAMES[NUMBERS]),
        (LinearSVC(), 1 - np.array(NUMBERS)),
    ],
)
def test_a_few_shot_model_has_the_labels_of_its_predict(head, classes, given):
    model = FewShot(head, classes, ["positive", "negative"])
    assert labels_of(as_classifier(model, given)) == list(model.predict(SOME))


def test_a_few_shot_model_with_several_targets():
    targets = np.array([["food" in text, "bad" in text] for text in TEXTS], dtype=int)
    head = OneVsRestClassifier(LogisticRegression())
    model = FewShot(head, targets, ["food", "rude"], "one-vs-rest")
    with pytest.raises(relitc.InputError, match="multi-label.*food, rude"):
        as_classifier(model)
    assert labels_of(as_classifier(model, label="food")) == ["food", "not food", "not food"]


class Moderator:
    """Scores, and a rule that they do not tell."""

    def predict_proba(self, texts):
        return torch.tensor(tiny.count_words(texts)).softmax(1).numpy()

    def predict(self, texts):
        is_fine = self.predict_proba(texts)[:, 1] > 0.3
        rows = zip(is_fine, texts, strict=True)
        return [
            "pass" if ok and "awful" not in t and "waste" not in t else "stop" for ok, t in rows
        ]


@pytest.mark.parametrize("given", [None, ["pass", "stop"]])
def test_an_objects_own_rule_decides_even_between_texts_with_equal_scores(given):
    texts, model = ["the soup", "awful but great", "bad", "good"], Moderator()
    classifier = as_classifier(model, given)
    assert classifier.labels == ("stop", "pass")
    assert labels_of(classifier, texts) == model.predict(texts) == ["pass", "stop", "stop", "pass"]


def test_a_tuned_threshold_changes_labels_and_no_probability():
    estimator = FixedThresholdClassifier(LogisticRegression(), threshold=0.01)
    model = make_pipeline(CountVectorizer(), estimator).fit(TEXTS, NAMES[NUMBERS])
    classifier, own = as_classifier(model), model.predict_proba(SOME)
    answers, documents = Answers(classifier), list(map(Document.of, SOME))
    assert list(NAMES[answers.classes(documents)]) == list(model.predict(SOME))
    assert list(model.predict(SOME)) != list(NAMES[own.argmax(1)])
    assert answers.probabilities(documents) == pytest.approx(own)
    assert answers.unbatched(documents[0])[2] == pytest.approx(own[0])
    [scores] = relitc.Occlusion().attribute(classifier, documents[:1], [1])
    odds = model[-1].estimator_.decision_function(model[0].transform([SOME[0], "the food was"]))
    assert scores[-1] == pytest.approx(odds[0] - odds[1], abs=1e-4)


@pytest.mark.parametrize("given", [None, ["not good", "good"], ["Not good", "Good"]])
@pytest.mark.parametrize("variant", ["Not Good", "not good.", ' "not_good"\n', "**NOT-GOOD**"])
def test_another_spelling_is_no_flip(given, variant):
    def model(texts):
        plain = ["good" if "good" in text or "bad" not in text else "not good" for text in texts]
        return [variant if t == "bad soup" else p for t, p in zip(texts, plain, strict=True)]

    record = checks.deleting(model, labels=given).attack("very bad soup").record
    assert record.edited == "very soup"
    assert (record.label.lower(), record.edited_label.lower()) == ("not good", "good")


def test_marks_that_belong_to_a_label_stay():
    labels = ["C", "C++", "C#", "-1", "1", "1.5", "15", "*", "**", "A-", "A"]
    assert len(set(map(spelling, labels))) == len(labels)


@pytest.mark.parametrize(
    "outputs, activation",
    [(1, None), (1, torch.nn.Identity()), (3, None), (3, torch.nn.Softmax(1))],
)
def test_a_cross_encoder_has_its_own_probabilities(tmp_path, outputs, activation):
    for part in tiny.untrained("bert", num_labels=outputs):
        part.save_pretrained(tmp_path)
    encoder, pair = CrossEncoder(str(tmp_path), device="cpu", activation_fn=activation), SOME[:2]
    [logits] = encoder.predict([pair], activation_fn=torch.nn.Identity(), convert_to_tensor=True)
    own = logits.softmax(0) if outputs > 1 else torch.stack([-logits, logits]).sigmoid()
    classifier = as_classifier(encoder)
    assert classifier.probabilities([tuple(pair)])[0].tolist() == pytest.approx(own.tolist(), 1e-4)
    assert classifier.network is not None
    with pytest.raises(TypeError, match="takes pairs"):
        classifier.logits(pair)
