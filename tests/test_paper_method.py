"""`relitc-paper` against Algorithms 1 and 2 written with no shortcuts."""

import math
from collections import Counter

import checks
import pytest
import scipy.stats
import torch
import transformers

import textattack_relitc as relitc
from textattack_relitc.core.counterfactual.paper.bisection import bisect
from textattack_relitc.core.counterfactual.paper.infilling import ORDERS, Sampling

TEXT = "we walked in and the soup was really awful"
RUNS = 200


@torch.no_grad()
def naive_fill(lm, tokenizer, words, masked, order):
    shown = " ".join("[MASK]" if i in masked else word for i, word in enumerate(words))
    ids = tokenizer(f"positive : {shown}", return_tensors="pt")["input_ids"]
    no_words = [t for p, t in tokenizer.vocab.items() if p.startswith(("##", "["))]
    while masks := (ids[0] == tokenizer.mask_token_id).nonzero()[:, 0].tolist():
        probabilities = lm(ids).logits[0].softmax(-1)
        entropy = torch.special.entr(probabilities).sum(-1)
        position = min(masks, key=entropy.__getitem__) if order == "confidence" else masks[0]
        probabilities[position, no_words] = 0
        top, tokens = probabilities[position].topk(50)
        top /= top.sum()
        top[top.cumsum(0) - top > 0.95] = 0
        ids[0, position] = tokens[top.multinomial(1)]
    return tokenizer.convert_ids_to_tokens(ids[0, 3:-1])


def naive_search(model, lm, tokenizer, ranked, order, samples):
    words = TEXT.split()
    low, high, count, best = 0.0, 0.5, 0, (None, None)
    for _ in range(4):
        fraction = (low + high) / 2
        if count == (count := math.ceil(fraction * len(words))):
            break
        drawn = [naive_fill(lm, tokenizer, words, ranked[:count], order) for _ in range(samples)]
        if flips := [d for d in drawn if checks.label_of(model, " ".join(d)) == "positive"]:
            closest = min(flips, key=lambda d: sum(map(str.__ne__, d, words)))
            high, best = fraction, (fraction, " ".join(closest))
        else:
            low = fraction
    return best


@pytest.mark.parametrize("order, samples", [("confidence", 5), ("left-to-right", 2)])
@pytest.mark.slow
def test_results_are_distributed_as_the_naive_versions(model, editor, order, samples):
    attack = relitc.RelitcBetti2023.build(model, editor=editor, order=order, samples=samples)
    ours = []
    for attack.seed in range(RUNS):
        record = attack.attack(TEXT).record
        ours.append((record.metrics.get("mask_fraction"), record.edited))
    ranked = sorted(range(len(record.words)), key=lambda i: -record.words[i]["score"])
    lm = transformers.AutoModelForMaskedLM.from_pretrained(editor)
    tokenizer = transformers.AutoTokenizer.from_pretrained(editor)
    torch.manual_seed(0)
    theirs = [naive_search(model, lm, tokenizer, ranked, order, samples) for _ in range(RUNS)]
    for part in (0, 1):
        counts = [Counter(outcome[part] for outcome in run) for run in (ours, theirs)]
        common = [key for key, count in (counts[0] + counts[1]).items() if count >= 10]
        table = [[c[key] + 1 for key in common] for c in counts]
        table = [[*row, RUNS + len(common) + 1 - sum(row)] for row in table]
        assert len(common) > part
        assert scipy.stats.chi2_contingency(table).pvalue > 0.001


@pytest.mark.parametrize(
    "needed, words, tried, found",
    [
        (1, 100, [25, 13, 7, 4], 0.03125),
        (30, 100, [25, 38, 32, 29], 0.3125),
        (60, 100, [25, 38, 44, 47], None),
        (1, 4, [1], 0.25),
    ],
)
def test_bisection(needed, words, tried, found):
    counts = []

    class Level:
        def __init__(self, fraction, count):
            counts.append(count)
            self.flips, self.best = lambda: count >= needed, lambda: fraction

    assert bisect(Level, words, 0.5, 4) == found
    assert counts == tried


def test_orders():
    masks = torch.tensor([[0.7, 0.3], [0.99, 0.01], [0.5, 0.5]]).log()
    assert {name: order(masks) for name, order in ORDERS.items()} == {
        "confidence": [1, 0, 2],
        "left-to-right": [0, 1, 2],
        "right-to-left": [2, 1, 0],
        "highest-entropy": [2, 0, 1],
    }


@pytest.mark.parametrize("top_k, top_p, drawn", [(2, 1, {0, 1}), (4, 0.85, {0, 1, 2}), (4, 0, {0})])
def test_top_k_and_top_p(top_k, top_p, drawn):
    torch.manual_seed(0)
    sampling, weights = Sampling(top_k=top_k, top_p=top_p), torch.tensor([0.4, 0.3, 0.2, 0.1])
    assert {sampling.draw(weights.log(), weights > 0) for _ in range(200)} == drawn


def test_an_untuned_editor_is_called_the_baseline(model, editor, caplog):
    relitc.RelitcBetti2023.build(model, editor=editor)
    assert "BERT baseline" in caplog.text
