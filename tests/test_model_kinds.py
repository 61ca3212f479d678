"""A model is asked what it is, and is then read as that or refused by name."""

import json
import math

import checks
import numpy as np
import peft
import pytest
import tiny
import torch
import transformers
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.multiclass import OneVsRestClassifier, OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from textattack.models.wrappers import SklearnModelWrapper

import textattack_relitc as relitc
from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.models.head import label_index
from textattack_relitc.core.text.document import Document

TEXT = "the food was awful"
TOPICS = ["food", "film", "trip", "soup"]
MIXED = [f"the {a} and the {b}" for a in TOPICS for b in TOPICS] + TOPICS


def fitted(estimator, classes):
    rows = [
        (text, c) for text in tiny.TEXTS for c, t in zip(classes, TOPICS, strict=False) if t in text
    ]
    return make_pipeline(CountVectorizer(), estimator).fit(*zip(*rows, strict=True))


def piped(model, tokenizer=None, task="text-classification", **options):
    return transformers.pipeline(task, model, tokenizer=tokenizer, device="cpu", **options)


@pytest.mark.parametrize(
    "estimator, classes",
    [
        (SVC(decision_function_shape="ovo"), "abc"),
        (SVC(decision_function_shape="ovo"), "abcd"),
        (GridSearchCV(SVC(decision_function_shape="ovo"), {"C": [1]}, cv=2), "abcd"),
        (OutputCodeClassifier(LogisticRegression(), code_size=4, random_state=0), [1, 2, 5]),
        (FixedThresholdClassifier(LogisticRegression(), threshold=0.1), [False, True]),
    ],
)
def test_an_estimators_predict_decides(estimator, classes):
    model = fitted(estimator, classes)
    classifier = as_classifier(model)
    assert classifier.labels == tuple(map(str, classes))
    assert [classes[index] for index in classifier.decide(MIXED)] == list(model.predict(MIXED))


def test_the_probability_is_the_estimators_own_under_its_own_threshold():
    model = fitted(FixedThresholdClassifier(LogisticRegression(), threshold=0.9), "ab")
    record = checks.deleting(model).attack("the film was bad").record
    own = model.predict_proba([record.edited])[0, 0]
    assert (record.label, record.edited_label) == ("b", "a") and own < 0.9
    assert record.edited_probability == pytest.approx(own, abs=1e-5)


def test_a_multi_label_estimator_needs_a_label():
    targets = [["food" in text, "bad" in text] for text in tiny.TEXTS]
    model = make_pipeline(CountVectorizer(), OneVsRestClassifier(LogisticRegression()))
    model.fit(tiny.TEXTS, np.array(targets, dtype=int))
    with pytest.raises(relitc.InputError, match="multi-label"):
        as_classifier(model)
    found = as_classifier(model, label=1).probabilities([TEXT])[0, 1]
    assert found == pytest.approx(model.predict_proba([TEXT])[0, 1])


def test_textattacks_sklearn_wrapper():
    texts, labels = zip(*tiny.labelled_texts(), strict=True)
    vectorizer = CountVectorizer().fit(texts)
    model = GaussianNB().fit(vectorizer.transform(texts).toarray(), labels)
    classifier = as_classifier(SklearnModelWrapper(model, vectorizer))
    assert classifier.decide(texts[:9]) == list(labels[:9])


@pytest.mark.parametrize(
    "answers, form, labels, expected",
    [
        (["spam", "ham"], list, None, ("spam", "ham")),
        (["spam", "ham"], np.array, ["ham", "spam"], ("spam", "ham")),
        ([7, -1], torch.tensor, None, ("7", "-1")),
        ([2, 0], np.array, ["no", "maybe", "yes"], ("yes", "no")),
        ([True, False], list, None, ("LABEL_1", "LABEL_0")),
    ],
)
def test_a_model_that_gives_only_labels(answers, form, labels, expected, caplog):
    def model(texts):
        return form([answers["prize" not in text] for text in texts])

    record = checks.deleting(model, labels=labels).attack("a prize to win").record
    assert (record.label, record.edited_label, record.edited) == (*expected, "a to win")
    assert record.metrics["target"] == expected[1] and "no scores" in caplog.text


def test_a_label_outside_the_given_ones_is_refused():
    with pytest.raises(relitc.InputError, match="answered 'ham', which is none of a, b"):
        as_classifier(lambda texts: ["ham"] * len(texts), labels=["a", "b"])


@pytest.mark.parametrize(
    "label, names, index",
    [
        (2, "125", 1),
        (np.int64(5), "125", 2),
        (0, "125", 0),
        (1, "ab", 1),
        (1, ["1.0", "2.0"], 0),
        (True, ["False", "True"], 1),
    ],
)
def test_a_number_that_names_a_class_is_that_class(label, names, index):
    assert label_index(label, list(names)) == index


def test_an_infinite_logit_gives_valid_json(small_audit):
    def certain(texts):
        return [[0.0, math.inf if "soup" in text else -2.0] for text in texts]

    [record] = relitc.audit(certain, "cold soup today", explainer="occlusion", **small_audit)
    assert record.probability == 1 and json.dumps(record.to_dict(), allow_nan=False)


def test_other_tasks_are_refused_by_name(editor):
    regression = tiny.untrained("bert", num_labels=1, problem_type="regression")
    for model, cause in [
        (piped(*regression), "regression head"),
        (fitted(Ridge(), [1.0, 2.0]), "Ridge is a regression model"),
        (piped(editor, task="fill-mask"), "fill-mask pipeline is not a text classifier"),
        (piped(*regression, task="zero-shot-classification"), "zero-shot.*candidate_labels"),
    ]:
        with pytest.raises(relitc.InputError, match=cause):
            as_classifier(model)


class Rewording(transformers.TextClassificationPipeline):
    def preprocess(self, inputs, **options):
        return super().preprocess(inputs.replace("awful", "great"), **options)


@pytest.mark.parametrize(
    "options, label",
    [
        ({"function_to_apply": "sigmoid"}, "negative"),
        ({"truncation": True, "max_length": 4}, None),
        ({"add_special_tokens": False}, None),
        ({"pipeline_class": Rewording}, None),
    ],
)
def test_a_pipelines_own_settings_count(model, options, label):
    pipeline = piped(model, **options)
    [own], record = pipeline(TEXT), checks.deleting(pipeline, label=label).attack(TEXT).record
    assert record.label == own["label"]
    assert record.probability == pytest.approx(own["score"], abs=1e-5)
    assert own != piped(model)(TEXT)[0]


def test_a_zero_shot_pipeline_has_its_candidate_labels():
    names = {"contradiction": 0, "neutral": 1, "entailment": 2}
    parts = tiny.untrained("bert", label2id=names, id2label=dict(enumerate(names)))
    pipeline = piped(*parts, task="zero-shot-classification", candidate_labels=["food", "trip"])
    own, classifier = pipeline(TEXT), as_classifier(pipeline)
    found = dict(zip(classifier.labels, classifier.probabilities([TEXT])[0].tolist(), strict=True))
    assert found == pytest.approx(dict(zip(own["labels"], own["scores"], strict=True)), abs=1e-5)
    assert classifier.network is None


@pytest.mark.parametrize(
    "settings",
    [
        peft.LoraConfig(task_type="SEQ_CLS", r=2, init_lora_weights=False),
        peft.PromptTuningConfig(task_type="SEQ_CLS", num_virtual_tokens=3),
    ],
    ids=["lora", "prompt"],
)
def test_an_adapter_with_a_head_of_its_own(model, wrapper, tmp_path, settings):
    base = transformers.AutoModelForSequenceClassification.from_pretrained(
        model, num_labels=3, ignore_mismatched_sizes=True
    )
    adapted, tokenizer = peft.get_peft_model(base, settings).eval(), wrapper.tokenizer
    adapted.save_pretrained(tmp_path)
    expected = adapted(**tokenizer(TEXT, return_tensors="pt")).logits.double()
    for given in (piped(adapted, tokenizer), tmp_path):
        classifier = as_classifier(given)
        assert torch.allclose(classifier.logits([TEXT, TEXT * 30])[:1], expected, atol=1e-4)
        assert relitc.Saliency().attribute(classifier, [Document.of(TEXT)], [0])[0].all()


def test_an_adapter_that_leaves_weights_random_is_refused(editor, tmp_path):
    base = transformers.AutoModelForSequenceClassification.from_pretrained(editor)
    peft.get_peft_model(base, peft.LoraConfig(task_type="SEQ_CLS")).save_pretrained(tmp_path)
    with pytest.raises(relitc.InputError, match="no weights for bert.pooler"):
        as_classifier(tmp_path)


def test_a_models_own_code_runs_only_on_request(wrapper, tmp_path, monkeypatch, command):
    monkeypatch.setattr(
        "transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "code")
    )
    monkeypatch.syspath_prepend(tmp_path / "code")
    folder = tmp_path / "own"
    for part in (wrapper.model, wrapper.tokenizer):
        part.save_pretrained(folder)
    (folder / "code.py").write_text(
        "import transformers\n"
        "class Config(transformers.BertConfig): model_type = 'own'\n"
        "class Model(transformers.BertForSequenceClassification): config_class = Config\n"
    )
    classes = {"AutoConfig": "code.Config", "AutoModelForSequenceClassification": "code.Model"}
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(
        json.dumps(config | {"model_type": "own", "auto_map": classes})
    )
    audit = ["audit", "--text", TEXT, "--model", folder, "--attack=deletion", "--min-similarity=0"]
    status, printed = command(*audit)
    assert status == 2 and "trust_remote_code" in printed and not (tmp_path / "code").exists()
    status, printed = command(*audit, "--trust-remote-code")
    assert status == 0 and "negative" in printed


def test_a_revision_reaches_the_model_and_its_tokenizer(model, wrapper, monkeypatch):
    asked = []

    def from_hub(stock):
        return lambda _, revision, **options: asked.append(revision) or stock(model, **options)

    for auto in (transformers.AutoModelForSequenceClassification, transformers.AutoTokenizer):
        monkeypatch.setattr(auto, "from_pretrained", from_hub(auto.from_pretrained))
    monkeypatch.setattr("textattack_relitc.core.models.pretrained.is_adapter", lambda *_: False)
    relitc.ExplanationDeletion.build("some/name", revision="v2", min_similarity=0)
    assert asked == ["v2", "v2"]
    for given, cause in [(model, "is a folder"), (wrapper, "already loaded")]:
        with pytest.raises(relitc.InputError, match=cause):
            as_classifier(given, revision="v2")


@pytest.mark.parametrize(
    "model, fingerprint",
    [
        (tiny.count_words, "bcde8626fee5"),
        (lambda texts: [int("good" in text) for text in texts], "ca100878c31e"),
        (lambda texts: [0.75 if "good" in text else 0.25 for text in texts], "a4124fcc6b83"),
    ],
)
def test_fingerprints_are_those_that_cached_editors_have(model, fingerprint):
    assert as_classifier(model).fingerprint == fingerprint
