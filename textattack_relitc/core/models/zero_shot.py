"""A second opinion on labels, from an NLI model that knows them only by their names."""

from collections.abc import Sequence

import torch

from textattack_relitc.core.backends.cache import BatchCache
from textattack_relitc.core.backends.compute import by_length, token_budget
from textattack_relitc.core.backends.flight import shared
from textattack_relitc.core.backends.passes import ClassifierPass
from textattack_relitc.core.backends.runners import ApproximateBackend
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.pretrained import load_pretrained, max_tokens, short_name
from textattack_relitc.core.text.label_names import in_words
from textattack_relitc.core.text.sentences import as_written

LABEL_MODEL = "cross-encoder/nli-deberta-v3-small"
HYPOTHESIS = "This is {}."


class ZeroShot(torch.nn.Module):
    def __init__(self, name: str, hypothesis: str = HYPOTHESIS) -> None:
        super().__init__()
        if not isinstance(hypothesis, str) or "{}" not in hypothesis:
            raise InputError(f"The hypothesis needs {{}} for the label's name: {hypothesis!r}.")
        self.model, self.tokenizer = load_pretrained(name, "text classifier")
        self.name, self.hypothesis = short_name(name), hypothesis
        columns = {label.lower(): column for column, label in self.model.config.id2label.items()}
        if not {"entailment", "contradiction"} <= set(columns):
            raise InputError(f"{name} is no NLI model: its labels are {', '.join(columns)}.")
        self._columns = columns["entailment"], columns["contradiction"]
        self._backend = ApproximateBackend(ClassifierPass(self.model, self.tokenizer, is_ours=True))
        self._memory: BatchCache[tuple[str, str], float] = BatchCache(50_000)

    def log_odds(self, texts: Sequence[str], label: str, against: str) -> list[float]:
        """For each text, how much more it supports `label` than `against`."""
        pairs = [(as_written(text), name) for name in (label, against) for text in texts]
        support = self._memory.lookup(pairs, lambda new: shared(self, self._support, new))
        return [own - other for own, other in zip(support, support[len(texts) :], strict=False)]

    def _support(self, pairs: list[tuple[str, str]]) -> list[float]:
        entailment, contradiction = self._columns
        encoded = self.tokenizer(
            [text for text, _ in pairs],
            [self.hypothesis.replace("{}", in_words(label)) for _, label in pairs],
            truncation=True,
            max_length=max_tokens(self.model, self.tokenizer),
        )

        def run(rows: list[int]) -> list[float]:
            batch = {key: [values[row] for row in rows] for key, values in encoded.items()}
            logits = self._backend(dict(self.tokenizer.pad(batch, return_tensors="pt")))
            return (logits[:, entailment] - logits[:, contradiction]).round(decimals=2).tolist()

        self.tokenizer.deprecation_warnings["Asking-to-pad-a-fast-tokenizer"] = True
        lengths = list(map(len, encoded["input_ids"]))
        return by_length(run, range(len(pairs)), lengths, token_budget(self.model.device))
