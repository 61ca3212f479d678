"""Rechecking records without the package's own code."""

import functools
import re

import torch
import transformers
from textattack.search_methods import GreedySearch
from textattack.transformations import WordDeletion

import textattack_relitc as relitc

WORD = re.compile(r"\w+(?:['’]\w+)*")


def applied(text, edits):
    for edit in reversed(edits):
        assert text[edit["start"] : edit["end"]] == edit["old"]
        text = text[: edit["start"]] + edit["new"] + text[edit["end"] :]
    return text


@functools.cache
def _load(model):
    network = transformers.AutoModelForSequenceClassification.from_pretrained(model)
    return network, transformers.AutoTokenizer.from_pretrained(model)


@torch.no_grad()
def logits(model, *fields):
    network, tokenizer = _load(model)
    limit = network.config.max_position_embeddings - 2 * ("roberta" in network.config.model_type)
    inputs = tokenizer(*fields, truncation=True, max_length=limit, return_tensors="pt")
    return network(**inputs).logits[0]


def label_of(model, *fields):
    return _load(model)[0].config.id2label[int(logits(model, *fields).argmax())]


def assert_flip(model, record):
    assert record.status == "succeeded", record.reason
    assert applied(record.text, record.edits) == record.edited
    assert label_of(model, record.text) == record.label
    assert label_of(model, record.edited) == record.edited_label != record.label


def deleting(model, **options):
    """The simplest attack with our goal: it deletes words until the label changes."""
    goal = relitc.CounterfactualGoal(model, **options)
    return relitc.RecordingAttack(goal, [], WordDeletion(), GreedySearch())


def without_times(records):
    """Nor with the limit, by which some tests stop a run."""
    return [
        record.to_dict() | {"seconds": 0, "config": record.config | {"limit": None}}
        for record in records
    ]
