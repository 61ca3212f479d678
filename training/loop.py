"""The training loop that both adapters share."""

import argparse
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import torch
import transformers
from peft import get_peft_model_state_dict
from safetensors.torch import save_file

Example = TypeVar("Example")

_POOL = 60  # batches whose examples are sorted by length together, to spare padding


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of data sets; see docs/benchmarks.md")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument(
        "--round",
        type=int,
        choices=(1, 2),
        help="only this one; the second goes on from the adapter in --output",
    )
    return parser.parse_args()


def batches(
    examples: Sequence[Example], size: int, length: Callable[[Example], Any], chance: random.Random
) -> list[list[Example]]:
    """One epoch."""
    order, found = chance.sample(list(examples), len(examples)), []
    for start in range(0, len(order), size * _POOL):
        pool = sorted(order[start : start + size * _POOL], key=length)
        found += [pool[at : at + size] for at in range(0, len(pool), size)]
    return chance.sample(found, len(found))


def train(
    model: Any,
    steps: Sequence[list[Example]],
    loss_of: Callable[[list[Example]], torch.Tensor],
    rate: float,
    output: Path,
) -> None:
    """Saves the adapter as it goes. There is no dropout: few examples are seen twice."""
    weights = [each for each in model.eval().parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(weights, rate, betas=(0.9, 0.98), weight_decay=0.0)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, len(steps) // 25, len(steps))
    started, losses = time.perf_counter(), []
    for number, batch in enumerate(steps, 1):
        loss = loss_of(batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if number % 50 == 0 or number == len(steps):
            minutes, mean = (time.perf_counter() - started) / 60, sum(losses) / len(losses)
            print(f"step {number} of {len(steps)}: loss {mean:.4f}, {minutes:.1f} min", flush=True)
            losses.clear()
            save_adapter(model, output)


def save_adapter(model: Any, folder: Path) -> None:
    """As PEFT reads it, in half precision."""
    model.peft_config["default"].save_pretrained(folder)
    weights = {name: own.half().cpu() for name, own in get_peft_model_state_dict(model).items()}
    save_file(weights, folder / "adapter_model.safetensors")
