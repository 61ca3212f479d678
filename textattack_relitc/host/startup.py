"""Making `import textattack` work on a machine with no NLTK data."""

import contextlib
import importlib
import io
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from textattack_relitc.core.environment import cache_folder, log, offline, show_log, warn_once


def load_textattack() -> None:
    if "textattack" not in sys.modules:
        with importing_textattack():
            importlib.import_module("textattack")


@contextlib.contextmanager
def importing_textattack() -> Iterator[None]:
    """Surrounds TextAttack's import, which reads NLTK's stopwords and may first download data.

    It is entered twice where our own import of TextAttack sets off the start-up hook.
    """
    import nltk

    if nltk.download.__module__ == __name__:
        yield
        return
    show_log()
    stand_in = None if _stopwords_path() else _add_stand_in()
    disabled = log.disabled
    with _quiet_downloads():
        yield
    # TextAttack's `dictConfig` disables every logger. Flair's undoes that, unless it came first.
    log.disabled = disabled
    if stand_in and str(stand_in) in str(_stopwords_path()):
        warn_once(
            "NLTK's stopwords are missing, so TextAttack's StopwordModification uses "
            "scikit-learn's list. For NLTK's own: python -m nltk.downloader stopwords"
        )


@contextlib.contextmanager
def _quiet_downloads() -> Iterator[None]:
    """TextAttack's first import fetches six corpora. If one cannot be had, none is tried again."""
    import nltk

    stock, is_reachable = nltk.download, not offline()

    def download(name: str) -> bool:
        nonlocal is_reachable
        if is_reachable and not stock(name, quiet=True, print_error_to=io.StringIO()):
            is_reachable = False
            log.info("NLTK's data cannot be downloaded. Our recipes do without it.")
        return is_reachable

    nltk.download = download
    try:
        yield
    finally:
        nltk.download = stock


def _stopwords_path() -> str | None:
    import nltk

    for name in ("corpora/stopwords", "corpora/stopwords.zip"):
        with contextlib.suppress(LookupError):
            return str(nltk.data.find(name))
    return None


def _add_stand_in() -> Path:
    """Last on NLTK's path, so that the real list wins as soon as it is there."""
    import nltk

    try:
        folder = _write_stand_in(cache_folder() / "nltk_data")
    except OSError:  # a cache that cannot be written
        folder = _write_stand_in(Path(tempfile.mkdtemp(prefix="textattack-relitc-")))
    nltk.data.path.append(str(folder))
    return folder


def _write_stand_in(folder: Path) -> Path:
    words = folder / "corpora" / "stopwords" / "english"
    if not words.exists():
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        for path in (folder, words.parent.parent, words.parent):
            path.mkdir(
                mode=0o700, parents=True, exist_ok=True
            )  # NLTK refuses what others can write
        with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as file:
            file.write("\n".join(sorted(ENGLISH_STOP_WORDS)) + "\n")
        os.replace(file.name, words)
    return folder.resolve()
