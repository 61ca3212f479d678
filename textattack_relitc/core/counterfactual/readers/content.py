"""Does the edit keep the rest?"""

import math
from collections.abc import Sequence

from textattack_relitc.core.counterfactual.examples import Examples
from textattack_relitc.core.counterfactual.interfaces import Candidate, EditRequest, Reader
from textattack_relitc.core.counterfactual.proposers.spans import EVIDENCE
from textattack_relitc.core.text.document import WORD
from textattack_relitc.core.text.language import FUNCTION_WORDS

# What an edit loses in log score for all such words of a passage, and for each of them.
_FOR_ALL, _FOR_EACH = 0.6, 0.05


class ContentReader(Reader):
    """Prefers edits that keep the words which are no evidence for the old label.

    Without it, a language model's taste for common words turns a restaurant into a film.
    """

    estimates_convincing = False

    def __init__(self, examples: Examples) -> None:
        self._examples = examples

    def _belongs(self, word: str, request: EditRequest) -> float:
        """Less than 1 for a word that the target's examples use under half as often.

        Where the classes are topics, the subject of a text is its label, and should not be kept.
        """
        if not self._examples:
            return 1.0
        odds = self._examples.log_odds([word], request.target, request.source)
        return min(1.0, 2 * math.exp(odds))

    def read(self, request: EditRequest, candidates: Sequence[Candidate]) -> list[float]:
        subject = {
            word: (1 - weight / EVIDENCE) * self._belongs(word, request)
            for word, weight in zip(map(str.lower, request.words), request.relevance, strict=True)
            if weight < EVIDENCE and word not in FUNCTION_WORDS
        }
        scores, share = [], self._examples.subject_kept(request.source, request.target)
        for candidate in candidates:
            kept = set(WORD.findall(candidate.text.lower()))
            lost = share * sum(weight for word, weight in subject.items() if word not in kept)
            scores.append(math.exp(-lost * (_FOR_ALL / max(1, sum(subject.values())) + _FOR_EACH)))
        return scores
