"""What an exported classifier says of single words, kept in the cache beside its graph."""

import os
from collections.abc import Iterable
from pathlib import Path

import safetensors.torch
import torch

from textattack_relitc.core.backends.compute import padded
from textattack_relitc.core.backends.passes import Inputs
from textattack_relitc.core.backends.runners import ApproximateBackend
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import first_line

Table = dict[tuple[int, ...], torch.Tensor]  # from a text's tokens to its logits
_NO_TOKEN = -1


class TabledBackend:
    """Looks rows up before it runs them. The table counts only while its graph is in use."""

    def __init__(self, backend: ApproximateBackend) -> None:
        self.backend = backend
        self._table: Table | None = None

    def __call__(self, inputs: Inputs) -> torch.Tensor:
        if (path := self._path()) and self._table is None:
            self._table = _read(path)
        if not (path and self._table):
            return self.backend(inputs)
        rows = list(map(self._table.get, _tokens(inputs)))
        if new := [number for number, row in enumerate(rows) if row is None]:
            computed = iter(self.backend({name: own[new] for name, own in inputs.items()}))
        return torch.stack([next(computed) if row is None else row for row in rows])

    def tabulate(self, batches: Iterable[Inputs]) -> None:
        """Add these rows to the table, if the model has a graph."""
        if not (path := self._path()):
            return
        log.info("Keeping the classifier's scores for the editor's words in the cache.")
        added: Table = {}
        for inputs in batches:
            added.update(zip(_tokens(inputs), self(inputs), strict=True))
        self._table = (self._table or {}) | added
        if self._table:
            _write(path, self._table)

    def _path(self) -> Path | None:
        graph = self.backend.graph()
        return graph and graph.with_suffix(".words")


def _tokens(inputs: Inputs) -> list[tuple[int, ...]]:
    lengths = inputs["attention_mask"].sum(1).tolist()
    return [tuple(ids[:n]) for ids, n in zip(inputs["input_ids"].tolist(), lengths, strict=True)]


def _read(path: Path) -> Table:
    if not path.exists():
        return {}
    try:
        stored = safetensors.torch.load(path.read_bytes())
    except safetensors.SafetensorError as damage:
        log.warning("Leaving out the cached scores in %s: %s", path, first_line(damage))
        return {}
    ids = stored["tokens"]
    keys = _tokens({"input_ids": ids, "attention_mask": ids != _NO_TOKEN})
    return dict(zip(keys, stored["logits"], strict=True))


def _write(path: Path, table: Table) -> None:
    logits = torch.stack(list(table.values()))
    staged = path.with_suffix(f".{os.getpid()}.part")
    tokens = padded(list(table), _NO_TOKEN, logits.device)
    try:
        staged.write_bytes(safetensors.torch.save({"tokens": tokens, "logits": logits}))
        staged.replace(path)
    except OSError as error:
        log.warning("The scores could not be kept: %s", first_line(error))
    finally:
        staged.unlink(missing_ok=True)
