"""What is prepared or cached of a model serves only that model, as it is now."""

import copy

import onnx
import peft
import pytest
import tiny
import torch
from textattack.models.wrappers import HuggingFaceModelWrapper

import textattack_relitc as relitc
from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.backends import kernels, runners
from textattack_relitc.core.backends.passes import ClassifierPass
from textattack_relitc.core.models.editor_store import load_editor

WORDS = ["awful", "great"]


pytestmark = pytest.mark.usefixtures("tiny_exports")


def screens_as_it_answers(classifier):
    approximate, exact = (classifier.logits(WORDS, approximate=each) for each in (True, False))
    return (approximate - exact).norm() < 0.1 * exact.norm()


def train(network):
    optimizer = torch.optim.AdamW(network.parameters(), lr=0.3, fused=True)
    for weights in network.parameters():
        weights.grad = torch.randn_like(weights)
    optimizer.step()


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="PyTorch lacks oneDNN")
def test_kernels_follow_a_fused_optimizer_and_a_single_value(wrapper):
    layer, x = wrapper.model.classifier, torch.ones(1, 32)

    def agrees():
        with torch.no_grad(), kernels.LinearBy(kernels.bfloat16):
            found = layer(x)
        return torch.allclose(found, layer(x), atol=0.1)

    assert agrees()
    train(layer)
    assert agrees()
    layer, x = wrapper.model.bert.pooler.dense, torch.ones(1, 32)
    assert agrees()
    layer.weight.data[0, 1] += 5
    as_classifier(wrapper)
    assert agrees()


def test_a_graph_is_left_when_its_model_is_trained(wrapper):
    classifier = as_classifier(wrapper)
    assert screens_as_it_answers(classifier)
    train(wrapper.model)
    assert screens_as_it_answers(classifier)


def test_one_changed_embedding_makes_another_model(wrapper):
    before = as_classifier(wrapper)
    assert screens_as_it_answers(before)
    table = wrapper.model.get_input_embeddings().weight.data
    awful, great = wrapper.tokenizer.convert_tokens_to_ids(WORDS)
    sampled = torch.arange(32 * awful, 32 * awful + 32) % (table.numel() // 64) == 0
    table[awful] = torch.where(sampled, table[awful], table[great])
    after = as_classifier(wrapper)
    assert after.fingerprint == before.fingerprint and after.identity != before.identity
    assert screens_as_it_answers(after)


def test_another_adapter_makes_another_model(wrapper, editor):
    settings = peft.LoraConfig(r=2, lora_alpha=64, init_lora_weights=False)
    adapted = peft.get_peft_model(wrapper.model, settings, "first").eval()
    adapted.add_adapter("second", copy.deepcopy(settings))
    given = HuggingFaceModelWrapper(wrapper.model, wrapper.tokenizer)
    first = as_classifier(given)
    assert screens_as_it_answers(first)
    adapted.set_adapter("second")
    second = as_classifier(given)
    with adapted.disable_adapter():
        assert len({first.identity, second.identity, as_classifier(given).identity}) == 3
    assert screens_as_it_answers(first) and screens_as_it_answers(second)


@pytest.mark.slow
def test_a_cached_editor_is_for_the_weights_that_it_was_fitted_to(wrapper, editor):
    relitc.fit_editor(wrapper, tiny.TEXTS[:40], base=editor)
    assert load_editor(None, as_classifier(wrapper), editor).fitted
    wrapper.model.get_input_embeddings().weight.data[0, 1] += 1
    assert not load_editor(None, as_classifier(wrapper), editor).fitted


def test_graphs_too_large_for_one_file_keep_their_own_weights(wrapper, tiny_exports, monkeypatch):
    export = torch.onnx.export

    def as_if_large(model, inputs, path, **options):
        export(model, inputs, path, **options)
        onnx.save(onnx.load(path), path, save_as_external_data=True, all_tensors_to_one_file=False)

    monkeypatch.setattr(torch.onnx, "export", as_if_large)
    networks = [wrapper.model, copy.deepcopy(wrapper.model)]
    train(networks[1])
    runs = [ClassifierPass(network, wrapper.tokenizer) for network in networks]
    inputs = runs[0].probe([6])
    expected = [runners.ApproximateBackend(run)(inputs) for run in runs]
    monkeypatch.delattr(runners, "export")
    for run, own in zip(runs, expected, strict=True):
        assert torch.equal(runners.ApproximateBackend(run)(inputs), own)
    kinds = sorted(path.suffix for path in tiny_exports.iterdir() if path.suffix != ".lock")
    assert kinds == [".onnx", ".onnx", ".weights", ".weights"]
