"""Running models: batches that fit, evaluation mode and precision."""

import contextlib
import functools
import types
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import torch

from textattack_relitc.core.backends.quirks import without_side_effects
from textattack_relitc.core.backends.turns import turn
from textattack_relitc.core.environment import warn_once

Item = TypeVar("Item")
Result = TypeVar("Result")

# Only CUDA has an error of its own. Apple's GPUs, each system's allocator and ONNX Runtime say:
_NO_MEMORY = (
    "out of memory",
    "can't allocate memory",
    "not enough memory",
    "failed to allocate memory",
    "bad allocation",
    "bad_alloc",
)


def default_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def token_budget(device: torch.device) -> int:
    """Tokens in one pass: enough to fill the processor, few enough to bound memory."""
    return 1024 if device.type == "cpu" else 16384


def out_of_memory(error: BaseException) -> bool:
    said = any(words in str(error).lower() for words in _NO_MEMORY)
    return said or isinstance(error, torch.OutOfMemoryError | MemoryError)


def halving(run: Callable[[int], Result], size: int) -> Result:
    """`run(size)`, with half the size each time that the device runs out of memory.

    accelerate's `find_executable_batch_size` collects garbage before every call, which takes
    longer than a batch does, and it knows neither `MemoryError` nor ONNX Runtime's errors.
    """
    while True:
        try:
            return run(size)
        except Exception as error:
            if size == 1 or not out_of_memory(error):
                raise
        from accelerate.utils.memory import clear_device_cache

        size //= 2
        clear_device_cache()
        warn_once("A batch ran out of memory; such batches are halved and tried again.")


def in_batches(
    run: Callable[[list[Item]], Iterable[Result]], items: Sequence[Item], size: int
) -> list[Result]:
    """One result for each item, from batches of at most `size`."""
    results: list[Result] = []

    def finish(size: int) -> list[Result]:
        for start in range(len(results), len(items), size):
            results.extend(list(run(list(items[start : start + size]))))
        return results

    return halving(finish, max(1, min(size, len(items))))


def by_length(
    run: Callable[[list[Item]], Iterable[Result]],
    items: Sequence[Item],
    lengths: Sequence[int],
    tokens: int,
) -> list[Result]:
    """As `in_batches`, with items of like length together and about `tokens` tokens a batch."""
    waiting = sorted(range(len(items)), key=lambda index: -lengths[index])
    results: dict[int, Result] = {}
    while len(results) < len(items):
        size = max(1, tokens // max(1, lengths[waiting[len(results)]]))
        batch = waiting[len(results) : len(results) + size]
        results.update(zip(batch, in_batches(run, [items[i] for i in batch], size), strict=True))
    return [results[index] for index in range(len(items))]


def padded(rows: Sequence[Sequence[int]], value: int, device: torch.device) -> torch.Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[value] * (width - len(row))] for row in rows], device=device)


def modules_of(holder: object, depth: int = 3) -> list[torch.nn.Module]:
    """The networks that a wrapper holds: itself, or through a pipeline, a method or a function."""
    if isinstance(holder, torch.nn.Module):
        return [holder]
    if depth == 0 or isinstance(holder, type | types.ModuleType):
        return []
    if isinstance(holder, types.MethodType):
        return modules_of(holder.__self__, depth)
    if isinstance(holder, types.FunctionType):
        held = [holder.__globals__.get(name) for name in holder.__code__.co_names]
        for cell in holder.__closure__ or ():
            with contextlib.suppress(ValueError):  # a variable that has no value yet
                held.append(cell.cell_contents)
    elif isinstance(holder, functools.partial):
        held = [holder.func, *holder.args, *holder.keywords.values()]
    else:
        held = list(getattr(holder, "__dict__", {}).values())
    return [module for each in held for module in modules_of(each, depth - 1)]


@contextlib.contextmanager
def evaluating(*models: torch.nn.Module) -> Iterator[None]:
    """Switch dropout off, then leave each module in the mode that it had."""
    modules = [module for model in models for module in model.modules()]
    training = [module for module in modules if module.training]
    for module in training:
        module.training = False
    try:
        with without_side_effects(modules):
            yield
    finally:
        for module in training:
            module.training = True


def half_precision(device: torch.device) -> contextlib.AbstractContextManager[Any]:
    """Half precision on a GPU. For CPUs, see `runners`."""
    return (
        torch.autocast("cuda", torch.float16) if device.type == "cuda" else contextlib.nullcontext()
    )


def outside_inference_mode() -> contextlib.AbstractContextManager[Any]:
    inside = torch.is_inference_mode_enabled()
    return torch.inference_mode(False) if inside else contextlib.nullcontext()


@contextlib.contextmanager
def exclusive() -> Iterator[None]:
    """One thread at a time, and outside any `torch.inference_mode()` of the caller's.

    Seeds, hooks, a model's mode and transformers' loading are all shared by the whole process,
    and a tensor that was made in inference mode can never take part in a gradient.
    """
    with turn(), outside_inference_mode():
        yield
