"""A transformer classifier as a differentiable function of its word embeddings."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from textattack_relitc.core.backends.compute import by_length, evaluating, padded, token_budget
from textattack_relitc.core.backends.token_selection import first_token_only
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.pretrained import input_device
from textattack_relitc.core.text.document import Document, ModelInput, overlapping


@dataclass(frozen=True)
class Encoded:
    ids: list[int]
    baseline: list[int]  # padding in place of all but the special tokens
    types: list[int]
    words: list[list[int]]  # for each word of the document, the positions of its tokens


class Network:
    """`takes_batches` says whether texts may be padded to one length."""

    def __init__(self, model: Any, tokenizer: Any, max_tokens: int, takes_batches: bool) -> None:
        self.model, self.tokenizer = model, tokenizer
        self.max_tokens, self.takes_batches = max_tokens, takes_batches
        known = (tokenizer.pad_token_id, tokenizer.eos_token_id, tokenizer.unk_token_id, 0)
        self.padding = next(token for token in known if token is not None)

    @property
    def device(self) -> torch.device:
        return input_device(self.model)

    def check(self) -> None:
        """Take one gradient. Raises whatever a model raises that does not allow it."""
        encoded = self.encode(Document.of("it is a text of a few words"))
        with evaluating(self.model), torch.enable_grad():
            embeddings = self.embed([encoded.ids]).requires_grad_()
            torch.autograd.grad(self.scores(embeddings, *self.context([encoded])).sum(), embeddings)

    def logits(self, inputs: Sequence[ModelInput]) -> torch.Tensor:
        """The function that gradients are taken of, at these texts."""
        rows = [
            self.encode(Document((text,) if isinstance(text, str) else text)) for text in inputs
        ]

        def run(batch: list[Encoded]) -> torch.Tensor:
            return self.scores(self.embed([row.ids for row in batch]), *self.context(batch)).cpu()

        budget = token_budget(self.device) if self.takes_batches else 1
        with evaluating(self.model), torch.no_grad():
            return torch.stack(
                by_length(run, rows, [len(row.ids) for row in rows], budget)
            ).double()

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
        """In single precision whatever the model's, since Captum adds noise and steps in that."""
        with torch.no_grad():
            found = self.model.get_input_embeddings()(padded(rows, self.padding, self.device))
        return found.to(self.device, torch.float32)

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
        thread, swapped = threading.get_ident(), []

        def swap(_: Any, arguments: tuple[torch.Tensor], output: torch.Tensor) -> torch.Tensor:
            if threading.get_ident() != thread:  # the user's program, using its model meanwhile
                return output
            seen, ours = arguments[0].to(ids.device), embeddings.to(output)
            if (placed := _in_place_of(output, seen, ours, ids, mask)) is not None:
                swapped.append(True)
                return placed
            if self.model.config.is_encoder_decoder and torch.equal(seen[:, 1:], ids[:, :-1]):
                return torch.cat([output[:, :1], ours[:, :-1]], dim=1)
            return output  # GPT-2 looks its token types up in the same table

        table = self.model.get_input_embeddings()
        hooks = [
            module.register_forward_hook(swap)
            for module in self.model.modules()
            if module is table
            or (isinstance(module, torch.nn.Embedding) and module.weight is table.weight)
        ]
        offered = {"attention_mask": mask, "token_type_ids": types}
        extra = {k: v for k, v in offered.items() if k in self.tokenizer.model_input_names}
        try:
            with first_token_only(self.model):
                logits = self.model(input_ids=ids, **extra).logits
        finally:
            for hook in hooks:
                hook.remove()
        if not swapped:
            raise InputError(
                f"{type(self.model).__name__} rearranges its tokens in a way that gradients cannot "
                "follow."
            )
        return logits.to(self.device, torch.float32)


def _in_place_of(
    output: torch.Tensor,
    seen: torch.Tensor,
    embeddings: torch.Tensor,
    ids: torch.Tensor,
    mask: torch.Tensor,
) -> torch.Tensor | None:
    """`output`, the embeddings of `seen`, with `embeddings` where `ids` stand in it, if they do."""
    if torch.equal(seen, ids):
        return embeddings
    if seen.ndim == 1:  # ModernBERT can take the padding out
        return embeddings[mask.bool()] if torch.equal(seen, ids[mask.bool()]) else None
    if torch.equal(seen, ids.T):  # XLNet puts the tokens first
        return embeddings.transpose(0, 1)
    length = ids.shape[1]
    if torch.equal(seen[:, :length], ids):  # Longformer and BigBird pad to whole blocks
        return torch.cat([embeddings, output[:, length:]], dim=1)
    if torch.equal(seen[:, -length:], ids):
        return torch.cat([output[:, :-length], embeddings], dim=1)
    return None
