"""Running the beam searches of several prompts through T5's two passes."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch

from textattack_relitc.core.backends.compute import padded
from textattack_relitc.core.backends.passes import Inputs
from textattack_relitc.core.backends.t5 import PromptPass, TreePass
from textattack_relitc.core.models.beams import BeamSearch, Node, Reading


class Decoder(NamedTuple):
    """A `PromptPass` and a `TreePass`, on whichever backend."""

    prompt: Callable[[Inputs], Sequence[torch.Tensor]]
    tree: Callable[[Inputs], Sequence[torch.Tensor]]
    device: torch.device

    @classmethod
    def of(cls, model: Any) -> "Decoder":
        """On PyTorch, wherever the model is."""
        prompt, tree = PromptPass(model), TreePass(model)
        return cls(lambda inputs: prompt(**inputs), lambda inputs: tree(**inputs), model.device)

    @torch.no_grad()
    def finish(self, prompts: list[list[int]], searches: list[BeamSearch]) -> None:
        mask = padded([[1] * len(prompt) for prompt in prompts], 0, self.device)
        ids = padded(prompts, 0, self.device)
        [read] = self.prompt({"input_ids": ids, "attention_mask": mask})
        while rows := [row for row, search in enumerate(searches) if search.due]:
            if len(rows) < len(searches):
                searches, read, mask = [searches[row] for row in rows], read[:, rows], mask[rows]
            self._step(searches, read, mask)

    def _step(self, searches: list[BeamSearch], prompt: torch.Tensor, mask: torch.Tensor) -> None:
        due = [search.due for search in searches]
        forebears = list(map(_forebears, due))
        past = _past(forebears, prompt)
        ids = padded([[node.tokens[-1] for node in own] for own in due], 0, self.device)
        size = ids.shape[1], past.shape[3]
        distances = [_distances(*own, *size) for own in zip(due, forebears, strict=True)]
        log_probabilities, states = self.tree(
            {
                "input_ids": ids,
                "distances": torch.stack(distances).to(self.device),
                "past": past,
                "prompt": prompt,
                "attention_mask": mask,
            }
        )
        # One more than the beams, since an answer that ends leaves its beam to another.
        best = log_probabilities.topk(max(search.beams for search in searches) + 1)
        rows = zip(searches, best.indices.tolist(), best.values.tolist(), strict=True)
        for row, (search, tokens, chances) in enumerate(rows):
            own = states[:, row, :, : len(search.due)].unbind(2)
            search.learn(
                [
                    Reading(list(zip(tokens[at], chances[at], strict=True)), state)
                    for at, state in enumerate(own)
                ]
            )


def _forebears(due: list[Node]) -> list[Node]:
    """Those that earlier passes have read."""
    return list({each: None for node in due for each in node.lineage() if each.reading})


def _past(forebears: list[list[Node]], prompt: torch.Tensor) -> torch.Tensor:
    past = prompt.new_zeros(*prompt.shape[:3], max(map(len, forebears)), prompt.shape[4])
    for row, own in enumerate(forebears):
        if states := [node.reading.state for node in own if node.reading]:
            past[:, row, :, : len(own)] = torch.stack(states, 2)
    return past


def _distances(due: list[Node], forebears: list[Node], new: int, past: int) -> torch.Tensor:
    columns = {node: at for at, node in enumerate(forebears)}
    columns |= {node: past + at for at, node in enumerate(due)}
    rows = [[-1] * (past + new) for _ in range(new)]
    for row, node in zip(rows, due, strict=False):
        for distance, each in enumerate(node.lineage()):
            row[columns[each]] = distance
    return torch.tensor(rows)
