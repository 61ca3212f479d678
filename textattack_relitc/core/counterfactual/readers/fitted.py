"""Readers that are logistic regressions, which `benchmarks/fit_readers.py` fits."""

import functools
import json
from abc import abstractmethod
from collections.abc import Sequence
from importlib import resources

from scipy.special import expit

from textattack_relitc.core.counterfactual.interfaces import Candidate, EditRequest, Reader

Features = dict[str, float]


@functools.cache
def weights() -> dict[str, Features]:
    return json.loads(resources.files(__package__).joinpath("weights.json").read_text())


class FittedReader(Reader):
    english_only = True

    @abstractmethod
    def features(
        self, request: EditRequest, candidates: Sequence[Candidate]
    ) -> tuple[str, list[Features]]:
        """The name of the regression that applies, and each candidate's features."""

    def read(self, request: EditRequest, candidates: Sequence[Candidate]) -> list[float]:
        name, rows = self.features(request, candidates)
        own = weights()[name]
        return [float(expit(own["bias"] + sum(own[k] * v for k, v in row.items()))) for row in rows]
