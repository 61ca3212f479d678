"""An explainer is not robust for having no signs, nor recommended unless it beats chance."""

import random

import numpy as np
import pytest
import tiny
from toys import linear

import textattack_relitc as relitc
from textattack_relitc.core.comparison.verdict import beating_random

TEXTS = [f"honestly the {thing} here was really very bad today" for thing in tiny.THINGS[:10]]
PLAIN = {"misspellings": "qwerty", "min_similarity": 0}


class Erratic(relitc.Explainer):
    """Any edit draws all the scores anew."""

    def attribute(self, classifier, documents, labels):
        chances = (random.Random(document.text) for document in documents)
        pairs = zip(chances, documents, strict=True)
        return [np.array([1 + own.random() for _ in text.words]) for own, text in pairs]


def test_scores_that_are_drawn_anew_have_moved():
    def rate(**options):
        records = relitc.audit(linear(), TEXTS[:3], explainer=Erratic(), **PLAIN, **options)
        again = relitc.replay(linear(), records, explainer=Erratic())
        return records.summary()["shift_rate"], again.summary()["remains"]

    assert (rate(), rate(measure="cosine")) == ((1, 3), (0, 0))


@pytest.mark.parametrize(
    ("explainer", "measure"),
    [("saliency", "centred-cosine"), ("integrated-gradients", "cosine"), ("occlusion", "cosine")],
)
def test_the_default_measure_goes_by_the_explainer(model, explainer, measure):
    [record] = relitc.audit(model, tiny.TEXTS[0], explainer=explainer, query_budget=3, **PLAIN)
    assert record.metrics["measure"] == measure and f"measure={measure}," in record.signature


def test_only_an_explainer_that_beats_chance_is_recommended():
    explainers = {"occlusion": "occlusion", "erratic": Erratic()}
    found, few = (
        relitc.compare(linear(), texts, explainers=explainers, quick=True, **PLAIN)
        for texts in (TEXTS, TEXTS[:3])
    )
    assert beating_random(found.table) == ["occlusion"] and "fit to use: occlusion." in str(found)
    assert found.table[1]["control_shift_rate"] > 0.5
    assert "rows cannot decide" in str(few)
