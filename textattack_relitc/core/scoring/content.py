"""Content preservation: the cosine between Sentence-BERT embeddings."""

from collections.abc import Sequence
from typing import Any

import torch

from textattack_relitc.core.backends.compute import halving
from textattack_relitc.core.backends.kernels import fast_linear
from textattack_relitc.core.errors import InputError, first_line

CONTENT_MODEL = "sentence-transformers/all-mpnet-base-v2"


def load_encoder(name: str, device: torch.device) -> Any:
    from sentence_transformers import SentenceTransformer

    try:
        return SentenceTransformer(str(name), device=str(device))
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot load {name!r} as a sentence encoder: {first_line(error)}"
        ) from error


def embed(encoder: Any, texts: list[str], approximate: bool = False) -> Any:
    """(texts, width) vectors of length 1."""
    options = {"normalize_embeddings": True, "show_progress_bar": False}
    with torch.no_grad(), fast_linear(encoder.device, approximate):
        return halving(lambda size: encoder.encode(texts, batch_size=size, **options), 32)


def similarities(encoder: Any, pairs: Sequence[tuple[str, str]]) -> list[float]:
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    known = dict(zip(texts, embed(encoder, texts) if texts else (), strict=True))
    return [float(known[original] @ known[edited]) for original, edited in pairs]
