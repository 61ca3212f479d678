"""Where one round of the default search asks the editor to write."""

from collections.abc import Sequence

from textattack_relitc.core.counterfactual.masking import Site
from textattack_relitc.core.counterfactual.proposals import Plan
from textattack_relitc.core.text.changes import Change, Changes, ordered

_GAPS = 2  # of the most relevant words, how many are offered a word in front


def plans_for(
    ranked: Sequence[int], kept: Changes, count: int, effort: int, any_length: bool, modifiers: bool
) -> list[Plan]:
    """Ways to change about `count` words: add to those `kept`, or start afresh.

    With `modifiers`, the word before the most relevant is tried too, as in "highly recommend".
    """
    used = {change.word for change in kept}
    fresh = [word for word in ranked if word not in used]
    width, plans = 3 * effort, []
    if count > 1:
        plans.append(Plan((), tuple(map(Site, ranked[:count])), width))
    if count - len(kept) > 1 and count > 4:
        return [*plans, Plan(kept, tuple(map(Site, fresh[: count - len(kept)])), width)]
    first = fresh[: 1 + 2 * effort]
    for place, word in enumerate(first):
        plans.append(Plan(kept, (Site(word),), width))
        if modifiers and place == 0 and word - 1 in fresh[len(first) :]:
            plans.append(Plan(kept, (Site(word - 1),), 2))
        if any_length:
            plans.append(Plan(ordered([*kept, Change(word, "")]), (), 1))
            if place < effort * _GAPS:
                plans.append(Plan(kept, (Site(word, insert=True),), 2))
            if place < effort and count > 1 and word - 1 in fresh:
                plans.append(Plan(ordered([*kept, Change(word - 1, "")]), (Site(word),), 2))
    return plans
