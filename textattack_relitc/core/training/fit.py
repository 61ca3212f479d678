"""A whole fit: check, label, attribute, train, save."""

import dataclasses
import os
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import filelock
import torch
import transformers

from textattack_relitc.core.attribution import Explainer
from textattack_relitc.core.counterfactual.proposers.examples import lendable
from textattack_relitc.core.environment import cache_folder, digest, log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.editor import Editor, control_code
from textattack_relitc.core.models.editor_store import (
    Card,
    cached_editors,
    load_editor,
    save_editor,
)
from textattack_relitc.core.models.pretrained import load_pretrained, short_name
from textattack_relitc.core.results.provenance import describe
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.training.examples import Mapper, Ranker, label_texts, rank_words
from textattack_relitc.core.training.settings import FitSettings
from textattack_relitc.core.training.trainer import train


def fit(
    documents: Sequence[Document],
    classifier: Classifier,
    explainer: Explainer,
    settings: FitSettings,
    *,
    output: Path | None,
    device: torch.device,
    config: dict[str, Any] | None = None,
    mapper: Mapper = map,
) -> Path:
    """Fit an editor and return its folder: `output`, or one in the cache."""
    usable = [document for document in documents if not document.why_unusable()]
    if len(usable) < len(documents):
        log.warning(
            "Leaving out %d texts that have no words or are too long.", len(documents) - len(usable)
        )
    # Only what decides the examples, so that another number of epochs reuses the attributions.
    choice = (
        settings.base,
        settings.max_tokens,
        settings.passage_words,
        settings.balance,
        settings.detokenize,
        settings.seed,
    )
    data = digest([d.fields for d in usable], classifier.checksum, describe(explainer), choice)
    name = digest(data, classifier.labels, dataclasses.asdict(settings))
    folder = output or cached_editors(classifier) / name
    if output is None and folder.exists():
        try:
            load_editor(folder, classifier, needs_card=True)
            log.info("The cache already has an editor for these texts and settings.")
            return folder
        except InputError as damage:
            log.warning("Replacing a cached editor: %s", damage)
            shutil.rmtree(folder)
    _check_free(folder)

    transformers.set_seed(settings.seed)
    codes = list(map(control_code, classifier.labels))
    model, tokenizer = load_pretrained(settings.base, "masked language model")
    editor = Editor(model, tokenizer, codes, settings.base).to(device)
    work = cache_folder() / "fits" / data
    work.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(work / "lock", timeout=0):
            labelled = label_texts(usable, classifier, editor, settings, work / "labels.jsonl")
            ranker = Ranker(classifier, explainer, settings.seed)
            examples = rank_words(labelled, ranker, mapper, work / "ranks.jsonl")
            loss = train(editor, examples, settings, work / name)
            training = dataclasses.asdict(settings) | {
                "base": short_name(settings.base),
                "explainer": describe(explainer),
                "texts": len(examples),
                "validation_loss": loss,
            }
            card = Card(
                list(classifier.labels),
                codes,
                classifier.name,
                classifier.fingerprint,
                time.time(),
                training,
                classifier.checksum,
                config,
            )
            kept = labelled if settings.keep_examples else []
            texts = [
                lendable(text.text for text, own in kept if own == label and len(text.fields) == 1)
                for label in range(len(classifier.labels))
            ]
            save_editor(editor, card, texts, folder)
            if any(texts):
                log.warning(
                    "The folder holds training sentences word for word, and results may quote them."
                )
            shutil.rmtree(work / name)
    except filelock.Timeout as error:
        raise InputError("Another fit of this classifier to these texts is running.") from error
    log.info("Best validation loss: %.3f.", loss)
    return folder


def _check_free(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"The output folder {folder} is already in use. Name a new or empty one.")
    parent = next(path for path in folder.absolute().parents if path.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise InputError(f"Cannot make the output folder {folder}: {parent} is no writable folder.")
