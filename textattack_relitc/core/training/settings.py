"""The settings of a fit, and their two presets."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from textattack_relitc.core.environment import DEFAULT_SEED
from textattack_relitc.core.errors import check_choice, check_count, check_range
from textattack_relitc.core.models.editor_store import EDITOR_BASE, PAPER_BASE

CPU_TOKENS = 56_000


@dataclass(frozen=True)
class FitSettings:
    base: str = EDITOR_BASE
    epochs: int = 1
    batch_size: int = 16
    learning_rate: float = 1e-4
    warmup_share: float = 0.06
    weight_decay: float = 0.01
    validation_share: float = 0.04
    validations_an_epoch: int = 2
    patience: int = 2
    max_tokens: int = 0  # 0 for no cap
    passage_words: int = 40  # longer texts are cut into passages; 0 keeps them whole
    balance: bool = True
    freeze_embeddings: bool = True
    frozen_layers: float = 0.5  # the share of the layers, from the input up, that is not trained
    detokenize: bool = True  # learn from "I didn't." where a corpus has "i did n't ."
    keep_examples: bool = False  # store training texts in the folder, to borrow from
    seed: int = DEFAULT_SEED

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "validations_an_epoch", "patience"):
            check_count(name, getattr(self, name))
        for name in ("max_tokens", "passage_words", "seed"):
            check_count(name, getattr(self, name), least=0)
        for name in ("learning_rate", "warmup_share", "weight_decay", "frozen_layers"):
            check_range(name, getattr(self, name), 0, 1)
        check_range("validation_share", self.validation_share, 0, 0.5)


_PAPER = FitSettings(
    base=PAPER_BASE,
    epochs=10,
    batch_size=128,
    learning_rate=5e-5,
    warmup_share=0.0,
    validation_share=0.2,
    validations_an_epoch=4,
    patience=4,
    passage_words=0,
    balance=False,
    freeze_embeddings=False,
    frozen_layers=0.0,
    detokenize=False,
)


def fit_settings(preset: str, on_cpu: bool, **options: Any) -> FitSettings:
    check_choice("preset", preset, ("default", "paper"))
    for name in options:
        check_choice("option", name, FitSettings.__dataclass_fields__)
    settings = _PAPER if preset == "paper" else FitSettings(max_tokens=CPU_TOKENS if on_cpu else 0)
    return dataclasses.replace(settings, **options)
