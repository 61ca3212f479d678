"""Which class a text is nearest to in meaning, by the classes' names alone."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from textattack_relitc.core.scoring.content import embed, load_encoder
from textattack_relitc.core.text.label_names import in_words

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@functools.cache
def _encoder() -> Any:
    return load_encoder(SMALL_ENCODER, torch.device("cpu"))


def nearness(texts: Sequence[str], labels: Sequence[str]) -> Any:
    """(texts, labels): the cosines of their embeddings."""
    whole = [text.encode(errors="replace").decode() for text in texts]  # no lone surrogates
    return np.round(embed(_encoder(), whole) @ embed(_encoder(), list(map(in_words, labels))).T, 4)
