"""An `Attack` that gives every row a record, whatever happens to it."""

import time
from collections import OrderedDict
from collections.abc import Mapping
from typing import Any

import torch
from textattack import Attack
from textattack.goal_function_results import GoalFunctionResultStatus as Status
from textattack.shared import AttackedText

from textattack_relitc.core.backends.compute import seeded
from textattack_relitc.core.environment import DEFAULT_SEED, log
from textattack_relitc.core.errors import check_count, first_line
from textattack_relitc.core.results.records import Record
from textattack_relitc.host import results
from textattack_relitc.host.predictions import Prediction
from textattack_relitc.host.recording import add_notes, complete, text_value
from textattack_relitc.host.signature import signature
from textattack_relitc.host.texts import document_of

_NOT_FOUND = {
    "counterfactual": "none of the edits tried reached the target label",
    "explanation": "none of the edits tried moved the explanation past the threshold",
}


class RecordingAttack(Attack):
    """For attacks with one of our goal functions. Each result has a `record`.

    A row's randomness comes from `seed` and its own text, so its place in a file does not matter.
    """

    def __init__(self, *parts: Any, seed: int = DEFAULT_SEED, **options: Any) -> None:
        check_count("seed", seed, least=0)
        super().__init__(*parts, **options)
        self.seed = seed

    @property
    def signature(self) -> str:
        return signature(self)

    def attack(self, example: Any, ground_truth_output: Any = None) -> results.Recorded:
        started = time.perf_counter()
        if not isinstance(example, AttackedText):
            fields = example if isinstance(example, Mapping) else {"text": example}
            example = AttackedText(
                OrderedDict((k, "" if v is None else str(v)) for k, v in fields.items())
            )
        goal = self.goal_function
        record = Record(
            signature=self.signature, task=goal.task, status="skipped", text=text_value(example)
        )
        record.reason = document_of(example).why_unusable()
        # What TextAttack's loggers are shown for a row that the classifier never saw.
        initial = final = Prediction(
            example, torch.ones(1), 0, Status.SKIPPED, 0.0, 0, ground_truth_output
        )
        if record.reason is None:
            try:
                with seeded(self.seed, document_of(example).fields):
                    initial, final = self._search(example, ground_truth_output, record)
            except Exception as error:  # one awkward row must not end a run
                log.debug("A row failed.", exc_info=True)
                record.status, record.reason = (
                    "error",
                    f"{type(error).__name__}: {first_line(error)}",
                )
            finally:
                self.clear_cache()
        result: results.Recorded
        if record.status == "skipped":
            result = results.SkippedAttackResult(initial)
        elif record.succeeded:
            result = results.SuccessfulAttackResult(initial, final)
        else:
            result = results.FailedAttackResult(initial, final)
        record.seconds = round(time.perf_counter() - started, 4)
        result.record = record
        return result

    def _search(
        self, example: AttackedText, truth: Any, record: Record
    ) -> tuple[Prediction, Prediction]:
        goal = self.goal_function
        initial, _ = goal.init_attack_example(example, truth)
        final, record.reason = initial, goal.skip_reason
        if goal.skip_reason is None:
            final = self.search_method(initial)
            record.status, record.reason = self._status(final)
        success = final if record.succeeded else None
        if final is not initial:
            goal.finish(final)
            for constraint in self.constraints:
                if hasattr(constraint, "metrics"):
                    goal.notes.metrics |= constraint.metrics(final.attacked_text, example)
        complete(record, initial, success)
        for notes in (goal.notes, final.notes):
            add_notes(record, example, success, notes)
        record.queries = goal.num_queries
        record.metrics |= {
            f"{kind}_calls": goal.classifier.calls[kind] for kind in ("attribution", "steering")
        }
        return initial, final

    def _status(self, final: Prediction) -> tuple[str, str | None]:
        goal = self.goal_function
        if final.goal_status == Status.SUCCEEDED:
            return "succeeded", None
        if goal.num_queries >= goal.query_budget:
            return "budget_exhausted", f"the budget of {goal.query_budget} queries ran out"
        if goal.num_queries <= 1:
            return "no_candidates", "no edit was on offer that the constraints allow"
        return "failed", _NOT_FOUND[goal.task]
