"""Sharing a processor's cores among rows, since one short text cannot keep two of them busy."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor

import torch

from textattack_relitc.core.backends.compute import modules_of

_MOST_HELPERS = 3  # more would wait for the rows' own thread, which does two fifths of the work
_MOST_WEIGHTS = 120_000_000
ROWS_FOR_HELPERS = 8  # so that they have work for as long as one row holds that thread


def gains_from_helpers(predict: object) -> bool:
    """A larger classifier than a base model takes most of the time, and needs the cores itself."""
    layers = {layer for network in modules_of(predict) for layer in network.modules()}
    computing = (layer for layer in layers if not isinstance(layer, torch.nn.Embedding))
    weights = sum(own.numel() for layer in computing for own in layer.parameters(recurse=False))
    return torch.get_num_threads() > 1 and weights <= _MOST_WEIGHTS


@contextlib.contextmanager
def helpers() -> Iterator[Executor]:
    """Threads for ONNX Runtime's passes. PyTorch leaves them their part of its cores meanwhile."""
    cores = torch.get_num_threads()
    torch.set_num_threads(max(1, cores // _MOST_HELPERS))
    try:
        with ThreadPoolExecutor(min(cores, _MOST_HELPERS), "textattack-relitc") as pool:
            yield pool
    finally:
        torch.set_num_threads(cores)
