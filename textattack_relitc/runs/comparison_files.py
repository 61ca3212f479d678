"""The files of a comparison, and which of those that exist a run may replace."""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path

from textattack_relitc.core.comparison.figures import Figures, read_figures
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.writing import write_whole
from textattack_relitc.runs.output import check_output


class ComparisonFiles:
    """The outputs, and beside the first the stored comparison and its rows.

    The stored comparison lists a digest of each table and figure that was made of it. So a run
    that resumes knows its own files from others of the same name, and from those edited since.
    """

    def __init__(
        self, outputs: Sequence[Path], resume: bool, overwrite: bool, inputs: list[Path]
    ) -> None:
        """Refuses, before any work, what the run must not write."""
        self.stored = outputs[0].with_suffix(".json")
        self.rows = outputs[0].with_suffix(".rows.jsonl")
        self.paths = list(dict.fromkeys([*outputs, self.stored, self.rows]))
        is_begun, self._digests = resume and self.rows.is_file(), self._stored_digests()
        remedy = "--resume carries on from its rows, and " * self.rows.is_file()
        remedy += "--overwrite replaces it"
        if is_begun:
            remedy = "this comparison did not write it as it is. Move it, or choose another name"
        for path in self.paths:
            may_exist = overwrite or (is_begun and self._is_own(path))
            check_output(path, may_exist, inputs=inputs, remedy=remedy)

    def write(self, figures: Figures, render: Callable[[Path], bytes]) -> None:
        """The digests go first, so that they cover the files wherever the writing stops."""
        made = {path: render(path) for path in self.paths if path not in (self.stored, self.rows)}
        digests = sorted({*(self._digests or ()), *map(_digest, made.values())})
        stored = figures.to_dict() | {"outputs": digests}
        write_whole(self.stored, json.dumps(stored, indent=2) + "\n")
        for path, content in made.items():
            write_whole(path, content)

    def _stored_digests(self) -> list[str] | None:
        """None unless there is a stored comparison."""
        try:
            read_figures(self.stored)
        except InputError:
            return None
        return json.loads(self.stored.read_bytes()).get("outputs", [])

    def _is_own(self, path: Path) -> bool:
        if path == self.rows:  # resuming checks each of its lines
            return True
        if self._digests is None or not path.is_file():
            return False
        return path == self.stored or _digest(path.read_bytes()) in self._digests


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
