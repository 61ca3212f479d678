"""Rate limits are waited out, refusals of an empty text are borne, and no credential is kept."""

import email.utils
import logging
import math
import time
import types
import urllib.error

import checks
import pytest
import tiny

import textattack_relitc as relitc
from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.backends import retries
from textattack_relitc.core.backends.seeds import seeded
from textattack_relitc.core.environment import log
from textattack_relitc.core.redaction import redacted
from textattack_relitc.core.text.document import Document

TEXT = "a great film"


def http_error(status, headers=(), kind=OSError):
    error = kind("the request failed")
    error.response = types.SimpleNamespace(status_code=status, headers=dict(headers))
    return error


def caused_by(cause):
    error = ValueError("cannot classify")
    error.__cause__ = cause
    return error


class Service:
    def __init__(self):
        self.faults = []

    def __call__(self, texts):
        if self.faults and (fault := self.faults.pop(0)):
            raise fault
        return tiny.count_words(texts)


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(retries, "FIRST_WAIT_SECONDS", 0.5)
    monkeypatch.setattr("tenacity.nap.time.sleep", seconds.append)
    return seconds


@pytest.mark.parametrize(
    "make",
    [
        lambda: http_error(429, {"Retry-After": "90"}),
        lambda: http_error(503, {"retry-after-ms": "90000"}),
        lambda: http_error(429, {"Retry-After": email.utils.formatdate(time.time() + 90)}),
        lambda: http_error(429, {"X-RateLimit-Reset": str(int(time.time() + 90))}),
        lambda: http_error(429, {"Retry-After": "90"}, ValueError),
        lambda: caused_by(http_error(429, {"Retry-After": "90"})),
        lambda: urllib.error.HTTPError("", 429, "", {"Retry-After": "90"}, None),
        lambda: type("Slow", (Exception,), {"retry_after": 90})(),
        lambda: RuntimeError("Rate limit reached. Please try again in 1m30s."),
    ],
)
def test_a_named_wait_is_kept_however_often_it_comes(waits, make):
    service = Service()
    attack = checks.deleting(service, max_texts_sent=5)
    service.faults = [None, *[make()] * 12]
    assert attack.attack(TEXT).record.succeeded
    assert waits == pytest.approx([90] * 12, abs=2)


@pytest.mark.parametrize("width", [1, 3])
def test_a_limit_that_names_no_wait_gets_two_minutes(waits, width):
    service = Service()
    service.faults = [http_error(429)] * 8
    attack = checks.deleting(service)
    assert 120 < sum(waits) < 130
    service.faults = [None] * 2 * width + [http_error(429)] * 8
    assert all(record.succeeded for record in attack._records([TEXT] * 3, width))


@pytest.mark.parametrize(
    "fault", [http_error(429, {"Retry-After": "86400"}), http_error(401), IndexError("row 429")]
)
def test_what_no_wait_would_mend_is_raised_at_once(waits, fault):
    service = Service()
    classifier, service.faults = as_classifier(service), [fault]
    with pytest.raises(type(fault)):
        classifier.logits([TEXT])
    assert not waits


def raises(error):
    raise error


@pytest.mark.parametrize("explainer", [relitc.Shap(samples=40), relitc.Occlusion()])
@pytest.mark.parametrize("fields", [("great .",), ("a great film .",), ("a great day", "the film")])
@pytest.mark.parametrize(
    "refusal",
    [lambda: raises(ValueError("empty")), lambda: raises(OSError("400")), lambda: [math.nan] * 2],
)
def test_a_model_that_refuses_a_text_without_words_is_explained(explainer, fields, refusal):
    def scores(text):
        parts = [text] if isinstance(text, str) else text
        is_read = all(part.strip(" .") for part in parts)
        return tiny.count_words([" ".join(parts)])[0] if is_read else refusal()

    classifier, document = as_classifier(lambda texts: list(map(scores, texts))), Document(fields)
    with seeded(0):
        [found] = explainer.attribute(classifier, [document], [1])
    assert document.word(int(found.argmax())) == "great"


def test_an_edit_that_the_model_refuses_is_no_flip():
    def model(texts):
        return [0.1 if text.strip(" .") else raises(ValueError("empty")) for text in texts]

    goal = checks.deleting(model, label_threshold=0.3).goal_function
    text = checks.deleting(model).attack("fine .").original_result.attacked_text
    goal.init_attack_example(text, 0)
    assert goal.get_result(text.delete_word_at_index(0))[0].output == 0


@pytest.mark.parametrize(
    "said",
    [
        "401 for url: https://sam:s3cr3t-Pw@example.com/v1",
        "401 for url: https://sam:p@ss/s3cr3t-Pw@example.com:8000/v1",
        "cannot reach https://s3cr3t-Pw@example.com/v1",
        "Max retries exceeded with url: /v1?text=a&code=s3cr3t-Pw (example.com)",
        "https://example.com/hooks/s3cr3tAAAAbbbb1111cccc2222/run is gone",
        "example.com got {'Authorization': 'Basic s3cr3t-Pw'}",
        "Illegal header value b'Bearer s3cr3t-Pw' for example.com",
        'example.com got {"x-api-key": "s3cr3t-Pw"}',
        "Client(host='example.com', api_key='s3cr3t-Pw') is closed",
        "example.com does not know sk-proj-s3cr3tAAAAbbbb1111",
        "example.com does not know s3cr3t-of-the-environment",
    ],
)
@pytest.mark.expects_errors
def test_no_credential_reaches_a_record_a_message_or_the_log(said, caplog, monkeypatch):
    monkeypatch.setenv("ACME_TOKEN", "s3cr3t-of-the-environment")
    caplog.set_level(logging.DEBUG, log.name)
    service = Service()
    attack, service.faults = checks.deleting(service), [ValueError(said)] * 9
    reason = attack.attack(TEXT).record.reason
    with pytest.raises(relitc.InputError) as refusal:
        as_classifier(service)
    for shown in (reason, str(refusal.value), caplog.text, str(relitc.RunError(said))):
        assert "s3cr3t" not in shown and "example.com" in shown


@pytest.mark.parametrize(
    "said",
    [
        "Cannot load https://huggingface.co/distilbert/distilbert-base-uncased-finetuned-sst-2",
        "max_tokens=4096 is refused at http://localhost:8000/v1, says sam@example.com",
        "it lacks the key 'format', and pad_token='[PAD]'",
    ],
)
def test_other_messages_stay_whole(said):
    assert redacted(said) == said
