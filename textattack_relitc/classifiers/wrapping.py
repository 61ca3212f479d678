"""Whatever a user calls a model, as a `Wrapper`."""

from pathlib import Path
from typing import Any

from textattack_relitc.classifiers.base import Wrapper
from textattack_relitc.classifiers.cross_encoders import CrossEncoderWrapper
from textattack_relitc.classifiers.estimators import EstimatorWrapper, is_estimator
from textattack_relitc.classifiers.functions import QueryWrapper
from textattack_relitc.classifiers.libraries import NETWORK, PIPELINE, class_named, is_a
from textattack_relitc.classifiers.networks import TightBatchWrapper
from textattack_relitc.classifiers.pipelines import wrap_pipeline
from textattack_relitc.classifiers.predictors import FewShotWrapper, PredictorWrapper, is_few_shot
from textattack_relitc.core.backends.devices import current_device
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.adapters import without_adapter
from textattack_relitc.core.models.checkpoint import Checkpoint
from textattack_relitc.core.models.pretrained import load_pretrained

_STOCK = "textattack.models.wrappers"


def as_wrapper(model: Any) -> Wrapper:
    if isinstance(model, str | Path | Checkpoint):
        network, tokenizer = load_pretrained(model, "text classifier")
        return TightBatchWrapper(network.to(current_device()), tokenizer)
    if is_a(model, PIPELINE):
        return wrap_pipeline(model)
    if type(model) is class_named(f"{_STOCK}.HuggingFaceModelWrapper"):
        return TightBatchWrapper(model.model, model.tokenizer)
    # TextAttack's own calls `get_feature_names`, which scikit-learn no longer has.
    if type(model) is class_named(f"{_STOCK}.SklearnModelWrapper") and is_estimator(model.model):
        return EstimatorWrapper(model.model, model.tokenizer)
    if is_a(without_adapter(model), NETWORK):
        raise InputError("A transformers model needs its tokenizer: pass a pipeline, or its name.")
    if isinstance(model, Wrapper) or is_a(model, f"{_STOCK}.ModelWrapper"):
        return model
    if is_a(model, "sentence_transformers.CrossEncoder"):
        return CrossEncoderWrapper(model)
    if is_few_shot(model):
        return FewShotWrapper(model)
    if is_estimator(model):
        return EstimatorWrapper(model)
    has_scores = hasattr(model, "predict_proba") or hasattr(model, "decision_function")
    return (PredictorWrapper if has_scores and hasattr(model, "predict") else QueryWrapper)(model)
