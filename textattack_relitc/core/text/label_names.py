"""What the names of a classifier's classes tell a model that knows them only by those names."""

import re
from collections.abc import Sequence

_NAMELESS = re.compile(r"(not )?(label|class)?[\W_]*[\d.]*|.|true|false|yes|no", re.IGNORECASE)
_ABBREVIATED = {"pos": "positive", "neg": "negative", "neu": "neutral"}


def are_named(labels: Sequence[str]) -> bool:
    """Whether the labels say what their classes are, which `LABEL_0`, `1` and `yes` do not."""
    return not any(_NAMELESS.fullmatch(label) for label in labels)


def in_words(label: str) -> str:
    name = " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", label).lower().split())
    return _ABBREVIATED.get(name, name)
