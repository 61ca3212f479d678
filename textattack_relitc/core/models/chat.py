"""An instruction model on this machine."""

import torch

from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.pretrained import load_pretrained

Messages = list[dict[str, str]]


class LocalChat(torch.nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.model, self.tokenizer = load_pretrained(name, "causal language model")
        if not self.tokenizer.chat_template:
            raise InputError(f"{name} is no instruction model: it has no chat template.")

    def answer(self, messages: Messages, most_tokens: int) -> str:
        inputs = self.tokenizer.apply_chat_template(
            [each | {"content": self._as_text(each["content"])} for each in messages],
            add_generation_prompt=True,
            enable_thinking=False,  # or a model that can reason spends all its tokens on that
            return_dict=True,
            return_tensors="pt",
        ).to(self.model.device)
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
