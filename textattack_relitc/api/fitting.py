"""`fit_editor`: teach the editor a classifier's labels and a domain's words."""

from collections.abc import Iterable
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
from textattack_relitc.core.training.settings import fit_settings
from textattack_relitc.host.classifiers import CLASSIFIER_OPTIONS, as_classifier
from textattack_relitc.host.devices import use_device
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
    device: str | None = None,
    workers: int | None = None,
    ray_address: str | None = None,
    **options: Any,
) -> Path:
    """Fit an editor to the model on unlabelled texts, and return its folder.

    Without `output` it goes to the cache, where the recipes find it. `options` override the
    preset (`base`, `epochs`, `max_tokens`, `seed`...) or describe the model (`labels`, `label`).
    """
    place = use_device(device)
    options = plain(options)
    if "max_texts_sent" in options:
        raise InputError(
            "max_texts_sent caps a row of `explain` or `audit`; `fit` has no such cap."
        )
    described = {name: options.pop(name) for name in CLASSIFIER_OPTIONS if name in options}
    if "base" in options:
        options["base"] = str(options["base"])
    settings = fit_settings(preset, place.type == "cpu", **options)
    documents = [Document(tuple(row.fields.values())) for row in rows_of(texts)]
    with Workers(workers, ray_address, device) as pool:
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
