"""Trains the editor's adapter: first on `pairs/`, and then on what that first round got wrong.

python -m training.editor DATA --output textattack_relitc/adapters/editor
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from rapidfuzz import fuzz, process

from textattack_relitc.core.backends.compute import default_device
from textattack_relitc.core.backends.kernels import has_bfloat16
from textattack_relitc.core.models.prompts import EditPrompt
from textattack_relitc.core.text.alignment import diff
from textattack_relitc.core.text.document import WORD, Document, edit_distance
from textattack_relitc.core.text.language import FUNCTION_WORDS
from textattack_relitc.core.text.sentences import as_written
from training.loop import arguments, batches, train
from training.marks import CORRECTED, read_marks
from training.overlap import is_near, reported_texts
from training.pairs import PAIRS, Pair, own_pairs, public_pairs

BASE = "google/flan-t5-base"
MATRICES = ["q", "k", "v", "o", "wi_0", "wi_1", "wo"]
_LENDING = ("intents", "topics", "urgency", "emotions")  # whose classes need examples
_SAMPLED = 1500

Example = tuple[list[int], list[int]]


def first_pairs(data: Path) -> list[Pair]:
    reported = reported_texts(data)
    public = [p for p in public_pairs(data) if not is_near([p.text, p.edited], reported)]
    return own_pairs(PAIRS) + public


def second_pairs(data: Path, chance: random.Random) -> list[Pair]:
    """Pairs against the first round's failures, and some of its own so that none is forgotten."""
    written = own_pairs(PAIRS / "second")
    first = [pair for pair in own_pairs(PAIRS) if pair.text != pair.edited]
    halves = [half for pair in first + written if (half := _half_turned(pair, chance))]
    return [
        *written,
        *(pair.reversed() for pair in written if pair.file != "faint"),
        *2 * _corrections(data),
        *chance.sample(halves, _SAMPLED),
        *chance.sample(first, _SAMPLED),
    ]


def _half_turned(pair: Pair, chance: random.Random) -> Pair | None:
    """The pair with its first edits made already, as the editor would leave it."""
    document = Document.of(pair.text)
    edits = diff(document, Document.of(pair.edited))
    if len(edits) < 2 or pair.source not in ("negative", "positive"):
        return None
    return pair._replace(text=document.apply(edits[: chance.randrange(1, len(edits))]).text)


def _corrections(data: Path) -> list[Pair]:
    """For each text on which an answer failed, the smallest good edit."""
    good, failed = defaultdict(list), set()
    for pair, marks in read_marks(data):
        if pair.file in ("editor", "rewording") and pair.text != pair.edited:
            if marks in ("yny", "yy", CORRECTED):
                good[pair[:3]].append(pair)
            else:
                failed.add(pair[:3])
    return [
        min(own, key=lambda pair: edit_distance(pair.text, pair.edited))
        for original, own in good.items()
        if original in failed
    ]


def prompts(pairs: list[Pair], chance: random.Random) -> Iterator[tuple[EditPrompt, str]]:
    """Each pair with its answer. Some show examples, and some name words to change."""
    classes = defaultdict(set)
    for pair in pairs:
        classes[pair.file, pair.source].add(pair.text)
        classes[pair.file, pair.target].add(pair.edited)
    for pair in pairs:
        text, edited, context = pair.edited_part()
        labels = None if pair.source == pair.target else (pair.source, pair.target)
        relevant = _relevant(text, edited, chance) if not labels or chance.random() < 0.3 else ()
        examples: list[str] = []
        if chance.random() < (0.5 if pair.file.startswith(_LENDING) else 0.0):
            # As in the search, they are the examples that resemble the text.
            others = sorted(classes[pair.file, pair.target] - {pair.edited})
            examples = [e for e, *_ in process.extract(text, others, scorer=fuzz.ratio, limit=2)]
        yield EditPrompt(text, labels, relevant, tuple(examples), context), as_written(edited)


def _relevant(text: str, edited: str, chance: random.Random) -> tuple[str, ...]:
    """Words that the edit changes and, since attributions err, at times one that it keeps."""
    words, kept = WORD.findall(as_written(text).lower()), WORD.findall(as_written(edited).lower())
    gone = [word for word in dict.fromkeys(words) if word not in kept]
    telling = [word for word in gone if word not in FUNCTION_WORDS] or gone
    chosen = chance.sample(telling, min(len(telling), chance.randint(1, 3)))
    if not chosen or chance.random() < 0.15:
        chosen += chance.sample(words, min(1, len(words)))
    return tuple(sorted(set(chosen), key=words.index))


def run_round(
    model: Any, tokenizer: Any, pairs: list[Pair], rate: float, chance: random.Random, output: Path
) -> None:
    def loss_of(batch: list[Example]) -> torch.Tensor:
        inputs, answers = (
            tokenizer.pad({"input_ids": list(own)}, return_tensors="pt").to(model.device)
            for own in zip(*batch, strict=True)
        )
        labels = answers.input_ids.masked_fill(answers.attention_mask == 0, -100)
        with torch.autocast(model.device.type, torch.bfloat16, has_bfloat16(model.device)):
            return model(**inputs, labels=labels, use_cache=False).loss

    examples = [
        (tokenizer(str(prompt)).input_ids, tokenizer(answer).input_ids)
        for prompt, answer in prompts(pairs, chance)
    ]
    train(model, batches(examples, 12, _lengths, chance), loss_of, rate, output)


def _lengths(example: Example) -> tuple[int, int]:
    return len(example[1]) // 3, len(example[0])


def main() -> None:
    args = arguments(__doc__)
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(BASE)
    # The same function as T5's own activation, in one kernel.
    base = transformers.AutoModelForSeq2SeqLM.from_pretrained(
        BASE, dense_act_fn="gelu_pytorch_tanh"
    )
    lora = peft.LoraConfig(task_type="SEQ_2_SEQ_LM", r=16, lora_alpha=32, target_modules=MATRICES)
    if args.round == 2:
        model = peft.PeftModel.from_pretrained(base, args.output, is_trainable=True)
    else:
        model = peft.get_peft_model(base, lora)
    if has_bfloat16(model.to(default_device()).device):
        for layer in model.modules():  # or autocast converts the frozen weights at every step
            if isinstance(layer, torch.nn.Linear) and not layer.weight.requires_grad:
                layer.bfloat16()
    if args.round != 2:
        run_round(model, tokenizer, first_pairs(args.data), 7e-4, random.Random(1), args.output)
    if args.round != 1:
        chance = random.Random(2)
        run_round(model, tokenizer, second_pairs(args.data, chance), 6e-4, chance, args.output)


if __name__ == "__main__":
    main()
