"""Trains the critic's adapter, and calibrates it on marks that the training has not seen.

python -m training.critic DATA --output textattack_relitc/adapters/critic
"""

import contextlib
import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from textattack_relitc.core.backends.compute import by_length, default_device, padded
from textattack_relitc.core.backends.deberta import DebertaPass
from textattack_relitc.core.backends.kernels import LinearBy, has_int8, int8
from textattack_relitc.core.environment import digest
from textattack_relitc.core.models.critic import HEAD, Review, encoded
from textattack_relitc.core.models.prompts import CriticPrompt
from training.loop import arguments, batches, save_adapter, train
from training.marks import CORRECTED, Marked, read_marks
from training.pairs import PAIRS, own_pairs

BASE = "cross-encoder/nli-deberta-v3-base"
# The lowest three layers stay as they are, which spares a part of each backward pass.
MATRICES = r".*(layer\.([3-9]|1[01])\..*(_proj|dense)|pooler\.dense)"
UNKNOWN = math.nan
_NAMELESS_SHARE = 0.1
_WEIGHTS = Review(2.0, 1.0, 0.5, 0.5, 0.5, 1.5)

Example = tuple[list[int], Review]


def targets(marks: str) -> Review:
    """What the letters of MARKING.md say for each output."""
    reads, *rest = (letter == "y" for letter in marks)
    if len(marks) == 2:
        turned = False if rest[0] else UNKNOWN
        return Review(turned, reads, turned, UNKNOWN, UNKNOWN, rest[0])
    is_new = marks[1] == "n"
    return Review(reads and is_new, reads, is_new, marks[1] == "o", rest[1], UNKNOWN)


def prompts(marked: list[Marked], chance: random.Random) -> Iterator[tuple[CriticPrompt, Review]]:
    """Some hide the labels' names, as a classifier with LABEL_0 and LABEL_1 does."""
    for pair, marks in marked:
        text, edited, context = pair.edited_part()
        wanted = targets("yny" if marks == CORRECTED else marks)
        is_hidden = text != edited and chance.random() < _NAMELESS_SHARE
        if is_hidden and wanted.new_label == 1:
            wanted = wanted._replace(same_meaning=False)
        labels = None if is_hidden or pair.source == pair.target else pair[:2]
        yield CriticPrompt(text, edited, labels, context), wanted


def from_pairs(chance: random.Random) -> list[Marked]:
    """Good edits of every kind of label, of which the proposers' marked offers have few."""
    pairs = [pair for pair in own_pairs(PAIRS) if pair.text != pair.edited]
    pairs = chance.sample(pairs, 600) + chance.sample(own_pairs(PAIRS / "second"), 400)
    return [Marked(pair, "yy" if pair.source == pair.target else "yny") for pair in pairs]


def adapted(earlier: Path | None) -> Any:
    kind = transformers.AutoModelForSequenceClassification
    if earlier:
        base = kind.from_pretrained(BASE, **HEAD)
        return peft.PeftModel.from_pretrained(base, earlier, is_trainable=True).to(default_device())
    nli = kind.from_pretrained(BASE)
    head = dict(zip(nli.config.id2label.values(), nli.classifier.weight.detach(), strict=True))
    model = kind.from_pretrained(BASE, **HEAD)
    entailed, none = (head["entailment"] - head["contradiction"]) / 4, 0 * head["neutral"]
    rows = [entailed, none, entailed, -entailed, none, entailed]  # in the order of `Review`
    model.classifier.weight.data = torch.stack(rows)
    lora = peft.LoraConfig(
        r=24, lora_alpha=48, target_modules=MATRICES, modules_to_save=["classifier"]
    )
    return peft.get_peft_model(model, lora).to(default_device())


def logits_of(model: Any, rows: list[list[int]]) -> torch.Tensor:
    ids = padded(rows, model.config.pad_token_id, model.device)
    return DebertaPass(model)(ids, ids != model.config.pad_token_id)


class FrozenIn8Bits(LinearBy):
    """The base model's products in 8 bits, which is faster, and the adapter's in full.

    The editor cannot be trained so: T5's gradients have outliers that 8 bits do not hold.
    """

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is torch.nn.functional.linear and not args[1].requires_grad:
            return super().__torch_function__(function, types, args, kwargs)
        return function(*args, **(kwargs or {}))


def loss_of(model: Any, batch: list[Example]) -> torch.Tensor:
    with FrozenIn8Bits(int8) if has_int8(model.device) else contextlib.nullcontext():
        logits = logits_of(model, [ids for ids, _ in batch])
    wanted = torch.tensor([review for _, review in batch], dtype=torch.float).to(logits)
    losses = torch.nn.functional.binary_cross_entropy_with_logits(
        logits, wanted.nan_to_num(), reduction="none"
    )
    return (losses * ~wanted.isnan() * torch.tensor(_WEIGHTS).to(logits)).sum(1).mean()


@torch.no_grad()
def calibrate(model: Any, examples: list[Example]) -> None:
    """Platt's scaling of each output, folded into the head."""
    rows = [ids for ids, _ in examples]
    logits = by_length(lambda some: logits_of(model, some).cpu(), rows, list(map(len, rows)), 1024)
    wanted = torch.tensor([review for _, review in examples], dtype=torch.float)
    head = model.classifier.modules_to_save["default"]
    for column, name in enumerate(Review._fields):
        known = ~wanted[:, column].isnan()
        x, y = torch.stack(logits)[known, column, None], wanted[known, column]
        fitted = LogisticRegression(C=100).fit(x, y)
        head.weight[column] *= fitted.coef_.item()
        head.bias[column] = head.bias[column] * fitted.coef_.item() + fitted.intercept_.item()
        print(f"{name}: area under the ROC curve {roc_auc_score(y, x):.3f} on {len(y)} marks")


def main() -> None:
    args = arguments(__doc__)
    torch.manual_seed(0)
    chance, tokenizer = random.Random(0), transformers.AutoTokenizer.from_pretrained(BASE)

    def examples(marked: list[Marked]) -> list[Example]:
        shown, wanted = zip(*prompts(marked, chance), strict=True)
        return list(zip(encoded(tokenizer, shown), wanted, strict=True))

    def run_round(epochs: list[list[Marked]], rate: float, unseen: set[Marked]) -> None:
        steps = [b for own in epochs for b in batches(examples(own), 16, _length, chance)]
        train(model, steps, lambda batch: loss_of(model, batch), rate, args.output)
        calibrate(model, examples(sorted(each for each in unseen if each.marks != CORRECTED)))
        save_adapter(model, args.output)

    marked = set(read_marks(args.data))
    held_out = {each for each in marked if digest(each.pair.text).startswith("0")}  # a 16th
    finalists = {each for each in marked if each.pair.file == "finalists"}
    first = sorted(marked - finalists - held_out)
    model = adapted(args.output if args.round == 2 else None)
    if args.round != 2:
        run_round([first + from_pairs(chance) for _ in range(2)], 5e-4, held_out - finalists)
    if args.round != 1:
        # With some of the first round's marks, so that none of its lessons is forgotten.
        run_round([sorted(finalists - held_out) + chance.sample(first, 2500)], 3e-4, held_out)


def _length(example: Example) -> int:
    return len(example[0])


if __name__ == "__main__":
    main()
