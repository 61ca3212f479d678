"""A chat model behind an OpenAI-compatible server."""

import json
import logging
import os
import re
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from textattack_relitc.core.backends.rate_limits import status_of
from textattack_relitc.core.errors import InputError, RunError, first_line
from textattack_relitc.core.redaction import HIDDEN, redact_entry

_TIMEOUT_SECONDS = 120
_TOKENS_TO_REASON = 4096
_MOST_LOGPROBS, _FEW_LOGPROBS = 20, 5  # as the API allows, and as some servers do
_REASONING = re.compile(r"(?s)<think>.*?(</think>|$)|^.*?</think>")
_FILTERED = re.compile(r"content_filter|content_policy|content management policy")


class NoAnswer(RunError):
    """The server gave no text. It `is_busy` if only its rate limit stood in the way."""

    is_busy = False


class Completion(NamedTuple):
    text: str  # without the reasoning
    has_reasoned: bool
    ending: str | None
    is_refusal: bool
    tokens: list[dict[str, Any]]  # each with its `logprob` and `top_logprobs`, if there are any
    usage: tuple[int, int]  # the tokens read and written


class ServerChat:
    """The client makes its own `retries`. `on_repeat` is told of each request that we repeat."""

    def __init__(
        self, name: str, url: str, retries: int = 2, on_repeat: Callable[[], object] = bool
    ) -> None:
        if not isinstance(url, str) or not url.startswith(("http://", "https://")):
            raise InputError("The server must be a URL such as http://localhost:8000/v1.")
        try:
            self.name, self._url = name, urlsplit(url)
            self.address = f"{self._url.hostname}{f':{self._url.port}' if self._url.port else ''}"
        except ValueError:  # whose message would quote a part of the password
            raise InputError(
                "The server's URL cannot be read. In a password, write / as %2F and # as %23."
            ) from None
        self._retries, self._on_repeat, self._spare_tokens = retries, on_repeat, 0
        self._refused: frozenset[str] = frozenset()  # the settings that the server does not take
        self._client: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_client": None}

    def answer(self, messages: Any, most_tokens: int) -> str:
        """The model's text, without its reasoning. Raises `NoAnswer` if there is none."""
        reply = self.reply(messages, most_tokens)
        if reply.is_refusal:
            raise self._no_answer("it filtered the content")
        if not reply.text:
            is_cut = reply.has_reasoned or reply.ending == "length"
            raise self._no_answer("it sent only reasoning" if is_cut else "it sent no text")
        return reply.text

    def reply(self, messages: Any, most_tokens: int, with_logprobs: bool = False) -> Completion:
        """Once a model has spent all its room on reasoning, it gets more."""
        spare = self._spare_tokens
        reply = self._reply(messages, most_tokens + spare, with_logprobs)
        if reply.text or spare or not (reply.has_reasoned or reply.ending == "length"):
            return reply
        self._spare_tokens = _TOKENS_TO_REASON
        self._on_repeat()
        again = self.reply(messages, most_tokens, with_logprobs)
        return again._replace(
            usage=(reply.usage[0] + again.usage[0], reply.usage[1] + again.usage[1])
        )

    def _reply(self, messages: Any, most_tokens: int, with_logprobs: bool) -> Completion:
        settings = self._settings(most_tokens, with_logprobs)
        try:
            create = self._connected().chat.completions.with_raw_response.create
            response = create(model=self.name, messages=messages, **settings).http_response
            body = response.read().decode(errors="replace")
        except InputError:
            raise
        except Exception as error:  # the client's, or those of its transport while a stream is read
            status, complaint = status_of(error), str(error)
            if status == 400 and _FILTERED.search(complaint):
                return Completion("", False, "content_filter", True, [], (0, 0))
            if status in (400, 403, 422) and self._gives_way(complaint, settings):
                self._on_repeat()
                return self._reply(messages, most_tokens, with_logprobs)
            failure = self._no_answer(first_line(error))
            failure.is_busy = status == 429
            raise failure from None  # a traceback would show the cause's text as it is
        try:
            return _read(body)
        except (ValueError, LookupError, TypeError, AttributeError):
            what = "a web page" if body.lstrip().startswith("<") else repr(body[:200])
            cause = f"it sent {what}, and no chat completion. Most servers' URLs end in /v1"
            raise self._no_answer(cause) from None

    def _settings(self, most_tokens: int, with_logprobs: bool) -> dict[str, Any]:
        """An answer is streamed, as some servers need, unless its tokens are to be counted."""
        refused = self._refused
        limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        wanted: dict[str, Any] = {limit: most_tokens, "temperature": 0}
        if not with_logprobs:
            wanted["stream"] = True
        elif "logprobs" not in refused:
            many = _FEW_LOGPROBS if "many_logprobs" in refused else _MOST_LOGPROBS
            wanted |= {"logprobs": True, "top_logprobs": many}
        return {name: value for name, value in wanted.items() if name not in refused}

    def _gives_way(self, complaint: str, sent: dict[str, Any]) -> bool:
        """Stop sending the setting that the server complains of, if it names one."""
        for name in sent:
            if re.search(rf"\b{name}", complaint, re.IGNORECASE):
                if name == "top_logprobs":
                    name = "many_logprobs" if sent[name] > _FEW_LOGPROBS else "logprobs"
                self._refused |= {name}
                return True
        return False

    def _connected(self) -> Any:
        if self._client is None:
            import openai

            client = openai.OpenAI(
                base_url=self._url._replace(query="").geturl(),
                default_query=dict(parse_qsl(self._url.query)),
                api_key=os.environ.get("OPENAI_API_KEY") or "none",
                timeout=_TIMEOUT_SECONDS,
                max_retries=self._retries,
            )
            # The client and its transport, whose name varies by release, log each request's URL.
            for name in list(logging.root.manager.loggerDict):
                if name.startswith(("openai", "httpx", "httpcore")):
                    logging.getLogger(name).addFilter(redact_entry)
            self._client = client
        return self._client

    def _no_answer(self, cause: str) -> NoAnswer:
        url = self._url
        for secret in (url.password or url.username, *dict(parse_qsl(url.query)).values()):
            if secret and len(secret) > 3:  # a server may quote what it was sent
                cause = cause.replace(secret, HIDDEN).replace(unquote(secret), HIDDEN)
        return NoAnswer(f"The server at {self.address} gave no answer for {self.name}: {cause}")


def _read(body: str) -> Completion:
    """One completion or a stream of its parts. Servers send either, whichever was asked for."""
    events = [event.strip() for event in re.findall(r"(?m)^data:(.*)", body)] or [body]
    parts = [json.loads(event) for event in events if event not in ("", "[DONE]")]
    choices = [choice for part in parts for choice in part["choices"]]
    messages = [choice.get("delta") or choice.get("message") or {} for choice in choices]
    written = "".join(message.get("content") or "" for message in messages)
    text, thoughts = _REASONING.subn("", written)
    apart = any(each.get("reasoning_content") or each.get("reasoning") for each in messages)
    endings = [choice["finish_reason"] for choice in choices if choice.get("finish_reason")]
    ending = endings[-1] if endings else None
    is_refusal = ending == "content_filter" or any(each.get("refusal") for each in messages)
    tokens = [
        own for choice in choices for own in (choice.get("logprobs") or {}).get("content") or ()
    ]
    usage: dict[str, Any] = next(
        (part["usage"] for part in reversed(parts) if part.get("usage")), {}
    )
    counts = usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0
    return Completion(text.strip(), bool(thoughts or apart), ending, is_refusal, tokens, counts)
