"""RELITC's transformation: the editor rewrites words for another class."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from textattack.shared import AttackedText

from textattack_relitc.core.counterfactual.infilling import Sampling
from textattack_relitc.core.counterfactual.lengths import is_long
from textattack_relitc.core.counterfactual.masking import Site
from textattack_relitc.core.counterfactual.proposals import Plan, propose
from textattack_relitc.core.counterfactual.steering import Steering, WordScores
from textattack_relitc.core.models.editor_store import DEFAULT_BASE, load_editor
from textattack_relitc.core.models.head import label_index
from textattack_relitc.core.text.document import Document
from textattack_relitc.host.classifiers import as_classifier
from textattack_relitc.host.devices import current_device
from textattack_relitc.host.texts import document_of, root_of
from textattack_relitc.transformations.word_edit import WordEdit


class ConditionalInfilling(WordEdit):
    """Masks words and refills them with a label-conditioned masked language model.

    `RelitcSearch` has it fill many masks at once, towards the goal's target. In any other search
    it offers `samples` replacements for each word, towards `target` or else the runner-up.

    `editor` is a folder, a hub name or "untuned" (which means `base`); by default it is the newest
    that `fit` cached for this classifier. The options from `order` on are Algorithm 1's.
    """

    def __init__(
        self,
        model_wrapper: Any,
        editor: str | Path | None = None,
        *,
        target: str | int | None = None,
        base: str = DEFAULT_BASE,
        order: str = "confidence",
        top_k: int = 50,
        top_p: float = 0.95,
        samples: int = 15,
    ) -> None:
        super().__init__()
        self.sampling = Sampling(order, top_k, top_p, samples)
        self.classifier = as_classifier(model_wrapper)
        self.target = None if target is None else label_index(target, self.classifier.labels)
        self.editor = load_editor(editor, self.classifier, base).to(current_device())
        self.editor_name = f"{self.editor.name}({'fitted' if self.editor.fitted else 'untuned'})"
        self._word_scores = {rough: WordScores(self.classifier, rough) for rough in (False, True)}

    def word_scores(self, document: Document) -> WordScores:
        """Rough ones for a long text, which asks about thousands of words."""
        return self._word_scores[is_long(document)]

    def steering(
        self, document: Document, source: int, target: int, last_resort: bool = False
    ) -> Steering:
        """A last resort looks further down the editor's list, and trusts the classifier more."""
        # One word alone means nothing to a classifier of pairs.
        wanted = last_resort or not self.editor.fitted or is_long(document)
        by_classifier = wanted and len(document.fields) == 1
        top_k, force = (6 * self.sampling.top_k, 2.0) if last_resort else (self.sampling.top_k, 1.0)
        alone = self.word_scores(document) if by_classifier else None
        return Steering(self.editor, alone, source, target, top_k, force)

    def replacements(self, text: AttackedText, words: Sequence[int]) -> list[list[str]]:
        document, head = document_of(text), self.classifier.head
        probabilities = self.classifier.probabilities([document_of(root_of(text)).model_input])[0]
        target = head.runner_up(probabilities) if self.target is None else self.target
        steering = self.steering(document, head.decide(probabilities), target)
        plans = [Plan((), (Site(word),), self.sampling.samples) for word in words]
        changes = dict.fromkeys(
            c for p in propose(steering, document, plans, self.sampling.order) for c in p.changes
        )
        return [[change.new for change in changes if change.word == word] for word in words]

    def extra_repr_keys(self) -> list[str]:
        return ["editor_name", "sampling"]
