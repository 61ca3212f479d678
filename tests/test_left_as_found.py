"""A run leaves the user's model, thread and device as they were, on any machine."""

import contextlib
import copy

import pytest
import textattack
import tiny
import torch
import transformers
from textattack.models.wrappers import HuggingFaceModelWrapper
from transformers.models.modernbert import modeling_modernbert

import textattack_relitc as relitc
from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.backends import runners
from textattack_relitc.core.backends.compute import evaluating
from textattack_relitc.core.backends.passes import ClassifierPass
from textattack_relitc.core.backends.scheduler import interleave, shared
from textattack_relitc.core.backends.seeds import seeded
from textattack_relitc.core.backends.token_selection import logits_at
from textattack_relitc.core.models.pretrained import load_pretrained

TEXT = "the food was awful"
AUDIT = {"attack": "deletion", "min_similarity": 0}


def test_big_bird_keeps_its_sparse_attention():
    network, tokenizer = tiny.untrained("big_bird", block_size=2, num_random_blocks=1)
    long = " ".join(tiny.TEXTS[:6])
    expected = copy.deepcopy(network)(**tokenizer(long, return_tensors="pt")).logits
    modules = list(network.modules())
    given = HuggingFaceModelWrapper(network, tokenizer)
    records = relitc.audit(given, [TEXT, long], explainer="saliency", query_budget=3, **AUDIT)
    assert records[1].probability == pytest.approx(expected.softmax(1).max().item(), abs=1e-5)
    assert list(network.modules()) == modules and network.bert.attention_type == "block_sparse"


@pytest.mark.parametrize(
    "mode", [torch.inference_mode, lambda: torch.autocast("cpu"), lambda: torch.device("meta")]
)
def test_a_rows_mode_reaches_neither_other_rows_nor_the_caller(mode):
    def state():
        modes = torch.is_inference_mode_enabled(), torch.is_autocast_enabled("cpu")
        return (*modes, torch.is_grad_enabled(), torch.zeros(1).device.type)

    def job(number):
        before = state()
        with mode():
            own = state()
            for _ in range(number + 1):
                shared("echo", list, [number])
            assert state() == own != before
        return before, state()

    plain = state()
    assert [result for result, _ in interleave(job, range(4), 3)] == [(plain, plain)] * 4
    assert state() == plain


@pytest.mark.parametrize("job", ["explain", "audit", "shortcuts", "replay", "score", "compare"])
@pytest.mark.parametrize("fails", [False, True])
def test_textattacks_device_is_put_back(job, fails, editor, monkeypatch):
    records = relitc.explain(tiny.count_words, "a great film", editor=editor)
    monkeypatch.setattr(textattack.shared.utils, "device", torch.device("meta"))
    seen = []

    def model(texts):
        seen.append(textattack.shared.utils.device.type)
        return "no answer" if fails else tiny.count_words(texts)

    quick = {"explainers": "occlusion", "attacks": "deletion", "quick": True, "min_similarity": 0}
    arguments, options = {
        "explain": ((model, TEXT), {"editor": editor}),
        "audit": ((model, TEXT), AUDIT | {"explainer": "occlusion"}),
        "shortcuts": ((model, [f"he said {t}" for t in tiny.TEXTS[:30]]), {"max_terms": 0}),
        "replay": ((model, records), {}),
        "score": ((records,), {"model": model, "metrics": ["flip_rate"]}),
        "compare": ((model, tiny.TEXTS[:2]), quick),
    }[job]
    with pytest.raises(relitc.InputError) if fails else contextlib.nullcontext():
        getattr(relitc, job)(*arguments, device="cpu", **options)
    assert (seen[0], textattack.shared.utils.device.type) == ("cpu", "meta")


def test_every_gpu_is_seeded_and_gets_its_state_back(monkeypatch):
    states = {"cuda": "own", "mps": "own"}
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    for kind, each in (("cuda", "_all"), ("mps", "")):
        library = getattr(torch, kind)
        monkeypatch.setattr(library, f"get_rng_state{each}", lambda kind=kind: states[kind])
        for name in ("set_rng_state", "manual_seed"):
            monkeypatch.setattr(library, name + each, lambda x, kind=kind: states.update({kind: x}))
    with seeded(1):
        assert states["cuda"] == states["mps"] == torch.initial_seed()
    assert states == {"cuda": "own", "mps": "own"}


def test_a_pass_that_overflows_in_half_precision_is_run_in_full(wrapper, monkeypatch):
    monkeypatch.setattr(runners, "half_precision", lambda _: torch.autocast("cpu", torch.float16))
    wrapper.model.classifier.weight.data *= 1e6
    run = ClassifierPass(wrapper.model, wrapper.tokenizer)
    found = runners.TorchBackend(run, approximate=True)(run.probe([5]))
    assert torch.allclose(found, runners.TorchBackend(run)(run.probe([5])))


@pytest.fixture
def modern_bert(tmp_path):
    network, tokenizer = tiny.untrained("modernbert", intermediate_size=48)
    network = transformers.AutoModelForMaskedLM.from_config(network.config).eval()
    for part in (network, tokenizer):
        part.save_pretrained(tmp_path / "modern")
    return network, tmp_path / "modern"


def test_modern_bert_is_loaded_to_run_anywhere(modern_bert, monkeypatch):
    stock = modeling_modernbert.ModernBertPreTrainedModel
    choose = stock._check_and_adjust_attn_implementation

    def as_with_flash_attn(self, attn_implementation, is_init_check=False):
        if attn_implementation in (None, "flash_attention_2"):
            return "flash_attention_2"
        return choose(self, attn_implementation, is_init_check)

    monkeypatch.setattr(stock, "_check_and_adjust_attn_implementation", as_with_flash_attn)
    monkeypatch.setattr(
        modeling_modernbert, "ModernBertUnpaddedRotaryEmbedding", lambda **_: torch.nn.Identity()
    )
    config = load_pretrained(modern_bert[1], "masked language model")[0].config
    assert (config._attn_implementation, config.reference_compile) == ("sdpa", False)


def test_unpadded_states_are_not_cut_down(modern_bert, monkeypatch):
    network, ids = modern_bert[0], torch.tensor([[5, 6, 7], [8, 9, 0]])
    for layer in network.model.layers:  # flash-attn's own kernels need a GPU
        monkeypatch.setattr(layer, "forward", lambda hidden, **_: (hidden,))
    expected = network(ids, ids > 0).logits[ids % 3 == 2]
    network.config._attn_implementation_internal = "flash_attention_2"
    assert torch.allclose(logits_at(network, ids, ids > 0, ids % 3 == 2), expected, atol=1e-5)


def test_a_users_modern_bert_compiles_nothing_and_keeps_its_setting():
    network, tokenizer = tiny.untrained("modernbert", intermediate_size=48)
    network.config.reference_compile = True
    with evaluating(network):
        assert network.config.reference_compile is False
    as_classifier(HuggingFaceModelWrapper(network, tokenizer)).logits([TEXT])
    assert network.config.reference_compile is True
