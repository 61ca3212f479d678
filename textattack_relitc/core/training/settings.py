"""The settings of a fit, and the paper's."""

from dataclasses import dataclass

from textattack_relitc.core.choices import EDITOR_BASE, PAPER_BASE
from textattack_relitc.core.environment import DEFAULT_SEED
from textattack_relitc.core.options import SHARE, SWITCH, Options, between, count, option, text

CPU_TOKENS = 56_000


@dataclass(frozen=True, kw_only=True)
class FitSettings(Options):
    title = "training"

    base: str = option(EDITOR_BASE, "The masked language model to start from.", text("MODEL"))
    epochs: int = option(1, "The most passes over the texts.", count())
    batch_size: int = option(16, "The texts in one step.", count())
    learning_rate: float = option(1e-4, "Its peak, from which it falls in a line.", SHARE)
    warmup_share: float = option(0.06, "The share of the steps in which it rises.", SHARE)
    weight_decay: float = option(0.01, "AdamW's weight decay.", SHARE)
    validation_share: float = option(0.04, "The share of the texts held out.", between(0, 0.5))
    validations_an_epoch: int = option(2, "How often the loss on those is measured.", count())
    patience: int = option(2, "The measurements without progress that end training.", count())
    max_tokens: int | None = option(
        None, f"The cap on the training text, or 0 for none. On a CPU it is {CPU_TOKENS}.", count(0)
    )
    passage_words: int = option(40, "Longer texts are cut at sentences; 0 cuts none.", count(0))
    balance: bool = option(True, "Give the classes equal shares of the training text.", SWITCH)
    freeze_embeddings: bool = option(True, "Leave the word embeddings as they are.", SWITCH)
    frozen_layers: float = option(0.5, "The share of the lower layers that is not trained.", SHARE)
    detokenize: bool = option(True, 'Learn from "I didn\'t." for "i did n\'t ."', SWITCH)
    keep_examples: bool = option(
        False,
        "Store training sentences word for word, for the search to borrow from.",
        SWITCH,
        off="--no-examples",
    )
    seed: int = option(DEFAULT_SEED, "It decides every random choice.", count(0))


PAPER_SETTINGS = {
    "base": PAPER_BASE,
    "epochs": 10,
    "batch_size": 128,
    "learning_rate": 5e-5,
    "warmup_share": 0.0,
    "validation_share": 0.2,
    "validations_an_epoch": 4,
    "patience": 4,
    "max_tokens": 0,
    "passage_words": 0,
    "balance": False,
    "freeze_embeddings": False,
    "frozen_layers": 0.0,
    "detokenize": False,
}
