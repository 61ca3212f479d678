"""The adapters that ship with the package, and their 8-bit builds in the cache."""

import hashlib
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import torch
import transformers

from textattack_relitc.core.backends.kernels import PLAIN_SWITCH
from textattack_relitc.core.backends.onnx_export import export, toolchain
from textattack_relitc.core.backends.passes import Pass
from textattack_relitc.core.backends.runners import OnnxBackend
from textattack_relitc.core.environment import cache_folder, digest, log, switched_on
from textattack_relitc.core.errors import InputError, first_line
from textattack_relitc.core.models.pretrained import quietly

ADAPTERS = Path(__file__).parents[2] / "adapters"


@dataclass(frozen=True)
class Adapter:
    """A LoRA adapter's folder. Its base model comes from Hugging Face."""

    folder: Path

    @cached_property
    def base(self) -> str:
        settings = json.loads((self.folder / "adapter_config.json").read_text(encoding="utf-8"))
        return settings["base_model_name_or_path"]

    @cached_property
    def fingerprint(self) -> str:
        weights = (self.folder / "adapter_model.safetensors").read_bytes()
        return hashlib.sha256(weights).hexdigest()[:12]

    def merged(self, kind: Any, **options: Any) -> tuple[Any, Any]:
        """The base model with the adapter added into its weights, and its tokenizer."""
        import peft

        try:
            with quietly():  # of a head that the adapter then replaces
                tokenizer = transformers.AutoTokenizer.from_pretrained(self.base)
                base = kind.from_pretrained(self.base, **options)
        except OSError as error:
            raise InputError(
                f"Cannot load {self.base}, the {self.folder.name}'s base: {first_line(error)}"
            ) from error
        adapted = peft.PeftModel.from_pretrained(base, self.folder, torch_device="cpu")
        return adapted.merge_and_unload().eval().requires_grad_(False), tokenizer

    def exported(
        self, passes: Callable[[], tuple[Any, list[Pass]]]
    ) -> tuple[Any, list[OnnxBackend]]:
        """A tokenizer and the passes of one model in 8 bits, which are made once and cached."""

        @torch.no_grad()
        def write(folder: Path) -> None:
            tokenizer, runs = passes()
            tokenizer.save_pretrained(folder)
            table = runs[0].model.get_input_embeddings().weight
            np.save(folder / "embeddings.npy", table.half().numpy())
            for at, run in enumerate(runs):
                export(run, folder / f"{at}.onnx")

        folder = self._built(write)
        # Mapped, so that only the words that are met take memory.
        table = np.load(folder / "embeddings.npy", mmap_mode="r")
        return transformers.AutoTokenizer.from_pretrained(folder), [
            OnnxBackend(lambda ids: torch.from_numpy(table[ids.numpy()]).float(), graph)
            for graph in sorted(folder.glob("*.onnx"))
        ]

    def _built(self, write: Callable[[Path], None]) -> Path:
        """The cached folder that `write` fills, once. It is whole, or it is not there."""
        folder = builds_folder() / f"{self.folder.name}-{digest(self.fingerprint, toolchain())}"
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(f"{folder}.lock"):
                if not folder.exists():
                    log.info("Preparing the %s from %s, once.", self.folder.name, self.base)
                    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                        (staged := Path(scratch) / folder.name).mkdir()
                        write(staged)
                        staged.replace(folder)
        return folder


def builds_folder() -> Path:
    return cache_folder() / "models"


def runs_in_8_bits(device: torch.device) -> bool:
    return device.type == "cpu" and not switched_on(PLAIN_SWITCH)
