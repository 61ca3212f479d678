"""A record says what the model says of the text alone, and a row sends no more than it may."""

from concurrent.futures import ThreadPoolExecutor

import checks
import numpy as np
import pytest
import tiny
import torch
import transformers
from textattack.models.wrappers import HuggingFaceModelWrapper

import textattack_relitc as relitc
from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.backends import retries

TEXT = "bad food and a great , great film"
AUDIT = {"attack": "deletion", "min_similarity": 0}


@pytest.mark.parametrize(
    "family, batches", [("bert", True), ("xlnet", False), ("fnet", False), ("convbert", False)]
)
def test_padding_is_used_only_where_it_changes_nothing(family, batches):
    model, tokenizer = tiny.untrained(family)
    classifier, texts = as_classifier(HuggingFaceModelWrapper(model, tokenizer)), ["bad", TEXT]
    alone = torch.cat([model(**tokenizer(text, return_tensors="pt")).logits for text in texts])
    assert torch.allclose(classifier.logits(texts).float(), alone, atol=1e-4)
    assert classifier.predict.takes_batches == batches


@pytest.mark.parametrize("bias, searched_again", [(-0.5, False), (-9.0, True)])
def test_a_model_whose_batches_mislead(bias, searched_again, caplog):
    def model(texts):
        return [[a, b + bias * (len(texts) > 1)] for a, b in tiny.count_words(texts)]

    record = checks.deleting(model).attack("bad great great great").record
    own = torch.tensor(model([record.edited])[0]).softmax(0)
    assert record.edited_label == "LABEL_0" and own[0] > 0.5
    assert record.edited_probability == pytest.approx(float(own[0]), abs=1e-5)
    assert ("searched again" in caplog.text) == searched_again


@pytest.mark.expects_errors
def test_a_model_that_never_repeats_a_flip_gives_no_success():
    def always_in_the_search(texts):
        is_confirming = attack.goal_function.classifier.allowance.reserve == 0
        return [[-2.0, 2.0] if is_confirming else [2.0, -2.0] for _ in texts]

    attack = checks.deleting(tiny.count_words)
    attack.goal_function.model.model = always_in_the_search
    record = attack.attack(TEXT).record
    assert (record.status, record.edited) == ("error", None) and "two different" in record.reason


def test_train_mode_is_off_for_a_network_inside_a_function(wrapper):
    network, tokenizer = wrapper.model, wrapper.tokenizer

    def model(texts):
        return network(**tokenizer(texts, padding=True, return_tensors="pt")).logits

    expected = as_classifier(model).logits([TEXT])
    network.train()
    assert torch.equal(as_classifier(model).logits([TEXT]), expected)
    assert all(module.training for module in network.modules())


def test_inference_mode_changes_nothing(model):
    expected = checks.without_times(relitc.audit(model, TEXT, **AUDIT))
    with torch.inference_mode():
        assert checks.without_times(relitc.audit(model, TEXT, **AUDIT)) == expected
        pipeline = transformers.pipeline("text-classification", model, device="cpu")
    [record] = relitc.audit(pipeline, TEXT, explainer="occlusion", **AUDIT)
    assert record.label == expected[0]["label"]


def test_threads_that_share_a_model_get_the_results_of_one(wrapper):
    def run(text):
        return checks.without_times(relitc.audit(wrapper, text, explainer="smoothgrad", **AUDIT))

    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(run, tiny.TEXTS[:3]))
    assert together == list(map(run, tiny.TEXTS[:3]))


def test_numpy_numbers_do_as_pythons(model):
    options = {"seed": 3, "query_budget": 9, "batch_size": 2, "width": 2, "threshold": 0.25}
    as_numpy = {name: np.array(value)[()] for name, value in options.items()}
    records = [relitc.audit(model, TEXT, **AUDIT, **each)[0] for each in (options, as_numpy)]
    first, second = checks.without_times(records)
    assert first == second


class Service:
    """Counts the texts that it is sent, and raises the `faults` in turn before it answers."""

    def __init__(self):
        self.sent, self.faults = 0, []

    def __call__(self, texts):
        self.sent += len(texts)
        if self.faults:
            raise self.faults.pop()
        return tiny.count_words(texts)


@pytest.mark.parametrize("recipe", ["Relitc", "RelitcBetti2023", "ExplanationDeletion"])
@pytest.mark.parametrize("cap", [1, 2, 12, 30, 1000])
def test_a_row_sends_no_more_texts_than_the_cap(editor, recipe, cap):
    service = Service()
    options = (
        {"min_similarity": 0, "explainer": "occlusion"} if "Expl" in recipe else {"editor": editor}
    )
    attack = getattr(relitc, recipe).build(service, max_texts_sent=cap, **options)
    for text in (TEXT, "the food was awful"):
        service.sent = 0
        record = attack.attack(text).record
        assert record.metrics["texts_sent"] == service.sent <= cap and record.label
        if cap <= 2:
            assert record.status == "budget_exhausted" and f"cap of {cap}" in record.reason
        if cap == 1000:
            assert record.status in ("succeeded", "failed")


@pytest.mark.parametrize("cap, status", [(4, "budget_exhausted"), (5, "succeeded")])
def test_a_text_is_kept_back_to_confirm_the_result(cap, status):
    attack = checks.deleting(tiny.count_words, max_texts_sent=cap)
    assert attack.attack("a great film").record.status == status


def test_a_passing_failure_is_tried_again_after_growing_waits(monkeypatch, caplog):
    waits, service = [], Service()
    monkeypatch.setattr(retries, "FIRST_WAIT_SECONDS", 0.5)
    monkeypatch.setattr("tenacity.nap.time.sleep", waits.append)
    attack = checks.deleting(service)
    service.faults = [TimeoutError(), RuntimeError("429"), ConnectionError()]
    assert attack.attack(TEXT).record.succeeded
    assert waits == [0.5, 1, 2] and "raised ConnectionError" in caplog.text


@pytest.mark.expects_errors
@pytest.mark.parametrize(
    "fault, cap, tries",
    [(OSError("down"), None, 5), (OSError("down"), 3, 3), (KeyError("down"), None, 1)],
)
def test_a_lasting_failure_is_an_error(fault, cap, tries):
    service = Service()
    attack = checks.deleting(service, max_texts_sent=cap)
    service.sent, service.faults = 0, [fault] * 9
    record = attack.attack(TEXT).record
    assert (record.status, service.sent) == ("error", tries) and "down" in record.reason


def test_a_capped_run_resumes(command, data, tmp_path):
    (tmp_path / "toy.py").write_text("from tiny import count_words as model")
    run = [
        "audit",
        data,
        "--model-from-file",
        tmp_path / "toy.py",
        "--output",
        tmp_path / "a.jsonl",
    ]
    run += [
        "--attack=deletion",
        "--explainer=occlusion",
        "--min-similarity=0",
        "--max-texts-sent=2",
    ]
    assert command(*run, "--limit=5")[0] == command(*run, "--resume")[0] == 0
    records = relitc.read_records(tmp_path / "a.jsonl")
    assert [record.status for record in records] == ["budget_exhausted"] * 8


@pytest.mark.expects_errors
def test_an_audit_takes_no_change_between_unlisted_labels_for_a_success():
    def model(texts):
        return [
            "a" if text == TEXT else "b" if "food" in text or "film" in text else "c"
            for text in texts
        ]

    def explainer(text, spans, label):
        return [1.0 if text == TEXT else -1.0] * len(spans)

    [record] = relitc.audit(model, TEXT, explainer=explainer, **AUDIT)
    assert record.status == "error" and record.edited is None
