"""The device that all our models follow: TextAttack's, once that has been imported."""

import contextlib
import os
import sys
import threading
import types
from collections.abc import Iterator
from typing import Any

import torch

from textattack_relitc.core.backends.compute import default_device
from textattack_relitc.core.errors import InputError, first_line

_lock = threading.Lock()
_own = types.SimpleNamespace(device=None)
_before: list[tuple[Any, Any]] = []  # for each run under way, what the first one found


def _holder() -> Any:
    theirs = sys.modules.get("textattack.shared.utils")
    return theirs if theirs and _own.device is None else _own


def current_device() -> torch.device:
    return torch.device(_holder().device or os.environ.get("TA_DEVICE") or default_device())


def use_device(name: str | torch.device | None) -> torch.device:
    """Make `name` the device, once it is known to work. None keeps the present one.

    The change lasts, so this is for a process of our own, or within `on_device`.
    """
    if name is not None:
        try:
            torch.zeros(1, device=name)
        except (RuntimeError, AssertionError, ImportError) as error:
            raise InputError(
                f"The device {str(name)!r} cannot be used: {first_line(error)}"
            ) from error
        _holder().device = torch.device(name)
    return current_device()


@contextlib.contextmanager
def on_device(name: str | torch.device | None) -> Iterator[torch.device]:
    """As `use_device`, for the while. Of runs in several threads, the last to end puts it back."""
    if name is None:
        yield current_device()
        return
    with _lock:
        _before.append(_before[0] if _before else (_holder(), _holder().device))
    try:
        yield use_device(name)
    finally:
        with _lock:
            holder, before = _before.pop()
            if not _before:
                holder.device = before
