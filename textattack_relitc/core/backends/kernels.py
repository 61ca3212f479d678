"""Faster linear layers on the CPUs that have them, with no change to any model.

PyTorch sends single-precision products to MKL, which on AMD processors with AVX-512 reaches less
than half the rate of oneDNN. Products in bfloat16 or 8-bit integers are faster again. They are
precise enough for the gradients that rank words and screen edits, which ONNX Runtime cannot take.
TEXTATTACK_RELITC_PLAIN_KERNELS=1 switches all of this off.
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

from textattack_relitc.core.backends.weights import stamp
from textattack_relitc.core.environment import switched_on

PLAIN_SWITCH = "TEXTATTACK_RELITC_PLAIN_KERNELS"
# AVX2 adds two products in 16 bits, which hold 2 * 255 * 63 and no more.
_INPUT_LEVELS, _WEIGHT_LEVELS = 255, 63
_prepared = WeakIdKeyDictionary()  # from a weight to its stamp and the products made of it

# Takes inputs and a bias to a linear layer's output. A kernel makes one of a weight.
Product = Callable[[torch.Tensor, torch.Tensor | None], torch.Tensor]
Kernel = Callable[[torch.Tensor], Product]


@functools.cache
def _processor() -> frozenset[str]:
    """Its maker and its instruction sets, as far as the system tells."""
    try:
        return frozenset(Path("/proc/cpuinfo").read_text().split())
    except OSError:
        return frozenset(platform.processor().split())


def _has(*features: str) -> bool:
    usable = torch.backends.mkldnn.is_available() and not switched_on(PLAIN_SWITCH)
    return usable and not _processor().isdisjoint(features)


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        with torch.cuda.device(-1 if device.index is None else device.index):
            return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and _has("avx512_bf16", "amx_bf16")


def has_int8(device: torch.device) -> bool:
    return device.type == "cpu" and _has("avx2") and hasattr(torch.ops.onednn, "qlinear_pointwise")


def onednn(weight: torch.Tensor) -> Product:
    linear = torch.ops.mkldnn._linear_pointwise
    return lambda x, bias: linear(x.contiguous(), weight, bias, "none", [], "")


def bfloat16(weight: torch.Tensor) -> Product:
    halved = weight.bfloat16().t()

    def product(x: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
        output = torch.matmul(x.bfloat16(), halved).float()
        return output if bias is None else output.add_(bias)

    return product


def _padded(rows: int) -> int:
    """One of a few sizes, since oneDNN keeps half a megabyte of code for each that it meets."""
    return rows + -rows % 2 ** max(3, rows.bit_length() - 4)


def int8(weight: torch.Tensor) -> Product:
    """Each token is scaled to its own range, so its output does not depend on the batch."""
    scales = weight.amax(1).maximum(-weight.amin(1)).clamp_min(1e-12) / _WEIGHT_LEVELS
    levels = (weight / scales[:, None]).round_().contiguous()
    packed = torch.ops.onednn.qlinear_prepack(levels.to(torch.int8), None)
    zeros, sums = torch.zeros(len(scales), dtype=torch.long), levels.sum(1) * scales
    no_bias = torch.zeros_like(scales)

    def product(x: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
        rows = x.reshape(-1, x.shape[-1])
        count, width = rows.shape
        low = rows.amin(1, keepdim=True)
        step = (rows.amax(1, keepdim=True) - low).clamp_min_(1e-30).div_(_INPUT_LEVELS)
        # By way of signed bytes, to which PyTorch converts six times as fast.
        signed = (rows - low.add(step, alpha=128)).mul_(1 / step).round_().to(torch.int8)
        steps = torch.empty(_padded(count), width, dtype=torch.uint8)
        torch.add(signed.view(torch.uint8), 128, out=steps[:count])
        output = torch.ops.onednn.qlinear_pointwise(
            steps, 1.0, 0, packed, scales, zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )[:count]
        torch.addcmul(no_bias if bias is None else bias, output, step, out=output)
        return output.addcmul_(low, sums).view(*x.shape[:-1], -1)

    return product


def _product(kernel: Kernel, weight: torch.Tensor, backwards: bool) -> Product:
    """Made once, and again if the weight has changed."""
    version = stamp(weight)
    if _prepared.get(weight, (None,))[0] != version:
        _prepared[weight] = version, {}
    products = _prepared[weight][1]
    if (kernel, backwards) not in products:
        own = weight.detach()
        if kernel is bfloat16:  # one copy serves both ways
            own = products.setdefault("halved", own.bfloat16())
        products[kernel, backwards] = kernel(own.t() if backwards else own)
    return products[kernel, backwards]


def forget_products(model: torch.nn.Module) -> None:
    """A stamp misses a change to a few values, so each job prepares a user's weights anew."""
    for weight in model.parameters():
        _prepared.pop(weight, None)


class _Linear(torch.autograd.Function):
    """Differentiable in its input alone, which is all that attribution asks for."""

    @staticmethod
    def forward(
        context: Any, x: torch.Tensor, bias: Any, product: Callable[[bool], Product]
    ) -> torch.Tensor:
        context.product = product
        # Autograd forbids changing a view in place, and Longformer scales its queries so.
        return product(False)(x, bias).detach()

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        return context.product(True)(gradients[0], None), None, None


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
            if ordinary and not weight.is_inference() and x.dtype == weight.dtype == torch.float32:
                if not torch.is_grad_enabled():
                    return _product(self.kernel, weight, False)(x, bias)
                return _Linear.apply(x, bias, functools.partial(_product, self.kernel, weight))
        return function(*args, **(kwargs or {}))


def fast_linear(
    device: torch.device, approximate: bool = False
) -> contextlib.AbstractContextManager[Any]:
    """For passes that train nothing. Only `approximate` ones lose precision."""
    if device.type != "cpu":
        return contextlib.nullcontext()
    if approximate:
        if torch.is_grad_enabled() and has_bfloat16(device):  # it suits the range of gradients
            return LinearBy(bfloat16)
        if has_int8(device):
            return LinearBy(int8)
    if _has("AuthenticAMD") and _has("avx512f") and hasattr(torch.ops.mkldnn, "_linear_pointwise"):
        return LinearBy(onednn)
    return contextlib.nullcontext()
