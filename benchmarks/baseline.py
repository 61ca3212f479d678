"""The yardstick for speed: RELITC as the paper describes it, on Captum and transformers alone.

Nothing is tuned. Every level draws all its samples, every sample is run though it equals another,
and the editor scores its whole vocabulary at every position. It is for two-class classifiers.
"""

import math
import re
from typing import Any

import torch
import transformers
from captum.attr import LayerIntegratedGradients
from rapidfuzz.distance import Levenshtein

STEPS, LEVELS, SAMPLES = 50, 4, 15
FILTERS = transformers.LogitsProcessorList(
    [transformers.TopKLogitsWarper(50), transformers.TopPLogitsWarper(0.95)]
)


class Baseline:
    def __init__(self, classifier: str, editor: str) -> None:
        self.classifier = transformers.pipeline("text-classification", classifier, device="cpu")
        self.editor = transformers.pipeline("fill-mask", editor, device="cpu")
        torch.manual_seed(0)

    def counterfactual(self, text: str) -> str | None:
        [source] = self._classes([text])
        ranked, floor, ceiling, found = self._ranked(text, source), 0.0, 0.5, None
        for _ in range(LEVELS):
            share = (floor + ceiling) / 2
            drawn = self._samples(text, ranked[: math.ceil(share * len(ranked))], 1 - source)
            flips = [t for t, own in zip(drawn, self._classes(drawn), strict=True) if own != source]
            floor, ceiling = (floor, share) if flips else (share, ceiling)
            words = text.lower().split()
            found = min(flips, key=lambda t: Levenshtein.distance(t.split(), words), default=found)
        return found

    def _encoded(self, texts: list[str]) -> Any:
        return self.classifier.tokenizer(texts, padding=True, truncation=True, return_tensors="pt")

    def _classes(self, texts: list[str]) -> list[int]:
        with torch.no_grad():
            return self.classifier.model(**self._encoded(texts)).logits.argmax(1).tolist()

    def _ranked(self, text: str, source: int) -> list[range]:
        """The characters of each word, by the highest attribution of its tokens."""
        model, encoded = self.classifier.model, self._encoded([text])
        is_special = torch.tensor([encoded.encodings[0].special_tokens_mask]).bool()
        blank = encoded.input_ids.where(is_special, self.classifier.tokenizer.pad_token_id)
        gradients = LayerIntegratedGradients(
            lambda ids: model(ids).logits.softmax(1)[:, source], model.get_input_embeddings()
        )
        [scores] = gradients.attribute(encoded.input_ids, blank, n_steps=STEPS).sum(2).tolist()
        words = [range(*found.span()) for found in re.finditer(r"\w+", text)]
        tokens = {word: set(map(encoded.char_to_token, word)) - {None} for word in words}
        return sorted(words, key=lambda word: -max((scores[t] for t in tokens[word]), default=0))

    @torch.no_grad()
    def _samples(self, text: str, words: list[range], target: int) -> list[str]:
        tokenizer, model = self.editor.tokenizer, self.editor.model
        code = self.classifier.model.config.id2label[target].lower() + " : "
        encoded = tokenizer(code + text, truncation=True, return_tensors="pt")
        hidden = {encoded.char_to_token(len(code) + at) for word in words for at in word} - {None}
        drafts = encoded.input_ids.repeat(SAMPLES, 1)
        drafts[:, list(hidden)] = tokenizer.mask_token_id
        for _ in hidden:
            for draft, logits in zip(drafts, model(drafts).logits, strict=True):
                masks = (draft == tokenizer.mask_token_id).nonzero().flatten()
                at = masks[torch.distributions.Categorical(logits=logits[masks]).entropy().argmin()]
                scores, tokens = logits[at].topk(100)  # the filters would sort the whole vocabulary
                draft[at] = tokens[FILTERS(None, scores[None]).softmax(1).multinomial(1).item()]
        start = encoded.char_to_token(len(code) + len(text) - len(text.lstrip()))
        return tokenizer.batch_decode(drafts[:, start:], skip_special_tokens=True)
