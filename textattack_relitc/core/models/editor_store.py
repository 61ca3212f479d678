"""Editor folders: their format, their place in the cache, and choosing one for a classifier."""

import json
import os
import shutil
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from textattack_relitc.core.environment import cache_folder, log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.editor import Editor, control_code
from textattack_relitc.core.models.pretrained import (
    load_pretrained,
    short_name,
    weights_fingerprint,
)

CARD = "relitc_editor.json"
FORMAT = 1
DEFAULT_BASE = "distilbert/distilbert-base-uncased"
PAPER_BASE = "google-bert/bert-base-uncased"


@dataclass(frozen=True)
class Card:
    """What a fitted editor says about itself, beside the files of a masked language model."""

    labels: list[str]
    control_codes: list[str]
    classifier: str
    classifier_fingerprint: str
    fitted_at: float
    training: dict[str, Any]


def read_card(path: Path) -> Card:
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        version = stored["format"]
        if version == FORMAT:
            return Card(**{key: stored[key] for key in Card.__dataclass_fields__})
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error!r}). Fit the editor again.") from error
    raise InputError(f"{path} has format {version!r}; this release reads {FORMAT}. Upgrade it.")


def save_editor(editor: Editor, card: Card, folder: Path) -> None:
    """Write beside `folder`, then rename: the folder is whole or it is not there."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=folder.parent) as scratch:
        staged = Path(scratch) / "editor"
        editor.model.save_pretrained(staged, safe_serialization=True)
        editor.tokenizer.save_pretrained(staged)
        (staged / CARD).write_text(json.dumps({"format": FORMAT, **asdict(card)}, indent=2))
        for weights in staged.glob("*.safetensors"):
            shutil.copymode(staged / CARD, weights)
        if folder.exists():
            folder.rmdir()  # refuses a folder that has been filled since the fit began
        os.replace(staged, folder)


def cached_editors(classifier: Classifier) -> Path:
    return cache_folder() / "editors" / classifier.fingerprint


def load_editor(
    choice: str | Path | None, classifier: Classifier, untuned: str = DEFAULT_BASE
) -> Editor:
    """The editor named; else the newest that was fitted to this classifier; else `untuned`."""
    if choice is None:
        cards = cached_editors(classifier).glob(f"*/{CARD}")
        newest = max(cards, key=lambda path: read_card(path).fitted_at, default=None)
        choice = newest.parent if newest else "untuned"
    source = untuned if choice == "untuned" else str(choice)
    model, tokenizer = load_pretrained(source, "masked language model")
    card = _card_of(source)
    codes = _codes(card, classifier, source) if card else list(map(control_code, classifier.labels))
    name = f"{short_name(source)}@{weights_fingerprint(model)}"
    if card:
        log.info("Editor: %s, fitted to %s.", source, card.classifier)
    else:
        log.info(
            "Editor: %s, untuned. `textattack-relitc fit` makes one whose edits are better.", source
        )
    return Editor(model, tokenizer, codes, name, fitted=card is not None)


def _card_of(source: str) -> Card | None:
    from transformers.utils import cached_file

    path = cached_file(
        source,
        CARD,
        _raise_exceptions_for_gated_repo=False,
        _raise_exceptions_for_missing_entries=False,
        _raise_exceptions_for_connection_errors=False,
    )
    return read_card(Path(path)) if path else None


def _codes(card: Card, classifier: Classifier, source: str) -> list[str]:
    """The card's control codes, in the order of the classifier's classes."""
    if card.classifier_fingerprint == classifier.fingerprint:
        return card.control_codes  # the same classes, whatever names `fit` was given for them
    codes = dict(zip(map(str.lower, card.labels), card.control_codes, strict=True))
    if set(codes) != set(map(str.lower, classifier.labels)):
        raise InputError(
            f"The editor {source} was fitted for the labels {', '.join(card.labels)}, but the "
            f"classifier has {', '.join(classifier.labels)}. Fit an editor to this classifier."
        )
    log.warning("The editor %s was fitted to another classifier, %s.", source, card.classifier)
    return [codes[label.lower()] for label in classifier.labels]
