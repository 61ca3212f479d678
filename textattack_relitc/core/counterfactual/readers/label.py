"""Does the edit have the new label, with nothing left of the old?

The zero-shot model has none of the classifier's holes. Without it, for a pair of texts and outside
English, only the classifier is asked.
"""

from collections.abc import Sequence

from textattack_relitc.core.counterfactual.evidence import WordScores
from textattack_relitc.core.counterfactual.interfaces import Candidate, EditRequest
from textattack_relitc.core.counterfactual.readers.fitted import Features, FittedReader
from textattack_relitc.core.models.zero_shot import ZeroShot
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.language import NEGATION
from textattack_relitc.core.text.rewriting import clause_texts, lowered_words
from textattack_relitc.core.text.sentences import clauses

_SURE_CLASSIFIER, _SURE_ZERO_SHOT = 7.0, 14.0  # log-odds past which more says nothing


def _applies(request: EditRequest) -> bool:
    return request.english and request.context is None


def _within(odds: float, most: float) -> float:
    return max(-most, min(odds, most))


class LabelReader(FittedReader):
    """Asks whether the passage as a whole has the target label."""

    def __init__(self, zero_shot: ZeroShot | None) -> None:
        self.zero_shot = zero_shot
        self.label_model = zero_shot.name if zero_shot else None
        self.hypothesis = zero_shot.hypothesis if zero_shot else None

    def extra_repr_keys(self) -> list[str]:
        return ["label_model", "hypothesis"]

    def features(
        self, request: EditRequest, candidates: Sequence[Candidate]
    ) -> tuple[str, list[Features]]:
        if self.zero_shot is None or not _applies(request):
            odds = [_within(each.log_odds, _SURE_CLASSIFIER) for each in candidates]
            return "label_by_classifier", [{"classifier": own} for own in odds]
        texts = [candidate.text for candidate in candidates]
        odds = self.zero_shot.log_odds(texts, request.target, request.source)
        return "label", [{"zero_shot": _within(own, _SURE_ZERO_SHOT)} for own in odds]


class ResidueReader(FittedReader):
    """Looks for a word or a clause that still speaks for the old label."""

    def __init__(self, alone: WordScores, zero_shot: ZeroShot | None) -> None:
        self.alone, self.zero_shot = alone, zero_shot

    def features(
        self, request: EditRequest, candidates: Sequence[Candidate]
    ) -> tuple[str, list[Features]]:
        documents = [Document.of(candidate.text) for candidate in candidates]
        zero_shot = self.zero_shot if _applies(request) else None
        can_ask = zero_shot is not None or request.context is None and self.alone.is_free
        parts = [clause_texts(document) if can_ask else [] for document in documents]
        texts = list(dict.fromkeys(text for own in parts for text in own))
        if zero_shot is None:
            name, most = "residue_by_classifier", _SURE_CLASSIFIER
            odds = self.alone.log_odds(texts, request.source)
        else:
            name, most = "residue", _SURE_ZERO_SHOT
            odds = zero_shot.log_odds(texts, request.source, request.target)
        clause_odds = dict(zip(texts, odds, strict=True))
        evidence = dict(zip(lowered_words(request._document), request.relevance, strict=True))
        return name, [
            {
                "clause": min(most, max([0.0, *(clause_odds[text] for text in own)])),
                "word": max([0.0, *(evidence.get(word, 0) for word in _unnegated(document))]),
            }
            for own, document in zip(parts, documents, strict=True)
        ]


def _unnegated(document: Document) -> list[str]:
    """The words of the clauses that hold no negation, which would turn their sense."""
    lowered = lowered_words(document)
    parts = (lowered[part.start : part.stop] for part in clauses(document))
    return [word for part in parts if not any(map(NEGATION.fullmatch, part)) for word in part]
