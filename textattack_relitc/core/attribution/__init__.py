"""Word-level attribution methods, and choosing one."""

from collections.abc import Callable
from typing import Any

from textattack_relitc.core.attribution.base import Explainer, FunctionExplainer, Scores
from textattack_relitc.core.attribution.gradients import (
    GradientExplainer,
    InputTimesGradient,
    Saliency,
    SmoothGrad,
    network_of,
)
from textattack_relitc.core.attribution.groups import GroupOcclusion
from textattack_relitc.core.attribution.integrated import IntegratedGradients
from textattack_relitc.core.attribution.queries import Lime, Occlusion, Shap, in_place_of_gradients
from textattack_relitc.core.choices import EXPLAINERS
from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import InputError, check_choice
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.results.provenance import CLASS, printed

__all__ = [
    "AUDIT_GRADIENTS",
    "PAPER_GRADIENTS",
    "Explainer",
    "ExplainerChoice",
    "GradientExplainer",
    "GroupOcclusion",
    "InputTimesGradient",
    "IntegratedGradients",
    "Lime",
    "Occlusion",
    "Saliency",
    "Scores",
    "Shap",
    "SmoothGrad",
    "choose_explainer",
    "network_of",
    "ranking_gradients",
]

ExplainerChoice = Explainer | Callable[..., Any] | str | dict[str, Any] | None

AUDIT_GRADIENTS = IntegratedGradients()
PAPER_GRADIENTS = IntegratedGradients("probability", "max", steps=9, tolerance=0.05)


def ranking_gradients(steps: int) -> IntegratedGradients:
    """Few steps are enough to put words in order."""
    return IntegratedGradients(pooling="sum", steps=steps, tolerance=None, precise=False)


def choose_explainer(
    choice: ExplainerChoice, classifier: Classifier, gradients: IntegratedGradients
) -> Explainer:
    """The explainer asked for; with none, `gradients`, or one by queries if there are none."""
    if classifier.wrapper_differs and choice in (None, "integrated-gradients"):  # the two defaults
        return in_place_of_gradients()
    if choice is None and classifier.meter:
        return GroupOcclusion()
    if choice is None and classifier.network is None and classifier.allowance.cap is not None:
        warn_once(f"{classifier.name} gives no gradients, so words are scored by occlusion.")
        return Occlusion()  # an eighth of SHAP's texts
    if choice is None and classifier.network is None:
        warn_once(f"{classifier.name} gives no gradients, so words are scored with SHAP.")
        return Shap()
    explainer: Explainer
    if choice is None or choice == "integrated-gradients":
        explainer = gradients
    elif isinstance(choice, Explainer):
        explainer = choice
    elif isinstance(choice, dict):
        explainer = _rebuilt(choice)
    elif callable(choice):
        explainer = FunctionExplainer(choice)
    else:
        check_choice("explainer", choice, EXPLAINERS)
        explainer = globals()[EXPLAINERS[choice]]()
    if explainer.needs_gradients:
        network_of(classifier)
    return explainer


def _rebuilt(stored: dict[str, Any]) -> Explainer:
    """One of ours, from its settings as a config holds them."""
    if stored.get(CLASS) not in EXPLAINERS.values():
        raise InputError(f"The explainer {printed(stored)} is not ours: give it as `explainer`.")
    try:
        return globals()[stored[CLASS]](**{k: v for k, v in stored.items() if k != CLASS})
    except TypeError as error:
        raise InputError(f"Cannot rebuild the explainer {printed(stored)}: {error}") from error
