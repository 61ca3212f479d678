"""Telling whether two models, or one model at two times, compute the same."""

import hashlib
import zlib
from collections.abc import Iterator
from typing import Any

import torch

from textattack_relitc.core.environment import digest

_SAMPLE = 64  # values of each tensor
_ADAPTER_SETTINGS = ("active_adapters", "disable_adapters", "merged_adapters", "scaling")


def _sample(weights: torch.Tensor) -> torch.Tensor:
    flat = weights.detach().flatten()
    return flat[:: max(1, len(flat) // _SAMPLE)]


def _parameters(model: Any) -> Iterator[torch.Tensor]:
    for name, weights in list(model.named_parameters()):
        if weights.is_meta:  # offloaded by `device_map`
            from accelerate.utils import align_module_device

            with align_module_device(model.get_submodule(name.rpartition(".")[0]), "cpu"):
                weights = model.get_parameter(name)
        yield weights


def weights_fingerprint(model: Any) -> str:
    """Of a sample of the weights. Results files and editor folders know a model by it."""
    sample = hashlib.sha256()
    for weights in _parameters(model):
        sample.update(_sample(weights).float().cpu().numpy().tobytes())
    return sample.hexdigest()[:12]


def checksum(model: Any) -> str:
    """Of every weight, and of which adapters are on. What is cached of a model is kept under it."""
    saved = model.state_dict().keys()  # other buffers are scratch, which a pass may change
    buffers = [own for name, own in model.named_buffers() if name in saved and not own.is_meta]

    def of(weights: torch.Tensor) -> int:
        flat = weights.detach().cpu().contiguous().view(-1)
        return zlib.crc32(flat.view(torch.uint8).numpy().data)

    return digest([*map(of, _parameters(model)), *map(of, buffers)], _adapter_settings(model))


def stamp(weights: torch.Tensor) -> tuple[int, int, bytes]:
    """Quick to take, and another after training.

    Fused optimizers and writes to `.data` leave `_version` as it is, so values are looked at too.
    """
    version = 0 if weights.is_inference() else weights._version
    values = b"" if weights.is_meta else _sample(weights).float().cpu().numpy().tobytes()
    return weights.data_ptr(), version, values


def stamps(model: Any) -> tuple[Any, ...]:
    return (*map(stamp, model.parameters()), *_adapter_settings(model))


def _adapter_settings(model: Any) -> list[str]:
    """PEFT changes what a model computes by these, with no change to any weight."""
    layers = [module for module in model.modules() if hasattr(type(module), "disable_adapters")]
    values = (getattr(layer, name, None) for layer in layers for name in _ADAPTER_SETTINGS)
    active = getattr(model, "active_adapter", None)  # prompt tuning has no layers
    return [
        repr(value) for value in (active, *values) if isinstance(value, list | dict | int | str)
    ]
