"""A limit on how much of a text is changed."""

from textattack.constraints import Constraint
from textattack.shared import AttackedText

from textattack_relitc.core.errors import check_range
from textattack_relitc.core.text.alignment import words_changed
from textattack_relitc.host.texts import document_of, edits_between


class MaxWordsEdited(Constraint):
    """Limits how many words change.

    It counts edits. `MaxWordsPerturbed` compares by position, so one deletion counts as many.

    Args:
        share: The share of the original's words that may change: rounded down, but at least one.

    Raises:
        InputError: `share` is not between 0 and 1.
    """

    def __init__(self, share: float = 0.3) -> None:
        check_range("The share of words changed", share, 0, 1)
        super().__init__(compare_against_original=True)
        self.share = share

    def limit(self, original: AttackedText) -> int:
        return max(1, int(self.share * len(document_of(original).words)))

    def _check_constraint(
        self, transformed_text: AttackedText, reference_text: AttackedText
    ) -> bool:
        edits = edits_between(reference_text, transformed_text)
        return words_changed(document_of(reference_text), edits) <= self.limit(reference_text)

    def extra_repr_keys(self) -> list[str]:
        return ["share"]
