"""Parts of a text that are never edited."""

import re
from collections.abc import Iterable
from typing import Any

import regex
from textattack.constraints import PreTransformationConstraint
from textattack.shared import AttackedText

from textattack_relitc.core.errors import InputError
from textattack_relitc.core.text.document import overlapping
from textattack_relitc.core.text.words import LETTER, UNSPACED
from textattack_relitc.host.texts import document_of, host_spans

# In a script without spaces, a word can begin or end anywhere.
_OPENS, _ENDS = f"(?:(?<!{LETTER})|(?={UNSPACED}))", f"(?:(?!{LETTER})|(?<={UNSPACED}))"


def _as_list(values: str | Iterable[str]) -> list[str]:
    return [values] if isinstance(values, str) else sorted(values)


class ProtectedWords(PreTransformationConstraint):
    """Keeps parts of a text from being edited.

    Args:
        words: Words or phrases, which are found in any case.
        patterns: Regular expressions. A word that a match touches is protected.

    Raises:
        InputError: A pattern is no regular expression.

    Example:
        `ProtectedWords(["New York"], patterns=[r"@[a-z]+"])`
    """

    def __init__(self, words: str | Iterable[str] = (), patterns: str | Iterable[str] = ()) -> None:
        self.words, self.patterns = _as_list(words), _as_list(patterns)
        self._compiled: list[Any] = [
            regex.compile(f"{_OPENS}{regex.escape(word)}{_ENDS}", regex.IGNORECASE | regex.VERSION1)
            for word in self.words
        ]
        for pattern in self.patterns:
            try:
                self._compiled.append(re.compile(pattern))
            except re.error as error:
                raise InputError(
                    f"The pattern {pattern!r} is no regular expression: {error}."
                ) from error

    def _get_modifiable_indices(self, current_text: AttackedText) -> set[int]:
        spans = host_spans(current_text)
        matches = (
            match for pattern in self._compiled for match in pattern.finditer(current_text.text)
        )
        return set(range(len(spans))) - {
            word for match in matches for word in overlapping(spans, match.span())
        }

    def extra_repr_keys(self) -> list[str]:
        return ["words", "patterns"]


class EditableFields(PreTransformationConstraint):
    """Of a pair of texts, lets only some be edited.

    Args:
        fields: The names of the columns that may change, in any case.
    """

    def __init__(self, fields: str | Iterable[str]) -> None:
        self.fields = _as_list(fields)

    def check(self, columns: Iterable[str]) -> None:
        if unknown := [name for name in self.fields if name.lower() not in map(str.lower, columns)]:
            raise InputError(
                f"There is no field {unknown[0]!r} to edit, only {', '.join(columns)}."
            )

    def _get_modifiable_indices(self, current_text: AttackedText) -> set[int]:
        columns, document = current_text.column_labels, document_of(current_text)
        self.check(columns)
        chosen = {
            index
            for index, name in enumerate(columns)
            if name.lower() in map(str.lower, self.fields)
        }
        return {
            i
            for i, (start, _) in enumerate(host_spans(current_text))
            if document.field_at(start) in chosen
        }

    def extra_repr_keys(self) -> list[str]:
        return ["fields"]
