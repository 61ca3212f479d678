"""Telling other libraries' objects without importing them, which takes seconds."""

import sys
from typing import Any

PIPELINE = "transformers.pipelines.base.Pipeline"
NETWORK = "transformers.modeling_utils.PreTrainedModel"


def class_named(path: str) -> Any:
    """None if its module is not imported, in which case no object is of that class."""
    module, _, name = path.rpartition(".")
    return getattr(sys.modules.get(module), name, None)


def is_a(thing: object, path: str) -> bool:
    return isinstance(thing, class_named(path) or ())
