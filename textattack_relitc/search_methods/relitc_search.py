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
from textattack_relitc.core.backends.devices import current_device
from textattack_relitc.core.backends.scheduler import shared
from textattack_relitc.core.counterfactual.interfaces import Proposer, Reader
from textattack_relitc.core.counterfactual.oracle import Edits, Oracle, Outcome
from textattack_relitc.core.counterfactual.paper.bisection import Level, bisect
from textattack_relitc.core.counterfactual.paper.infilling import sample_changes
from textattack_relitc.core.counterfactual.paper.masking import by_relevance, prompts
from textattack_relitc.core.counterfactual.proposers.borrowing import BorrowingProposer
from textattack_relitc.core.counterfactual.proposers.editing import EditorProposer
from textattack_relitc.core.counterfactual.screening import ScreeningOracle
from textattack_relitc.core.counterfactual.search.passage import Parts
from textattack_relitc.core.counterfactual.search.reading import Panel, ZeroShotReader
from textattack_relitc.core.counterfactual.search.settings import SearchSettings
from textattack_relitc.core.counterfactual.search.task import Task
from textattack_relitc.core.counterfactual.search.text import search
from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import (
    InputError,
    check_choice,
    check_count,
    check_flag,
    check_range,
)
from textattack_relitc.core.lexicon.obscenity import is_offensive
from textattack_relitc.core.models import zero_shot
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.critic import Critic
from textattack_relitc.core.models.trained_editor import TrainedEditor
from textattack_relitc.core.text.changes import edits_for
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.label_names import are_named
from textattack_relitc.goal_functions.counterfactual import CounterfactualGoal
from textattack_relitc.host.predictions import Notes
from textattack_relitc.host.texts import document_of
from textattack_relitc.search_methods.editable import editable_words
from textattack_relitc.search_methods.goal_oracle import GoalOracle
from textattack_relitc.transformations.conditional_infilling import ConditionalInfilling

RANKING_STEPS = 3  # an odd number has a point in the middle of the path, where it is steepest
_MEANING_KEPT = 0.7  # the least estimate of a result under `keep_meaning`
_IF_SET = ("keep_meaning", "min_convincing", "allow_obscene", "critic_name")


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
        keep_meaning: Whether the edit has to say what the text says.
        min_convincing: The least estimate of a result; a row with no such edit fails.
        allow_obscene: Whether an edit may bring in an obscene word. By default only if the
            target's name says that the class is offensive.
        proposers: Sources of edits, besides the editor, borrowing and infilling.
        readers: Judges of edits, besides the critic.
        label_model: An NLI model that gives a second opinion on the new label. With "none", no
            model goes by the labels' names.
        hypothesis: What an NLI model is asked for that opinion, with `{}` for a label's name.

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
        keep_meaning: bool = False,
        min_convincing: float | None = None,
        allow_obscene: bool | None = None,
        settings: SearchSettings | None = None,
        proposers: Sequence[Proposer] = (),
        readers: Sequence[Reader] = (),
        label_model: str | None = None,
        hypothesis: str | None = None,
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
        if strategy == "paper" and (settings or proposers or readers or keep_meaning):
            raise InputError(
                "The paper's search takes no settings, proposers, readers or keep_meaning."
            )
        check_range("min_convincing", min_convincing or 0, 0, 1)
        check_flag("keep_meaning", keep_meaning)
        check_flag("allow_obscene", allow_obscene or False)
        self.keep_meaning, self.allow_obscene = keep_meaning, allow_obscene
        self.min_convincing = min_convincing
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
        (proposers, readers), (label_model, hypothesis) = self._added, self._label_model
        if smallest and (readers or self.keep_meaning or self.min_convincing):
            raise InputError("min_confidence=0 asks for the smallest flip, which no reader judges.")
        labels, examples = self.infilling.classifier.labels, self.infilling.examples
        self.by_names = label_model != "none" and are_named(labels)
        if not (smallest or self.keep_meaning or are_named(labels)):
            warn_once(
                f"The labels {', '.join(labels[:3])} do not say what the classes are, so the "
                "editor cannot write for them. Name them with `labels` for far better edits."
            )
        self.readers, self.proposers = list(readers), list(proposers)
        self.critic = None if smallest else Critic()
        self.critic_name = self.critic.name if self.critic else None
        if not smallest and (self.by_names or self.keep_meaning):
            word_scores = self.infilling.proposer.word_scores
            self.proposers.insert(0, EditorProposer(TrainedEditor(), examples, word_scores))
        if not (smallest or self.keep_meaning):
            self.proposers += [BorrowingProposer(examples)] if examples else []
            if self.by_names and (label_model or hypothesis):
                asked = label_model or zero_shot.LABEL_MODEL, hypothesis or zero_shot.HYPOTHESIS
                self.readers.insert(0, ZeroShotReader(*asked))
        # TextAttack moves only the modules that a search holds itself.
        held = (v for part in (*self.proposers, *self.readers) for v in vars(part).values())
        self.models = torch.nn.ModuleList(
            v for v in (self.critic, *held) if isinstance(v, torch.nn.Module)
        ).to(current_device())

    def _parts(self, task: Task) -> Parts:
        """The editor and the critic know only English. Without the editor, infilling leads."""
        infilling, is_frugal = self.infilling.proposer, bool(self.infilling.classifier.meter)
        proposers = [p for p in self.proposers if task.english or not isinstance(p, EditorProposer)]
        if self.keep_meaning:
            fallback = proposers
        elif any(isinstance(proposer, EditorProposer) for proposer in proposers):
            fallback = [infilling]
        else:
            fallback = proposers = [*proposers, infilling]
        if self.critic is None:
            return Parts(proposers, fallback, None, self.settings, is_frugal=is_frugal)
        panel = Panel(self.critic if task.english else None, self.readers, self.by_names)
        # To change a topic takes more words than to change a sentiment, so each counts for less.
        kept = self.infilling.examples.subject_kept(task.source, task.target)
        settings = dataclasses.replace(
            self.settings, size_penalty=kept * self.settings.size_penalty
        )
        return Parts(proposers, fallback, panel, settings, self._floor, is_frugal)

    @property
    def _floor(self) -> float:
        if self.min_convincing is None and self.keep_meaning:
            return _MEANING_KEPT
        return self.min_convincing or 0.0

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
        if not found and isinstance(goal, CounterfactualGoal) and goal.next_target():
            return self.perform_search(initial_result)
        result = oracle.results[found[0].edits if found else ()]
        result.notes = Notes(scores)
        if self.keep_meaning:
            # The message is the same, so `textattack.Trainer` learns it under its old label.
            result.ground_truth_output = initial_result.ground_truth_output
            result.notes.metrics["keep_meaning"] = True
        if self._floor:
            wanted = "keep the meaning" if self.keep_meaning else "would convince a reader"
            result.notes.failure = f"none of the edits that {wanted} reached the target label"
        if found:
            result.notes.metrics |= {
                "mask_fraction": found[0].mask_fraction,
                "min_confidence": getattr(goal, "min_confidence", None) or 0.0,
                **found[0].estimates,
            }
        if found and self.num_counterfactuals > 1:
            result.notes.alternatives = [
                (copy.copy(oracle.results[each.edits]), dict(each.estimates)) for each in found
            ]
        return result

    def _attributions(self, classifier: Classifier, document: Document, label: int) -> Scores:
        """Our own gradients take the same steps for every text, so rows in flight share a pass."""
        explainer = self.explainer
        if self._explainer_choice is not None or classifier.network is None:
            return explainer.attribute(classifier, [document], [label])[0]

        def run(rows: list[tuple[Document, int]]) -> list[tuple[Scores, int]]:
            counted = classifier.replace(calls=Counter())
            found = explainer.attribute(counted, *map(list, zip(*rows, strict=True)))
            return [(scores, counted.calls["attribution"] // len(rows)) for scores in found]

        [(scores, calls)] = shared(id(explainer), run, [(document, label)])
        classifier.calls["attribution"] += calls
        return scores

    def _confirmed(
        self, find: Callable[[Oracle], list[Outcome]], document: Document, oracle: GoalOracle
    ) -> list[Outcome]:
        """What `find` returns with screening if the goal agrees, or else without."""
        if not self._may_screen:
            return find(oracle)
        screened = ScreeningOracle(oracle, self.infilling.classifier, document, oracle.target)
        if found := find(screened):
            stands = all(oracle.holds_unbatched(each.edits) for each in found)
        else:
            stands = screened.nearest is None or not oracle.holds_unbatched(screened.nearest)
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
            and self.infilling.proposer.word_scores.is_free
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
            self.infilling.proposer.word_scores,
            self.max_fraction,
            self.any_length,
            self.keep_meaning,
            is_offensive(labels[target]) if self.allow_obscene is None else self.allow_obscene,
        )
        parts, found = self._parts(task), list[Outcome]()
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
        ours += [key for key in _IF_SET if getattr(self, key, None)]
        own = ["levels"] if self.strategy == "paper" else ours
        return [
            key for key in ("strategy", "max_fraction", *own, "explainer") if hasattr(self, key)
        ]


def _all_of(kind: type, option: str, given: Any) -> list[Any]:
    parts = list(given) if isinstance(given, list | tuple) else [given]
    if wrong := [part for part in parts if not isinstance(part, kind)]:
        raise InputError(f"{option} takes instances of {kind.__name__}, not {wrong[0]!r:.60}.")
    return parts
