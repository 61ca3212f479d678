"""The editor: a masked language model that is told, by a control code, which class to write for."""

import functools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from textattack_relitc.core.backends.compute import by_length, padded, token_budget
from textattack_relitc.core.backends.passes import MaskedPass
from textattack_relitc.core.backends.runners import ApproximateBackend, Backend, TorchBackend
from textattack_relitc.core.backends.scheduler import shared
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.pretrained import max_tokens
from textattack_relitc.core.text.document import Span
from textattack_relitc.core.text.label_names import are_named
from textattack_relitc.core.text.language import scripts

Tokens = tuple[int, ...]


class Vocabulary(NamedTuple):
    """Masks over the editor's tokens."""

    usable: torch.Tensor  # not special, not half a character
    starts_word: torch.Tensor
    is_word: torch.Tensor  # starts a word and is all letters
    is_capitalised: torch.Tensor  # "I" aside
    scripts: list[frozenset[str]]


def control_code(label: str) -> str:
    return f"{label.lower()} : "


class Editor(torch.nn.Module):
    """A module, so that TextAttack moves it between devices with the rest of an attack.

    `codes` holds the control code of each class. A "body" is a text's tokens with no special
    token and no control code.
    """

    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        codes: Sequence[str],
        name: str,
        fitted: bool = False,
        revision: str | None = None,
    ) -> None:
        super().__init__()
        if tokenizer.mask_token_id is None or not tokenizer.is_fast:
            raise InputError(f"The editor {name!r} needs a fast tokenizer with a mask token.")
        self.model = model
        self._exact, self._approximate = (
            TorchBackend(MaskedPass(model)),
            ApproximateBackend(MaskedPass(model), revision),
        )
        self.tokenizer = tokenizer
        self.name = name
        self.fitted = fitted
        self.codes = list(codes)
        self.examples: dict[str, list[str]] = {}  # by label, the texts that its folder holds
        self.follows_codes = fitted or are_named([code.rstrip(" :") for code in codes])
        self._by_scripts: dict[frozenset[str], torch.Tensor] = {}
        self.mask: int = tokenizer.mask_token_id
        framed = tokenizer(tokenizer.mask_token)["input_ids"]
        at = framed.index(self.mask)
        self._closing = framed[at + 1 :]
        self._openings = [framed[:at] + self._ids(code.rstrip())["input_ids"] for code in codes]
        frame = len(self._closing) + max(map(len, self._openings))
        self.max_body = max_tokens(model, tokenizer) - frame
        self.vocabulary = self._read_vocabulary()

    @property
    def device(self) -> torch.device:
        return self.model.device

    def _ids(self, text: str) -> Any:
        return self.tokenizer(
            text,
            add_special_tokens=False,
            split_special_tokens=True,  # a "[MASK]" in the user's text is text
            return_offsets_mapping=True,
            verbose=False,
        )

    def _read_vocabulary(self) -> Vocabulary:
        # Decoding after a known token shows what starts a word, whatever the tokenizer's scheme.
        backend = self.tokenizer.backend_tokenizer
        anchor = self._ids("a")["input_ids"][-1]
        skip = len(backend.decode([anchor], skip_special_tokens=False))
        pairs = [[anchor, token] for token in range(self.model.config.vocab_size)]
        pieces = [text[skip:] for text in backend.decode_batch(pairs, skip_special_tokens=False)]
        usable = torch.tensor(
            [bool(p.strip()) and p.isprintable() and "\ufffd" not in p for p in pieces]
        )
        usable[[t for t in self.tokenizer.all_special_ids if t < len(usable)]] = False
        starts = [p[:1] == " " or not any(map(str.isalnum, p)) for p in pieces]
        is_word = [p[:1] == " " and p[1:].isalpha() for p in pieces]
        return Vocabulary(
            usable,
            usable & torch.tensor(starts),
            usable & torch.tensor(is_word),
            torch.tensor([p != p.lower() and p != " I" for p in pieces]),
            list(map(scripts, pieces)),
        )

    def words_in(self, own: frozenset[str], label: int) -> torch.Tensor:
        """The whole words that it may write, in these scripts, for a class."""
        if own not in self._by_scripts:
            in_script = torch.tensor([not own or each <= own for each in self.vocabulary.scripts])
            self._by_scripts[own] = self.vocabulary.is_word & in_script
        allowed = self._by_scripts[own].clone()
        name = self.codes[label].rstrip(" :")
        if not self.fitted and " " not in name:  # it would copy "negative" into the text
            allowed[self.tokenize(name)[0] + self.tokenize(name.title())[0]] = False
        return allowed

    def tokenize(self, text: str, spaced: bool = True) -> tuple[list[int], list[Span]]:
        """A text's body, and each token's span. Unless `spaced`, no space stands before it."""
        shift = int(spaced and bool(text))
        tokens = self._ids(" " * shift + text)
        ids = [self.tokenizer.unk_token_id if t == self.mask else t for t in tokens["input_ids"]]
        return ids, [
            (max(0, start - shift), max(0, end - shift)) for start, end in tokens["offset_mapping"]
        ]

    def spell(self, tokens: Sequence[int]) -> str:
        text = self.tokenizer.backend_tokenizer.decode(list(tokens)).strip()
        return re.sub(r"(?<=\w) ?(['’]) ?(?=\w)", r"\1", text)

    def frame(self, body: Sequence[int], label: int) -> list[int]:
        return [*self._openings[label], *body, *self._closing]

    def tensors(self, rows: Sequence[Sequence[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        """Ids and attention mask of framed rows."""
        ids = padded(rows, self.tokenizer.pad_token_id or 0, self.device)
        return ids, padded([[1] * len(row) for row in rows], 0, self.device)

    def predict(
        self, requests: Sequence[tuple[Tokens, int]], approximate: bool = False
    ) -> list[torch.Tensor]:
        """For each (body, label), the (masks, vocabulary) log-probabilities, on the CPU.

        Identical requests run once. `approximate` allows lower precision.
        """
        backend: Backend = self._approximate if approximate else self._exact
        return shared(id(backend), functools.partial(self._predict, backend), requests)

    def _predict(self, backend: Backend, requests: list[tuple[Tokens, int]]) -> list[torch.Tensor]:
        def run(rows: list[list[int]]) -> Sequence[torch.Tensor]:
            ids, attention = self.tensors(rows)
            logits = backend(
                {"input_ids": ids, "attention_mask": attention, "at": ids == self.mask}
            )
            return logits.log_softmax(-1).cpu().split([row.count(self.mask) for row in rows])

        distinct = list(dict.fromkeys(requests))
        rows = [self.frame(*request) for request in distinct]
        answers = by_length(run, rows, list(map(len, rows)), token_budget(self.device))
        known = dict(zip(distinct, answers, strict=True))
        return [known[request] for request in requests]
