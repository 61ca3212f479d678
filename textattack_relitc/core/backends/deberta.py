"""A DeBERTa-v3 classifier, such as the critic, with the same logits for much less work.

In each layer transformers projects 512 relative positions and copies them for every row, which
takes longer than a sentence does. It also takes every token through the last layer.
"""

from typing import Any

import torch

from textattack_relitc.core.backends.attention import by_head, hidden, joined
from textattack_relitc.core.backends.passes import Pass


def is_deberta_v3(config: Any) -> bool:
    """It has the model type of v2, and these settings."""
    return (
        config.model_type == "deberta-v2"
        and getattr(config, "share_att_key", False)
        and getattr(config, "position_buckets", 0) > 0
        and sorted(config.pos_att_type or ()) == ["c2p", "p2c"]
        and not getattr(config, "conv_kernel_size", 0)
    )


class DebertaPass(Pass):
    def forward(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor, token_type_ids: Any = None
    ) -> torch.Tensor:
        encoder = self.model.deberta.encoder
        x = self.model.deberta.embeddings(input_ids, token_type_ids)
        table, tokens = encoder.get_rel_embedding(), input_ids.shape[1]
        middle = self.model.config.position_buckets
        # While a pass is traced its length is a tensor, and has to stay one.
        reach = tokens.clamp_max(middle) if torch.is_tensor(tokens) else min(tokens, middle)
        near = slice(middle - reach, middle + reach)
        places = (encoder.get_rel_pos(x).clamp(-middle, middle - 1) + reach)[:, None]
        padding = hidden(attention_mask)[:, None, None]
        for layer in encoder.layer:
            own, heads = layer.attention.self, layer.attention.self.num_attention_heads
            keys, values = (by_head(each(x), heads) for each in (own.key_proj, own.value_proj))
            if layer is encoder.layer[-1]:  # the head reads only the first token
                x, places = x[:, :1], places[:, :, :1]
            queries = by_head(own.query_proj(x), heads)
            at = places.expand(x.shape[0], heads, -1, -1)
            to_place = queries @ _positions(own.key_proj, table, near, heads).transpose(2, 3)
            from_place = _positions(own.query_proj, table, near, heads) @ keys.transpose(2, 3)
            scores = queries @ keys.transpose(2, 3) + to_place.gather(3, at)
            scores = (scores + from_place.gather(2, at)) / (3 * own.attention_head_size) ** 0.5
            x = layer.attention.output(joined((scores + padding).softmax(-1) @ values), x)
            x = layer.output(layer.intermediate(x), x)
        return self.model.classifier(self.model.pooler(x))


def _positions(project: Any, table: torch.Tensor, near: slice, heads: int) -> torch.Tensor:
    """An exported graph holds all of them ready, since they do not depend on the text."""
    if torch.jit.is_tracing():
        return by_head((table @ project.weight.t() + project.bias)[None], heads)[:, :, near]
    return by_head(project(table[None, near]), heads)
