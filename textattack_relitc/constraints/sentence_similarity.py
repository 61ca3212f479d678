"""A floor under how much of a text's meaning is kept."""

import bisect
import math
from typing import Any

from textattack.constraints import Constraint
from textattack.shared import AttackedText

from textattack_relitc.core.backends.cache import BatchCache
from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.backends.devices import current_device
from textattack_relitc.core.errors import check_range
from textattack_relitc.core.models.pretrained import short_name
from textattack_relitc.core.scoring.content import CONTENT_MODEL, embed, load_encoder
from textattack_relitc.core.text.document import Document
from textattack_relitc.host.texts import document_of, edits_between

_FULLNESS = 0.6  # of the encoder's limit; a misspelt word has about three tokens for one
_REMEMBERED = 2048


class SentenceSimilarity(Constraint):
    """Puts a floor under the Sentence-BERT cosine between a candidate and the original.

    A text that is too long for the encoder is cut into pieces at the same words on both sides,
    and the piece that has changed most decides.

    Args:
        threshold: The least cosine. At -1 nothing is refused, and records still give the cosine.
        model: The name or the folder of a sentence-transformers model.

    Raises:
        InputError: The threshold is out of range, or the model cannot be loaded.
    """

    def __init__(self, threshold: float = 0.7, model: str = CONTENT_MODEL) -> None:
        check_range("The least similarity", threshold, -1, 1)
        super().__init__(compare_against_original=True)
        self.threshold, self.model_name = threshold, short_name(model)
        with exclusive():
            self.encoder = load_encoder(model, current_device())
        self.clear_cache()

    def similarities(self, texts: list[AttackedText], original: AttackedText) -> list[float]:
        """The cosine of each of `texts` with `original`."""
        pieces = [self._pieces(text, original) for text in texts]
        flat = list(dict.fromkeys(piece for own in pieces for pair in own for piece in pair))
        vector = dict(zip(flat, self._vectors.lookup(flat, self._encode), strict=True))
        return [min((float(vector[a] @ vector[b]) for a, b in own), default=1.0) for own in pieces]

    def _pieces(self, text: AttackedText, original: AttackedText) -> list[tuple[str, str]]:
        """The pieces that differ, before and after."""
        before, after = document_of(original), document_of(text)
        edits = edits_between(original, text)
        [starts] = self._starts.lookup([before], lambda new: map(self._piece_starts, new))
        cuts = [(0, 0)] + [
            (start, start + sum(len(e.new) - (e.end - e.start) for e in edits if e.end <= start))
            for start in starts
            if not any(edit.start < start < edit.end for edit in edits)
        ]
        ends = [*cuts[1:], (len(before.text), len(after.text))]
        pairs = [
            (before.text[start[0] : end[0]], after.text[start[1] : end[1]])
            for start, end in zip(cuts, ends, strict=True)
        ]
        return [(old, new) for old, new in pairs if old != new]

    def _piece_starts(self, document: Document) -> list[int]:
        """Where each piece but the first begins. They are of one size, with room for edits."""
        offsets = self.encoder.tokenizer(
            document.text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )["offset_mapping"]
        count = math.ceil(len(offsets) / (_FULLNESS * self.encoder.max_seq_length))
        starts = [start for start, _ in document.words]
        tokens = (offsets[len(offsets) * piece // count][0] for piece in range(1, count))
        words = {bisect.bisect_right(starts, token) - 1 for token in tokens}
        return [starts[word] for word in sorted(words) if word > 0]

    def _encode(self, texts: list[str]) -> Any:
        return embed(self.encoder, texts)

    def metrics(self, text: AttackedText, original: AttackedText) -> dict[str, float]:
        """What a record says of the final text."""
        return {"similarity": self.similarities([text], original)[0]}

    def clear_cache(self) -> None:
        self._vectors: BatchCache[str, Any] = BatchCache(_REMEMBERED)
        self._starts: BatchCache[Document, list[int]] = BatchCache(1)

    def _check_constraint_many(
        self, transformed_texts: list[AttackedText], reference_text: AttackedText
    ) -> list[AttackedText]:
        if self.threshold == -1:
            return transformed_texts
        values = self.similarities(transformed_texts, reference_text)
        return [
            text
            for text, value in zip(transformed_texts, values, strict=True)
            if value >= self.threshold
        ]

    def _check_constraint(
        self, transformed_text: AttackedText, reference_text: AttackedText
    ) -> bool:
        return bool(self._check_constraint_many([transformed_text], reference_text))

    def extra_repr_keys(self) -> list[str]:
        return ["threshold", "model_name"]
