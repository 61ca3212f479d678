"""The trained editor: a small sequence-to-sequence model that writes minimal edits."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers

from textattack_relitc.core.backends.compute import by_length, token_budget
from textattack_relitc.core.backends.kernels import PLAIN_SWITCH, has_bfloat16
from textattack_relitc.core.backends.scheduler import shared
from textattack_relitc.core.backends.turns import aside
from textattack_relitc.core.environment import switched_on
from textattack_relitc.core.models.on_demand import OnDemand
from textattack_relitc.core.models.pretrained import quietly
from textattack_relitc.core.models.prompts import EditPrompt
from textattack_relitc.core.models.shipped import ADAPTERS, Adapter, runs_in_8_bits
from textattack_relitc.core.text.plain import PlainText

MOST_TOKENS = 96  # of a passage; the editor has seen no longer one
_SPARE_TOKENS = 16  # by which an answer may outgrow its passage
_ACTIVATION = {"dense_act_fn": "gelu_pytorch_tanh"}  # T5's own function, in one kernel

Answer = tuple[list[int], float]  # its tokens, and their log-probability
# From prompts, a number of beams and the most tokens, to each prompt's answers, the best first.
BeamSearch = Callable[[list[list[int]], int, int], list[list[Answer]]]


class _Running(NamedTuple):
    tokenizer: Any
    search: BeamSearch


class TrainedEditor(OnDemand[_Running]):
    def __init__(self, adapter: Path = ADAPTERS / "editor") -> None:
        super().__init__()
        self.adapter = Adapter(adapter)
        self.name = f"{self.adapter.base}+{self.adapter.fingerprint}"
        self.shared_as = self.name, switched_on(PLAIN_SWITCH)

    def rewrites(self, prompts: Sequence[EditPrompt], beams: int) -> list[dict[str, float]]:
        """For each prompt, rewrites of its text with their log-probabilities, the likeliest first.

        All that a rewrite does not change keeps its characters. One may be the text itself.
        """
        return shared((id(self), beams), functools.partial(self._rewrites, beams), prompts)

    @aside()
    def _rewrites(self, beams: int, prompts: list[EditPrompt]) -> list[dict[str, float]]:
        tokenizer, search = self.loaded

        def ids(text: str) -> list[int]:
            return tokenizer(text, split_special_tokens=True, verbose=False).input_ids

        def run(rows: list[int]) -> list[list[Answer]]:
            most = max(lengths[row] for row in rows) + _SPARE_TOKENS
            return search([inputs[row] for row in rows], beams, most)

        texts = [PlainText(p.text, lambda s: tokenizer.unk_token_id not in ids(s)) for p in prompts]
        lengths = [len(ids(text.shown)) for text in texts]
        inputs = [ids(str(p._replace(text=t.shown))) for p, t in zip(prompts, texts, strict=True)]
        rows = [row for row, length in enumerate(lengths) if 1 < length <= MOST_TOKENS]
        sizes = [len(inputs[row]) for row in rows]
        answers = by_length(run, rows, sizes, token_budget(self._anchor.device) // beams)
        found: list[dict[str, float]] = [{} for _ in prompts]
        for row, own in zip(rows, answers, strict=True):
            for tokens, score in own:
                is_whole = len(tokens) < lengths[row] + _SPARE_TOKENS - 1
                if is_whole and tokenizer.unk_token_id not in tokens:
                    answer = tokenizer.decode(tokens, True, clean_up_tokenization_spaces=False)
                    found[row].setdefault(texts[row].rewritten(answer), round(score, 2))
        return found

    def load(self, device: torch.device) -> _Running:
        if runs_in_8_bits(device):
            return self._in_ctranslate2()
        # T5's activations overflow in float16.
        dtype = torch.bfloat16 if device.type == "cuda" and has_bfloat16(device) else torch.float32
        model, tokenizer = self.adapter.merged(transformers.AutoModelForSeq2SeqLM, **_ACTIVATION)
        return _Running(tokenizer, functools.partial(_generate, model.to(device, dtype), tokenizer))

    def _in_ctranslate2(self) -> _Running:
        import ctranslate2

        folder = self.adapter.built(self._convert, ctranslate2.__version__)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder / "tokenizer")
        translator = ctranslate2.Translator(
            str(folder / "model"), intra_threads=torch.get_num_threads()
        )
        return _Running(tokenizer, functools.partial(_translate, translator, tokenizer))

    def _convert(self, folder: Path) -> None:
        from ctranslate2.converters import TransformersConverter

        model, tokenizer = self.adapter.merged(transformers.AutoModelForSeq2SeqLM)

        class Merged(TransformersConverter):
            def load_model(self, *_: Any, **__: Any) -> Any:
                return model

        with quietly():  # the converter reads a setting under its old name
            Merged(self.adapter.base).convert(str(folder / "model"), quantization="int8")
        tokenizer.save_pretrained(folder / "tokenizer")


def _translate(
    translator: Any, tokenizer: Any, prompts: list[list[int]], beams: int, most: int
) -> list[list[Answer]]:
    results = translator.translate_batch(
        list(map(tokenizer.convert_ids_to_tokens, prompts)),
        beam_size=beams,
        num_hypotheses=beams,
        max_decoding_length=most,
        length_penalty=0,
        return_scores=True,
    )
    return [
        list(zip(map(tokenizer.convert_tokens_to_ids, each.hypotheses), each.scores, strict=True))
        for each in results
    ]


def _generate(
    model: Any, tokenizer: Any, prompts: list[list[int]], beams: int, most: int
) -> list[list[Answer]]:
    inputs = tokenizer.pad({"input_ids": prompts}, return_tensors="pt").to(model.device)
    output = model.generate(
        **inputs,
        num_beams=beams,
        num_return_sequences=beams,
        max_new_tokens=most,
        length_penalty=0.0,
        output_scores=True,
        return_dict_in_generate=True,
    )
    frame = (tokenizer.pad_token_id, tokenizer.eos_token_id)
    tokens = [[token for token in row if token not in frame] for row in output.sequences.tolist()]
    answers = list(zip(tokens, output.sequences_scores.tolist(), strict=True))
    return [answers[at : at + beams] for at in range(0, len(answers), beams)]
