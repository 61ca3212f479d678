"""A signature is made of plain named fields, and a record is a mapping."""

import dataclasses
import functools
import re

import numpy as np
import pytest

import textattack_relitc as relitc
from textattack_relitc.core.environment import digest
from textattack_relitc.core.results.migration import config_of
from textattack_relitc.core.results.provenance import describe


class Plain:
    def __repr__(self):
        raise AssertionError("a repr was asked for")


@dataclasses.dataclass(frozen=True, repr=False)
class Settings(Plain):
    width: object
    parts: object = ()
    cache: object = dataclasses.field(default=None, repr=False)


class Part(Plain):
    settings, hidden = Settings(2), 1

    def extra_repr_keys(self):
        return ["settings"]


@pytest.mark.parametrize(
    "value, described",
    [
        (Part(), "Part(settings=Settings(width=2,parts=[]))"),
        (Settings(np.int64(2), [Plain(), "a"]), 'Settings(width=2,parts=[Plain,"a"])'),
        ({"b": {"y", "x"}, "a": np.float64(0.5)}, '{"a":0.5,"b":["x","y"]}'),
        (re.compile("a|seed:1"), r'"a\u007cseed:1"'),
        (functools.partial(round, ndigits=2), 'partial(func=round,args=[],keywords={"ndigits":2})'),
        ([None, True, Plain], "[None,True,Plain]"),
    ],
)
def test_descriptions(value, described):
    assert describe(value) == described


def test_an_object_that_holds_itself_is_described():
    loop = []
    loop.append(loop)
    assert describe(loop) == "[[[[[[list]]]]]]"


def test_a_bar_in_a_label_splits_no_part():
    assert config_of({"signature": "labels:a|b,c|seed:1"})["provenance"] == {
        "labels": ["a|b", "c"],
        "seed": 1,
    }


def test_numpy_integers_seed_as_python_s_do():
    assert digest(np.int64(3), "a") == digest(3, "a") != digest(4, "a")


def test_a_record_is_a_mapping():
    record = relitc.Record(task="counterfactual", status="failed", text="a", extra={"more": 1})
    assert dict(record) == {**record} == record.to_dict() and len(record) == 18
    assert "more" in record and "extra" not in record and record.get("colour") is None
