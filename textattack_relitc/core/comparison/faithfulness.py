"""Comprehensiveness and sufficiency (DeYoung et al. 2020): do the top words carry the label?"""

import math
import random
from collections.abc import Sequence
from statistics import mean

from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.text.changes import Change, changed
from textattack_relitc.core.text.document import Document

PERCENTAGES = (1, 5, 10, 20, 50)
RANDOM_RANKINGS = 5


def faithfulness(
    classifier: Classifier, document: Document, label: int, ranking: Sequence[int]
) -> dict[str, float]:
    """The mean fall in the label's probability without the top words, and with only them."""
    sizes = [math.ceil(percentage * len(ranking) / 100) for percentage in PERCENTAGES]
    everything = set(range(len(document.words)))
    tops = [set(ranking[:size]) for size in sizes]
    texts = [
        changed(document, [Change(word, "") for word in gone]).model_input
        for gone in (set(), *tops, *(everything - top for top in tops))
    ]
    probabilities = classifier.probabilities(texts)[:, label]
    without, alone = (probabilities[0] - probabilities[1:]).reshape(2, -1).mean(1).tolist()
    return {"comprehensiveness": without, "sufficiency": alone}


def random_faithfulness(classifier: Classifier, document: Document, label: int) -> dict[str, float]:
    """What an explainer that knows nothing would score."""
    words = classifier.words_read(document)
    draws = [
        faithfulness(classifier, document, label, random.sample(words, len(words)))
        for _ in range(RANDOM_RANKINGS)
    ]
    return {name: mean(draw[name] for draw in draws) for name in draws[0]}
