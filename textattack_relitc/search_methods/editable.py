"""Which words the user's pre-transformation constraints leave to a search."""

from typing import Any

from textattack.search_methods import SearchMethod
from textattack.shared import AttackedText

from textattack_relitc.host.texts import words_within


def word_constraints(search: SearchMethod) -> list[Any]:
    # An `Attack` hands its search some bound methods, but not these constraints.
    return list(search.get_transformations.__self__.pre_transformation_constraints)


def editable_words(search: SearchMethod, text: AttackedText, transformation: Any) -> list[int]:
    indices = set(range(text.num_words))
    for constraint in word_constraints(search):
        indices &= constraint(text, transformation)
    return words_within(text, indices)
