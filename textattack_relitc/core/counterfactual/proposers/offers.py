"""Offers that come in stages or with a likelihood, so that a search reads only what it needs."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping

from textattack_relitc.core.counterfactual.interfaces import EditRequest, Proposer
from textattack_relitc.core.errors import InputError


class Offer(str):
    """A rewrite, with its log-probability less that of its proposer's likeliest."""

    log_likelihood = 0.0

    @classmethod
    def each(cls, log_probabilities: Mapping[str, float]) -> Iterator["Offer"]:
        for text, own in log_probabilities.items():
            offer = cls(text)
            offer.log_likelihood = own - max(log_probabilities.values())
            yield offer


class StagedProposer(Proposer):
    @abstractmethod
    def stages(self, request: EditRequest) -> Iterator[list[str]]:
        """Batches of rewrites, the most promising first, each made only when it is asked for."""

    def propose(self, request: EditRequest) -> Iterator[str]:
        return (text for stage in self.stages(request) for text in stage)


def stages_of(proposer: Proposer, request: EditRequest) -> Iterator[list[str]]:
    """Any other proposer makes all its offers at the first stage."""
    if isinstance(proposer, StagedProposer):
        yield from proposer.stages(request)
        return
    offered = proposer.propose(request)
    texts = [] if offered is None or isinstance(offered, str) else list(offered)
    if offered is None or isinstance(offered, str) or not all(isinstance(t, str) for t in texts):
        raise InputError(f"{type(proposer).__name__}.propose must return or yield strings.")
    yield texts
