"""A prompt to a language model, as a classifier."""

import re
from collections.abc import Sequence
from typing import Any

from textattack_relitc.classifiers.metered import Metered
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.answer_cache import key_of
from textattack_relitc.core.models.chat_server import ServerChat
from textattack_relitc.core.models.label_reading import LabelReader
from textattack_relitc.core.models.meter import Meter, Reply
from textattack_relitc.core.models.naming import NO_ANSWER, spelling
from textattack_relitc.core.text.document import ModelInput

_SLOT = re.compile(r"\{text(_pair)?\}")


class ChatClassifier(Metered):
    """A language model with a prompt, which any job takes as its model.

    A reply that is a refusal, is cut off or names none of the labels goes to the further class
    `(no answer)`, which is never a flip.

    Args:
        name: The server's name for the model or, with no server, a Hugging Face chat model to run
            here. That one is not asked to write: each label is scored as its reply.
        labels: The answers that the prompt asks for.
        prompt: The user's message, which is sent as it is with each text in place of `{text}`. A
            pair's second text goes in place of `{text_pair}`.
        server: The URL of an OpenAI-compatible server. Its key is read from `OPENAI_API_KEY`.
        concurrency: The most requests at a time.
        max_requests: The budget of one run, which stops when that is spent.
        cache: Whether answers are kept on disk, and taken from there.
        max_tokens: The room for a reply. A model that reasons is given more.

    Raises:
        InputError: The prompt has no `{text}`, the labels do not differ, or there is no such model.
    """

    def __init__(
        self,
        name: str,
        labels: Sequence[str],
        prompt: str,
        server: str | None = None,
        *,
        concurrency: int = 8,
        max_requests: int | None = None,
        cache: bool = True,
        max_tokens: int = 256,
    ) -> None:
        if not isinstance(prompt, str) or "{text}" not in prompt:
            raise InputError("The prompt needs {text}, where each text is to go.")
        names = [] if isinstance(labels, str) or labels is None else list(map(str, labels))
        if len(set(map(spelling, names)) - {""}) < max(2, len(names)):
            raise InputError(
                "A chat model needs `labels`: a list of two or more different answers."
            )
        self.model = self.__name__ = str(name)
        self.prompt, self.max_tokens, self.label_names = prompt, max_tokens, [*names, NO_ANSWER]
        self._reader = LabelReader(names, prompt)
        self.meter = Meter(self._ask, key_of(name, prompt, names, server is None))
        self._chat: Any
        if server is None:
            from textattack_relitc.core.backends.devices import current_device
            from textattack_relitc.core.models.chat import LocalChat

            self._chat = LocalChat(name).to(current_device())
        else:
            self._chat = ServerChat(name, server, retries=0, on_repeat=self.meter.spend)
        self.configure(concurrency=concurrency, max_requests=max_requests, cache=cache)

    def configure(self, **options: Any) -> None:
        """Change some of `concurrency`, `max_requests` and `cache`."""
        super().configure(**options)
        if not isinstance(self._chat, ServerChat):
            self.meter.concurrency = 1

    @property
    def takes_pairs(self) -> bool:
        return "{text_pair}" in self.prompt

    def _ask(self, text: ModelInput) -> Reply:
        fields = [text] if isinstance(text, str) else text
        if (len(fields) > 1) != self.takes_pairs:
            raise InputError("A prompt has {text_pair} if its texts come in pairs, and else not.")
        # In one pass, so that nothing in a text is taken for a slot.
        content = _SLOT.sub(lambda slot: fields[bool(slot[1])], self.prompt)
        messages = [{"role": "user", "content": content}]
        if not isinstance(self._chat, ServerChat):
            answers = [[label] for label in self.label_names[:-1]]
            for key, at in self._reader.keys.items():
                answers[at].append(key)
            return Reply([*self._chat.probabilities(messages, answers), 0.0])
        reply = self._chat.reply(messages, self.max_tokens, with_logprobs=True)
        is_cut = reply.ending == "length"
        if not reply.is_refusal and (read := self._reader.read(reply.text, is_cut)):
            return Reply([*self._reader.probabilities(*read, reply.tokens), 0.0], None, reply.usage)
        fault = "refusal" if reply.is_refusal else "cut-off" if is_cut else "outside the labels"
        return Reply([0.0] * self._reader.width + [1.0], fault, reply.usage)
