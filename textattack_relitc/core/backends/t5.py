"""T5 as two passes. The second reads a tree of tokens, so answers share what they have in common.

transformers' own decoder keeps a copy of the prompt and of the past for every beam, and reads one
token of each at a time.
"""

from typing import Any

import torch

from textattack_relitc.core.backends.attention import by_head, hidden, joined
from textattack_relitc.core.backends.passes import Inputs, Pass


def _attended(layer: Any, x: torch.Tensor, keys: Any, values: Any, bias: Any) -> torch.Tensor:
    """T5 does not scale its scores."""
    scores = by_head(layer.q(x), layer.n_heads) @ keys.transpose(2, 3)
    return layer.o(joined((scores + bias).softmax(-1) @ values))


def _keys_and_values(layer: Any, x: torch.Tensor) -> list[torch.Tensor]:
    return [by_head(project(x), layer.n_heads) for project in (layer.k, layer.v)]


class PromptPass(Pass):
    """Gives each decoder layer's keys and values of the prompts."""

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> tuple[torch.Tensor]:
        """(2 * layers, rows, heads, tokens, width)"""
        stack = self.model.encoder
        x = self.model.get_input_embeddings()(input_ids)
        bias = stack.block[0].layer[0].SelfAttention.compute_bias(x.shape[1], x.shape[1])
        bias = bias + hidden(attention_mask, x.dtype)[:, None, None]
        for own, dense in (block.layer for block in stack.block):
            y = own.layer_norm(x)
            keys, values = _keys_and_values(own.SelfAttention, y)
            x = dense(x + _attended(own.SelfAttention, y, keys, values, bias))
        x = stack.final_layer_norm(x)
        layers = [block.layer[1].EncDecAttention for block in self.model.decoder.block]
        return (torch.stack([each for layer in layers for each in _keys_and_values(layer, x)]),)


class TreePass(Pass):
    """Reads new tokens of the answers, each of which sees the prompt and its own forebears."""

    free_axes = {"distances": (0, 1, 2), "past": (1, 3), "prompt": (1, 3), "attention_mask": (0, 1)}

    def probe(self, lengths: list[int]) -> Inputs:
        own = super().probe(lengths)
        [prompt] = PromptPass(self.model)(**own)
        return {
            "input_ids": own["input_ids"][:, :3],
            "distances": torch.ones(len(lengths), 3, 3 + max(lengths), dtype=torch.long),
            "past": prompt.clone(),
            "prompt": prompt,
            "attention_mask": own["attention_mask"],
        }

    def forward(
        self,
        input_ids: torch.Tensor,
        distances: torch.Tensor,
        past: torch.Tensor,
        prompt: torch.Tensor,
        attention_mask: torch.Tensor,
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The (rows, new, vocabulary) log-probabilities, and the new tokens' part of a `past`.

        `past` holds keys and values, like `prompt`. `distances` is (rows, new, past + new): how
        far back each token stands, or -1 if it is in another branch.
        """
        stack = self.model.decoder
        x = self.model.get_input_embeddings()(input_ids)
        first = stack.block[0].layer[0].SelfAttention
        buckets = first._relative_position_bucket(
            -distances,
            False,
            first.relative_attention_num_buckets,
            first.relative_attention_max_distance,
        )
        bias = first.relative_attention_bias(buckets).permute(0, 3, 1, 2)
        bias = bias + hidden(distances >= 0, x.dtype)[:, None]
        padding, new = hidden(attention_mask, x.dtype)[:, None, None], []
        for at, (own, cross, dense) in enumerate(block.layer for block in stack.block):
            y = own.layer_norm(x)
            new += _keys_and_values(own.SelfAttention, y)
            keys, values = (torch.cat([past[i], new[i]], 2) for i in (2 * at, 2 * at + 1))
            x = x + _attended(own.SelfAttention, y, keys, values, bias)
            y, keys, values = cross.layer_norm(x), prompt[2 * at], prompt[2 * at + 1]
            x = dense(x + _attended(cross.EncDecAttention, y, keys, values, padding))
        logits = self.model.lm_head(stack.final_layer_norm(x))
        return logits.float().log_softmax(-1), torch.stack(new)
