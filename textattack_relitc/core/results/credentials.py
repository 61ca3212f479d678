"""Keeping credentials out of signatures, which are stored and handed on."""

import re

from textattack_relitc.core.environment import digest

HIDDEN = "(hidden)"

_SECRET = (
    "keys?|token|secret|password|passwd|passphrase|pwd|auth|authorization|credentials?|bearer"
    "|cookies?|headers?|dsn"
)
_NAME = re.compile(rf"(?:.*(?:{_SECRET})|(?:.*_)?(?:secret|password|auth|credentials?)_.*)")
_IN_TEXT = {
    r"(?<=://)[^/\s\"]*@": "",  # a user and a password
    r"(://[^\s\"?#|]*)[?#][^\s\"|]*": r"\1",  # a query, in which a key has any name
    r"\b(?:sk|hf|ghp|gsk|xox[a-z])[-_][\w-]{12,}": HIDDEN,
    r"(?i)\b(bearer|basic) [\w.~+/=-]{12,}": HIDDEN,
}
_SETTING = re.compile(r'([\w-]+)("?[=:])("(?:\\.|[^"\\])*"|\{[^{}]*\}|[^\s,;|(){}\[\]"]+)')
_RANDOM = re.compile(r"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{20,}")


def names_a_secret(name: object) -> bool:
    """Whether a setting of this name, such as `apiKey` or `X-Auth-Token`, holds a credential."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", str(name)).lower()
    return _NAME.fullmatch(words) is not None


def without_secrets(text: str) -> str:
    """A setting's text, or a signature of an earlier release, without what looks like a key."""
    for pattern, replacement in _IN_TEXT.items():
        text = re.sub(pattern, replacement, text)
    return _SETTING.sub(_setting, text)


def _setting(found: re.Match[str]) -> str:
    name, sign, value = found.groups()
    if names_a_secret(name) and value not in ("None", "True", "False"):
        return f"{name}{sign}{HIDDEN}"
    return f"{name}{sign}{_SETTING.sub(_setting, value)}"


def masked(text: str) -> str:
    """It tells one value from another, and does not show it."""
    return "#" + digest(text)[:8]


def safe_text(text: str) -> str:
    """A setting's text, in which a long run of letters and digits may be a key of any maker."""
    return _RANDOM.sub(lambda found: masked(found[0]), without_secrets(text))
