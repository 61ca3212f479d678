"""When two spellings name one class, and which of a model's classes a user's names mean."""

import re
from collections.abc import Sequence

from textattack_relitc.core.errors import InputError
from textattack_relitc.core.text.label_names import in_words

NO_ANSWER = "(no answer)"  # the class of a chat model's replies that are no label

_AROUND = " \t\r\n\"'`*“”‘’«»[]"


def spelling(label: object) -> str:
    """The same for "Not spam", "not_spam." and "**NOT-SPAM**". "C++" and "-1" keep their marks."""
    written = str(label).casefold()
    bare = written.lstrip(_AROUND).rstrip(_AROUND + ".!。")
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", bare) or written.strip()


def in_order_of(own: Sequence[str], given: Sequence[str]) -> list[str]:
    """`given`, with each of the model's `own` names in its class's place. Others go by position."""
    keys, own_keys = ([_meaning(name) for name in names] for names in (given, own))
    if len(given) != len(own) or len(set(keys)) < len(keys) or len(set(own_keys)) < len(own):
        return list(given)
    by_key = dict(zip(keys, given, strict=True))
    # Of the classes 1, 2 and 3, renamed 0, 1 and 2, none keeps its number.
    is_renumbered = set(keys) != set(own_keys) and any(map(_is_number, own_keys))
    if is_renumbered or all(own_keys.index(k) == i for i, k in enumerate(keys) if k in own_keys):
        return list(given)
    new = [name for key, name in by_key.items() if key not in own_keys]
    if len(new) > 1:
        raise InputError(
            f"`labels` has some of the model's own names in another order, so it is not clear "
            f"which classes {' and '.join(new)} are. Give them in the order {', '.join(own)}."
        )
    return [by_key[key] if key in by_key else new[0] for key in own_keys]


def _meaning(name: str) -> str:
    return in_words(spelling(name)).removesuffix(".0")


def _is_number(name: str) -> bool:
    return name.removeprefix("-").isdigit()
