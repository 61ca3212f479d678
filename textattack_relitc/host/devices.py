"""TextAttack's device, which all our models follow."""

import contextlib
import threading
from collections.abc import Iterator

import textattack
import torch

from textattack_relitc.core.errors import InputError, first_line

_lock = threading.Lock()
_before: list[torch.device] = []  # for each run under way, the device that the first one found


def current_device() -> torch.device:
    return torch.device(textattack.shared.utils.device)


def use_device(name: str | torch.device | None) -> torch.device:
    """Make `name` TextAttack's device, once it is known to work. None keeps the present one.

    The change lasts, so this is for a process of our own, or within `on_device`.
    """
    if name is not None:
        try:
            torch.zeros(1, device=name)
        except (RuntimeError, AssertionError, ImportError) as error:
            raise InputError(
                f"The device {str(name)!r} cannot be used: {first_line(error)}"
            ) from error
        textattack.shared.utils.device = torch.device(name)
    return current_device()


@contextlib.contextmanager
def on_device(name: str | torch.device | None) -> Iterator[torch.device]:
    """As `use_device`, for the while. Of runs in several threads, the last to end puts it back."""
    if name is None:
        yield current_device()
        return
    with _lock:
        _before.append(_before[0] if _before else textattack.shared.utils.device)
    try:
        yield use_device(name)
    finally:
        with _lock:
            before = _before.pop()
            if not _before:
                textattack.shared.utils.device = before
