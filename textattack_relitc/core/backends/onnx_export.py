"""Writing a pass as an ONNX graph whose linear layers multiply 8-bit integers.

ONNX Runtime's own `quantize_dynamic` scales a whole batch by one number. That makes a row depend
on its companions, and ModernBERT's few very large activations then drown all the others. Here each
token has its own scale.
"""

import importlib.metadata
import tempfile
import threading
import warnings
from pathlib import Path
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from textattack_relitc.core.backends.passes import Pass
from textattack_relitc.core.environment import VERSION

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
    return graph.with_suffix(".weights")


def toolchain() -> list[str]:
    """The versions on which an exported graph depends."""
    import onnxruntime

    libraries = map(importlib.metadata.version, ("torch", "transformers"))
    return [VERSION, *libraries, onnxruntime.__version__]


def open_session(path: Path, optimised: Path | None = None) -> Any:
    """On as many threads as PyTorch has. A graph is optimised only to be saved as `optimised`."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options, levels = onnxruntime.SessionOptions(), onnxruntime.GraphOptimizationLevel
    options.intra_op_num_threads, options.log_severity_level = torch.get_num_threads(), 4
    options.enable_mem_pattern = False  # it would keep a plan for each shape of batch
    options.graph_optimization_level = levels.ORT_DISABLE_ALL
    settings = {"intra_op.allow_spinning": "0"}
    if optimised:
        options.graph_optimization_level = levels.ORT_ENABLE_EXTENDED  # the next fits one processor
        options.optimized_model_filepath = str(optimised)
        settings["optimized_model_external_initializers_file_name"] = weights_file(optimised).name
        settings["disable_prepacking"] = "1"
    for key, value in settings.items():
        options.add_session_config_entry(f"session.{key}", value)
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def export(run: Pass, path: Path) -> None:
    """Write `run` as a graph and its `weights_file`. It takes `EMBEDDINGS` besides its inputs.

    ONNX Runtime optimises the graph here, which takes longer than all the rest of its loading.
    """
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        _trace(run, traced := Path(scratch, path.name))
        open_session(traced, optimised=path)


def _trace(run: Pass, path: Path) -> None:
    inputs = run.probe([7, 5])
    inputs = {EMBEDDINGS: run.model.get_input_embeddings()(inputs["input_ids"]), **inputs}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of what tracing may miss, for which the graph is checked
        torch.onnx.export(
            _Traced(run),
            tuple(inputs.values()),
            str(path),
            input_names=list(inputs),
            dynamic_axes={name: _axes(run, name) for name in inputs},
            opset_version=17,
            custom_opsets={"com.microsoft": 1},
            training=torch.onnx.TrainingMode.PRESERVE,
            do_constant_folding=False,
            dynamo=False,
        )


def _axes(run: Pass, name: str) -> dict[int, str]:
    if name in run.free_axes:
        return {axis: f"{name}{axis}" for axis in run.free_axes[name]}
    return {0: "rows", 1: "tokens"}
