"""A transformer classifier as a differentiable function of its word embeddings."""

from dataclasses import dataclass
from typing import Any

import torch

from textattack_relitc.core.backends.compute import padded
from textattack_relitc.core.backends.narrowing import first_token_only
from textattack_relitc.core.models.pretrained import max_tokens, takes_batches
from textattack_relitc.core.text.document import Document, overlapping


@dataclass(frozen=True)
class Encoded:
    ids: list[int]
    baseline: list[int]  # padding in place of all but the special tokens
    types: list[int]
    words: list[list[int]]  # for each word of the document, the positions of its tokens


class Network:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model = model
        self.tokenizer = tokenizer
        self.max_tokens = max_tokens(model, tokenizer)
        self.takes_batches = takes_batches(model, tokenizer)
        known = (tokenizer.pad_token_id, tokenizer.eos_token_id, tokenizer.unk_token_id, 0)
        self.padding = next(token for token in known if token is not None)

    @property
    def device(self) -> torch.device:
        return self.model.get_input_embeddings().weight.device

    def encode(self, document: Document) -> Encoded:
        tokens = self.tokenizer(
            *document.fields,
            truncation=True,
            max_length=self.max_tokens,
            return_offsets_mapping=True,
        )
        ids, fields = tokens["input_ids"], tokens.sequence_ids()
        words: list[list[int]] = [[] for _ in document.words]
        for position, (start, end) in enumerate(tokens["offset_mapping"]):
            if fields[position] is not None:
                offset = document.starts[fields[position]]
                for word in overlapping(document.words, (offset + start, offset + end)):
                    words[word].append(position)
        baseline = [
            t if field is None else self.padding for t, field in zip(ids, fields, strict=True)
        ]
        return Encoded(ids, baseline, tokens.get("token_type_ids", [0] * len(ids)), words)

    def embed(self, rows: list[list[int]]) -> torch.Tensor:
        with torch.no_grad():
            return self.model.get_input_embeddings()(padded(rows, self.padding, self.device))

    def context(self, batch: list[Encoded]) -> tuple[torch.Tensor, ...]:
        """The arguments of `scores` after the embeddings."""
        return (
            padded([row.ids for row in batch], self.padding, self.device),
            padded([[1] * len(row.ids) for row in batch], 0, self.device),
            padded([row.types for row in batch], 0, self.device),
        )

    def scores(
        self, embeddings: torch.Tensor, ids: torch.Tensor, mask: torch.Tensor, types: torch.Tensor
    ) -> torch.Tensor:
        """The model's (rows, outputs) logits for `ids`, were their embeddings `embeddings`.

        The real ids go in and a hook swaps their embeddings, because RoBERTa derives positions
        from the ids, and decoders the token to pool.
        """

        def swap(_: Any, arguments: tuple[torch.Tensor], output: torch.Tensor) -> torch.Tensor:
            seen = arguments[0]
            if torch.equal(seen, ids):
                return embeddings
            if self.model.config.is_encoder_decoder and torch.equal(seen[:, 1:], ids[:, :-1]):
                return torch.cat([output[:, :1], embeddings[:, :-1]], dim=1)
            return output  # GPT-2 looks its token types up in the same table

        table = self.model.get_input_embeddings().weight
        hooks = [
            module.register_forward_hook(swap)
            for module in self.model.modules()
            if isinstance(module, torch.nn.Embedding) and module.weight is table
        ]
        extra = (
            {"token_type_ids": types}
            if "token_type_ids" in self.tokenizer.model_input_names
            else {}
        )
        try:
            with first_token_only(self.model):
                return self.model(input_ids=ids, attention_mask=mask, **extra).logits.float()
        finally:
            for hook in hooks:
                hook.remove()
