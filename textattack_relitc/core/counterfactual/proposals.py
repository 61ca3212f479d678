"""Algorithm 1 as the default search runs it: steered, greedy, and for many plans at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from textattack_relitc.core.counterfactual.infilling import ORDERS, masks_in
from textattack_relitc.core.counterfactual.masking import Prompt, Site, prompts
from textattack_relitc.core.counterfactual.steering import Option, Steering
from textattack_relitc.core.text.changes import Change, Changes, ordered
from textattack_relitc.core.text.document import Document

WINDOW = 48  # tokens of a long text that the editor sees around a mask
_APART = 3  # masks this many tokens apart are filled in the same pass


class Plan(NamedTuple):
    """Keep some changes, have the editor write at `sites`, and offer `width` ways to do so."""

    kept: Changes
    sites: tuple[Site, ...]
    width: int


class Proposal(NamedTuple):
    changes: Changes
    written: dict[Change, Option]
    rank: int  # among the proposals of its plan


@dataclass
class _Draft:
    prompt: Prompt
    body: list[int]
    rank: int
    must_change: bool
    chosen: dict[int, Option] = field(default_factory=dict)


def propose(
    steering: Steering, document: Document, plans: Sequence[Plan], order: str
) -> list[Proposal]:
    """A plan's n-th proposal starts from the n-th best words, and goes on with the best."""
    editor = steering.editor
    window = WINDOW if len(document.fields) == 1 else None  # a pair's fields explain each other
    drafts: dict[tuple[int, int], list[_Draft]] = {}
    for index, plan in enumerate(plans):
        shown = prompts(editor, document, plan.sites, kept=plan.kept, one_mask=True, window=window)
        for rank in range(plan.width):
            drafts[index, rank] = [
                _Draft(p, list(p.body), rank, len(plan.sites) == 1) for p in shown
            ]
    while unfinished := [d for group in drafts.values() for d in group if editor.mask in d.body]:
        _fill(steering, unfinished, order)

    proposals = []
    for (index, rank), group in drafts.items():
        written = {
            Change(blank.site.word, editor.spell([option.token]), blank.site.insert): option
            for draft in group
            for blank in draft.prompt.blanks
            if (option := draft.chosen[blank.positions.start])
            and (blank.site.insert or (option.token,) != blank.hidden)
        }
        proposals.append(Proposal(ordered([*plans[index].kept, *written]), written, rank))
    return proposals


def _fill(steering: Steering, drafts: list[_Draft], order: str) -> None:
    """One pass of the editor: fill the surest mask of each draft, and those far from it."""
    bodies = list(dict.fromkeys(tuple(draft.body) for draft in drafts))
    due: dict[tuple[int, ...], list[int]] = {}
    masks = {}
    for body, prediction in zip(bodies, steering.predict(bodies), strict=True):
        positions, due[body] = masks_in(steering.editor, body), []
        for mask in ORDERS[order](prediction[0]):
            if all(abs(positions[mask] - other) >= _APART for other in due[body]):
                due[body].append(positions[mask])
                masks[body, positions[mask]] = prediction[:, mask]
    hidden = {
        (tuple(draft.body), blank.positions.start): blank.hidden
        for draft in drafts
        for blank in draft.prompt.blanks
    }
    offers = steering.options(list(masks.values()), [hidden[mask] for mask in masks])
    options = dict(zip(masks, offers, strict=True))
    for draft in drafts:
        body, rank = tuple(draft.body), 0 if draft.chosen else draft.rank
        for position in due[body]:
            offered = options[body, position]
            if draft.must_change and not (blank := draft.prompt.blanks[0]).site.insert:
                offered = [
                    option for option in offered if (option.token,) != blank.hidden
                ] or offered
            draft.chosen[position] = offered[min(rank, len(offered) - 1)]
            draft.body[position] = draft.chosen[position].token
