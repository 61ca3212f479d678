"""The GPU path: what a CPU can show of it, and the rest where there is a GPU."""

import concurrent.futures
import multiprocessing
import pickle
import types

import checks
import pytest
import textattack
import tiny
import torch
import transformers
from textattack.models.wrappers import HuggingFaceModelWrapper

import textattack_relitc as relitc
from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.backends.kernels import has_bfloat16
from textattack_relitc.core.text.document import Document

TEXT = "the food was awful"
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.mark.slow
def test_an_attack_runs_in_a_spawned_process(wrapper, model, editor):
    """As `textattack attack --parallel` sends it there, and its results back."""
    attack = relitc.Relitc.build(wrapper, editor=editor)
    attack.cpu_()
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        checks.assert_flip(model, pool.submit(attack.attack, TEXT, 0).result().record)


@pytest.mark.slow
def test_every_model_follows_textattacks_device(wrapper, editor, small_audit, monkeypatch):
    counterfactual = relitc.Relitc.build(wrapper, editor=editor)
    audit = relitc.ExplanationCombined.build(wrapper, **small_audit)
    monkeypatch.setattr(textattack.shared.utils, "device", torch.device("meta"))
    counterfactual.cuda_()
    audit.cuda_()
    models = [wrapper.model, counterfactual.transformation.editor, audit.constraints[-2].encoder]
    models.append(audit.transformation.transformations[1].lm)
    assert [each.device.type for each in models] == ["meta"] * 4


def test_a_pipeline_follows_its_model(model):
    pipeline = transformers.pipeline("text-classification", model, device="cpu")
    pipeline.device = torch.device("meta")  # as if its model had been moved since
    attack = checks.deleting(pipeline)
    assert pickle.loads(pickle.dumps(attack)).attack(TEXT).record.label == "negative"
    assert attack.attack(TEXT).record.label == "negative"
    attack.cuda_()
    assert pipeline(TEXT)[0]["label"] == "negative"


@pytest.mark.parametrize("offloaded", ["bert", "classifier"])
def test_an_offloaded_model_gives_what_it_gives_in_memory(model, wrapper, tmp_path, offloaded):
    places = {"bert": "cpu", "classifier": "cpu", "dropout": "cpu"} | {offloaded: "disk"}
    network = transformers.AutoModelForSequenceClassification.from_pretrained(
        model, device_map=places, offload_folder=tmp_path
    )
    assert any(weights.is_meta for weights in network.parameters())
    found = as_classifier(HuggingFaceModelWrapper(network, wrapper.tokenizer))
    expected = as_classifier(wrapper)
    assert found.fingerprint == expected.fingerprint
    assert torch.allclose(found.logits(tiny.TEXTS[:3]), expected.logits(tiny.TEXTS[:3]), atol=1e-4)
    scores = [
        relitc.Saliency().attribute(each, [Document.of(TEXT)], [0])[0] for each in (found, expected)
    ]
    assert scores[0] == pytest.approx(scores[1], abs=1e-4)


@pytest.mark.parametrize("major, expected", [(7, False), (8, True)])
def test_emulated_bfloat16_does_not_count(monkeypatch, major, expected):
    properties = types.SimpleNamespace(major=major)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: "cpu")  # where emulation succeeds
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: properties)
    assert torch.cuda.is_bf16_supported() and has_bfloat16(torch.device("cuda")) == expected


@needs_gpu
def test_fit_explain_audit_and_score_on_a_gpu(model, editor, small_audit):
    fitted = relitc.fit_editor(model, tiny.TEXTS, base=editor, device="cuda")
    records = relitc.explain(model, TEXT, editor=fitted, device="cuda")
    checks.assert_flip(model, records[0])
    assert relitc.Fluency(editor).calculate(records)["fluency"] > 0
    assert relitc.audit(model, TEXT, attack="combined", **small_audit)[0].status != "error"


@needs_gpu
def test_parallel(stock, model, editor, dataset_file):
    source = ["--model-from-huggingface", model, "--dataset-from-file", dataset_file([TEXT] * 2)]
    assert "Succeeded" in stock(
        "attack", *source, "--recipe", f"relitc^editor={editor!r}", "--parallel"
    )
