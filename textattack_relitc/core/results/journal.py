"""The answers that a run has paid for, kept on disk until its result is."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from textattack_relitc.core.environment import warn_once

Key = tuple[str, ...]  # the kind of question, and what was asked


def journal_of(output: Path) -> Path:
    return output.with_name(f".{output.name}.answers")


class Journal:
    """Its first line is the run's config. With no `path` it keeps nothing.

    Attributes:
        stored: What an earlier run of the same job was told.
    """

    def __init__(self, path: Path | None = None, config: Mapping[str, Any] | None = None) -> None:
        self.path, self.config = path, config
        self.stored: dict[Key, Any] = {}
        self._is_begun = False

    def resume(self) -> None:
        for line in self._lines():
            self._is_begun = True
            self.stored |= {tuple(key): value for key, value in line.get("answers", ())}

    def recall(self, key: Key, ask: Callable[[], Any]) -> Any:
        """The stored answer, or else a new one, which is kept."""
        if key not in self.stored:
            self.stored[key] = ask()
            self.keep({key: self.stored[key]})
        return self.stored[key]

    def keep(self, answers: Mapping[Key, Any]) -> None:
        if self.path is None or not answers:
            return
        lines = [{"config": self.config}] * (not self._is_begun)
        mode = "a" if self._is_begun else "w"
        try:
            with open(self.path, mode, opener=_private) as file:
                # A line that a kill cut short ends where the next one begins.
                file.writelines(f"{json.dumps(line)}\n" for line in lines)
                file.write(f"\n{json.dumps({'answers': list(answers.items())})}")
            self._is_begun = True
        except OSError as error:  # the run can still finish, and print its result
            warn_once(f"The answers cannot be kept in {self.path}: {error.strerror}.")

    def _lines(self) -> Iterator[dict[str, Any]]:
        if self.path and self.path.is_file():
            with self.path.open("rb") as file:
                for line in file:
                    with contextlib.suppress(ValueError):
                        yield json.loads(line)


def _private(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)
