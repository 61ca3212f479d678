"""ONNX Runtime stands in for PyTorch where it can, and says so where it cannot."""

import pickle
import weakref

import pytest
import tiny
import torch
import transformers

import textattack_relitc as relitc
from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.backends import runners
from textattack_relitc.core.backends.deberta import DebertaPass, is_deberta_v3
from textattack_relitc.core.backends.passes import ClassifierPass, MaskedPass
from textattack_relitc.core.backends.runners import ApproximateBackend, OnnxBackend, TorchBackend
from textattack_relitc.core.models import pretrained

pytestmark = pytest.mark.usefixtures("tiny_exports")


def masked(family="bert", **more):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=200, intermediate_size=48, pad_token_id=1, **sizes, **more
    )
    return MaskedPass(transformers.AutoModelForMaskedLM.from_config(config).eval())


def error(found, expected):
    return float((found - expected).norm() / expected.norm())


@pytest.mark.parametrize(
    "family, more",
    [
        ("roberta", {}),
        ("modernbert", {"local_attention": 16}),
        ("deberta-v2", {"relative_attention": True, "position_buckets": 16}),
    ],
)
def test_an_export_serves_any_length_and_no_row_depends_on_another(family, more):
    run = masked(family, **more)
    backend, inputs = ApproximateBackend(run), run.probe([40, 3, 21, 8])
    found = backend(inputs)
    assert isinstance(backend._on_cpu, OnnxBackend)
    assert error(found, TorchBackend(run)(inputs)) < 0.05
    first = backend({name: own[:1] for name, own in inputs.items()})
    assert error(first, found[: len(first)]) < 1e-3


@pytest.mark.parametrize("family", ["gpt2", "qwen2", "mistral"])
def test_decoder_classifiers_are_exported(family):
    config = masked().model.config.to_diff_dict()
    sizes = {
        key: config[key] for key in config if key.startswith(("num_", "vocab", "pad", "inter"))
    }
    config = transformers.AutoConfig.for_model(
        family, hidden_size=32, num_key_value_heads=1, **sizes
    )
    network = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    run = ClassifierPass(network, type("Tokenizer", (), {"model_input_names": []}))
    backend, inputs = ApproximateBackend(run), run.probe([40, 3, 21, 8])
    assert 1e-5 < error(backend(inputs), TorchBackend(run)(inputs)) < 0.1
    assert isinstance(backend._on_cpu, OnnxBackend)


def test_a_filled_cache_is_used_where_nothing_can_be_written(monkeypatch):
    run = masked()
    expected = ApproximateBackend(run)(run.probe([6]))
    monkeypatch.delattr(runners, "filelock")
    assert torch.equal(ApproximateBackend(run)(run.probe([6])), expected)


def test_a_model_is_exported_once_and_again_only_with_other_weights(tiny_exports, monkeypatch):
    run = masked()
    inputs, backend = run.probe([6]), ApproximateBackend(run)
    expected = backend(inputs)
    with monkeypatch.context() as patch:
        patch.delattr(runners, "export")
        assert torch.equal(pickle.loads(pickle.dumps(backend))(inputs), expected)
    torch.nn.init.normal_(run.model.cls.predictions.transform.dense.weight)
    assert error(ApproximateBackend(run)(inputs), TorchBackend(run)(inputs)) < 0.05
    assert len(list(tiny_exports.glob("*.onnx"))) == 2


def test_a_model_that_is_known_by_its_revision_has_no_weight_read(monkeypatch):
    run = masked()
    expected = ApproximateBackend(run, "abc")(run.probe([6]))
    for name in ("checksum", "stamps", "export"):
        monkeypatch.delattr(runners, name)
    assert torch.equal(ApproximateBackend(run, "abc")(run.probe([6])), expected)


def test_a_finished_attacks_model_goes_before_it_is_loaded_again(model, editor, monkeypatch):
    monkeypatch.setattr(pretrained, "_LARGE", 0)
    attack = relitc.Relitc.build(model, editor=editor)
    network = weakref.ref(attack.goal_function.classifier.network.model)
    attack.attack(tiny.TEXTS[0])
    del attack
    as_classifier(model)
    assert network() is None


def test_a_model_that_is_trained_meanwhile_goes_back_to_pytorch(caplog):
    run = masked()
    inputs, backend = run.probe([6]), ApproximateBackend(run)
    backend(inputs)
    torch.nn.init.normal_(run.model.cls.predictions.transform.dense.weight)
    assert torch.allclose(backend(inputs), TorchBackend(run)(inputs), atol=1e-5)
    assert "weights have changed" in caplog.text


def test_a_model_that_tracing_gets_wrong_stays_on_pytorch_with_one_line(tiny_exports, caplog):
    run = masked()
    run.model.cls.register_forward_hook(lambda _, __, logits: logits * float(logits.shape[1]) ** 3)
    inputs, backend = run.probe([6]), ApproximateBackend(run)
    for _ in range(2):
        assert torch.allclose(backend(inputs), TorchBackend(run)(inputs), atol=1e-2)
    assert caplog.text.count("stays on PyTorch") == 1
    assert [path.suffix for path in tiny_exports.iterdir()] in ([], [".lock"])


def test_a_damaged_export_is_made_again(tiny_exports):
    run = masked()
    inputs = run.probe([6])
    expected = ApproximateBackend(run)(inputs)
    [path] = tiny_exports.glob("*.onnx")
    path.write_bytes(path.read_bytes()[:100])
    assert torch.equal(ApproximateBackend(run)(inputs), expected)


def test_plain_kernels_mean_no_export(tiny_exports, monkeypatch):
    monkeypatch.setenv("TEXTATTACK_RELITC_PLAIN_KERNELS", "1")
    run = masked()
    assert torch.equal(ApproximateBackend(run)(run.probe([6])), TorchBackend(run)(run.probe([6])))
    assert not tiny_exports.exists()


def test_only_screening_loses_precision(model, editor, wrapper):
    classifier, texts = as_classifier(model), tiny.TEXTS[:6]
    own = wrapper(texts).double()
    assert 1e-5 < error(classifier.logits(texts, approximate=True), own) < 0.1
    assert error(classifier.logits(texts), own) < 1e-5
    [record] = relitc.explain(model, texts[0], editor=editor)
    expected = float(wrapper([record.edited]).softmax(-1).max())
    assert record.edited_probability == pytest.approx(expected, abs=1e-5)


def test_our_pass_of_deberta_gives_the_models_own_logits():
    v3 = {"share_att_key": True, "pos_att_type": "p2c|c2p", "norm_rel_ebd": "layer_norm"}
    sizes = {"position_buckets": 16, "pooler_hidden_size": 32, "initializer_range": 0.2}
    config = masked("deberta-v2", relative_attention=True, **v3, **sizes).model.config
    network = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    backend = ApproximateBackend(ours := DebertaPass(network))
    for inputs in map(ours.probe, ([5, 3], [40, 17])):
        expected = network(**inputs).logits.detach()
        assert error(TorchBackend(ours)(inputs), expected) < 1e-4
        assert error(backend(inputs), expected) < 0.1
    assert isinstance(backend._on_cpu, OnnxBackend)
    assert is_deberta_v3(config) and not is_deberta_v3(masked("deberta-v2").model.config)
