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
from textattack_relitc.core.backends.compute import by_length, evaluating, halving, token_budget
from textattack_relitc.core.backends.kernels import fast_linear
from textattack_relitc.core.errors import InputError, check_choice, check_count, check_range
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.head import log_odds
from textattack_relitc.core.models.network import Encoded, Network
from textattack_relitc.core.text.document import Document

POOLING: dict[str, Callable[[Scores], Any]] = {"mean": np.mean, "max": np.max, "sum": np.sum}
MAX_STEPS = 256


def network_of(classifier: Classifier) -> Network:
    if classifier.network is None:
        raise InputError(
            f"{classifier.name} gives no gradients: that takes a transformers model with a fast "
            "tokenizer, loaded outside `torch.inference_mode()`. Use an explainer that needs only "
            "queries: occlusion, shap or lime."
        )
    return classifier.network


@dataclass(frozen=True)
class Problem:
    """A batch as Captum takes it. Embeddings are (rows, tokens, width)."""

    forward: Callable[..., torch.Tensor]
    inputs: torch.Tensor
    baselines: torch.Tensor
    context: tuple[torch.Tensor, ...]
    rows_a_pass: int


@dataclass(frozen=True)
class GradientExplainer(Explainer):
    """`output` is the function explained; `pooling` makes a word's score of its subwords'.

    Unless `precise`, products lose some precision on a CPU that is faster for it.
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
        pool = POOLING[self.pooling]
        return [
            np.array([pool(scores[own]) if own else 0.0 for own in row.words])
            for row, scores in zip(encoded, self.tokens(classifier, encoded, labels), strict=True)
        ]

    def tokens(
        self, classifier: Classifier, encoded: Sequence[Encoded], labels: Sequence[int]
    ) -> list[Scores]:
        """For each text, one score for each token."""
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
                lambda size: self.solve(Problem(forward, inputs, baselines, context, size)),
                max(1, budget // inputs.shape[1]),
            )
            scores = solved.detach().cpu().double().numpy()
            if not np.isfinite(scores).all():
                raise InputError(
                    f"The gradients of {classifier.name} are not finite. Load it in single "
                    "precision, or use an explainer that needs only queries."
                )
            return [scores[index, : len(row.ids)] for index, row in enumerate(rows)]

        items = list(zip(encoded, labels, strict=True))
        with evaluating(network.model), torch.inference_mode(False), torch.enable_grad():
            return by_length(run, items, [len(row.ids) for row in encoded], budget)


@dataclass(frozen=True)
class IntegratedGradients(GradientExplainer):
    """Integrated Gradients from a baseline of padding tokens, special tokens kept.

    With a `tolerance`, the steps are doubled until the scores add up to the change in the output,
    to within that share of their absolute sum.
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
        return dataclasses.replace(
            self, steps=min(self.steps, self.rough_steps), tolerance=None, precise=False
        )

    def solve(self, problem: Problem) -> torch.Tensor:
        steps = self.steps
        while True:
            scores = captum.attr.IntegratedGradients(problem.forward).attribute(
                problem.inputs,
                problem.baselines,
                additional_forward_args=problem.context,
                n_steps=steps,
                internal_batch_size=max(problem.rows_a_pass, len(problem.inputs)),
            )
            scores = scores.detach().sum(-1)
            if steps >= MAX_STEPS or self._converged(problem, scores):
                return scores
            steps *= 2

    def _converged(self, problem: Problem, scores: torch.Tensor) -> bool:
        if self.tolerance is None:
            return True
        with torch.no_grad():
            end, start = (
                problem.forward(x, *problem.context) for x in (problem.inputs, problem.baselines)
            )
        gap = (scores.sum(-1) - (end - start)).abs()
        return bool((gap <= self.tolerance * scores.abs().sum(-1) + 1e-6).all())


@dataclass(frozen=True)
class Saliency(GradientExplainer):
    """The length of the gradient at each token."""

    def solve(self, problem: Problem) -> torch.Tensor:
        method = captum.attr.Saliency(problem.forward)
        return method.attribute(problem.inputs, additional_forward_args=problem.context).norm(
            dim=-1
        )


@dataclass(frozen=True)
class InputTimesGradient(GradientExplainer):
    """Each embedding times the gradient at it."""

    def solve(self, problem: Problem) -> torch.Tensor:
        method = captum.attr.InputXGradient(problem.forward)
        return method.attribute(problem.inputs, additional_forward_args=problem.context).sum(-1)


@dataclass(frozen=True)
class SmoothGrad(GradientExplainer):
    """Saliency averaged over noisy copies; `noise` is a share of the embeddings' spread."""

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
