"""Training on the masked-LM loss, with the most relevant words masked afresh each epoch."""

import itertools
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

from textattack_relitc.core.backends.compute import padded
from textattack_relitc.core.backends.kernels import has_bfloat16
from textattack_relitc.core.backends.token_selection import logits_at
from textattack_relitc.core.counterfactual.paper.masking import count_for
from textattack_relitc.core.environment import log
from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.text.document import overlapping
from textattack_relitc.core.training.examples import Example
from textattack_relitc.core.training.settings import FitSettings

MASKED_SHARE = (0.20, 0.55)
_IGNORED = -100
_MAX_REPEATS = 4
_TOKENS_A_PASS = 4096  # on a CPU; a larger batch is accumulated over several passes


@dataclass(frozen=True)
class Row:
    ids: list[int]
    words: list[list[int]]  # the positions of each word's tokens, the most relevant word first
    share: float | None  # of the words to mask; None to draw it each time


def to_row(editor: Editor, example: Example, share: float | None = None) -> Row:
    body, offsets = editor.tokenize(example.document.text)
    body, offsets = body[: editor.max_body], offsets[: editor.max_body]
    start = editor.frame([editor.mask], example.label).index(editor.mask)
    positions: dict[int, list[int]] = {}
    for position, offset in enumerate(offsets, start):
        for word in overlapping(example.document.words, offset):
            positions.setdefault(word, []).append(position)
    ranked = [positions[word] for word in example.ranked if word in positions]
    return Row(editor.frame(body, example.label), ranked, share)


def mask_rows(editor: Editor, rows: Sequence[Row]) -> dict[str, torch.Tensor]:
    cpu = torch.device("cpu")
    ids = padded([row.ids for row in rows], editor.tokenizer.pad_token_id or 0, cpu)
    masked = torch.zeros_like(ids, dtype=torch.bool)
    for index, row in enumerate(rows):
        share = row.share or random.uniform(*MASKED_SHARE)
        masked[index, list(itertools.chain(*row.words[: count_for(share, len(row.words))]))] = True
    return {
        "input_ids": ids.masked_fill(masked, editor.mask),
        "attention_mask": padded([[1] * len(row.ids) for row in rows], 0, cpu),
        "labels": ids.masked_fill(~masked, _IGNORED),
    }


def balanced(examples: Sequence[Example]) -> list[Example]:
    """Repeat the texts of rare classes, up to a few times each, to match the commonest."""
    classes = [
        [e for e in examples if e.label == label] for label in sorted({e.label for e in examples})
    ]
    most = max(map(len, classes))
    return [e for own in classes for e in (own * _MAX_REPEATS)[:most]]


class _EditorTrainer(transformers.Trainer):
    def compute_loss(self, model: Any, inputs: Any, return_outputs: bool = False, **_: Any) -> Any:
        masked = inputs["labels"] != _IGNORED
        logits = logits_at(model, inputs["input_ids"], inputs["attention_mask"], masked)
        loss = torch.nn.functional.cross_entropy(logits.float(), inputs["labels"][masked])
        return (loss, {}) if return_outputs else loss

    def _get_train_sampler(self, train_dataset: Any = None) -> Any:
        lengths = [len(row.ids) for row in self.train_dataset]
        return transformers.trainer_pt_utils.LengthGroupedSampler(
            self.args.train_batch_size, lengths=lengths
        )


class _QuietProgress(transformers.ProgressCallback):
    def on_log(self, *_: Any, **__: Any) -> None:
        """The bar is enough; the Trainer would print each log entry as a dict."""


def train(
    editor: Editor, examples: list[Example], settings: FitSettings, checkpoints: Path
) -> float:
    """Train `editor` in place, from the last whole checkpoint if any. Returns the best loss."""
    # The Trainer makes the editor's GPU the program's current one.
    with torch.cuda.device_of(next(editor.parameters())):
        return _train(editor, examples, settings, checkpoints)


def _train(
    editor: Editor, examples: list[Example], settings: FitSettings, checkpoints: Path
) -> float:
    chance = random.Random(settings.seed)
    examples = chance.sample(examples, len(examples))
    held_out = max(2, round(settings.validation_share * len(examples)))
    validation = [to_row(editor, e, chance.uniform(*MASKED_SHARE)) for e in examples[:held_out]]
    rest = balanced(examples[held_out:]) if settings.balance else examples[held_out:]
    rows = [row for example in rest if (row := to_row(editor, example)).words]
    _freeze(editor.model, settings)

    trainer = _EditorTrainer(
        editor.model,
        _arguments(editor.device, rows, settings, checkpoints),
        data_collator=lambda batch: mask_rows(editor, batch),
        train_dataset=rows,
        eval_dataset=sorted((row for row in validation if row.words), key=lambda row: len(row.ids)),
        callbacks=[transformers.EarlyStoppingCallback(settings.patience)],
    )
    trainer.model_accepts_loss_kwargs = False
    trainer.remove_callback(transformers.ProgressCallback)
    trainer.add_callback(_QuietProgress)
    # The Trainer writes its state last, so a checkpoint that has one was not cut off.
    whole = [state.parent for state in checkpoints.glob("*/trainer_state.json") if _is_whole(state)]
    last = max(whole, key=lambda folder: int(folder.name.split("-")[-1]), default=None)
    if last:
        log.info("Resuming from step %s.", last.name.split("-")[-1])
    trainer.train(resume_from_checkpoint=str(last) if last else None)
    editor.eval()
    return float(trainer.state.best_metric)


def _freeze(model: Any, settings: FitSettings) -> None:
    """No gradient has to reach the frozen layers, which saves a third of the time."""
    stacks = [module for module in model.modules() if isinstance(module, torch.nn.ModuleList)]
    layers = max(stacks, key=len, default=torch.nn.ModuleList())
    if frozen := int(settings.frozen_layers * len(layers)):
        layers[:frozen].requires_grad_(False)
        getattr(model.base_model, "embeddings", layers[0]).requires_grad_(False)
    model.get_input_embeddings().requires_grad_(not settings.freeze_embeddings)


def _is_whole(state: Path) -> bool:
    return state.read_text().rstrip(" ").endswith("\n}\n")


def _place_on(arguments: transformers.TrainingArguments, device: torch.device) -> None:
    """The Trainer moves the model to the first GPU, and Accelerate the batches, unless told."""
    torch.cuda.set_device(device)
    vars(arguments)["_setup_devices"] = arguments.distributed_state.device = device


def _arguments(
    device: torch.device, rows: list[Row], settings: FitSettings, checkpoints: Path
) -> transformers.TrainingArguments:
    on_gpu = device.type == "cuda"
    longest = max(len(row.ids) for row in rows)
    passes = math.ceil(settings.batch_size * longest / (_TOKENS_A_PASS * (4 if on_gpu else 1)))
    passes = min(settings.batch_size, 2 ** math.ceil(math.log2(passes)))
    every = max(1, math.ceil(len(rows) / settings.batch_size) // settings.validations_an_epoch)
    half = has_bfloat16(device)
    arguments = transformers.TrainingArguments(
        str(checkpoints),
        num_train_epochs=settings.epochs,
        per_device_train_batch_size=settings.batch_size // passes,
        per_device_eval_batch_size=settings.batch_size // passes,
        gradient_accumulation_steps=passes,
        learning_rate=settings.learning_rate,
        warmup_ratio=settings.warmup_share,
        weight_decay=settings.weight_decay,
        eval_strategy="steps",
        eval_steps=every,
        save_steps=every,
        save_total_limit=2,
        load_best_model_at_end=True,
        metric_for_best_model="loss",
        restore_callback_states_from_checkpoint=True,
        prediction_loss_only=True,
        label_names=["labels"],
        remove_unused_columns=False,
        dataloader_pin_memory=on_gpu,
        use_cpu=device.type == "cpu",
        bf16=half,
        fp16=on_gpu and not half,
        seed=settings.seed,
        disable_tqdm=False,
        log_level="error",
        report_to=[],
    )
    arguments._n_gpu = min(1, arguments.n_gpu)  # `logits_at` cannot hook DataParallel's copies
    if on_gpu:
        _place_on(arguments, device)
    return arguments
