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
from textattack_relitc.core.attribution.queries import in_place_of_gradients
from textattack_relitc.core.backends.compute import by_length, evaluating, halving, token_budget
from textattack_relitc.core.backends.kernels import fast_linear
from textattack_relitc.core.errors import InputError, check_choice, check_count, check_range
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.head import log_odds
from textattack_relitc.core.models.network import Encoded, Network
from textattack_relitc.core.text.document import Document

WRAPPER_DIFFERS = (
    "The wrapper answers otherwise than the model inside it, so gradients would not explain it. "
    "Use an explainer that needs only queries: occlusion, shap or lime."
)
POOLING: dict[str, Callable[[Scores], Any]] = {"mean": np.mean, "max": np.max, "sum": np.sum}

# Is shown a text's integral each time that it has grown, and says whether to stop there.
Watch = Callable[[PathIntegral], bool]


def network_of(classifier: Classifier) -> Network:
    if classifier.wrapper_differs:
        raise InputError(WRAPPER_DIFFERS)
    if classifier.network is None:
        raise InputError(
            f"{classifier.name} gives no gradients: that takes a transformers model with a fast "
            "tokenizer, loaded outside `torch.inference_mode()`. Use an explainer that needs only "
            "queries: occlusion, shap or lime."
        )
    return classifier.network


def finite(values: torch.Tensor) -> Scores:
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
    watch: Watch | None = None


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
        if classifier.wrapper_differs:
            return in_place_of_gradients().attribute(classifier, documents, labels)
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
        watch: Watch | None = None,
    ) -> list[Scores]:
        """For each text, one score for each token. `watch` can end an integral early."""
        network = network_of(classifier)
        head = classifier.head.of_network()
        budget = token_budget(network.device) if network.takes_batches else 1

        def forward(embeddings: torch.Tensor, label: torch.Tensor, *rest: Any) -> torch.Tensor:
            classifier.calls["attribution"] += len(embeddings)
            with fast_linear(network.device, approximate=not self.precise):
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
                lambda size: self.solve(Problem(forward, inputs, baselines, context, size, watch)),
                max(1, budget // inputs.shape[1]),
            )
            scores = finite(solved)
            return [scores[index, : len(row.ids)] for index, row in enumerate(rows)]

        items = list(zip(encoded, labels, strict=True))
        # Compiled code, such as ModernBERT's on a GPU, does not see the hook on the embeddings.
        eager = torch.compiler.set_stance("force_eager")
        with eager, evaluating(network.model), torch.inference_mode(False), torch.enable_grad():
            return by_length(run, items, [len(row.ids) for row in encoded], budget)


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
