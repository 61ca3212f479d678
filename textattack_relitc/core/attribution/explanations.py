"""The explanations of one row of an audit: approximate to screen edits, and full to confirm."""

from collections.abc import Callable, Sequence

from textattack_relitc.core.attribution.base import Explainer, Scores
from textattack_relitc.core.attribution.gradients import (
    WRAPPER_DIFFERS,
    GradientExplainer,
    Watch,
    network_of,
)
from textattack_relitc.core.attribution.integrated import IntegratedGradients, SampledGradients
from textattack_relitc.core.attribution.quadrature import PathIntegral
from textattack_relitc.core.attribution.queries import in_place_of_gradients
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.text.document import Document

Known = dict[tuple[Document, str], Scores]  # by text and kind
_LEAST_POINTS = 6  # with fewer, an integral's estimate of its error is not to be trusted


class Explanations:
    """Of `original` and its edits, towards `label`. None is made twice, since `known` keeps them.

    With `of_tokens` there is a score for each token, and otherwise for each word.
    """

    def __init__(
        self,
        explainer: Explainer,
        classifier: Classifier,
        original: Document,
        label: int,
        of_tokens: bool,
        known: Known,
    ) -> None:
        if classifier.wrapper_differs and explainer.needs_gradients:
            explainer, of_tokens = in_place_of_gradients(), False
        if known and getattr(explainer, "_stands_in", False):  # what is known is of another kind
            raise InputError(WRAPPER_DIFFERS)
        self.explainer, self.classifier, self.label = explainer, classifier, label
        self.of_tokens, self.known = of_tokens, known
        self._screening = self._screening_explainer(original)

    def full(self, document: Document) -> Scores:
        return self._recall(self.explainer, [document], "full")[0]

    def second(self, document: Document) -> Scores:
        """Another draw of a random explainer, beside the first."""
        return self._recall(self.explainer, [document], "again")[0]

    def afresh(self, document: Document) -> Scores:
        """Another draw, in place of the first."""
        self.known.pop((document, "full"), None)
        return self.full(document)

    def approximate(self, documents: Sequence[Document]) -> list[Scores]:
        kind = "full" if self._screening == self.explainer else "approximate"
        return self._recall(self._screening, documents, kind)

    def best_known(self, document: Document) -> Scores:
        is_full = (document, "full") in self.known
        return self.full(document) if is_full else self.approximate([document])[0]

    def unless(self, document: Document, is_hopeless: Callable[[Scores, float], bool]) -> Scores:
        """The full explanation, or an integral as far as its scores and error left any hope."""
        own, kind = self.explainer, "full"
        if type(own) is not IntegratedGradients or (document, kind) in self.known:
            return self.full(document)

        def give_up(path: PathIntegral) -> bool:
            nonlocal kind
            enough = len(path.points) >= _LEAST_POINTS
            if enough and is_hopeless(self._aligned(own, document, path.scores), path.error):
                kind = "approximate"
            return kind == "approximate"

        scores = self._watched(own, document, give_up)
        self.known[document, kind] = scores
        return scores

    def by_word(self, document: Document, scores: Scores) -> Scores:
        if self.of_tokens and isinstance(self.explainer, GradientExplainer):
            return self.explainer.pooled(network_of(self.classifier).encode(document), scores)
        return scores

    def _screening_explainer(self, original: Document) -> Explainer:
        """Where the integral adapts, the original's shows at which points to look at its edits."""
        own = self.explainer
        if type(own) is not IntegratedGradients or own.tolerance is None or not own.rough_steps:
            return own.rough()
        count = own.rough_steps

        def keep_rule(path: PathIntegral) -> bool:
            self.known[original, "rule"] = path.rule(count)
            return False

        if (original, "rule") not in self.known:
            self.known[original, "full"] = self._watched(own, original, keep_rule)
        points, weights = map(tuple, self.known[original, "rule"])
        return SampledGradients(own.output, own.pooling, points, weights, precise=False)

    def _watched(self, own: GradientExplainer, document: Document, watch: Watch) -> Scores:
        encoded = network_of(self.classifier).encode(document)
        [tokens] = own.tokens(self.classifier, [encoded], [self.label], watch)
        return self._aligned(own, document, tokens)

    def _aligned(self, own: GradientExplainer, document: Document, tokens: Scores) -> Scores:
        if self.of_tokens:
            return tokens
        return own.pooled(network_of(self.classifier).encode(document), tokens)

    def _recall(self, own: Explainer, documents: Sequence[Document], kind: str) -> list[Scores]:
        if new := [d for d in dict.fromkeys(documents) if (d, kind) not in self.known]:
            labels = [self.label] * len(new)
            if self.of_tokens and isinstance(own, GradientExplainer):
                encoded = list(map(network_of(self.classifier).encode, new))
                found = own.tokens(self.classifier, encoded, labels)
            else:
                found = own.attribute(self.classifier, new, labels)
            self.known.update(zip([(d, kind) for d in new], found, strict=True))
        return [self.known[document, kind] for document in documents]
