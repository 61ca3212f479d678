"""A chat model on this machine."""

from typing import Any

import torch

from textattack_relitc.core.backends.compute import padded
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.pretrained import load_pretrained

Messages = list[dict[str, str]]


class LocalChat(torch.nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.model, self.tokenizer = load_pretrained(name, "causal language model")
        if not self.tokenizer.chat_template:
            raise InputError(f"{name} is no instruction model: it has no chat template.")

    def _inputs(self, messages: Messages) -> Any:
        return self.tokenizer.apply_chat_template(
            [each | {"content": self._as_text(each["content"])} for each in messages],
            add_generation_prompt=True,
            enable_thinking=False,  # or a model that can reason spends all its tokens on that
            return_dict=True,
            return_tensors="pt",
        ).to(self.model.device)

    @torch.no_grad()
    def probabilities(self, messages: Messages, answers: list[list[str]]) -> list[float]:
        """For each list of `answers`, how likely the reply is to be one of them, among these.

        An answer counts as it is written and with a capital. Only one that another goes on from,
        as "spam" does from "spa", has to end the reply.
        """
        forms = [
            list(dict.fromkeys(f for a in own for f in (a, a[:1].upper() + a[1:])))
            for own in answers
        ]
        rows = self.tokenizer(sum(forms, []), add_special_tokens=False).input_ids
        rows = [
            row + [self.tokenizer.eos_token_id] * any(row == own[: len(row)] != own for own in rows)
            for row in rows
        ]
        prompt = self.model(**self._inputs(messages), use_cache=True, logits_to_keep=1)
        ids = padded(rows, self.tokenizer.eos_token_id, self.model.device)
        logits = prompt.logits[:, -1:].expand(len(rows), 1, -1)
        if ids.shape[1] > 1:
            prompt.past_key_values.batch_repeat_interleave(len(rows))
            later = self.model(ids[:, :-1], past_key_values=prompt.past_key_values).logits
            logits = torch.cat([logits, later], dim=1)
        each = logits.float().log_softmax(-1).gather(2, ids[..., None])[..., 0]
        sums = torch.stack([own[: len(row)].sum() for own, row in zip(each, rows, strict=True)])
        totals = [own.logsumexp(0) for own in sums.split(list(map(len, forms)))]
        return torch.stack(totals).softmax(0).tolist()

    def answer(self, messages: Messages, most_tokens: int) -> str:
        inputs = self._inputs(messages)
        output = self.model.generate(
            **inputs,
            max_new_tokens=most_tokens,
            do_sample=False,
            pad_token_id=self.tokenizer.eos_token_id,
        )
        return self.tokenizer.decode(output[0, inputs.input_ids.shape[1] :], True)

    def _as_text(self, content: str) -> str:
        """A special token in a user's text is broken up, or it would end the message."""
        for token in self.tokenizer.added_tokens_decoder.values():
            if token.special:
                content = content.replace(token.content, f"{token.content[0]} {token.content[1:]}")
        return content
