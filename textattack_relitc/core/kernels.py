"""Faster linear layers on the CPUs that have them, with no change to any model.

PyTorch sends single-precision products to MKL, which on AMD processors reaches less than half the
rate of oneDNN. Processors with bfloat16 instructions are faster again in that format, which is
precise enough to rank words and propose edits, though never to give a verdict.
TEXTATTACK_RELITC_PLAIN_KERNELS=1 switches both off.
"""

import contextlib
import functools
import platform
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

from textattack_relitc.core.environment import switched_on

_OFF_SWITCH = "TEXTATTACK_RELITC_PLAIN_KERNELS"
_halves = WeakIdKeyDictionary()  # from a weight to its version and its copy in bfloat16

# From inputs, a weight and a bias to a linear layer's output.
Kernel = Callable[[torch.Tensor, torch.Tensor, torch.Tensor | None], torch.Tensor]


@functools.cache
def _processor() -> frozenset[str]:
    """Its maker and its instruction sets, as far as the system tells."""
    try:
        return frozenset(Path("/proc/cpuinfo").read_text().split())
    except OSError:
        return frozenset(platform.processor().split())


def _has(*features: str) -> bool:
    usable = torch.backends.mkldnn.is_available() and not switched_on(_OFF_SWITCH)
    return usable and not _processor().isdisjoint(features)


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported()
    return device.type == "cpu" and _has("avx512_bf16", "amx_bf16")


def onednn(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(x.contiguous(), weight, bias, "none", [], "")


def bfloat16(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    product = torch.matmul(x.bfloat16(), weight.t()).float()
    return product if bias is None else product.add_(bias)


def _halved(weight: torch.Tensor) -> torch.Tensor:
    version = (weight.data_ptr(), weight._version)
    if _halves.get(weight, (None,))[0] != version:
        _halves[weight] = version, weight.detach().bfloat16()
    return _halves[weight][1]


class _Linear(torch.autograd.Function):
    """Differentiable in its input alone, which is all that attribution asks for."""

    @staticmethod
    def forward(
        context: Any, x: torch.Tensor, weight: torch.Tensor, bias: Any, kernel: Kernel
    ) -> torch.Tensor:
        context.weight, context.kernel = weight, kernel
        return kernel(x, weight, bias)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        return context.kernel(gradients[0], context.weight.t(), None), None, None, None


class LinearBy(TorchFunctionMode):
    """While entered, single-precision linear layers on the CPU run through `kernel`."""

    def __init__(self, kernel: Kernel) -> None:
        super().__init__()
        self.kernel = kernel

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is torch.nn.functional.linear and len(args) == 3:
            x, weight, bias = args
            ordinary = type(weight) is torch.nn.Parameter and weight.is_cpu and x.numel()
            if ordinary and x.dtype == weight.dtype == torch.float32:
                weight = _halved(weight) if self.kernel is bfloat16 else weight.detach()
                return _Linear.apply(x, weight, bias, self.kernel)
        return function(*args, **(kwargs or {}))


def fast_linear(
    device: torch.device, rough: bool = False
) -> contextlib.AbstractContextManager[Any]:
    """For passes that train nothing. Only `rough` ones lose precision."""
    if device.type == "cpu" and rough and has_bfloat16(device):
        return LinearBy(bfloat16)
    available = device.type == "cpu" and hasattr(torch.ops.mkldnn, "_linear_pointwise")
    return LinearBy(onednn) if available and _has("AuthenticAMD") else contextlib.nullcontext()
