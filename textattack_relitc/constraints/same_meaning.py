"""The critic's check that an edit says what its text says."""

import math

from textattack.constraints import Constraint
from textattack.shared import AttackedText

from textattack_relitc.core.backends.devices import current_device
from textattack_relitc.core.errors import check_range
from textattack_relitc.core.lexicon.guards import is_same_word
from textattack_relitc.core.models.critic import Critic
from textattack_relitc.core.models.prompts import CriticPrompt
from textattack_relitc.core.text.language import is_english
from textattack_relitc.core.text.sentences import changed_sentences
from textattack_relitc.host.texts import document_of, edits_between

SAME_MEANING = 0.85  # high, because an audit seeks out the loosest edit that passes


class SameMeaning(Constraint):
    """Puts a floor under the critic's estimate that a candidate means what the original does.

    The critic reads each changed sentence, without its slips and inflections: it doubts those more
    than readers do. It knows only English, so other texts always pass.

    Args:
        threshold: The least estimate, from 0 to 1.

    Raises:
        InputError: The threshold is out of range.
    """

    def __init__(self, threshold: float = SAME_MEANING) -> None:
        check_range("min_same_meaning", threshold, 0, 1)
        super().__init__(compare_against_original=True)
        self.threshold, self.critic = threshold, Critic().to(current_device())
        self.critic_name = self.critic.name

    def metrics(self, text: AttackedText, original: AttackedText) -> dict[str, float]:
        """What a record says of the final text."""
        if not is_english(document := document_of(original)):
            return {}
        edits = [
            edit
            for edit in edits_between(original, text)
            if not is_same_word(document.text[edit.start : edit.end], edit.new)
        ]
        if not edits:
            return {}
        changed = changed_sentences(document, edits)
        reviews = self.critic.reviews([CriticPrompt(*each) for each in changed])
        return {"same_meaning": math.prod(review.same_meaning for review in reviews)}

    def _check_constraint(
        self, transformed_text: AttackedText, reference_text: AttackedText
    ) -> bool:
        estimates = self.metrics(transformed_text, reference_text).values()
        return all(estimate >= self.threshold for estimate in estimates)

    def extra_repr_keys(self) -> list[str]:
        return ["threshold", "critic_name"]
