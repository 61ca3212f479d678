"""A Hugging Face model's name, with how to load it."""

from dataclasses import dataclass
from pathlib import Path

from textattack_relitc.core.errors import InputError


@dataclass(frozen=True)
class Checkpoint:
    """`revision` is a branch, tag or commit. `trust_remote_code` lets the model's own code run."""

    name: str | Path
    revision: str | None = None
    trust_remote_code: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.name, str | Path):
            raise InputError(
                "`revision` and `trust_remote_code` are for a model given by name or folder, "
                f"and this {type(self.name).__name__} is already loaded."
            )
        if not isinstance(self.trust_remote_code, bool):
            raise InputError(
                f"trust_remote_code must be True or False, not {self.trust_remote_code!r}."
            )
        if not isinstance(self.revision, str | None):
            raise InputError(f"revision must be a string, not {self.revision!r}.")
        if self.revision is not None and Path(self.name).is_dir():
            raise InputError(f"{str(self.name)!r} is a folder, and only a hub name has a revision.")
