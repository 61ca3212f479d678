"""The trained editor: a small sequence-to-sequence model that writes minimal edits."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers

from textattack_relitc.core.backends.compute import by_length, token_budget
from textattack_relitc.core.backends.kernels import PLAIN_SWITCH, has_bfloat16
from textattack_relitc.core.backends.passes import Pass
from textattack_relitc.core.backends.scheduler import shared
from textattack_relitc.core.backends.t5 import PromptPass, TreePass
from textattack_relitc.core.backends.turns import aside
from textattack_relitc.core.environment import switched_on
from textattack_relitc.core.models.beams import Answer, BeamSearch
from textattack_relitc.core.models.decoding import Decoder
from textattack_relitc.core.models.on_demand import OnDemand
from textattack_relitc.core.models.prompts import EditPrompt
from textattack_relitc.core.models.shipped import ADAPTERS, Adapter, runs_in_8_bits
from textattack_relitc.core.text.plain import PlainText

MOST_TOKENS = 96  # of a passage; the editor has seen no longer one
_SPARE_TOKENS = 16  # by which an answer may outgrow its passage
_ACTIVATION = {"dense_act_fn": "gelu_pytorch_tanh"}  # T5's own function, in one kernel


class _Running(NamedTuple):
    tokenizer: Any
    decoder: Decoder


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
        tokenizer, decoder = self.loaded

        def ids(text: str) -> list[int]:
            return tokenizer(text, split_special_tokens=True, verbose=False).input_ids

        def run(rows: list[int]) -> list[list[Answer]]:
            frame = tokenizer.pad_token_id, tokenizer.eos_token_id
            searches = [
                BeamSearch(copies[row], *frame, beams, len(copies[row]) + _SPARE_TOKENS)
                for row in rows
            ]
            decoder.finish([inputs[row] for row in rows], searches)
            return [search.answers() for search in searches]

        texts = [PlainText(p.text, lambda s: tokenizer.unk_token_id not in ids(s)) for p in prompts]
        copies = [ids(text.shown) for text in texts]
        inputs = [ids(str(p._replace(text=t.shown))) for p, t in zip(prompts, texts, strict=True)]
        rows = [row for row, copy in enumerate(copies) if 1 < len(copy) <= MOST_TOKENS]
        sizes = [len(inputs[row]) for row in rows]
        answers = by_length(run, rows, sizes, token_budget(self._anchor.device) // beams)
        found: list[dict[str, float]] = [{} for _ in prompts]
        for row, own in zip(rows, answers, strict=True):
            for tokens, score in own:
                if tokenizer.unk_token_id not in tokens:
                    answer = tokenizer.decode(tokens, True, clean_up_tokenization_spaces=False)
                    found[row].setdefault(texts[row].rewritten(answer), round(score, 2))
        return found

    def load(self, device: torch.device) -> _Running:
        if runs_in_8_bits(device):
            tokenizer, (prompt, tree) = self.adapter.exported(self._passes)
            return _Running(tokenizer, Decoder(prompt.outputs, tree.outputs, device))
        # T5's activations overflow in float16.
        dtype = torch.bfloat16 if device.type == "cuda" and has_bfloat16(device) else torch.float32
        tokenizer, passes = self._passes()
        return _Running(tokenizer, Decoder.of(passes[0].model.to(device, dtype)))

    def _passes(self) -> tuple[Any, list[Pass]]:
        model, tokenizer = self.adapter.merged(transformers.AutoModelForSeq2SeqLM, **_ACTIVATION)
        return tokenizer, [PromptPass(model), TreePass(model)]
