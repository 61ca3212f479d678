"""The editor's search, on toy models whose best answers are known, and its passes of T5."""

import itertools
import math

import pytest
import torch
import transformers

from textattack_relitc.core.backends.onnx_export import export
from textattack_relitc.core.backends.runners import OnnxBackend
from textattack_relitc.core.backends.t5 import PromptPass, TreePass
from textattack_relitc.core.models import beams
from textattack_relitc.core.models.beams import BeamSearch, Reading
from textattack_relitc.core.models.decoding import Decoder

START, END = 0, 1
TEXT = [*range(10, 30), END]


def run(model, text=TEXT, width=4, most=40):
    """The answers, and how many nodes each pass read."""
    search, passes = BeamSearch(text, START, END, width, most), []
    while search.due:
        passes.append(len(search.due))
        chances = [sorted(model(n.tokens[1:]).items(), key=lambda c: -c[1]) for n in search.due]
        search.learn([Reading([(t, math.log(p)) for t, p in own], None) for own in chances])
    return search.answers(), passes


def with_choices(choices, text=TEXT):
    """Copies the text, but at the positions of `choices`, which are functions of the answer."""

    def model(tokens):
        at = len(tokens)
        return choices[at](tokens) if at in choices else {text[at]: 1.0}

    return model


def test_a_copied_stretch_is_read_once_for_all_answers():
    first, second = {50: 0.6, 51: 0.3, 13: 0.1}, {60: 0.55, 61: 0.45}
    answers, passes = run(with_choices({3: lambda _: first, 12: lambda _: second}))
    pairs = sorted(itertools.product(first, second), key=lambda p: -first[p[0]] * second[p[1]])
    for (tokens, score), (a, b) in zip(answers, pairs[:4], strict=True):
        assert tokens == [*TEXT[:3], a, *TEXT[4:12], b, *TEXT[13:-1]]
        assert score == pytest.approx(math.log(first[a] * second[b]))
    assert len(passes) <= 6 and sum(passes) < 2 * len(TEXT)  # a plain search reads 64 in 21


def test_a_later_choice_sees_the_answers_own_earlier_one():
    def second(tokens):
        return {tokens[3] + 20: 0.8, 99: 0.2}

    answers, _ = run(with_choices({3: lambda _: {50: 0.5, 51: 0.4, 13: 0.1}, 12: second}), width=2)
    assert [(tokens[3], tokens[12]) for tokens, _ in answers] == [(50, 70), (51, 71)]


def test_words_that_stand_twice_are_two_places():
    text = [10, 11, 12, 13, 14, 11, 12, 15, END]
    answers, _ = run(with_choices({0: lambda _: {50: 0.6, 51: 0.4}}, text), text)
    assert [tokens for tokens, _ in answers] == [[50, *text[1:-1]], [51, *text[1:-1]]]


def test_an_answer_that_never_ends_is_none():
    answers, passes = run(lambda tokens: {10 + len(tokens) % 2: 1.0}, most=25)
    assert answers == [] and sum(passes) < 50


@pytest.fixture(scope="module")
def t5():
    torch.manual_seed(0)
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 3}
    config = transformers.T5Config(
        vocab_size=40, feed_forward_proj="gated-gelu", tie_word_embeddings=False, **sizes
    )
    model = transformers.T5ForConditionalGeneration(config).eval().requires_grad_(False)
    model.config.decoder_start_token_id = START
    model.lm_head.weight.mul_(0.2)  # so that answers of many lengths end
    return model


PROMPTS = [[5, 6, 7, 8, 9, 10, 11, END], [12, 13, END], [14, 15, 16, 17, END]]


def decoded(decoder, prompts):
    searches = [BeamSearch(prompt[1:], START, END, 30, 6) for prompt in prompts]
    decoder.finish(prompts, searches)
    return [search.answers() for search in searches]


def score_of(t5, prompt, tokens):
    labels = torch.tensor([[*tokens, END]])
    return -float(t5(input_ids=torch.tensor([prompt]), labels=labels).loss) * labels.shape[1]


@pytest.mark.parametrize("in_8_bits, rounding", [(False, 1e-3), (True, 0.5)])
def test_answers_have_the_models_own_scores(t5, tmp_path, monkeypatch, in_8_bits, rounding):
    monkeypatch.setattr(beams, "_SURE", 0.0)  # what is taken over is not exact
    decoder = Decoder.of(t5)
    if in_8_bits:
        paths = [tmp_path / "prompt.onnx", tmp_path / "tree.onnx"]
        for kind, path in zip((PromptPass, TreePass), paths, strict=True):
            export(kind(t5), path)
        decoder = Decoder(*(OnnxBackend(t5.shared, path).outputs for path in paths), t5.device)
    for prompt, answers in zip(PROMPTS, decoded(decoder, PROMPTS), strict=True):
        assert len(answers) == 30 and max(len(tokens) for tokens, _ in answers) >= 2
        for tokens, score in answers:
            assert score == pytest.approx(score_of(t5, prompt, tokens), abs=rounding)


def test_a_prompt_has_the_same_answers_beside_others(t5):
    for prompt, answers in zip(PROMPTS, decoded(Decoder.of(t5), PROMPTS), strict=True):
        [alone] = decoded(Decoder.of(t5), [prompt])
        assert [tokens for tokens, _ in alone] == [tokens for tokens, _ in answers]


def test_half_precision_runs(t5):
    halved = type(t5)(t5.config).eval()
    halved.load_state_dict(t5.state_dict())
    [[(tokens, score), *_]] = decoded(Decoder.of(halved.bfloat16()), PROMPTS[:1])
    assert score == pytest.approx(score_of(t5, PROMPTS[0], tokens), abs=0.3)
