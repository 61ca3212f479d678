"""transformers pipelines, read by their own settings."""

from typing import Any

from textattack_relitc.classifiers.base import Wrapper
from textattack_relitc.classifiers.cross_encoders import CrossEncoderWrapper
from textattack_relitc.classifiers.libraries import PIPELINE, is_a
from textattack_relitc.classifiers.networks import TightBatchWrapper
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.pretrained import input_device

_LENGTH_SETTINGS = {"truncation", "max_length", "padding"}


def wrap_pipeline(pipeline: Any) -> Wrapper:
    import transformers

    if isinstance(pipeline, transformers.ZeroShotClassificationPipeline):
        return ZeroShotWrapper(pipeline)
    if not isinstance(pipeline, transformers.TextClassificationPipeline):
        raise InputError(
            f"A {pipeline.task or type(pipeline).__name__} pipeline is not a text classifier. "
            "Give a text-classification or zero-shot-classification pipeline, or a function."
        )
    settings = pipeline._preprocess_params
    is_stock = type(pipeline) is transformers.TextClassificationPipeline
    if not is_stock or set(settings) - _LENGTH_SETTINGS or settings.get("padding") == "max_length":
        return PipelineWrapper(pipeline)
    most = settings.get("max_length") if settings.get("truncation") else None
    wrapper = TightBatchWrapper(pipeline.model, pipeline.tokenizer, most)
    wrapper.pipeline = pipeline
    return wrapper


def activation_of(wrapper: Wrapper) -> str | None:
    """What the wrapper's pipeline was told to apply: sigmoid, softmax or none."""
    if isinstance(wrapper, CrossEncoderWrapper):
        return wrapper.activation
    settings = getattr(getattr(wrapper, "pipeline", None), "_postprocess_params", {})
    if isinstance(wrapper, ZeroShotWrapper):
        apart = settings.get("multi_label") or len(wrapper.label_names) == 1
        return "sigmoid" if apart else "softmax"
    return getattr(settings.get("function_to_apply"), "value", None)


def follow_model(wrapper: Wrapper) -> None:
    """A pipeline sends its inputs to the device that it was made on, wherever its model is now."""
    pipeline: Any = getattr(wrapper, "pipeline", None)
    if is_a(pipeline, PIPELINE):
        pipeline.device = input_device(pipeline.model)


class PipelineWrapper(Wrapper):
    """A pipeline with steps or settings of its own, which is therefore called as it is."""

    def __init__(self, pipeline: Any) -> None:
        self.pipeline, self.model, self.tokenizer = pipeline, pipeline.model, pipeline.tokenizer
        self.label_names = [name for _, name in sorted(self.model.config.id2label.items())]

    def __call__(self, text_input_list: list[Any]) -> list[list[float]]:
        follow_model(self)
        try:
            rows = list(map(self._scores, text_input_list))
            return [[row[name] for name in self.label_names] for row in rows]
        except KeyError as error:
            raise InputError(
                f"The pipeline gave no score for {error}. Wrap it in a function that returns a "
                "label or a row of scores for each text."
            ) from error

    def _scores(self, text: Any) -> dict[str, float]:
        given = text if isinstance(text, str) else {"text": text[0], "text_pair": text[1]}
        cut = {} if "truncation" in self.pipeline._preprocess_params else {"truncation": True}
        [scores] = self.pipeline([given], top_k=None, **cut)
        return {each["label"]: each["score"] for each in scores}


class ZeroShotWrapper(PipelineWrapper):
    """Its classes are the candidate labels. The NLI model's gradients say nothing of those."""

    def __init__(self, pipeline: Any) -> None:
        self.pipeline, self.model = pipeline, pipeline.model
        self.label_names = list(pipeline._preprocess_params.get("candidate_labels", ()))
        if not self.label_names:
            raise InputError(
                "A zero-shot pipeline needs its classes: make it with `candidate_labels=[...]`."
            )

    def _scores(self, text: Any) -> dict[str, float]:
        if not isinstance(text, str):
            raise InputError("A zero-shot pipeline takes single texts, not pairs.")
        # It refuses an empty text, which an explainer makes by leaving every word out.
        answer = self.pipeline(text or " ")
        return dict(zip(answer["labels"], answer["scores"], strict=True))
