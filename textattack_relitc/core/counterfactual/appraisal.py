"""What makes one edit better than another, in units of the classifier's log-odds.

The weights were set on training rows that the editor had not been fitted to.
"""

from collections.abc import Iterable, Sequence

import torch

from textattack_relitc.core.counterfactual.proposals import Proposal
from textattack_relitc.core.counterfactual.steering import Option, Steering
from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.text.changes import Change, Changes, changed
from textattack_relitc.core.text.document import Document

_FIT, _TYPICALITY, _KINSHIP = 0.6, 0.5, 12.0
_INSERTION = 4.75  # it keeps all that the text said
_DELETION = -5.0  # the editor wrote nothing whose fit it could give
_CHANGE = -3.0
_AWKWARDNESS = -20.0
_READ_INSERTION = -1.5  # the reading also favours it, since one more word spreads the loss
_STRIDE = 5  # a reading takes this many passes
_LEAST_LOSS = 0.5  # so that a stock phrase does not make every edit of it seem hopeless


class Appraisal:
    """The editor's view of the candidates for one text."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._written: dict[Change, Option] = {}
        self._losses: dict[Changes, float] = {}

    def note(self, proposals: Iterable[Proposal]) -> None:
        for proposal in proposals:
            self._written.update(proposal.written)

    def worth(self, changes: Changes) -> float:
        """How natural, typical of the target and near the old words the new are, on average."""

        def of(change: Change) -> float:
            if not change.new:
                return _DELETION
            _, fit, typicality, kinship = self._written[change]
            word = _FIT * fit + _TYPICALITY * typicality + _KINSHIP * kinship
            return word + _INSERTION * change.insert

        return sum(map(of, changes)) / max(1, len(changes))

    def promise(self, changes: Changes) -> float:
        return self.worth(changes) + _CHANGE * len(changes)

    def read(self, steering: Steering, candidates: Sequence[Changes]) -> None:
        """Have the editor read whole texts, since a word that fits can spoil those around it."""
        wanted = [(), *candidates] if candidates else []
        new = [changes for changes in dict.fromkeys(wanted) if changes not in self._losses]
        texts = [
            (changed(self.document, c).text, steering.target if c else steering.source) for c in new
        ]
        self._losses.update(zip(new, _losses(steering.editor, texts), strict=True))

    def awkwardness(self, changes: Changes) -> float:
        """Of a candidate that has been read: 1 if it reads as well as the original did."""
        return self._losses[changes] / max(self._losses[()], _LEAST_LOSS)

    def quality(self, changes: Changes) -> float:
        """Its promise, corrected by the reading."""
        inserted = sum(change.insert for change in changes) / len(changes)
        correction = _AWKWARDNESS * self.awkwardness(changes) + _READ_INSERTION * inserted
        return self.promise(changes) + correction


def _losses(editor: Editor, texts: Sequence[tuple[str, int]]) -> list[float]:
    """For each (text, label), its tokens' mean loss, with every `_STRIDE`-th masked in a pass."""
    bodies = [(editor.tokenize(text)[0][: editor.max_body], label) for text, label in texts]
    passes = [
        (index, start)
        for index, (body, _) in enumerate(bodies)
        for start in range(min(_STRIDE, len(body)))
    ]
    requests = []
    for index, start in passes:
        body, label = bodies[index]
        masked = (editor.mask if at % _STRIDE == start else token for at, token in enumerate(body))
        requests.append((tuple(masked), label))
    losses = [0.0] * len(texts)
    for (index, start), predicted in zip(passes, editor.predict(requests, rough=True), strict=True):
        body = bodies[index][0]
        hidden = torch.tensor(body[start::_STRIDE])
        losses[index] -= float(predicted.gather(1, hidden[:, None]).sum()) / len(body)
    return losses
