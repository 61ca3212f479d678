"""A floor under how much of a text's meaning is kept."""

from textattack.constraints import Constraint
from textattack.shared import AttackedText

from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.errors import check_range
from textattack_relitc.core.models.pretrained import short_name
from textattack_relitc.core.scoring.content import CONTENT_MODEL, load_encoder, similarities
from textattack_relitc.host.devices import current_device


class SentenceSimilarity(Constraint):
    """The Sentence-BERT cosine between a candidate and the original is `threshold` or more."""

    def __init__(self, threshold: float = 0.7, model: str = CONTENT_MODEL) -> None:
        check_range("The least similarity", threshold, -1, 1)
        super().__init__(compare_against_original=True)
        self.threshold, self.model_name = threshold, short_name(model)
        with exclusive():
            self.encoder = load_encoder(model, current_device())
        self._known: dict[tuple[str, str], float] = {}

    def similarities(self, texts: list[AttackedText], original: AttackedText) -> list[float]:
        pairs = [(original.text, text.text) for text in texts]
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self._known]
        self._known.update(zip(new, similarities(self.encoder, new), strict=True))
        return [self._known[pair] for pair in pairs]

    def metrics(self, text: AttackedText, original: AttackedText) -> dict[str, float]:
        """What a record says of the final text."""
        return {"similarity": self.similarities([text], original)[0]}

    def clear_cache(self) -> None:
        self._known.clear()

    def _check_constraint_many(
        self, transformed_texts: list[AttackedText], reference_text: AttackedText
    ) -> list[AttackedText]:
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
