"""Whatever a user calls a model, as a TextAttack `ModelWrapper`."""

from pathlib import Path
from typing import Any

import transformers
from textattack.models.wrappers import HuggingFaceModelWrapper, ModelWrapper, SklearnModelWrapper

from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.adapters import without_adapter
from textattack_relitc.core.models.checkpoint import Checkpoint
from textattack_relitc.core.models.pretrained import load_pretrained
from textattack_relitc.host.cross_encoders import CrossEncoderWrapper, is_cross_encoder
from textattack_relitc.host.devices import current_device
from textattack_relitc.host.estimators import EstimatorWrapper, is_estimator
from textattack_relitc.host.pipelines import wrap_pipeline
from textattack_relitc.host.predictors import FewShotWrapper, PredictorWrapper, is_few_shot
from textattack_relitc.host.wrappers import QueryWrapper, TightBatchWrapper


def as_wrapper(model: Any) -> ModelWrapper:
    if isinstance(model, str | Path | Checkpoint):
        network, tokenizer = load_pretrained(model, "text classifier")
        return TightBatchWrapper(network.to(current_device()), tokenizer)
    if isinstance(model, transformers.Pipeline):
        return wrap_pipeline(model)
    if type(model) is HuggingFaceModelWrapper:
        return TightBatchWrapper(model.model, model.tokenizer)
    # TextAttack's own calls `get_feature_names`, which scikit-learn no longer has.
    if type(model) is SklearnModelWrapper and is_estimator(model.model):
        return EstimatorWrapper(model.model, model.tokenizer)
    if isinstance(without_adapter(model), transformers.PreTrainedModel):
        raise InputError("A transformers model needs its tokenizer: pass a pipeline, or its name.")
    if isinstance(model, ModelWrapper):
        return model
    if is_cross_encoder(model):
        return CrossEncoderWrapper(model)
    if is_few_shot(model):
        return FewShotWrapper(model)
    if is_estimator(model):
        return EstimatorWrapper(model)
    has_scores = hasattr(model, "predict_proba") or hasattr(model, "decision_function")
    return (PredictorWrapper if has_scores and hasattr(model, "predict") else QueryWrapper)(model)
