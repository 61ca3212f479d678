"""Models that are loaded only when a row needs them."""

from abc import abstractmethod
from typing import Any, Generic, TypeVar

import torch

from textattack_relitc.core.backends.seeds import seeded

Loaded = TypeVar("Loaded")


class OnDemand(torch.nn.Module, Generic[Loaded]):
    """A module, so that TextAttack tells it the device. Another process loads its own copy."""

    _anchor: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("_anchor", torch.empty(0))
        self._on: dict[torch.device, Loaded] = {}

    @abstractmethod
    def load(self, device: torch.device) -> Loaded: ...

    @property
    def loaded(self) -> Loaded:
        if (device := self._anchor.device) not in self._on:
            with seeded():  # loading draws random numbers, which would be missing from this row's
                self._on = {device: self.load(device)}
        return self._on[device]

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_on": {}}
