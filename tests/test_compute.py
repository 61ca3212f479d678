"""Speed tricks change nothing that they should not, and memory errors are survived."""

import pickle

import pytest
import tiny
import torch
import transformers

from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.backends import kernels
from textattack_relitc.core.backends.cache import BatchCache
from textattack_relitc.core.backends.compute import by_length, in_batches
from textattack_relitc.core.backends.token_selection import first_token_only, logits_at

needs_onednn = pytest.mark.skipif(
    not torch.backends.mkldnn.is_available(), reason="PyTorch lacks oneDNN"
)


@needs_onednn
@pytest.mark.parametrize(
    "kernel, error", [(kernels.onednn, 1e-5), (kernels.bfloat16, 3e-2), (kernels.int8, 6e-2)]
)
def test_kernels_give_a_linear_layers_output_and_gradient(kernel, error):
    torch.manual_seed(0)
    layer, x = torch.nn.Linear(16, 8), torch.randn(3, 5, 16, requires_grad=True)
    for _ in range(2):  # the second time with changed weights
        expected = layer(x)
        with kernels.LinearBy(kernel):
            found = layer(x)
        assert type(found.grad_fn) is not type(expected.grad_fn)
        assert torch.allclose(found, expected, atol=error)
        gradients = [torch.autograd.grad(y.sin().sum(), x)[0] for y in (found, expected)]
        assert torch.allclose(*gradients, atol=error)
        torch.nn.init.xavier_uniform_(layer.weight)


@needs_onednn
def test_integer_products_neither_overflow_nor_depend_on_the_batch():
    product = kernels.int8(torch.ones(4, 64))
    x = torch.ones(3, 64) * torch.tensor([[1e-6], [1e3], [0.0]])
    x[:, 0] = 0  # every other input is at the top of its row's range
    assert torch.allclose(product(x, None)[:, 0], x.sum(1), rtol=1e-4, atol=0)
    assert torch.equal(product(x[:1], None), product(x, None)[:1])


@pytest.mark.parametrize(
    "processor, exact, approximate",
    [
        ("AuthenticAMD avx2 avx512f avx512_bf16", kernels.onednn, kernels.bfloat16),
        ("AuthenticAMD avx2", None, kernels.int8),
        ("GenuineIntel avx2 avx512f", None, kernels.int8),
        ("arm", None, None),
    ],
)
@needs_onednn
def test_only_approximate_passes_get_a_kernel_that_loses_precision(
    monkeypatch, processor, exact, approximate
):
    monkeypatch.delenv("TEXTATTACK_RELITC_PLAIN_KERNELS", raising=False)
    monkeypatch.setattr(kernels, "_processor", lambda: frozenset(processor.split()))
    chosen = [kernels.fast_linear(torch.device("cpu"), each) for each in (False, True)]
    assert [getattr(mode, "kernel", None) for mode in chosen] == [exact, approximate]


def test_the_kernels_can_be_switched_off(monkeypatch):
    monkeypatch.setenv("TEXTATTACK_RELITC_PLAIN_KERNELS", "1")
    assert not isinstance(kernels.fast_linear(torch.device("cpu"), True), kernels.LinearBy)


def test_tight_batches_give_the_stock_wrappers_scores(wrapper):
    texts = tiny.TEXTS[:6]
    assert torch.allclose(as_classifier(wrapper).logits(texts).float(), wrapper(texts), atol=1e-4)


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta", "xlm-roberta", "albert"])
def test_logits_at_some_positions_are_the_whole_models(family):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(family, vocab_size=20, **sizes)
    network = transformers.AutoModelForMaskedLM.from_config(config).eval()
    ids = torch.randint(2, 20, (3, 7))
    attention, at = torch.ones_like(ids), ids % 3 == 0
    found = logits_at(network, ids, attention, at)
    assert torch.allclose(found, network(ids, attention).logits[at], atol=1e-5)


class MeanPooler(torch.nn.Module):
    def forward(self, hidden):
        return hidden.mean(1)


@pytest.mark.parametrize(
    "family, pooler, tokens_in_last_layer",
    [
        ("bert", None, 1),
        ("distilbert", None, 1),
        ("roberta", None, 1),
        ("xlm-roberta", None, 1),
        ("albert", None, 7),
        ("bert", MeanPooler(), 7),
    ],
)
def test_a_classifier_skips_only_tokens_that_it_never_reads(family, pooler, tokens_in_last_layer):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(family, vocab_size=20, **sizes)
    network = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    if pooler:
        network.base_model.pooler = pooler
    ids = torch.randint(2, 20, (3, 7))
    with first_token_only(network):
        found = network(ids, output_hidden_states=True)
    whole = network(ids, output_hidden_states=True)
    assert torch.allclose(found.logits, whole.logits, atol=1e-6)
    assert found.hidden_states[-1].shape[1] == tokens_in_last_layer
    assert whole.hidden_states[-1].shape[1] == 7


@needs_onednn
def test_integer_products_meet_few_sizes_and_waste_little():
    sizes = {rows: kernels._padded(rows) for rows in range(1, 1025)}
    assert len(set(sizes.values())) <= 40
    assert all(rows <= size <= max(rows + 7, rows * 9 / 8) for rows, size in sizes.items())


def test_a_cache_computes_only_new_keys_and_answers_more_than_it_holds():
    cache, batches = BatchCache(2), []

    def upper(keys):
        batches.append("".join(keys))
        return batches[-1].upper()

    assert cache.lookup("abca", upper) == list("ABCA")
    assert pickle.loads(pickle.dumps(cache)).lookup("cab", upper) == list("CAB")
    assert batches == ["abc", "a"]


def test_batches_by_length_keep_the_order():
    words = ["ccc", "a", "dddd", "bb"]
    assert by_length(lambda batch: map(str.upper, batch), words, list(map(len, words)), 4) == [
        word.upper() for word in words
    ]


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError(),
        RuntimeError("MPS backend out of memory (MPS allocated: 5"),
        RuntimeError("DefaultCPUAllocator: not enough memory: you tried to allocate 9 bytes."),
        Exception("[ONNXRuntimeError] : 1 : FAIL : Failed to allocate memory for requested buffer"),
        MemoryError(),
    ],
)
def test_a_batch_that_runs_out_of_memory_is_halved(caplog, error):
    def cramped(texts):
        if len(texts) > 4:
            raise error
        return tiny.count_words(texts)

    found = as_classifier(cramped).logits(tiny.TEXTS[:9])
    assert found.tolist() == tiny.count_words(tiny.TEXTS[:9])
    assert "ran out of memory" in caplog.text


def test_one_item_that_does_not_fit_is_an_error():
    def never(_):
        raise torch.OutOfMemoryError

    with pytest.raises(torch.OutOfMemoryError):
        in_batches(never, [1, 2], 2)
