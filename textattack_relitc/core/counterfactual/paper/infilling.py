"""Algorithm 1 of the paper: fill the masks one at a time, the surest first."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch

from textattack_relitc.core.backends.seeds import generators
from textattack_relitc.core.counterfactual.paper.masking import Prompt
from textattack_relitc.core.errors import check_choice, check_count, check_range
from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.text.changes import Changes, ordered


def entropy(log_probabilities: torch.Tensor) -> torch.Tensor:
    return -(log_probabilities.exp() * log_probabilities).sum(-1)


# From (masks, vocabulary) log-probabilities to the order in which to fill the masks.
ORDERS: dict[str, Callable[[torch.Tensor], list[int]]] = {
    "confidence": lambda masks: entropy(masks).argsort(stable=True).tolist(),
    "left-to-right": lambda masks: list(range(len(masks))),
    "right-to-left": lambda masks: list(range(len(masks)))[::-1],
    "highest-entropy": lambda masks: entropy(masks).argsort(stable=True, descending=True).tolist(),
}


@dataclass(frozen=True)
class Sampling:
    order: str = "confidence"
    top_k: int = 50
    top_p: float = 0.95
    samples: int = 15

    def __post_init__(self) -> None:
        check_choice("order", self.order, ORDERS)
        check_count("top_k", self.top_k)
        check_range("top_p", self.top_p, 0, 1)
        check_count("samples", self.samples)

    def draw(self, log_probabilities: torch.Tensor, allowed: torch.Tensor) -> int:
        top = log_probabilities.masked_fill(~allowed, -math.inf).topk(min(self.top_k, len(allowed)))
        weights = top.values.softmax(-1)
        weights[1:][weights.cumsum(-1)[:-1] > self.top_p] = 0
        return int(top.indices[weights.multinomial(1, generator=generators().torch)])


def masks_in(editor: Editor, body: Sequence[int]) -> list[int]:
    return [position for position, token in enumerate(body) if token == editor.mask]


def infill(
    editor: Editor, prompt: Prompt, label: int, sampling: Sampling, count: int
) -> list[list[int]]:
    """Algorithm 1, for `count` independent samples side by side."""
    word_starts = {blank.positions.start for blank in prompt.blanks}
    drafts = [list(prompt.body) for _ in range(count)]
    for _ in masks_in(editor, prompt.body):
        predictions = editor.predict([(tuple(draft), label) for draft in drafts], approximate=True)
        for draft, masks in zip(drafts, predictions, strict=True):
            chosen = ORDERS[sampling.order](masks)[0]
            position = masks_in(editor, draft)[chosen]
            # A word may not begin with a fragment that would glue it to its neighbour.
            allowed = (
                editor.vocabulary.starts_word
                if position in word_starts
                else editor.vocabulary.usable
            )
            draft[position] = sampling.draw(masks[chosen], allowed)
    return drafts


def sample_changes(
    editor: Editor, prompts: Sequence[Prompt], label: int, sampling: Sampling, count: int
) -> list[Changes]:
    """`count` rewrites of a text that the editor sees as one prompt or, if it is long, several."""
    filled = [(prompt, infill(editor, prompt, label, sampling, count)) for prompt in prompts]
    return [
        ordered(
            change for prompt, drafts in filled for change in prompt.changes(editor, drafts[sample])
        )
        for sample in range(count)
    ]
