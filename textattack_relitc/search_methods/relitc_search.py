"""RELITC as a TextAttack search method."""

import copy
import dataclasses
import functools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import torch
from textattack.search_methods import SearchMethod

from textattack_relitc.core.attribution import (
    PAPER_GRADIENTS,
    ExplainerChoice,
    Scores,
    choose_explainer,
    ranking_gradients,
)
from textattack_relitc.core.backends.flight import shared
from textattack_relitc.core.counterfactual.bisection import Level, bisect
from textattack_relitc.core.counterfactual.infilling import sample_changes
from textattack_relitc.core.counterfactual.interfaces import Proposer, Reader
from textattack_relitc.core.counterfactual.masking import by_relevance, prompts
from textattack_relitc.core.counterfactual.oracle import Edits, Oracle, Outcome
from textattack_relitc.core.counterfactual.proposers.borrowing import BorrowingProposer
from textattack_relitc.core.counterfactual.proposers.negation import NegationProposer
from textattack_relitc.core.counterfactual.readers.content import ContentReader
from textattack_relitc.core.counterfactual.readers.fluency import FluencyReader
from textattack_relitc.core.counterfactual.readers.label import LabelReader, ResidueReader
from textattack_relitc.core.counterfactual.revision import Parts
from textattack_relitc.core.counterfactual.screening import ScreeningOracle
from textattack_relitc.core.counterfactual.search import search
from textattack_relitc.core.counterfactual.settings import SearchSettings
from textattack_relitc.core.counterfactual.task import Task
from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import InputError, check_choice, check_count, check_range
from textattack_relitc.core.models import zero_shot
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.text.changes import edits_for
from textattack_relitc.core.text.document import Document
from textattack_relitc.goal_functions.counterfactual import CounterfactualGoal
from textattack_relitc.host.devices import current_device
from textattack_relitc.host.predictions import Notes
from textattack_relitc.host.texts import document_of
from textattack_relitc.search_methods.editable import editable_words
from textattack_relitc.search_methods.goal_oracle import GoalOracle
from textattack_relitc.transformations.conditional_infilling import ConditionalInfilling

RANKING_STEPS = 3  # an odd number has a point in the middle of the path, where it is steepest


class RelitcSearch(SearchMethod):
    """Searches for the smallest edit that reaches the goal, reads well and has the new label.

    It needs `ConditionalInfilling`, and `CounterfactualGoal` or a stock classification goal. Under
    a goal with `min_confidence=0` it uses no reader, and returns the smallest flip that it finds.

    Args:
        strategy: "minimal" for our search, or "paper" for the bisection of Algorithm 2.
        explainer: How words are scored: a name, an `Explainer` or a function.
        max_fraction: The share of the words that may be changed: 0.9, or 0.5 for the paper's.
        levels: The steps of the paper's bisection.
        any_length: Whether words may also be deleted and inserted.
        num_counterfactuals: How many results to look for, which differ in what they edit.
        settings: The numbers that steer our search.
        proposers: Sources of edits, besides negation, infilling and borrowing.
        readers: Judges of edits, besides those for content, label and fluency.
        label_model: The NLI model that judges labels by their names, or "none".
        hypothesis: What that model is asked, with `{}` for a label's name.

    Raises:
        InputError: An option is out of range, or does not go with the strategy.
    """

    def __init__(
        self,
        strategy: str = "minimal",
        *,
        explainer: ExplainerChoice = None,
        max_fraction: float | None = None,
        levels: int = 4,
        any_length: bool = True,
        num_counterfactuals: int = 1,
        settings: SearchSettings | None = None,
        proposers: Sequence[Proposer] = (),
        readers: Sequence[Reader] = (),
        label_model: str | None = None,
        hypothesis: str = zero_shot.HYPOTHESIS,
    ) -> None:
        check_choice("strategy", strategy, ("minimal", "paper"))
        if max_fraction is None:
            max_fraction = 0.5 if strategy == "paper" else 0.9
        check_range("max_fraction", max_fraction, 0.001, 1)
        check_count("levels", levels)
        check_count("num_counterfactuals", num_counterfactuals)
        if strategy == "paper" and num_counterfactuals > 1:
            raise InputError(
                "The paper's search returns one counterfactual; `relitc` can return several."
            )
        if strategy == "paper" and (settings or proposers or readers):
            raise InputError("The paper's search takes no settings, proposers or readers.")
        self.strategy, self.max_fraction, self.levels = strategy, max_fraction, levels
        self.any_length, self.num_counterfactuals = any_length, num_counterfactuals
        [self.settings] = _all_of(SearchSettings, "settings", [settings or SearchSettings()])
        self._explainer_choice = explainer
        self._added = _all_of(Proposer, "proposers", proposers), _all_of(Reader, "readers", readers)
        self._label_model = label_model, hypothesis

    def check_transformation_compatibility(self, transformation: Any) -> bool:
        if not isinstance(transformation, ConditionalInfilling):
            raise InputError(
                f"RelitcSearch needs ConditionalInfilling, not {type(transformation).__name__}."
            )
        self.infilling = transformation
        gradients = (
            PAPER_GRADIENTS if self.strategy == "paper" else ranking_gradients(RANKING_STEPS)
        )
        self.explainer = choose_explainer(
            self._explainer_choice, transformation.classifier, gradients
        )
        return True

    @property
    def goal_function(self) -> Any:
        return self._goal

    @goal_function.setter
    def goal_function(self, goal: Any) -> None:
        """An `Attack` sets this last. Only then is it known whether readers are needed."""
        is_new, self._goal = goal is not vars(self).get("_goal"), goal
        if is_new and self.strategy == "minimal":
            self._assemble(smallest=getattr(goal, "min_confidence", None) == 0)

    def _assemble(self, smallest: bool) -> None:
        proposers, readers = self._added
        if smallest and readers:
            raise InputError("min_confidence=0 asks for the smallest flip, which no reader judges.")
        infilling, examples = self.infilling.proposer, self.infilling.examples
        borrowing = [BorrowingProposer(examples)] if examples and not smallest else []
        self.proposers = [NegationProposer(), *proposers, infilling, *borrowing]
        self.zero_shot, self.readers = None, []
        if not smallest:
            self.zero_shot = self._load_zero_shot()
            self.readers = [  # the cheapest first
                ContentReader(examples),
                ResidueReader(infilling.alone, self.zero_shot),
                LabelReader(self.zero_shot),
                FluencyReader(infilling.editor, self.infilling.classifier.labels, examples),
                *readers,
            ]
        # TextAttack moves only the modules that a search holds itself.
        held = (v for part in (*self.proposers, *self.readers) for v in vars(part).values())
        self.models = torch.nn.ModuleList(v for v in held if isinstance(v, torch.nn.Module))
        self.models.to(current_device())

    def _load_zero_shot(self) -> zero_shot.ZeroShot | None:
        name, hypothesis = self._label_model
        name, labels = name or zero_shot.LABEL_MODEL, self.infilling.classifier.labels
        if name == "none":
            return None
        if not zero_shot.are_named(labels):
            warn_once(
                f"The labels {', '.join(labels[:3])} do not say what the classes are, so only the "
                "classifier judges the new label. Name them with `labels` for better edits."
            )
            return None
        return zero_shot.ZeroShot(name, hypothesis)

    @property
    def is_black_box(self) -> bool:
        return False

    def perform_search(self, initial_result: Any) -> Any:
        text, goal = initial_result.attacked_text, self.goal_function
        classifier = getattr(goal, "classifier", self.infilling.classifier)
        document, source = document_of(text), int(initial_result.output)
        target = getattr(goal, "target_class", None)
        if target is None:
            target = classifier.head.runner_up(torch.as_tensor(initial_result.raw_output))
        scores = self._attributions(classifier, document, source)
        editable = frozenset(editable_words(self, text, self.infilling)).intersection(
            classifier.words_read(document)
        )
        oracle = GoalOracle(self, self.infilling, initial_result, target)
        if self.strategy == "paper":
            find = functools.partial(self._bisect, document, target, by_relevance(scores, editable))
        else:
            find = functools.partial(self._search, document, source, target, scores, editable)
        found = self._confirmed(find, document, oracle) if editable else []
        result = oracle.results[found[0].edits if found else ()]
        result.notes = Notes(scores)
        if found:
            result.notes.metrics = {
                "mask_fraction": found[0].mask_fraction,
                "min_confidence": getattr(goal, "min_confidence", None) or 0.0,
                **self._estimate(found[0]),
            }
        if found and self.num_counterfactuals > 1:
            result.notes.alternatives = [
                (copy.copy(oracle.results[each.edits]), self._estimate(each)) for each in found
            ]
        return result

    def _attributions(self, classifier: Classifier, document: Document, label: int) -> Scores:
        """Our own gradients take the same steps for every text, so rows in flight share a pass."""
        explainer = self.explainer
        if self._explainer_choice is not None or classifier.network is None:
            return explainer.attribute(classifier, [document], [label])[0]

        def run(rows: list[tuple[Document, int]]) -> list[tuple[Scores, int]]:
            counted = dataclasses.replace(classifier, calls=Counter())
            found = explainer.attribute(counted, *map(list, zip(*rows, strict=True)))
            return [(scores, counted.calls["attribution"] // len(rows)) for scores in found]

        [(scores, calls)] = shared(id(explainer), run, [(document, label)])
        classifier.calls["attribution"] += calls
        return scores

    def _estimate(self, outcome: Outcome) -> dict[str, Any]:
        if outcome.convincing is None:
            return {}
        convincing = round(outcome.convincing, 3)
        return {"convincing": convincing, "hole": convincing < self.settings.hole_below}

    def _confirmed(
        self, find: Callable[[Oracle], list[Outcome]], document: Document, oracle: GoalOracle
    ) -> list[Outcome]:
        """What `find` returns with screening if the goal agrees, or else without."""
        if not self._may_screen:
            return find(oracle)
        screened = ScreeningOracle(oracle, self.infilling.classifier, document, oracle.target)
        if found := find(screened):
            stands = all(oracle.holds_alone(each.edits) for each in found)
        else:
            stands = screened.nearest is None or not oracle.holds_alone(screened.nearest)
        return found if stands else find(oracle)

    @property
    def _may_screen(self) -> bool:
        """Only where the goal is a label and no more, and nothing limits the texts sent."""
        goal, classifier = self.goal_function, self.infilling.classifier
        return (
            type(goal) is CounterfactualGoal
            and goal.classifier is classifier
            and not goal.min_confidence
            and goal.query_budget == math.inf
            and self.infilling.proposer.alone.is_free
            and classifier.screen is not None
            and not classifier.one_by_one
        )

    def _search(
        self,
        document: Document,
        source: int,
        target: int,
        scores: Scores,
        editable: frozenset[int],
        oracle: Oracle,
    ) -> list[Outcome]:
        labels = self.infilling.classifier.labels
        task = Task(
            document,
            labels[source],
            labels[target],
            scores,
            editable,
            self.infilling.proposer.alone,
            self.zero_shot,
            self.max_fraction,
            self.any_length,
        )
        # To change a topic takes more words than to change a sentiment, so each counts for less.
        kept = self.infilling.examples.subject_kept(task.source, task.target) if self.readers else 1
        settings = dataclasses.replace(
            self.settings, size_penalty=kept * self.settings.size_penalty
        )
        parts = Parts(self.proposers, self.readers, settings)
        found: list[Outcome] = []
        while len(found) < self.num_counterfactuals and (new := search(task, parts, oracle, found)):
            found.append(new)
        return found

    def _bisect(
        self, document: Document, target: int, ranked: list[int], oracle: Oracle
    ) -> list[Outcome]:
        editor, sampling = self.infilling.editor, self.infilling.sampling

        def sample(words: Sequence[int], count: int) -> list[Edits]:
            shown = prompts(editor, document, words)
            drawn = sample_changes(editor, shown, target, sampling, count)
            return [tuple(edits_for(document, changes)) for changes in drawn]

        def level_at(fraction: float, count: int) -> Level:
            return Level(document, fraction, ranked[:count], sample, oracle, sampling.samples)

        found = bisect(level_at, len(ranked), self.max_fraction, self.levels)
        return [found] if found else []

    def extra_repr_keys(self) -> list[str]:
        ours = ["any_length", "num_counterfactuals", "settings", "proposers", "readers"]
        own = ["levels"] if self.strategy == "paper" else ours
        return [
            key for key in ("strategy", "max_fraction", *own, "explainer") if hasattr(self, key)
        ]


def _all_of(kind: type, option: str, given: Any) -> list[Any]:
    parts = list(given) if isinstance(given, list | tuple) else [given]
    if wrong := [part for part in parts if not isinstance(part, kind)]:
        raise InputError(f"{option} takes instances of {kind.__name__}, not {wrong[0]!r:.60}.")
    return parts
