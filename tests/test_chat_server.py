"""An instruction server gives edits, is refused at the start, or is done without."""

import json
import logging
import threading
import types
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import tiny

import textattack_relitc as relitc

REQUEST = relitc.EditRequest(
    text="The soup was awful.",
    source="negative",
    target="positive",
    relevance=(0, 0, 0, 1),
    editable=frozenset(range(4)),
)
EDIT = "The soup was great."


def whole(content=f'"{EDIT}"', ending="stop", **more):
    message = {"role": "assistant", "content": content, **more}
    return 200, json.dumps({"choices": [{"message": message, "finish_reason": ending}]}, indent=1)


def streamed(_):
    parts = [{"choices": [{"delta": {"content": part}}]} for part in ('"The soup', ' was great."')]
    events = [*map(json.dumps, [{"choices": []}, *parts]), "[DONE]"]
    return 200, "".join(f"data: {event}\r\n\r\n" for event in events)


def failure(status, message):
    return status, json.dumps({"error": {"message": message}})


def refusing(*names):
    def reply(request):
        known = [name for name in names if name in request]
        return failure(400, f"Unsupported parameter: '{known[0]}'") if known else whole()

    return reply


def reasoning(apart):
    def reply(request):
        if request["max_tokens"] > 1000:
            return whole(f'<think>Not "this".</think>"{EDIT}"')
        return whole(None, "length", reasoning_content="Hm") if apart else whole("<think>Hm")

    return reply


@pytest.fixture
def server():
    state = types.SimpleNamespace(reply=lambda _: whole(), paths=[])

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_POST(self):
            state.paths.append(self.path)
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status, body = state.reply(request)
            self.send_response(status)
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{listener.server_port}/v1"
        yield state
        listener.shutdown()


@pytest.mark.parametrize(
    "reply",
    [
        streamed,
        lambda _: whole(),
        refusing("max_tokens", "temperature"),
        refusing("max_tokens", "max_completion_tokens", "stream"),
        reasoning(apart=True),
        reasoning(apart=False),
    ],
)
def test_a_server_that_can_answer_gives_its_edit(server, reply):
    server.reply = reply
    assert list(relitc.InstructionProposer("m", server.url).propose(REQUEST)) == [EDIT]


@pytest.mark.parametrize(
    "reply, cause",
    [
        (whole(None, "length", reasoning="Hm"), "only reasoning"),
        (whole(""), "no text"),
        ((200, "<!DOCTYPE html><title>Sign in</title>"), "a web page"),
        (failure(200, "no such model"), "no such model"),
        (failure(401, "who are you"), "who are you"),
    ],
)
def test_one_that_cannot_is_refused_at_the_start(server, reply, cause):
    server.reply = lambda _: reply
    with pytest.raises(relitc.InputError, match=cause):
        relitc.InstructionProposer("m", server.url)


@pytest.mark.parametrize(
    "reply, cause",
    [
        (failure(429, "slow down"), "slow down"),
        (failure(400, "content policy"), "content policy"),
        (whole('"The soup', "content_filter"), "filtered"),
    ],
)
def test_a_row_does_without_a_server_that_fails_it(server, editor, caplog, reply, cause):
    proposer = relitc.InstructionProposer("m", server.url)
    server.reply = lambda _: reply
    assert not list(proposer.propose(REQUEST)) and cause in caplog.text
    [record] = relitc.explain(tiny.count_words, "a great film", editor=editor, proposers=[proposer])
    assert record.succeeded


def test_a_server_that_is_busy_at_the_start_is_kept(server):
    server.reply = lambda _: failure(429, "slow down")
    proposer = relitc.InstructionProposer("m", server.url)
    server.reply = streamed
    assert list(proposer.propose(REQUEST)) == [EDIT]


def test_credentials_in_the_url_are_sent_and_never_shown(server, caplog):
    caplog.set_level(logging.INFO)
    url = server.url.replace("//", "//sam:hunter2@") + "?code=opensesame"
    proposer = relitc.InstructionProposer("m", url)
    assert server.paths == ["/v1/chat/completions?code=opensesame"]
    server.reply = lambda _: failure(403, "hunter2 and opensesame are out of date")
    list(proposer.propose(REQUEST))
    with pytest.raises(relitc.InputError, match="out of date") as refusal:
        relitc.InstructionProposer("m", url)
    shown = f"{caplog.text} {refusal.value}"
    assert "hunter2" not in shown and "opensesame" not in shown
