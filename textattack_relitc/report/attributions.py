"""What `attribute` returns."""

from collections.abc import Sequence

from textattack_relitc.core.results.attributions import Scored
from textattack_relitc.report.coloured import coloured, escaped, html_table, label_html

_SHOWN = 50


class Attribution(Scored):
    """One text's label and word scores, which a notebook shows in colour.

    Args:
        text: The text. A pair is a dict from column to text.
        label: The classifier's label, or None for a text that cannot be used.
        probability: Of that label.
        probabilities: Of every class, by its name.
        words: A dict for each word, with the `word`, its `span`, its `score` and, in a pair, its
            `field`. A positive score speaks for the label.
        reason: Why the text cannot be used.
    """

    def _repr_html_(self) -> str:
        return _table([self])


class Attributions(list[Attribution]):
    def _repr_html_(self) -> str:
        more = f"<p>The first {_SHOWN} are shown.</p>" if len(self) > _SHOWN else ""
        return _table(self[:_SHOWN]) + more


def _table(attributions: Sequence[Attribution]) -> str:
    rows = (
        (label_html(e.label, e.probability) or escaped(e.reason), coloured(e.text, e.words))
        for e in attributions
    )
    return html_table(("Label", "Text"), rows)
