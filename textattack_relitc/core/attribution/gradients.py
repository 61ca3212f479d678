"""Explainers that differentiate the classifier with respect to its word embeddings."""

import dataclasses
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import captum.attr
import numpy as np
import torch

from textattack_relitc.core.attribution.base import Explainer, Scores
from textattack_relitc.core.attribution.quadrature import PathIntegral
from textattack_relitc.core.backends.compute import by_length, evaluating, halving, token_budget
from textattack_relitc.core.backends.kernels import fast_linear
from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import InputError, check_choice, check_count, check_range
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.head import log_odds
from textattack_relitc.core.models.network import Encoded, Network
from textattack_relitc.core.text.document import Document

POOLING: dict[str, Callable[[Scores], Any]] = {"mean": np.mean, "max": np.max, "sum": np.sum}
MAX_STEPS = 256
# Points of a path that are taken first, and at each later turn. A few at once fill the processor;
# a rough integral has so few that each must count, and shares its passes with other candidates.
_FIRST_POINTS, _MORE_POINTS = 5, 4
_FIRST_ROUGH_POINTS, _MORE_ROUGH_POINTS = 3, 1

# Given a text's token scores so far and their relative error, whether to stop integrating.
GiveUp = Callable[[Scores, float], bool]


def network_of(classifier: Classifier) -> Network:
    if classifier.network is None:
        raise InputError(
            f"{classifier.name} gives no gradients: that takes a transformers model with a fast "
            "tokenizer, loaded outside `torch.inference_mode()`. Use an explainer that needs only "
            "queries: occlusion, shap or lime."
        )
    return classifier.network


def _finite(values: torch.Tensor) -> Scores:
    if not values.isfinite().all():
        raise InputError(
            "The gradients of the classifier are not finite. Load it in single precision, or use "
            "an explainer that needs only queries."
        )
    return values.detach().cpu().double().numpy()


@dataclass(frozen=True)
class Problem:
    """A batch as Captum takes it. Embeddings are (rows, tokens, width)."""

    forward: Callable[..., torch.Tensor]
    inputs: torch.Tensor
    baselines: torch.Tensor
    context: tuple[torch.Tensor, ...]
    rows_a_pass: int
    give_up: GiveUp | None = None


@dataclass(frozen=True)
class GradientExplainer(Explainer):
    """The base of the explainers that need gradients.

    Args:
        output: The function that is explained, "log-odds" or "probability".
        pooling: How a word's score is made of its subwords': "mean", "max" or "sum".
        precise: If false, products lose some precision on a CPU that is faster for it.

    Raises:
        InputError: An option has none of these values.
    """

    output: str = "log-odds"
    pooling: str = "mean"
    precise: bool = dataclasses.field(default=True, kw_only=True)
    needs_gradients: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_choice("output", self.output, ("log-odds", "probability"))
        check_choice("pooling", self.pooling, POOLING)

    @abstractmethod
    def solve(self, problem: Problem) -> torch.Tensor:
        """(rows, tokens) attributions."""

    def attribute(
        self, classifier: Classifier, documents: Sequence[Document], labels: Sequence[int]
    ) -> list[Scores]:
        encoded = [network_of(classifier).encode(document) for document in documents]
        return list(map(self.pooled, encoded, self.tokens(classifier, encoded, labels)))

    def pooled(self, encoded: Encoded, scores: Scores) -> Scores:
        """A text's word scores, from its token scores."""
        pool = POOLING[self.pooling]
        return np.array([pool(scores[own]) if own else 0.0 for own in encoded.words])

    def tokens(
        self,
        classifier: Classifier,
        encoded: Sequence[Encoded],
        labels: Sequence[int],
        give_up: GiveUp | None = None,
    ) -> list[Scores]:
        """For each text, one score for each token. `give_up` can end an integral early."""
        network = network_of(classifier)
        head = classifier.head.of_network()
        budget = token_budget(network.device) if network.takes_batches else 1

        def forward(embeddings: torch.Tensor, label: torch.Tensor, *rest: Any) -> torch.Tensor:
            classifier.calls["attribution"] += len(embeddings)
            with fast_linear(network.device, rough=not self.precise):
                scores = network.scores(embeddings, *rest)
            odds = log_odds(head.logits(scores), label)
            return odds if self.output == "log-odds" else odds.sigmoid()

        def run(batch: list[tuple[Encoded, int]]) -> list[Scores]:
            rows = [row for row, _ in batch]
            label = torch.tensor([label for _, label in batch], device=network.device)
            inputs = network.embed([row.ids for row in rows]).requires_grad_()
            baselines = network.embed([row.baseline for row in rows])
            context = (label, *network.context(rows))
            solved = halving(
                lambda size: self.solve(
                    Problem(forward, inputs, baselines, context, size, give_up)
                ),
                max(1, budget // inputs.shape[1]),
            )
            scores = _finite(solved)
            return [scores[index, : len(row.ids)] for index, row in enumerate(rows)]

        items = list(zip(encoded, labels, strict=True))
        # Compiled code, such as ModernBERT's on a GPU, does not see the hook on the embeddings.
        eager = torch.compiler.set_stance("force_eager")
        with eager, evaluating(network.model), torch.inference_mode(False), torch.enable_grad():
            return by_length(run, items, [len(row.ids) for row in encoded], budget)


@dataclass(frozen=True)
class IntegratedGradients(GradientExplainer):
    """Integrated Gradients from a baseline of padding tokens, special tokens kept.

    Args:
        output: The function that is explained, "log-odds" or "probability".
        pooling: How a word's score is made of its subwords': "mean", "max" or "sum".
        steps: The least number of points on the path from the baseline to the text.
        tolerance: Points are added where the integral is least sure, up to 256, until the scores
            add up to the change in the output to within this share of their absolute sum. With
            None, there are just `steps` points, placed by Captum's Gauss-Legendre rule.
        rough_steps: The points with which an audit screens a candidate; None for no screening.
        precise: If false, products lose some precision on a CPU that is faster for it.

    Raises:
        InputError: An option is out of range.

    Example:
        `audit(model, texts, explainer=IntegratedGradients(pooling="sum"))`
    """

    steps: int = 32
    tolerance: float | None = 0.02
    rough_steps: int | None = 8

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("steps", self.steps, least=2)
        if self.tolerance is not None:
            check_range("tolerance", self.tolerance, 0, 1)
        if self.rough_steps is not None:
            check_count("rough_steps", self.rough_steps, least=2)

    def rough(self) -> Explainer:
        if self.rough_steps is None:
            return self
        steps = min(self.steps, self.rough_steps)
        if self.tolerance is None:
            return dataclasses.replace(self, steps=steps, precise=False)
        return _RoughIntegratedGradients(self.output, self.pooling, steps, None, precise=False)

    def solve(self, problem: Problem) -> torch.Tensor:
        if self.tolerance is not None:
            return self._adaptively(problem, _FIRST_POINTS, _MORE_POINTS)
        scores = captum.attr.IntegratedGradients(problem.forward).attribute(
            problem.inputs,
            problem.baselines,
            additional_forward_args=problem.context,
            n_steps=self.steps,
            internal_batch_size=max(problem.rows_a_pass, len(problem.inputs)),
        )
        return scores.detach().sum(-1)

    def _adaptively(self, problem: Problem, first: int, more: int) -> torch.Tensor:
        paths = [PathIntegral(problem.inputs.shape[1]) for _ in problem.inputs]
        wanted = dict.fromkeys(range(len(paths)), np.linspace(0, 1, min(first, self.steps)))
        while wanted:
            outputs, slopes = _along_paths(problem, wanted)
            for row, points in wanted.items():
                paths[row].add(points, outputs[: len(points)], slopes[: len(points)])
                outputs, slopes = outputs[len(points) :], slopes[len(points) :]
            wanted = {
                row: paths[row].next_points(more)
                for row in wanted
                if not self._is_done(paths[row], problem.give_up, first)
            }
        return torch.from_numpy(np.stack([path.scores for path in paths]))

    def _is_done(self, path: PathIntegral, give_up: GiveUp | None, first: int) -> bool:
        count = len(path.points)
        if give_up and count > first and give_up(path.scores, path.error):
            return True
        converged = self.tolerance is None or path.error <= self.tolerance
        if count >= max(self.steps, MAX_STEPS) and not converged:
            warn_once(f"For some texts Integrated Gradients did not converge in {MAX_STEPS} steps.")
            return True
        return count >= self.steps and converged


@dataclass(frozen=True)
class _RoughIntegratedGradients(IntegratedGradients):
    def solve(self, problem: Problem) -> torch.Tensor:
        return self._adaptively(problem, _FIRST_ROUGH_POINTS, _MORE_ROUGH_POINTS)


def _along_paths(problem: Problem, wanted: dict[int, Scores]) -> tuple[Scores, Scores]:
    """At the wanted points of each row's path: the outputs, and the (points, tokens) slopes."""
    rows = torch.tensor([row for row, points in wanted.items() for _ in points])
    points = torch.from_numpy(np.concatenate(list(wanted.values()))).float()
    outputs, slopes = [], []

    def forward(*arguments: Any) -> torch.Tensor:
        outputs.append((output := problem.forward(*arguments)).detach())
        return output

    for own, at in zip(*(each.split(problem.rows_a_pass) for each in (rows, points)), strict=True):
        start = problem.baselines[own]
        step = problem.inputs.detach()[own] - start
        gradients = captum.attr.Saliency(forward).attribute(
            (start + at.to(step.device)[:, None, None] * step).requires_grad_(),
            abs=False,
            additional_forward_args=tuple(each[own] for each in problem.context),
        )
        slopes.append((gradients * step).sum(-1))
    return _finite(torch.cat(outputs)), _finite(torch.cat(slopes))


@dataclass(frozen=True)
class Saliency(GradientExplainer):
    """The length of the gradient at each token, which is never negative.

    Args:
        output: The function that is explained, "log-odds" or "probability".
        pooling: How a word's score is made of its subwords': "mean", "max" or "sum".
        precise: If false, products lose some precision on a CPU that is faster for it.
    """

    def solve(self, problem: Problem) -> torch.Tensor:
        method = captum.attr.Saliency(problem.forward)
        return method.attribute(problem.inputs, additional_forward_args=problem.context).norm(
            dim=-1
        )


@dataclass(frozen=True)
class InputTimesGradient(GradientExplainer):
    """Each embedding times the gradient at it.

    Args:
        output: The function that is explained, "log-odds" or "probability".
        pooling: How a word's score is made of its subwords': "mean", "max" or "sum".
        precise: If false, products lose some precision on a CPU that is faster for it.
    """

    def solve(self, problem: Problem) -> torch.Tensor:
        method = captum.attr.InputXGradient(problem.forward)
        return method.attribute(problem.inputs, additional_forward_args=problem.context).sum(-1)


@dataclass(frozen=True)
class SmoothGrad(GradientExplainer):
    """Saliency, averaged over noisy copies of the embeddings.

    Args:
        output: The function that is explained, "log-odds" or "probability".
        pooling: How a word's score is made of its subwords': "mean", "max" or "sum".
        samples: The number of copies.
        noise: The noise's standard deviation, as a share of the embeddings'.
        precise: If false, products lose some precision on a CPU that is faster for it.
    """

    samples: int = 16
    noise: float = 0.15
    random: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("samples", self.samples)
        check_range("noise", self.noise, 0, 10)

    def solve(self, problem: Problem) -> torch.Tensor:
        method = captum.attr.NoiseTunnel(captum.attr.Saliency(problem.forward))
        return method.attribute(
            problem.inputs,
            nt_samples=self.samples,
            nt_samples_batch_size=max(1, problem.rows_a_pass // len(problem.inputs)),
            stdevs=self.noise * float(problem.inputs.detach().std()),
            additional_forward_args=problem.context,
        ).norm(dim=-1)
