"""Editor folders: their format, their place in the cache, and choosing one for a classifier."""

import json
import os
import shutil
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from textattack_relitc.core.backends.weights import weights_fingerprint
from textattack_relitc.core.choices import DEFAULT_BASE
from textattack_relitc.core.environment import cache_folder, log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.editor import Editor, control_code
from textattack_relitc.core.models.pretrained import (
    load_pretrained,
    short_name,
)

CARD = "relitc_editor.json"
EXAMPLES = "relitc_examples.json"
FORMAT = 1
_NOT_THE_PAPERS = ("passage_words", "balance", "freeze_embeddings", "frozen_layers", "detokenize")


@dataclass(frozen=True)
class Card:
    """What a fitted editor says about itself, beside the files of a masked language model."""

    labels: list[str]
    control_codes: list[str]
    classifier: str
    classifier_fingerprint: str
    fitted_at: float
    training: dict[str, Any]
    classifier_checksum: str | None = None  # earlier releases stored none
    config: dict[str, Any] | None = None


def read_card(path: Path) -> Card:
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        version = stored["format"]
        if version == FORMAT:
            return Card(**{key: stored[key] for key in Card.__dataclass_fields__ if key in stored})
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error!r}). Fit the editor again.") from error
    raise InputError(f"{path} has format {version!r}; this release reads {FORMAT}. Upgrade it.")


def save_editor(editor: Editor, card: Card, examples: list[list[str]], folder: Path) -> None:
    """Write beside `folder`, then rename: the folder is whole or it is not there.

    `examples` holds the training texts of each class that the folder keeps.
    """
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=folder.parent) as scratch:
        staged = Path(scratch) / "editor"
        editor.model.save_pretrained(staged, safe_serialization=True)
        editor.tokenizer.save_pretrained(staged)
        (staged / CARD).write_text(json.dumps({"format": FORMAT, **asdict(card)}, indent=2))
        if any(examples):
            by_label = dict(zip(card.labels, examples, strict=True))
            (staged / EXAMPLES).write_text(json.dumps(by_label, indent=2))
        for weights in staged.glob("*.safetensors"):
            shutil.copymode(staged / CARD, weights)
        if folder.exists():
            folder.rmdir()  # refuses a folder that has been filled since the fit began
        os.replace(staged, folder)


def cached_editors(classifier: Classifier) -> Path:
    return cache_folder() / "editors" / classifier.fingerprint


def _cached_cards(classifier: Classifier) -> dict[Path, Card]:
    """By folder, the newest first."""
    cards = {path.parent: read_card(path) for path in cached_editors(classifier).glob(f"*/{CARD}")}
    own = [item for item in cards.items() if _has_the_weights(item[1], classifier)]
    return dict(sorted(own, key=lambda item: -item[1].fitted_at))


def _has_the_weights(card: Card, classifier: Classifier) -> bool:
    """Two adapters of one model share a fingerprint, and so a folder of the cache."""
    return card.classifier_checksum in (None, classifier.checksum)


def newest_editor(classifier: Classifier) -> str | Path:
    return next(iter(_cached_cards(classifier)), "untuned")


def paper_editor(classifier: Classifier) -> str | Path:
    """The newest cached editor that was fitted by the paper's method, or else "untuned"."""
    cards = _cached_cards(classifier)
    for folder, card in cards.items():
        if not any(card.training.get(setting) for setting in _NOT_THE_PAPERS):
            return folder
    if cards:
        log.warning(
            "relitc-paper passes over %s, which was not fitted with `--preset paper`. "
            "Name it as the editor to use it all the same.",
            next(iter(cards)),
        )
    return "untuned"


def load_editor(
    choice: str | Path | None,
    classifier: Classifier,
    untuned: str = DEFAULT_BASE,
    needs_card: bool = False,
) -> Editor:
    """The editor named; else the newest that was fitted to this classifier; else `untuned`."""
    if choice is None:
        choice = newest_editor(classifier)
    source = untuned if choice == "untuned" else str(choice)
    model, tokenizer = load_pretrained(source, "masked language model")
    card = read_card(path) if (path := _file_of(source, CARD)) else None
    if needs_card and not card:
        raise InputError(f"{source} has no {CARD}.")
    labels = _own_labels(card, classifier, source) if card else []
    codes = list(map(control_code, classifier.labels))
    if card:
        codes = [card.control_codes[card.labels.index(label)] for label in labels]
    name = f"{short_name(source)}@{weights_fingerprint(model)}"
    if card:
        log.info("Editor: %s, fitted to %s.", source, card.classifier)
    else:
        log.info("Editor: %s, untuned.", source)
    editor = Editor(model, tokenizer, codes, name, fitted=card is not None)
    if card and (path := _file_of(source, EXAMPLES)):
        stored = _read_examples(path)
        editor.examples = {
            now: stored.get(own, []) for now, own in zip(classifier.labels, labels, strict=True)
        }
    return editor


def _file_of(source: str, name: str) -> Path | None:
    from transformers.utils import cached_file

    path = cached_file(
        source,
        name,
        _raise_exceptions_for_gated_repo=False,
        _raise_exceptions_for_missing_entries=False,
        _raise_exceptions_for_connection_errors=False,
    )
    return Path(path) if path else None


def _read_examples(path: Path) -> dict[str, list[str]]:
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        return {label: list(map(str, texts)) for label, texts in stored.items()}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged ({error!r}). Delete it, or fit again.") from error


def _own_labels(card: Card, classifier: Classifier, source: str) -> list[str]:
    """The card's labels, in the order of the classifier's classes."""
    if card.classifier_fingerprint == classifier.fingerprint and _has_the_weights(card, classifier):
        return card.labels  # the same classes, whatever names `fit` was given for them
    own = {label.lower(): label for label in card.labels}
    if set(own) != set(map(str.lower, classifier.labels)):
        raise InputError(
            f"The editor {source} was fitted for the labels {', '.join(card.labels)}, but the "
            f"classifier has {', '.join(classifier.labels)}. Fit an editor to this classifier."
        )
    log.warning("The editor %s was fitted to another classifier, %s.", source, card.classifier)
    return [own[label.lower()] for label in classifier.labels]
