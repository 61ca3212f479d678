"""The package's version, cache folder, offline switch and log."""

import hashlib
import json
import logging
import os
from pathlib import Path

from textattack_relitc.core.redaction import redact_entry
from textattack_relitc.core.text.display import printable

VERSION = "0.3.0"
DEFAULT_SEED = 765  # TextAttack's own default, so that both commands agree

log = logging.getLogger("textattack_relitc")
log.addFilter(redact_entry)
_said: set[str] = set()


def _made_printable(entry: logging.LogRecord) -> bool:
    """Messages quote labels, names and errors, whose escape codes a terminal would obey."""
    entry.msg, entry.args = printable(entry.getMessage()), ()
    return True


log.addFilter(_made_printable)


def cache_folder() -> Path:
    if chosen := os.environ.get("TEXTATTACK_RELITC_CACHE"):
        return Path(chosen).expanduser()
    # Not XDG_CACHE_HOME: TextAttack overwrites that at import when TA_CACHE_DIR is set.
    return Path.home() / ".cache" / "textattack_relitc"


def switched_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in ("", "0", "false", "no", "off")


def offline() -> bool:
    return switched_on("TEXTATTACK_RELITC_OFFLINE")


def warn_once(message: str) -> None:
    if message not in _said:
        _said.add(message)
        log.warning(message)


def show_log() -> None:
    """Send our log lines to standard error, unless the program has set up logging itself."""
    if log.level == logging.NOTSET:
        log.setLevel(logging.INFO)
    if not log.hasHandlers():
        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter("textattack-relitc: %(message)s"))
        log.addHandler(handler)


def _plain(value: object) -> object:
    """NumPy's values count as Python's."""
    return value.tolist() if hasattr(value, "tolist") else repr(value)


def digest(*parts: object) -> str:
    """A short, stable name for JSON-like values."""
    return hashlib.sha256(json.dumps(parts, default=_plain).encode()).hexdigest()[:12]
