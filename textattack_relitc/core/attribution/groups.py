"""Word scores from about ten queries, for a model that is paid by the query."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textattack_relitc.core.attribution.base import Explainer, Scores
from textattack_relitc.core.errors import check_count
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.head import log_odds
from textattack_relitc.core.text.changes import Change, changed
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.language import FUNCTION_WORDS
from textattack_relitc.core.text.rewriting import lowered_words

_FIRST_GROUPS = 4


@dataclass(frozen=True)
class GroupOcclusion(Explainer):
    """Hides four groups of words in turn, and then halves the group that matters most.

    A group's words share its fall in log-odds. Function words stay in the text and score 0.

    Args:
        queries: The most texts that it sends for one explanation.
    """

    queries: int = 8

    def __post_init__(self) -> None:
        check_count("queries", self.queries, least=2 * _FIRST_GROUPS)

    def attribute(
        self, classifier: Classifier, documents: Sequence[Document], labels: Sequence[int]
    ) -> list[Scores]:
        return [self._one(classifier, d, label) for d, label in zip(documents, labels, strict=True)]

    def _one(self, classifier: Classifier, document: Document, label: int) -> Scores:
        def odds(hidden: list[list[int]]) -> Scores:
            texts = (changed(document, [Change(word, "") for word in own]) for own in hidden)
            classifier.calls["attribution"] += len(hidden)
            return log_odds(classifier.logits([text.model_input for text in texts]), label).numpy()

        lowered = lowered_words(document)
        words = [at for at, word in enumerate(lowered) if word not in FUNCTION_WORDS]
        words = words or list(range(len(lowered)))
        groups = [own.tolist() for own in np.array_split(words, min(_FIRST_GROUPS, len(words)))]
        whole, *without = odds([[], *groups])
        falls, spent = list(whole - np.array(without)), len(groups)
        if not any(np.round(falls, 6)) and groups[1:]:
            # The others make up for any one group, so ask which is enough by itself.
            alone = odds([[word for word in words if word not in own] for own in groups])
            falls, spent = list(alone - alone.min()), self.queries
        while spent + 2 <= self.queries:
            wide = [at for at, own in enumerate(groups) if own[1:] and falls[at] > 0]
            if not wide:
                break
            group, fall = groups.pop(at := max(wide, key=falls.__getitem__)), falls.pop(at)
            halves = [group[: len(group) // 2], group[len(group) // 2 :]]
            own = whole - odds(halves)
            groups, spent = groups + halves, spent + 2
            falls += list(own) if own.round(6).any() else [fall / 2] * 2
        scores = np.zeros(len(lowered))
        for group, fall in zip(groups, falls, strict=True):
            scores[group] = fall / len(group)
        return scores
