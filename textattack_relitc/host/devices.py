"""TextAttack's device, which all our models follow."""

import textattack
import torch

from textattack_relitc.core.errors import InputError, first_line


def current_device() -> torch.device:
    return torch.device(textattack.shared.utils.device)


def use_device(name: str | torch.device | None) -> torch.device:
    """Make `name` TextAttack's device, once it is known to work. None keeps the present one."""
    if name is not None:
        try:
            torch.zeros(1, device=name)
        except (RuntimeError, AssertionError, ImportError) as error:
            raise InputError(
                f"The device {str(name)!r} cannot be used: {first_line(error)}"
            ) from error
        textattack.shared.utils.device = torch.device(name)
    return current_device()
