"""Integrated Gradients (Sundararajan et al. 2017), with no more points than a text needs."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import captum.attr
import numpy as np
import torch

from textattack_relitc.core.attribution.base import Explainer, Scores
from textattack_relitc.core.attribution.gradients import GradientExplainer, Problem, finite
from textattack_relitc.core.attribution.quadrature import PathIntegral
from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import check_count, check_range

MAX_STEPS = 256
# Points of a path that are taken first, and at each later turn. A few at once fill the processor.
_FIRST_POINTS, _MORE_POINTS = 5, 4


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

    steps: int = 13
    tolerance: float | None = 0.02
    rough_steps: int | None = 4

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
        return dataclasses.replace(self, steps=steps, tolerance=None, precise=False)

    def solve(self, problem: Problem) -> torch.Tensor:
        if self.tolerance is not None:
            return self._adaptively(problem, self.tolerance)
        scores = captum.attr.IntegratedGradients(problem.forward).attribute(
            problem.inputs,
            problem.baselines,
            additional_forward_args=problem.context,
            n_steps=self.steps,
            internal_batch_size=max(problem.rows_a_pass, len(problem.inputs)),
        )
        return scores.detach().sum(-1)

    def _adaptively(self, problem: Problem, tolerance: float) -> torch.Tensor:
        def is_done(path: PathIntegral) -> bool:
            if problem.watch and problem.watch(path):
                return True
            count, converged = len(path.points), path.error <= tolerance
            if count >= max(self.steps, MAX_STEPS) and not converged:
                warn_once(
                    f"For some texts Integrated Gradients did not converge in {MAX_STEPS} steps."
                )
                return True
            return count >= self.steps and converged

        paths = [PathIntegral(problem.inputs.shape[1]) for _ in problem.inputs]
        wanted = dict.fromkeys(range(len(paths)), np.linspace(0, 1, min(_FIRST_POINTS, self.steps)))
        while wanted:
            outputs, slopes = _along_paths(problem, wanted)
            for row, points in wanted.items():
                paths[row].add(points, outputs[: len(points)], slopes[: len(points)])
                outputs, slopes = outputs[len(points) :], slopes[len(points) :]
            wanted = {
                row: paths[row].next_points(_MORE_POINTS)
                for row in wanted
                if not is_done(paths[row])
            }
        return torch.from_numpy(np.stack([path.scores for path in paths]))


@dataclass(frozen=True)
class SampledGradients(GradientExplainer):
    """The integral estimated from given points of the path, each with a weight."""

    points: tuple[float, ...] = ()
    weights: tuple[float, ...] = ()

    def solve(self, problem: Problem) -> torch.Tensor:
        rows = len(problem.inputs)
        _, slopes = _along_paths(problem, dict.fromkeys(range(rows), np.array(self.points)))
        return torch.from_numpy(np.array(self.weights) @ slopes.reshape(rows, len(self.points), -1))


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
    return finite(torch.cat(outputs)), finite(torch.cat(slopes))
