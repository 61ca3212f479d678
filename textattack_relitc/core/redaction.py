"""Taking credentials out of what other libraries say, before it is shown or stored."""

import logging
import os
import traceback

import regex

HIDDEN = "***"

_SECRET_NAME = r"(?:api[-_ ]?key|[-_]key|token|secret|password|passwd|pwd|credentials?|cookie)"
_VALUE = r"""[^\s'"&,;)}\]]"""
_CREDENTIALS = regex.compile(
    "|".join(
        [
            r"(?<=://)(?:[^\s/@]*:(?!\d+/)\S*|[^\s/]+)(?=@)",  # user:password@
            # Any name can stand for a key in a query, and `requests` prints one with no host.
            rf"[?&][\w.%-]+=\K{_VALUE}+",
            rf"\bBearer\s+\K{_VALUE}{{6,}}",
            rf"""\bauthorization['"]?\s*[:=]\s*b?['"]?(?:\w+ )?\K{_VALUE}+""",
            rf"""{_SECRET_NAME}(?: provided)?['"]?\s*[:=]\s*b?['"]?\K(?![\[<]){_VALUE}{{4,}}""",
            r"\b(?:sk-|hf_|gsk_|ghp_|xox[a-z]-|AIza)(?=[\w-]*[\dA-Z])[\w-]{16,}",
        ]
    ),
    regex.IGNORECASE,
)
_ADDRESS = regex.compile(r"(?:https?://|url: /)\S+")
_KEY_IN_A_PATH = regex.compile(r"(?<=/)(?=[\w:-]*\d)[\w:-]*[A-Za-z\d]{20}[\w:-]*")
_SECRET_VARIABLES = ("KEY", "TOKEN", "SECRET", "PASSWORD")
_SHORTEST_SECRET = 8


def redacted(text: str) -> str:
    """The text without passwords and keys: those of the environment, and all that look like one."""
    for name, value in os.environ.items():
        if name.upper().endswith(_SECRET_VARIABLES) and len(value) >= _SHORTEST_SECRET:
            text = text.replace(value, HIDDEN)
    text = _CREDENTIALS.sub(HIDDEN, text)
    return _ADDRESS.sub(lambda address: _KEY_IN_A_PATH.sub(HIDDEN, address[0]), text)


def redact_entry(entry: logging.LogRecord) -> bool:
    """A logger's filter, which lets every entry pass."""
    entry.msg, entry.args = redacted(entry.getMessage()), ()
    if entry.exc_info:
        entry.exc_text = redacted("".join(traceback.format_exception(entry.exc_info[1])).rstrip())
        entry.exc_info = None
    return True
