"""The metrics of section 3.3 of the RELITC paper, for the results of any TextAttack attack."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from textattack.attack_results import SkippedAttackResult, SuccessfulAttackResult
from textattack.metrics import Metric

from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.backends.devices import current_device
from textattack_relitc.core.models.answers import Answers
from textattack_relitc.core.results.records import Record
from textattack_relitc.core.scoring.content import CONTENT_MODEL
from textattack_relitc.core.scoring.fluency import FLUENCY_MODEL
from textattack_relitc.core.scoring.judge import JUDGE_MODEL, JUDGE_TEMPLATE
from textattack_relitc.core.scoring.pairs import flipping_references
from textattack_relitc.core.scoring.scorer import Scorer, estimates
from textattack_relitc.host.recording import text_value


def _record(index: int, result: Any) -> Record:
    """A record of a record, of one of our results, or of a stock result."""
    if isinstance(record := getattr(result, "record", result), Record):
        return Record.from_dict(record.to_dict() | {"index": index})
    before, after = result.original_result, result.perturbed_result
    status = "skipped" if isinstance(result, SkippedAttackResult) else "failed"
    names = before.attacked_text.attack_attrs.get("label_names")
    label, edited_label = (
        str(names[each.output] if names else each.output) for each in (before, after)
    )
    return Record(
        index=index,
        task="counterfactual",
        status="succeeded" if isinstance(result, SuccessfulAttackResult) else status,
        text=text_value(before.attacked_text),
        edited=text_value(after.attacked_text),
        label=label,
        edited_label=edited_label,
    )


class _Mean(Metric):
    """A metric that is a mean over rows."""

    name: ClassVar[str]

    def __init__(self) -> None:
        self.scorer = Scorer(current_device())

    def calculate(self, results: Sequence[Any]) -> dict[str, Any]:
        """Measure the results of an attack.

        Args:
            results: TextAttack's results, ours, or records.

        Returns:
            The mean under the metric's name, and its 95% interval under that name and `_interval`.
            Both are None if no row has a value.
        """
        records = [_record(index, result) for index, result in enumerate(results)]
        found = estimates({self.name: self.scorer.values(self.name, records)}).get(self.name)
        return {
            self.name: found and found.mean,
            f"{self.name}_interval": found and [found.low, found.high],
        }


class FlipRate(_Mean):
    """The share of the rows, skipped ones aside, that succeeded.

    Example:
        >>> FlipRate().calculate(explain(model, ["the soup was awful"]))["flip_rate"]
        1.0
    """

    name = "flip_rate"


class EditDistance(_Mean):
    """Levenshtein distance over tokens, divided by the original's length."""

    name = "edit_distance"


class MaskFraction(_Mean):
    """The share of the words that RELITC had to mask."""

    name = "mask_fraction"


class ContentPreservation(_Mean):
    """The Sentence-BERT cosine between the original and the edit.

    Args:
        model: The sentence encoder's name or folder.
    """

    name = "content"

    def __init__(self, model: str = CONTENT_MODEL) -> None:
        self.scorer = Scorer(current_device(), content_model=model)


class Fluency(_Mean):
    """A masked language model's loss on the edit over its loss on the original. 1 is best.

    Args:
        model: The masked language model's name or folder.
    """

    name = "fluency"

    def __init__(self, model: str = FLUENCY_MODEL) -> None:
        self.scorer = Scorer(current_device(), fluency_model=model)


class HumanBleu(_Mean):
    """BLEU, from 0 to 1, against those of people's edits that flip the classifier.

    Args:
        model_wrapper: The classifier, in any form that `explain` takes.
        human_edits: From each original text to a person's edit of it.
    """

    name = "bleu"

    def __init__(self, model_wrapper: Any, human_edits: Mapping[str, str]) -> None:
        references = flipping_references(
            list(human_edits.items()), Answers(as_classifier(model_wrapper))
        )
        self.scorer = Scorer(current_device(), references=references)


class JudgeAgreement(_Mean):
    """How often another model confirms the new label.

    Args:
        model: A second classifier with the same labels, or an NLI model.
        template: What an NLI model is asked, with `{}` for a label's name.
        labels: The labels among which an NLI model chooses; by default those of the results.
    """

    name = "judge"

    def __init__(
        self,
        model: str = JUDGE_MODEL,
        template: str = JUDGE_TEMPLATE,
        labels: Sequence[str] | None = None,
    ) -> None:
        self.scorer = Scorer(
            current_device(), judge_model=model, judge_template=template, labels=labels
        )
