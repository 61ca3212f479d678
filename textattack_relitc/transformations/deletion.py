"""Deleting a word that hardly matters."""

from collections.abc import Sequence
from typing import Any

from textattack.shared import AttackedText

from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.attribution import AUDIT_GRADIENTS, Scores, choose_explainer
from textattack_relitc.core.counterfactual.paper.masking import by_relevance, count_for
from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import check_range
from textattack_relitc.core.text.alignment import follow
from textattack_relitc.core.text.document import Document
from textattack_relitc.host.texts import document_of, edits_between, root_of
from textattack_relitc.transformations.word_edit import WordEdit


class _Relevance:
    """A classifier's attributions for its own prediction, remembered for the last text."""

    def __init__(self, model: Any) -> None:
        self.classifier = as_classifier(model)
        self.explainer = choose_explainer(None, self.classifier, AUDIT_GRADIENTS)
        self._last: dict[Document, Scores] = {}

    def relevance(self, document: Document) -> Scores:
        if document not in self._last:
            labels = self.classifier.decide([document.model_input])
            self._last = {
                document: self.explainer.attribute(self.classifier, [document], labels)[0]
            }
        return self._last[document]


class LeastRelevantDeletion(WordEdit):
    """Deletes one of the original's words that have the lowest absolute attribution.

    Args:
        model: The classifier, or an `ExplanationShiftGoal`, whose explainer is then used. With no
            model, as in `textattack augment`, any word may go.
        share: The share of the words that count as least relevant.

    Raises:
        InputError: `share` is not between 0 and 1.
    """

    def __init__(self, model: Any = None, *, share: float = 0.3) -> None:
        check_range("share", share, 0, 1)
        super().__init__()
        self.share = share
        self._scorer = model if model is None or hasattr(model, "relevance") else _Relevance(model)
        if model is None:
            warn_once("With no model there are no attributions, so any word may be deleted.")

    def replacements(self, text: AttackedText, words: Sequence[int]) -> list[list[str]]:
        document, root = document_of(text), root_of(text)
        spare = set(document.words) if len(document.words) > 1 else set()
        if spare and self._scorer is not None:
            original, edits = document_of(root), edits_between(root, text)
            # The words past the model's length limit score 0, but deleting them shows nothing.
            read = self._scorer.classifier.words_read(original)
            ranked = by_relevance(-abs(self._scorer.relevance(original)), read)
            spare &= {
                follow(original.words[word], edits)
                for word in ranked[: count_for(self.share, len(read))]
            }
        return [[""] if document.words[word] in spare else [] for word in words]

    def extra_repr_keys(self) -> list[str]:
        return ["share"]
