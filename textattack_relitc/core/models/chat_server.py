"""An instruction model behind an OpenAI-compatible server."""

import json
import logging
import os
import re
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from textattack_relitc.core.backends.rate_limits import status_of
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, RunError, first_line
from textattack_relitc.core.redaction import HIDDEN, redact_entry

_TIMEOUT_SECONDS = 120
_TOKENS_FOR_YES, _TOKENS_TO_REASON = 16, 4096
_REASONING = re.compile(r"(?s)<think>.*?(</think>|$)|^.*?</think>")
# For each setting that a model may refuse, the one to try in its place.
_INSTEAD = {
    "max_tokens": "max_completion_tokens",
    "max_completion_tokens": None,
    "temperature": None,
    "stream": None,
}


class NoAnswer(RunError):
    """The server gave no text. It `is_busy` if only its rate limit stood in the way."""

    is_busy = False


class _Reply(NamedTuple):
    text: str
    has_reasoned: bool
    ending: str | None


class ServerChat:
    def __init__(self, name: str, url: str) -> None:
        if not isinstance(url, str) or not url.startswith(("http://", "https://")):
            raise InputError("The server must be a URL such as http://localhost:8000/v1.")
        try:
            self.name, self._url = name, urlsplit(url)
            self.address = f"{self._url.hostname}{f':{self._url.port}' if self._url.port else ''}"
        except ValueError:  # whose message would quote a part of the password
            raise InputError(
                "The server's URL cannot be read. In a password, write / as %2F and # as %23."
            ) from None
        # Streamed, which is the only way in which some servers answer.
        self._settings, self._spare_tokens = {"max_tokens", "temperature", "stream"}, 0
        try:
            self.answer([{"role": "user", "content": "Say yes."}], _TOKENS_FOR_YES)
        except NoAnswer as error:
            if not error.is_busy:
                raise InputError(str(error)) from None
        log.info("Texts are sent to the instruction model %s on the server that you named.", name)

    def answer(self, messages: Any, most_tokens: int) -> str:
        """The model's text, without its reasoning. Raises `NoAnswer` if there is none."""
        reply = self._reply(messages, most_tokens + self._spare_tokens)
        may_need_room = reply.has_reasoned or reply.ending == "length"
        if not reply.text and may_need_room and not self._spare_tokens:
            self._spare_tokens = _TOKENS_TO_REASON
            return self.answer(messages, most_tokens)
        if reply.ending == "content_filter":
            raise self._no_answer("it filtered the content")
        if not reply.text:
            raise self._no_answer("it sent only reasoning" if may_need_room else "it sent no text")
        return reply.text

    def _reply(self, messages: Any, most_tokens: int) -> _Reply:
        try:
            body = self._body(messages, most_tokens)
        except InputError:
            raise
        except Exception as error:  # the client's, or those of its transport while a stream is read
            if status_of(error) in (400, 422) and self._gives_way(str(error)):
                return self._reply(messages, most_tokens)
            failure = self._no_answer(first_line(error))
            failure.is_busy = status_of(error) == 429
            raise failure from None  # a traceback would show the cause's text as it is
        try:
            return _read(body)
        except (ValueError, LookupError, TypeError, AttributeError):
            what = "a web page" if body.lstrip().startswith("<") else repr(body[:200])
            cause = f"it sent {what}, and no chat completion. Most servers' URLs end in /v1"
            raise self._no_answer(cause) from None

    def _body(self, messages: Any, most_tokens: int) -> str:
        try:
            import openai
        except ImportError as error:
            raise InputError(
                'A server needs its client. In the project\'s folder: pip install ".[openai]"'
            ) from error
        # The client and its transport, whose name varies by release, log the URL of each request.
        for name in list(logging.root.manager.loggerDict):
            if name.startswith(("openai", "httpx", "httpcore")):
                logging.getLogger(name).addFilter(redact_entry)
        values: dict[str, Any] = {"temperature": 0, "stream": True}
        settings = {name: values.get(name, most_tokens) for name in self._settings}
        # A client for each call, since one cannot be pickled for a worker. It waits out a 429.
        with openai.OpenAI(
            base_url=self._url._replace(query="").geturl(),
            default_query=dict(parse_qsl(self._url.query)),
            api_key=os.environ.get("OPENAI_API_KEY") or "none",
            timeout=_TIMEOUT_SECONDS,
        ) as client:
            create = client.chat.completions.with_raw_response.create
            response = create(model=self.name, messages=messages, **settings).http_response
            return response.read().decode(errors="replace")

    def _gives_way(self, complaint: str) -> bool:
        """Stop sending the setting that the server complains of, if it names one."""
        for name, instead in _INSTEAD.items():
            if name in self._settings and re.search(rf"\b{name}", complaint, re.IGNORECASE):
                self._settings = self._settings - {name} | ({instead} if instead else set())
                return True
        return False

    def _no_answer(self, cause: str) -> NoAnswer:
        url = self._url
        for secret in (url.password or url.username, *dict(parse_qsl(url.query)).values()):
            if secret and len(secret) > 3:  # a server may quote what it was sent
                cause = cause.replace(secret, HIDDEN).replace(unquote(secret), HIDDEN)
        return NoAnswer(f"The server at {self.address} gave no answer for {self.name}: {cause}")


def _read(body: str) -> _Reply:
    """One completion or a stream of its parts. Servers send either, whichever was asked for."""
    events = [event.strip() for event in re.findall(r"(?m)^data:(.*)", body)] or [body]
    parts = [json.loads(event) for event in events if event not in ("", "[DONE]")]
    choices = [choice for part in parts for choice in part["choices"]]
    messages = [choice.get("delta") or choice.get("message") or {} for choice in choices]
    written = "".join(message.get("content") or "" for message in messages)
    text, thoughts = _REASONING.subn("", written)
    apart = any(each.get("reasoning_content") or each.get("reasoning") for each in messages)
    endings = [choice["finish_reason"] for choice in choices if choice.get("finish_reason")]
    return _Reply(text.strip(), bool(thoughts or apart), endings[-1] if endings else None)
