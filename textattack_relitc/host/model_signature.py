"""The signature of work that needs a classifier and no attack."""

from typing import Any

from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.host.signature import _versions


def model_signature(classifier: Classifier, **more: Any) -> str:
    parts = {
        "model": classifier.identity,
        "labels": ",".join(classifier.labels),
    }
    return "|".join([_versions(), *(f"{key}:{value}" for key, value in (parts | more).items())])
