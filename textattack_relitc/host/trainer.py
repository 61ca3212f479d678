"""Keeping holes and garbled edits out of what `textattack.Trainer` learns."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from textattack_relitc.core.models.critic import Critic
from textattack_relitc.core.models.prompts import CriticPrompt
from textattack_relitc.core.results.records import Record, text_fields
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.label_names import are_named
from textattack_relitc.core.text.language import is_english


@dataclass(frozen=True)
class Teachable:
    """Whether a reader would accept a flip's new label. The critic reads what has no estimate."""

    least: float
    critic: Critic

    def __call__(self, record: Record) -> bool:
        if record.task != "counterfactual" or record.metrics.get("keep_meaning"):
            return True  # it is learnt under the data set's label
        if "convincing" in record.metrics:
            return record.metrics["convincing"] >= self.least
        text, edited = (
            " || ".join(text_fields(own or "").values()) for own in (record.text, record.edited)
        )
        if not is_english(Document.of(text)):
            return False
        labels = str(record.label), str(record.edited_label)
        prompt = CriticPrompt(text, edited, labels if are_named(labels) else None)
        return self.critic.reviews([prompt])[0].convincing >= self.least


def only_teachable(stock: Callable[[Any, int], Any]) -> Callable[[Any, int], Any]:
    """For `Trainer._generate_adversarial_examples`, which learns every success."""

    @functools.wraps(stock)
    def generate(trainer: Any, epoch: int) -> Any:
        attack = trainer.attack
        if not (least := getattr(attack, "min_convincing_to_train", 0)):
            return stock(trainer, epoch)
        attack._accepts = Teachable(least, Critic())
        try:
            return stock(trainer, epoch)
        finally:
            del attack._accepts

    return generate
