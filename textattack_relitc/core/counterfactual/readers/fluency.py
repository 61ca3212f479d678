"""Does the edit read well?"""

from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import Indel

from textattack_relitc.core.counterfactual.interfaces import Candidate, EditRequest
from textattack_relitc.core.counterfactual.readers.fitted import Features, FittedReader
from textattack_relitc.core.models.language_model import LanguageModel, Reading
from textattack_relitc.core.text.document import WORD
from textattack_relitc.core.text.language import FUNCTION_WORDS
from textattack_relitc.core.text.sentences import as_written


class FluencyReader(FittedReader):
    """Grammar and sense, by a language model's surprise at the edit and at the words after it."""

    def __init__(self, model: LanguageModel) -> None:
        self.model, self.language_model = model, model.name

    def extra_repr_keys(self) -> list[str]:
        return ["language_model"]

    def features(
        self, request: EditRequest, candidates: Sequence[Candidate]
    ) -> tuple[str, list[Features]]:
        texts = [request.text, *(candidate.text for candidate in candidates)]
        original, *readings = self.model.read(list(map(_closed, texts)))
        return "fluency", [
            _surprise(original, reading) | {"repeats": max(0, _repeats(text) - _repeats(texts[0]))}
            for text, reading in zip(texts[1:], readings, strict=True)
        ]


def _closed(text: str) -> str:
    """With a full stop, so that a text that breaks off is seen to."""
    written = as_written(text)
    return written + "." * written[-1:].isalnum()


def _surprise(original: Reading, edited: Reading) -> Features:
    kept = {
        block.b + at: block.a + at
        for block in Indel.opcodes(original.tokens, edited.tokens).as_matching_blocks()
        for at in range(block.size)
    }
    new = [loss for at, loss in enumerate(edited.surprisals) if at not in kept]
    harms = [max(0, edited.surprisals[at] - original.surprisals[was]) for at, was in kept.items()]
    rise = sum(edited.surprisals) - sum(original.surprisals)
    added = len(edited.tokens) - len(original.tokens)
    return {
        "rise": max(rise, 3 * added - 2),  # fluency beyond the original's earns little
        "added": added,
        "harm": sum(harms),
        "worst_harm": max(harms, default=0),
        "worst": max(new, default=0),
        "mean": sum(edited.surprisals) / len(edited.tokens),
        "new": len(new),
    }


def _repeats(text: str) -> int:
    words = Counter(word for word in WORD.findall(text.lower()) if word not in FUNCTION_WORDS)
    return words.total() - len(words)
