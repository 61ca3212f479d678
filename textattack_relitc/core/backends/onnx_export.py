"""Writing a pass as an ONNX graph whose linear layers multiply 8-bit integers.

ONNX Runtime's own `quantize_dynamic` scales a whole batch by one number. That makes a row depend
on its companions, and ModernBERT's few very large activations then drown all the others. Here each
token has its own scale.
"""

import threading
import warnings
from pathlib import Path
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from textattack_relitc.core.backends.passes import Pass

EMBEDDINGS = "embeddings"  # an input, so that the graph need not hold a second copy of the table
_WEIGHT_LEVELS = 63  # AVX2 adds two products in 16 bits, which hold 2 * 255 * 63 and no more


class _IntegerLinear(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, x: torch.Tensor, levels: torch.Tensor, scales: torch.Tensor) -> Any:
        return x.new_zeros(*x.shape[:-1], len(scales))  # tracing needs only the shape

    @staticmethod
    def symbolic(graph: Any, x: Any, levels: Any, scales: Any) -> Any:
        def constant(value: Any, dtype: torch.dtype = torch.float32) -> Any:
            return graph.op("Constant", value_t=torch.tensor(value, dtype=dtype))

        largest = graph.op("ReduceMax", graph.op("Abs", x), axes_i=[-1])
        size = graph.op("Add", largest, constant(1e-20))
        step, zero = constant(1 / 127), constant(128, torch.uint8)
        steps = graph.op("QuantizeLinear", graph.op("Div", x, size), step, zero)
        product = graph.op("com.microsoft::MatMulIntegerToFloat", steps, levels, step, scales, zero)
        product.setType(x.type().with_sizes([None] * x.type().dim()))
        return graph.op("Mul", product, size)


class _IntegerLinears(TorchFunctionMode):
    """While entered, the linear layers of `model` are traced as integer products."""

    def __init__(self, model: torch.nn.Module) -> None:
        from transformers.pytorch_utils import Conv1D

        super().__init__()
        self.rounded = {}
        for layer in model.modules():
            if isinstance(layer, torch.nn.Linear | Conv1D):
                weight = layer.weight.detach()
                weight = weight.t() if isinstance(layer, Conv1D) else weight
                scales = weight.abs().amax(1).clamp_min(1e-12) / _WEIGHT_LEVELS
                levels = (weight / scales[:, None]).round_().to(torch.int8).t().contiguous()
                self.rounded[id(layer.weight)] = levels, scales

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is torch.nn.functional.linear and id(args[1]) in self.rounded:
            x, weight, bias = args
            product = _IntegerLinear.apply(x, *self.rounded[id(weight)])
            return product if bias is None else product + bias
        if function is torch.addmm and id(args[2]) in self.rounded:  # GPT-2's layers
            bias, x, weight = args
            return _IntegerLinear.apply(x, *self.rounded[id(weight)]) + bias
        return function(*args, **(kwargs or {}))


class _Traced(torch.nn.Module):
    def __init__(self, run: Pass) -> None:
        super().__init__()
        self.run, self.integers = run, _IntegerLinears(run)

    def forward(self, embeddings: torch.Tensor, *inputs: torch.Tensor) -> torch.Tensor:
        thread, table = threading.get_ident(), self.run.model.get_input_embeddings()

        def swap(_module: Any, _arguments: Any, own: torch.Tensor) -> torch.Tensor:
            return embeddings if threading.get_ident() == thread else own

        with table.register_forward_hook(swap), self.integers:
            return self.run(*inputs)


def weights_file(graph: Path) -> Path:
    """Where a graph of more than 2 GB, which one file cannot hold, has its weights."""
    return graph.with_suffix(".weights")


def export(run: Pass, path: Path) -> None:
    """Trace `run` into a file in an empty folder. It takes `EMBEDDINGS` besides its own inputs."""
    inputs = run.probe([7, 5])
    inputs = {EMBEDDINGS: run.model.get_input_embeddings()(inputs["input_ids"]), **inputs}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of what tracing may miss, for which the graph is checked
        torch.onnx.export(
            _Traced(run),
            tuple(inputs.values()),
            str(path),
            input_names=list(inputs),
            dynamic_axes={name: {0: "rows", 1: "tokens"} for name in inputs},
            opset_version=17,
            custom_opsets={"com.microsoft": 1},
            training=torch.onnx.TrainingMode.PRESERVE,
            do_constant_folding=False,
            dynamo=False,
        )
    # PyTorch writes such weights beside the graph, under names that every model of a family has.
    if any(file != path for file in path.parent.iterdir()):
        import onnx

        onnx.save(
            onnx.load(path),
            path,
            save_as_external_data=True,
            location=weights_file(path).name,
            convert_attribute=True,
        )
