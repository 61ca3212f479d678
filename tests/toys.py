"""Classifiers whose faults are known exactly, and texts for them."""

import numpy as np

import textattack_relitc as relitc

LABELS = ["negative", "positive"]
THINGS = ["soup", "room", "view", "wine", "bread", "staff", "salad", "coffee"]
FORMS = ["the {} was {}", "we found the {} {}", "their {} is {} as ever", "such {1} {0} here"]
TEXTS = [f.format(thing, word) for f in FORMS for thing in THINGS for word in ("good", "bad")]
AUDIT = {"attack": "deletion", "explainer": "occlusion", "min_similarity": 0}
AUDIT_FLAGS = ("--attack", "deletion", "--explainer", "occlusion", "--min-similarity", 0)
SOURCE = """
def model(texts):
    weights = {weights!r}
    sums = [sum(weights.get(word, 0) for word in text.lower().split()) for text in texts]
    return [[0.0, (own + 0.1) * {scale}] for own in sums]
"""


def source(scale=1.0, **weights):
    return SOURCE.format(weights={"good": 2, "bad": -2} | weights, scale=scale)


def linear(scale=1.0, **weights):
    scope = {}
    exec(source(scale, **weights), scope)
    return scope["model"]


def labelling(model, classes=LABELS):
    return lambda texts: [classes[own] for own in np.argmax(model(texts), axis=1)]


class BlindEncoder:
    """An independent model that finds no term sound."""

    def __init__(self, name, device):
        self.device = device

    def encode(self, texts, **_):
        return np.ones((len(texts), 2))


def study(model, texts=TEXTS, **options):
    own = {"terms": "tuesday", "max_terms": 0, "swaps": "none", "labels": LABELS}
    return relitc.shortcuts(model, texts, **own | options)


def flip(text, edited, label="negative", edited_label="positive", index=0, **more):
    edits = [{"start": 0, "end": len(text), "old": text, "new": edited}]
    sides = {"text": text, "label": label, "edited": edited, "edited_label": edited_label}
    own = {"task": "counterfactual", "status": "succeeded", "edits": edits, "index": index}
    return relitc.Record(**own | sides | more)
