"""A plain masked language model, asked what could stand in a word's place."""

import math

import torch

from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.models.pretrained import load_pretrained, short_name
from textattack_relitc.core.text.document import Document, overlapping

_REACH = 24  # tokens of context on each side


def load_masked_lm(name: str | Editor, device: torch.device) -> Editor:
    if isinstance(name, Editor):
        return name
    model, tokenizer = load_pretrained(name, "masked language model")
    return Editor(model, tokenizer, [""], short_name(name)).to(device)


def prediction_at(
    lm: Editor, document: Document, word: int, show_original: bool, reach: int = _REACH
) -> torch.Tensor | None:
    """The log-probability of each token in a word's place. A model that is first shown the
    sentence unmasked favours words of like meaning, not just any that fit.
    """
    ids, offsets = lm.tokenize(document.text)
    own = overlapping(offsets, document.words[word])
    if not own:
        return None
    reach = max(1, min(reach, (lm.max_body - 9) // 4))
    left, right = ids[max(0, own.start - reach) : own.start], ids[own.stop : own.stop + reach]
    original = [*left, *ids[own.start : own.stop][:8], *right] if show_original else []
    return lm.predict([((*original, *left, lm.mask, *right), 0)])[0][0]


def likeliest(lm: Editor, prediction: torch.Tensor, count: int) -> dict[str, float]:
    """The likeliest whole words, and their probabilities."""
    top = prediction.masked_fill(~lm.vocabulary.is_word, -math.inf).topk(
        min(count, int(lm.vocabulary.is_word.sum()))
    )
    found = zip(top.indices.tolist(), top.values.exp().tolist(), strict=True)
    return {lm.spell([token]).lower(): probability for token, probability in found}


def substitutes(
    lm: Editor, document: Document, word: int, count: int, show_original: bool
) -> dict[str, float]:
    prediction = prediction_at(lm, document, word, show_original)
    return {} if prediction is None else likeliest(lm, prediction, count)
