"""An `Attack` that gives every row a record, whatever happens to it."""

import contextlib
import time
from collections import OrderedDict
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import Executor
from typing import Any

import torch
from textattack import Attack
from textattack.goal_function_results import GoalFunctionResultStatus as Status
from textattack.shared import AttackedText

from textattack_relitc.classifiers.pipelines import follow_model
from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.backends.scheduler import interleave, is_interleaved
from textattack_relitc.core.backends.seeds import own_generators, seeded
from textattack_relitc.core.environment import DEFAULT_SEED, log, warn_once
from textattack_relitc.core.errors import (
    BudgetSpent,
    OutOfRequests,
    RunError,
    StartOver,
    UnusableModel,
    check_count,
    first_line,
)
from textattack_relitc.core.models.guess import Misread
from textattack_relitc.core.results.provenance import Provenance, provenance_of, signature_of
from textattack_relitc.core.results.records import Record
from textattack_relitc.host import results
from textattack_relitc.host.interleaving import copy_for_row, may_draw_globally
from textattack_relitc.host.predictions import Prediction
from textattack_relitc.host.recording import add_notes, complete, text_value
from textattack_relitc.host.texts import document_of

_MOST_SEARCHES = 3  # of one row, for a model that answers at random
_NOT_FOUND = {
    "counterfactual": "none of the edits tried reached the target label",
    "explanation": "none of the edits tried moved the explanation past the threshold",
}


def _says_anything(words: list[dict[str, Any]]) -> bool:
    """Scores that are all 0 show only that no answer changed, and are no explanation."""
    return any(word["score"] or word.get("edited_score") for word in words)


def _components(transformation: Any) -> list[Any]:
    parts = getattr(transformation, "transformations", None)
    return [transformation] if parts is None else sum(map(_components, parts), [])


class RecordingAttack(Attack):
    """For attacks with one of our goal functions. Each result has a `record`.

    A row's randomness comes from `seed` and its own text, so its place in a file does not matter.

    Args:
        *parts: The goal function, constraints, transformation and search method, as for
            TextAttack's `Attack`.
        seed: With a row's text, it decides all of that row's random choices.
        **options: Those of TextAttack's `Attack`.

    Attributes:
        min_convincing_to_train: `textattack.Trainer` learns only counterfactuals with this
            estimate of `convincing` or more. With 0 it learns holes and garbled edits too.

    Example:
        >>> from textattack.search_methods import GreedySearch
        >>> from textattack.transformations import WordDeletion
        >>> attack = RecordingAttack(CounterfactualGoal(model), [], WordDeletion(), GreedySearch())
        >>> attack.attack("the soup was awful").record.label
        'negative'
    """

    min_convincing_to_train = 0.5
    _options: Mapping[str, Any] = {}  # of the recipe or the job that built it, as they are stored
    _accepts: Callable[[Record], bool] | None = None  # a success that it refuses is a failure

    def __init__(self, *parts: Any, seed: int = DEFAULT_SEED, **options: Any) -> None:
        check_count("seed", seed, least=0)
        super().__init__(*parts, **options)
        self.seed = int(seed)

    @property
    def signature(self) -> str:
        """One string that names the versions, models and settings behind each record."""
        return signature_of(self.provenance)

    @property
    def provenance(self) -> Provenance:
        """The same as JSON, which each record's `config` holds."""
        return provenance_of(
            self.goal_function.classifier,
            seed=self.seed,
            goal=self.goal_function,
            search=self.search_method,
            transformation=_components(self.transformation),
            constraints=self.pre_transformation_constraints + self.constraints,
        )

    @exclusive()
    def attack(self, example: Any, ground_truth_output: Any = None) -> results.Recorded:
        """Attack one text. A row that fails does not raise, but has the status `error`.

        Args:
            example: A string, a dict of a pair's two texts, or an `AttackedText`.
            ground_truth_output: The gold label, which is passed on and never used.

        Returns:
            A TextAttack result with a `record`.

        Raises:
            InputError: The classifier has shown that no row's result can be relied on.
        """
        started = time.perf_counter()
        if not isinstance(example, AttackedText):
            fields = example if isinstance(example, Mapping) else {"text": example}
            example = AttackedText(
                OrderedDict((k, "" if v is None else str(v)) for k, v in fields.items())
            )
        goal, provenance = self.goal_function, self.provenance
        record = Record(task=goal.task, status="skipped", text=text_value(example))
        record.signature = signature_of(provenance)
        record.extra["config"] = {**self._options, "provenance": provenance}
        record.reason = document_of(example).why_unusable()
        # What TextAttack's loggers are shown for a row that the classifier never saw.
        initial = final = Prediction(
            example, torch.ones(1), 0, Status.SKIPPED, 0.0, 0, ground_truth_output
        )
        if record.reason is None:
            seeding = own_generators if is_interleaved() else seeded
            try:
                with seeding(self.seed, document_of(example).fields):
                    initial, final = self._search(example, ground_truth_output, record)
            except (UnusableModel, OutOfRequests):
                raise
            except BudgetSpent as spent:  # on the original's label
                record.status, record.reason = "budget_exhausted", str(spent)
                record.metrics["texts_sent"] = goal.classifier.allowance.sent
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
        elif record.succeeded and (self._accepts is None or self._accepts(record)):
            result = results.SuccessfulAttackResult(initial, final)
        else:
            result = results.FailedAttackResult(initial, final)
        record.seconds = round(time.perf_counter() - started, 4)
        result.record = record
        return result

    def _records(
        self, examples: Iterable[Any], width: int, helpers: Executor | None = None
    ) -> Generator[Record, None, None]:
        """The record of each example, in order, with up to `width` of them under way."""
        if width > 1 and (parts := may_draw_globally(self)):
            warn_once(
                f"Rows run one at a time, since {type(parts[0]).__name__} may draw from the global "
                "random generators. A class of your own that does not can set `random = False`."
            )
            width = 1
        if width == 1:
            yield from (self.attack(example, None).record for example in examples)
            return
        rows = interleave(
            lambda example: copy_for_row(self, {}).attack(example), examples, width, helpers
        )
        with contextlib.closing(rows):
            for result, seconds in rows:
                result.record.seconds = round(seconds, 4)
                yield result.record

    def _search(
        self, example: AttackedText, truth: Any, record: Record
    ) -> tuple[Prediction, Prediction]:
        goal = self.goal_function
        goal.results_to_confirm = getattr(self.search_method, "num_counterfactuals", 1)
        initial, final = self._sound_search(example, truth)
        record.reason = goal.skip_reason
        if goal.skip_reason is None or goal.classifier.allowance.ran_out:
            record.status, record.reason = self._status(final)
        success = final if record.succeeded else None
        if final is not initial:
            for constraint in self.constraints:
                if hasattr(constraint, "metrics"):
                    goal.notes.metrics |= constraint.metrics(final.attacked_text, example)
        complete(record, initial, success)
        for notes in (goal.notes, final.notes):
            add_notes(record, example, success, notes)
        if goal.classifier.gives_only_labels and not _says_anything(record.words):
            record.words = []
        if goal._network is not None and goal.classifier.wrapper_differs:
            record.metrics["gradients"] = False
        record.queries = goal.num_queries
        record.metrics |= {
            f"{kind}_calls": goal.classifier.calls[kind] for kind in ("attribution", "steering")
        }
        if goal.max_texts_sent is not None or goal.classifier.meter:
            record.metrics["texts_sent"] = goal.classifier.allowance.sent
        return initial, final

    def _sound_search(self, example: AttackedText, truth: Any) -> tuple[Prediction, Prediction]:
        """The original and the result, from a search that took nothing false for granted."""
        goal, guess = self.goal_function, self.goal_function.classifier.guess
        if guess and not is_interleaved():
            guess.report()  # whatever was asked before the first row
        is_first = True
        while True:
            try:
                initial = (
                    goal.init_attack_example(example, truth)[0] if is_first else goal._restart()
                )
                final = initial if goal.skip_reason else self._confirmed_search(initial)
                if final is not initial:
                    with contextlib.suppress(BudgetSpent):  # a success has been explained already
                        goal.finish(final)
                goal._check_assumptions()
                break
            except (Misread, StartOver) as news:
                if isinstance(news, Misread) and not guess.take_back():
                    raise
                goal._unbatched, is_first = {}, False
        if guess:
            guess.report()
        return initial, final

    def _confirmed_search(self, initial: Prediction) -> Prediction:
        """The search's result. A success is one that the model repeats for the text sent alone."""
        goal = self.goal_function
        try:
            final = self._search_within_cap(initial)
            if self._confirmed(final):
                return final
            goal._check_assumptions()
            if not goal.classifier.voting.is_deterministic:
                return self._despite_luck(initial, final)
            warn_once(
                "The model answered differently for a text alone than in a batch. Such rows are "
                "searched again, with each text sent alone."
            )
            goal.classifier.one_by_one = True
            final = self._search_within_cap(goal._restart())
            if self._confirmed(final):
                return final
            goal._check_assumptions()
        except BudgetSpent:
            return initial
        raise RunError("The model gave two different answers for the same text.")

    def _despite_luck(self, initial: Prediction, final: Prediction) -> Prediction:
        """Search on, past successes that a model's random answers have made."""
        for _ in range(_MOST_SEARCHES - 1):
            self.goal_function._rule_out(final)
            final = self._search_within_cap(initial)
            if self._confirmed(final):
                return final
        return initial

    def _search_within_cap(self, initial: Prediction) -> Prediction:
        goal = self.goal_function
        if goal.skip_reason is not None:
            return initial
        try:
            return self.search_method(initial)
        except BudgetSpent:  # TextAttack's searches know nothing of the cap
            return goal._first_success or initial

    def _confirmed(self, final: Prediction) -> bool:
        """Whether the result can be reported. Alternatives to it that do not hold are dropped."""
        goal = self.goal_function
        if final.goal_status != Status.SUCCEEDED:
            return True
        if not goal._holds_unbatched(final):
            return False
        for notes in (goal.notes, final.notes):
            if notes is not None and notes.alternatives is not None:
                offered, notes.alternatives = notes.alternatives, []
                with contextlib.suppress(BudgetSpent):
                    notes.alternatives.extend(
                        each for each in offered if goal._holds_unbatched(each[0])
                    )
        return True

    def cuda_(self) -> None:
        super().cuda_()
        follow_model(self.goal_function.model)

    def cpu_(self) -> None:
        super().cpu_()
        follow_model(self.goal_function.model)

    def _status(self, final: Prediction) -> tuple[str, str | None]:
        goal = self.goal_function
        if final.goal_status == Status.SUCCEEDED:
            return "succeeded", None
        if goal.classifier.allowance.ran_out:
            return "budget_exhausted", goal.classifier.allowance.reason
        if goal.num_queries >= goal.query_budget:
            return "budget_exhausted", f"the budget of {goal.query_budget} queries ran out"
        if goal.num_queries <= 1:
            return "no_candidates", "no edit was on offer that the constraints allow"
        return "failed", final.notes and final.notes.failure or _NOT_FOUND[goal.task]
