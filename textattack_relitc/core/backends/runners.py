"""The backends that run a pass: PyTorch anywhere, or ONNX Runtime with 8-bit weights on a CPU."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import filelock
import torch

from textattack_relitc.core.backends.compute import evaluating, half_precision
from textattack_relitc.core.backends.kernels import PLAIN_SWITCH, fast_linear
from textattack_relitc.core.backends.onnx_export import (
    EMBEDDINGS,
    export,
    open_session,
    toolchain,
    weights_file,
)
from textattack_relitc.core.backends.passes import Inputs, Pass
from textattack_relitc.core.backends.scheduler import apart
from textattack_relitc.core.backends.weights import checksum, stamps
from textattack_relitc.core.environment import cache_folder, digest, log, switched_on
from textattack_relitc.core.errors import first_line
from textattack_relitc.core.models.pretrained import input_device, short_name

LEAST_PARAMETERS = 5_000_000  # a smaller model would never win back the time of its export
_MOST_ERROR = 0.35  # of an export's logits, relative to their size


class Backend(Protocol):
    def __call__(self, inputs: Inputs) -> torch.Tensor:
        """The pass's logits, in single precision."""


class TorchBackend:
    """In the model's own precision or, if `approximate`, in half precision on a GPU."""

    def __init__(self, run: Pass, approximate: bool = False) -> None:
        self.run, self.approximate = run, approximate

    def __call__(self, inputs: Inputs) -> torch.Tensor:
        device = input_device(self.run)
        inputs = {name: own.to(device) for name, own in inputs.items()}
        with torch.no_grad(), evaluating(self.run):
            if self.approximate:
                with half_precision(device):
                    logits = self.run(**inputs).float()
                if logits.isfinite().all():  # half precision ends at 65,504
                    return logits
            with fast_linear(device):
                return self.run(**inputs).float()


class OnnxBackend:
    """A graph that `export` wrote."""

    def __init__(self, embed: Callable[[torch.Tensor], torch.Tensor], path: Path) -> None:
        self.session = open_session(path)
        self.names = [each.name for each in self.session.get_inputs()]
        self.embed = embed

    def __call__(self, inputs: Inputs) -> torch.Tensor:
        return self.outputs(inputs)[0]

    def outputs(self, inputs: Inputs) -> list[torch.Tensor]:
        return list(map(torch.from_numpy, apart(self.prepared(inputs))))

    @torch.no_grad()
    def prepared(self, inputs: Inputs) -> Callable[[], list[Any]]:
        inputs = inputs | {EMBEDDINGS: self.embed(inputs["input_ids"])}
        return partial(self.session.run, None, {name: inputs[name].numpy() for name in self.names})


class ApproximateBackend:
    """The fastest backend for where the model is now: for proposing and screening, not verdicts.

    A model that nobody changes may be known by its `revision`. Its weights are then not read, and
    once it has been exported they take no memory.
    """

    def __init__(self, run: Pass, revision: str | None = None) -> None:
        self.run, self.revision = run, revision
        self._torch = TorchBackend(run, approximate=True)
        self._on_cpu: Backend | None = None
        self._weights: tuple[Any, ...] = ()

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Pass, str | None]]:
        return ApproximateBackend, (self.run, self.revision)  # another process opens its own

    def __call__(self, inputs: Inputs) -> torch.Tensor:
        return self._chosen()(inputs)

    def _chosen(self) -> Backend:
        if switched_on(PLAIN_SWITCH) or input_device(self.run).type != "cpu":
            return self._torch
        if self._on_cpu is None:
            self._weights, self._on_cpu = self._stamps(), self._exported() or self._torch
        elif self._on_cpu is not self._torch and self._weights != self._stamps():
            self._stay("its weights have changed since it was exported")
            self._on_cpu = self._torch
        return self._on_cpu

    def _stamps(self) -> tuple[Any, ...]:
        return () if self.revision else stamps(self.run.model)

    @property
    def _name(self) -> str:
        return short_name(self.run.model.config.name_or_path) or type(self.run.model).__name__

    def _stay(self, reason: str) -> None:
        log.warning("%s stays on PyTorch, which is slower: %s", self._name, reason)

    def _exported(self) -> Backend | None:
        model = self.run.model
        if sum(weights.numel() for weights in model.parameters()) < LEAST_PARAMETERS:
            return None
        kinds = [type(part).__qualname__ for part in self.run.modules()]
        settings = model.config.to_json_string()
        name = digest(self.revision or checksum(model), settings, kinds, toolchain())
        path = exports_folder() / f"{name}.onnx"
        try:
            # A graph is whole or absent, so reading takes no lock, and the cache may be read-only.
            if not path.exists():
                self._export(path)
            try:
                return OnnxBackend(model.get_input_embeddings(), path)
            except Exception as damage:  # ONNX Runtime's errors share no other base
                log.warning("Replacing a cached ONNX graph: %s", first_line(damage))
            path.unlink(missing_ok=True)
            self._export(path)
            return OnnxBackend(model.get_input_embeddings(), path)
        except Exception as error:  # the model's own code, the tracer's or ONNX Runtime's
            self._stay(first_line(error))
            return None

    def _export(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(path.with_suffix(".lock")):
            if path.exists():  # another process has just written it
                return
            log.info("Exporting %s to ONNX, once.", self._name)
            with tempfile.TemporaryDirectory(prefix=".exporting-", dir=path.parent) as scratch:
                staged = Path(scratch, path.name)
                with torch.no_grad(), evaluating(self.run):
                    export(self.run, staged)
                self._check(staged)
                weights_file(staged).replace(weights_file(path))
                staged.replace(path)

    def _check(self, path: Path) -> None:
        probe = self.run.probe([4, 12, 9])
        # Not `apart`, since another row would wait for the lock that this one holds.
        [logits] = OnnxBackend(self.run.model.get_input_embeddings(), path).prepared(probe)()
        found, expected = torch.from_numpy(logits), self._torch(probe)
        if not (found - expected).norm() <= _MOST_ERROR * expected.norm():
            raise ValueError("its ONNX graph gives other logits")


def exports_folder() -> Path:
    return cache_folder() / "onnx"
