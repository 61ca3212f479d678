"""What all kinds of model are made to look like."""

from typing import Any


class Wrapper:
    """Takes a list of texts to a label or a row of scores for each, as TextAttack's wrappers do.

    `host` registers it as one of those, so that an attack moves its `model` between devices.
    """

    model: Any

    def __call__(self, text_input_list: list[Any]) -> Any:
        raise NotImplementedError
