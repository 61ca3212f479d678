"""Models that are loaded only when a row needs them."""

from abc import abstractmethod
from typing import Any, Generic, TypeVar

import torch

from textattack_relitc.core.backends.seeds import seeded
from textattack_relitc.core.backends.turns import aside

Loaded = TypeVar("Loaded")

_latest: dict[type, tuple[object, Any]] = {}  # of each kind, with its key


class OnDemand(torch.nn.Module, Generic[Loaded]):
    """A module, so that TextAttack tells it the device. Another process loads its own copy."""

    _anchor: torch.Tensor
    shared_as: object = None  # all that decides what is loaded, if other attacks may have it too

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("_anchor", torch.empty(0))
        self._on: dict[torch.device, Loaded] = {}

    @abstractmethod
    def load(self, device: torch.device) -> Loaded: ...

    @property
    def loaded(self) -> Loaded:
        if (device := self._anchor.device) not in self._on:
            key = self.shared_as and (self.shared_as, device)
            if not key or _latest.get(type(self), (None,))[0] != key:
                _latest.pop(type(self), None)
                # Loading draws random numbers, which would be missing from this row's.
                with seeded(), aside():
                    self._on = {device: self.load(device)}
                _latest.update({type(self): (key, self._on[device])} if key else {})
            else:
                self._on = {device: _latest[type(self)][1]}
        return self._on[device]

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_on": {}}
