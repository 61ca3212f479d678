"""Instruction models, on this machine or behind an OpenAI-compatible server."""

import os
from typing import Any

import torch

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, RunError, first_line
from textattack_relitc.core.models.pretrained import load_pretrained

Messages = list[dict[str, str]]
_TIMEOUT_SECONDS = 120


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


class ServerChat:
    def __init__(self, name: str, url: str) -> None:
        if not isinstance(url, str) or not url.startswith(("http://", "https://")):
            raise InputError(f"The server must be a URL such as http://localhost:8000/v1: {url!r}")
        self.name, self.url = name, url
        try:
            self.answer([{"role": "user", "content": "Say yes."}], 1)
        except RunError as error:
            raise InputError(str(error)) from error
        log.info("Texts are sent to the instruction model %s on the server that you named.", name)

    def answer(self, messages: Any, most_tokens: int) -> str:
        try:
            import openai
        except ImportError as error:
            raise InputError(
                'A server needs its client. In the project\'s folder: pip install ".[openai]"'
            ) from error
        # A client for each call, since one cannot be pickled for a worker.
        key = os.environ.get("OPENAI_API_KEY", "none")
        try:
            with openai.OpenAI(base_url=self.url, api_key=key, timeout=_TIMEOUT_SECONDS) as client:
                # Streamed, which is the only way in which some servers answer.
                chunks = client.chat.completions.create(
                    model=self.name,
                    messages=messages,
                    max_tokens=most_tokens,
                    temperature=0,
                    stream=True,
                )
                return "".join(c.delta.content or "" for chunk in chunks for c in chunk.choices)
        except openai.OpenAIError as error:
            raise RunError(
                f"The server at {self.url} gave no answer for {self.name}: {first_line(error)}"
            ) from error
