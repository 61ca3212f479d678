"""RELITC's transformation: the editor rewrites words for another class."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from textattack.shared import AttackedText

from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.backends.devices import current_device
from textattack_relitc.core.choices import EDITOR_BASE
from textattack_relitc.core.counterfactual.evidence import WordScores
from textattack_relitc.core.counterfactual.interfaces import EditRequest
from textattack_relitc.core.counterfactual.paper.infilling import Sampling
from textattack_relitc.core.counterfactual.proposers.examples import Examples
from textattack_relitc.core.counterfactual.proposers.infilling import InfillingProposer
from textattack_relitc.core.counterfactual.proposers.spans import word_slot
from textattack_relitc.core.lexicon.obscenity import is_offensive
from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.models.head import label_index
from textattack_relitc.core.models.infiller import Infiller
from textattack_relitc.host.texts import document_of, root_of
from textattack_relitc.transformations.word_edit import WordEdit


class ConditionalInfilling(WordEdit):
    """Masks words and refills them with a label-conditioned masked language model.

    `RelitcSearch` has it fill many masks at once, towards the goal's target. In any other search
    it offers `samples` replacements for each word, towards `target` or else the runner-up.

    Args:
        model_wrapper: The classifier, in any form that `explain` takes.
        editor: A folder, a hub name or "untuned"; by default the newest that `fit` cached.
        target: The class to write for in another search, by name or index.
        base: The masked language model that "untuned" stands for.
        order: Which mask is filled next: "confidence", "left-to-right", "right-to-left" or
            "highest-entropy".
        top_k: How many of the editor's words are considered at a mask.
        top_p: In the paper's search, the share of their probability from which to draw.
        samples: The rewrites of the paper's search, or the replacements for a word in another.
        examples: Unlabelled texts from which `RelitcSearch` borrows phrases, in place of those
            that the editor's folder holds. An empty list turns borrowing off.

    Raises:
        InputError: The editor cannot be loaded, or it was fitted for other labels.
    """

    def __init__(
        self,
        model_wrapper: Any,
        editor: str | Path | None = None,
        *,
        target: str | int | None = None,
        base: str = EDITOR_BASE,
        order: str = "confidence",
        top_k: int = 50,
        top_p: float = 0.95,
        samples: int = 15,
        examples: Iterable[str] | None = None,
    ) -> None:
        super().__init__()
        self.sampling = Sampling(order, top_k, top_p, samples)
        self.classifier = as_classifier(model_wrapper)
        self.target = None if target is None else label_index(target, self.classifier.labels)
        self.infiller = Infiller(editor, self.classifier, base).to(current_device())
        self.editor_name = self.infiller.name
        self.proposer = InfillingProposer(self.infiller, WordScores(self.classifier), self.sampling)
        self.examples = (
            Examples(self.infiller.examples)
            if examples is None
            else Examples.labelled(examples, self.classifier)
        )

    @property
    def editor(self) -> Editor:
        """The masked language model. The default one is loaded when it is first needed."""
        return self.infiller.loaded

    def replacements(self, text: AttackedText, words: Sequence[int]) -> list[list[str]]:
        document, head = document_of(text), self.classifier.head
        probabilities = self.classifier.probabilities([document_of(root_of(text)).model_input])[0]
        target = head.runner_up(probabilities) if self.target is None else self.target
        self.allow_obscene = is_offensive(head.labels[target])
        request = EditRequest(
            text=document.text,
            source=head.labels[head.decide(probabilities)],
            target=head.labels[target],
            relevance=(1.0,) * len(document.words),
            editable=frozenset(words),
            context=("", "") if len(document.fields) > 1 else None,
        )
        plans = [(word_slot(word),) for word in words]
        filled = self.proposer.fill(request, plans, self.sampling.samples)
        return [[new for (new,), _ in ways] for ways in filled]

    def extra_repr_keys(self) -> list[str]:
        return ["editor_name", "sampling"]
