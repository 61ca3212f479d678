"""A stored audit's edit, put to the goal of that audit on another classifier."""

from collections.abc import Mapping, Sequence
from typing import Any

import textattack_relitc.host  # noqa: F401  (which imports TextAttack safely)

# isort: split
from textattack.search_methods import SearchMethod
from textattack.transformations import Transformation

from textattack_relitc.core.attribution.shift import BY_SIGN
from textattack_relitc.core.environment import DEFAULT_SEED
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.results.provenance import CLASS, OBJECT, component
from textattack_relitc.core.results.records import Record, text_fields
from textattack_relitc.core.shortcuts.experiment import document_of
from textattack_relitc.core.text.document import Edit
from textattack_relitc.goal_functions.explanation_shift import ExplanationShiftGoal
from textattack_relitc.host.attack import RecordingAttack
from textattack_relitc.host.texts import edited_text


class _StoredEdit(SearchMethod):
    """A search whose only candidate is the edit that it is handed."""

    is_black_box = True
    edits: Sequence[Edit] = ()

    def perform_search(self, initial_result: Any) -> Any:
        text = edited_text(initial_result.attacked_text, self.edits, _NoTransformation())
        return self.get_goal_results([text])[0][0]


class _NoTransformation(Transformation):
    def _get_transformations(self, current_text: Any, indices_to_modify: Any) -> list[Any]:
        return []


class StoredAudit:
    """`explainer` takes the place of the stored one."""

    def __init__(
        self, provenance: Mapping[str, Any], classifier: Classifier, explainer: Any
    ) -> None:
        stored = component(provenance, "goal", "ExplanationShiftGoal")
        earlier = stored.get("explainer")
        earlier = earlier if isinstance(earlier, dict) else {OBJECT: earlier or "that is stored"}
        own = {
            name: stored[name] for name in ("measure", "threshold", "alignment") if name in stored
        }
        goal = ExplanationShiftGoal(classifier, explainer=explainer or earlier, **own)
        is_another = type(goal.explainer).__name__ != earlier.get(CLASS)
        if is_another and goal.measure in ("cosine", "centred-cosine"):
            goal.asked_measure = BY_SIGN  # which of the two is fair depends on the explainer
        seed = provenance.get("seed", DEFAULT_SEED)
        self.attack = RecordingAttack(goal, [], _NoTransformation(), _StoredEdit(), seed=seed)

    def record_of(self, was: Record) -> Record:
        fields = text_fields(was.text)
        starts = dict(zip(fields, document_of(was.text).starts, strict=True))
        self.attack.search_method.edits = [
            Edit(start + edit["start"], start + edit["end"], edit["new"])
            for edit in was.edits
            for start in [starts[edit.get("field")]]
        ]
        return self.attack.attack({name or "text": text for name, text in fields.items()}).record
