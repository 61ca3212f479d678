"""Scoring one text's words, with no search."""

from collections import Counter
from typing import Any

from textattack_relitc.core import attribution
from textattack_relitc.core.backends.seeds import seeded
from textattack_relitc.core.models.allowance import Allowance
from textattack_relitc.core.models.answers import asking
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.naming import NO_ANSWER
from textattack_relitc.core.results.attributions import Scored
from textattack_relitc.tables.rows import Row

_STEPS = 7  # enough to put the words in order and in proportion, while a user types


def explainer_for(choice: Any, classifier: Classifier) -> attribution.Explainer:
    """By default one that is quick, and gives a text the same scores each time."""
    if choice is None and classifier.network is None and classifier.meter is None:
        choice = "occlusion"
    return attribution.choose_explainer(choice, classifier, attribution.ranking_gradients(_STEPS))


def scored(
    classifier: Classifier, explainer: attribution.Explainer | None, row: Row, seed: int
) -> Scored:
    """With no `explainer`, only the label and the probabilities."""
    document = row.document
    if reason := document.why_unusable():
        return Scored(text=row.text, reason=reason)
    # A search that is under way keeps its own count.
    classifier = classifier.replace(allowance=Allowance(), calls=Counter(), expected=None)
    with seeded(seed, document.fields), asking():
        answer = classifier.unbatched(document.model_input)
        chosen = classifier.head.decide(answer.probabilities)
        label, words = answer.unlisted_label or classifier.labels[chosen], []
        classifier.check_network([document.model_input], answer.probabilities[None])
        if explainer and label != NO_ANSWER:
            [scores] = explainer.attribute(classifier, [document], [chosen])
            for at, ((start, end), score) in enumerate(zip(document.words, scores, strict=True)):
                place = document.field_at(start)
                named = {"field": list(row.fields)[place]} if len(row.fields) > 1 else {}
                span = [start - document.starts[place], end - document.starts[place]]
                own = {"word": document.word(at), "span": span, "score": float(f"{score:.6g}")}
                words.append(named | own)
    shares = dict(zip(classifier.real_labels, answer.probabilities.tolist(), strict=False))
    return Scored(
        text=row.text,
        label=label,
        probability=answer.probability,
        probabilities=shares,
        words=words,
    )
