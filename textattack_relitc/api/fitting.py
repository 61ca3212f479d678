"""`fit_editor`: teach the editor a classifier's labels and a domain's words."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from textattack_relitc.attack_recipes.options import plain
from textattack_relitc.core.attribution import (
    PAPER_GRADIENTS,
    ExplainerChoice,
    Occlusion,
    choose_explainer,
    ranking_gradients,
)
from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.training.fit import fit
from textattack_relitc.core.training.settings import FitSettings, fit_settings
from textattack_relitc.host.classifiers import CLASSIFIER_OPTIONS, as_classifier
from textattack_relitc.host.devices import on_device
from textattack_relitc.runs.rows import rows_of
from textattack_relitc.runs.workers import Workers

_FIT_STEPS = 2  # training masks a fifth to a half of the words, so a rough order will do


@exclusive()
def fit_editor(
    model: Any,
    texts: Iterable[Any],
    *,
    output: str | Path | None = None,
    preset: str = "default",
    explainer: ExplainerChoice = None,
    base: str | Path | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    warmup_share: float | None = None,
    weight_decay: float | None = None,
    validation_share: float | None = None,
    validations_an_epoch: int | None = None,
    patience: int | None = None,
    max_tokens: int | None = None,
    passage_words: int | None = None,
    balance: bool | None = None,
    freeze_embeddings: bool | None = None,
    frozen_layers: float | None = None,
    detokenize: bool | None = None,
    keep_examples: bool | None = None,
    seed: int | None = None,
    labels: Sequence[str] | None = None,
    label: str | int | None = None,
    label_threshold: float | None = None,
    revision: str | None = None,
    trust_remote_code: bool | None = None,
    device: str | None = None,
    workers: int | None = None,
    ray_address: str | None = None,
    **unknown: object,
) -> Path:
    """Fit an editor to a classifier, on unlabelled texts. A setting that is None is the preset's.

    Args:
        model: The classifier, in any form that `explain` takes.
        texts: At least 20 texts like those that will be explained.
        output: A new or empty folder. By default the cache, where the recipes find the editor.
        preset: "default", or "paper" for the published settings.
        explainer: How the words to mask are ranked: a name, an `Explainer` or a function.
        base: The masked language model to start from.
        epochs: The most passes over the texts.
        batch_size: The texts in one step.
        learning_rate: Its peak, from which it falls in a line.
        warmup_share: The share of the steps in which it rises to that peak.
        weight_decay: AdamW's.
        validation_share: The share of the texts that is held out.
        validations_an_epoch: How often the loss on those is measured.
        patience: The measurements without progress after which training stops.
        max_tokens: The cap on the training text; 0 for none.
        passage_words: Longer texts are cut at sentences; 0 keeps them whole.
        balance: Whether the classes get equal shares of the training text.
        freeze_embeddings: Whether the word embeddings stay as they are.
        frozen_layers: The share of the layers, from the input up, that is not trained.
        detokenize: Whether to learn from "I didn't." where a corpus has "i did n't ."
        keep_examples: Whether the folder keeps training sentences word for word, for the search to
            borrow from. By default it keeps none.
        seed: It decides every random choice.
        labels: Names for the classes, which become the editor's control codes.
        label: Of a multi-label model, the label to study.
        label_threshold: Where a sigmoid output counts as yes.
        revision: The branch, tag or commit of a model that is given by name.
        trust_remote_code: Whether such a model may run code of its own.
        device: Such as "cpu" or "cuda"; by default a GPU if there is one.
        workers: The number of Ray workers that rank the words.
        ray_address: A Ray cluster to use in place of a local one.
        **unknown: Any other keyword is refused, with the name that is nearest to it.

    Returns:
        The editor's folder.

    Raises:
        InputError: There are too few texts, the classifier gives them all one label, the folder is
            in use, or an option is unknown or out of range.
    """
    given = dict(locals())
    names = [*FitSettings.__dataclass_fields__, *CLASSIFIER_OPTIONS]
    options = plain({name: given[name] for name in names} | unknown)
    if "max_texts_sent" in options:
        raise InputError(
            "max_texts_sent caps a row of `explain` or `audit`; `fit` has no such cap."
        )
    described = {name: options.pop(name) for name in CLASSIFIER_OPTIONS if name in options}
    if "base" in options:
        options["base"] = str(options["base"])
    with on_device(device) as place:
        settings = fit_settings(preset, place.type == "cpu", **options)
    documents = [Document(tuple(row.fields.values())) for row in rows_of(texts)]
    with on_device(device), Workers(workers, ray_address, device) as pool:
        classifier = as_classifier(model, **described)
        if explainer is None and classifier.network is None and preset == "default":
            log.info("%s gives no gradients, so words are scored by occlusion.", classifier.name)
            explainer = Occlusion()
        gradients = PAPER_GRADIENTS if preset == "paper" else ranking_gradients(_FIT_STEPS)
        return fit(
            documents,
            classifier,
            choose_explainer(explainer, classifier, gradients),
            settings,
            output=Path(output) if output else None,
            device=place,
            mapper=pool.map,
        )
