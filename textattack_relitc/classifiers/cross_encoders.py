"""sentence-transformers' `CrossEncoder`, which scores pairs of texts."""

from typing import Any

import torch

from textattack_relitc.classifiers.base import Wrapper


class CrossEncoderWrapper(Wrapper):
    """Its scores are those of `predict`, after the activation that the encoder was made with."""

    def __init__(self, encoder: Any) -> None:
        self.encoder, self.model, self.tokenizer = encoder, encoder.model, encoder.tokenizer

    @property
    def activation(self) -> str | None:
        kinds = {torch.nn.Sigmoid: "sigmoid", torch.nn.Softmax: "softmax"}
        return kinds.get(type(self.encoder.activation_fn))

    @property
    def gives_logits(self) -> bool | None:
        """None for an activation of the user's own."""
        if isinstance(self.encoder.activation_fn, torch.nn.Identity):
            return True
        return False if self.activation else None

    def __call__(self, text_input_list: list[Any]) -> Any:
        if any(isinstance(text, str) for text in text_input_list):  # it would pair two of them
            raise TypeError("A CrossEncoder takes pairs of texts: give tuples, or two columns.")
        return self.encoder.predict(list(text_input_list), show_progress_bar=False)
