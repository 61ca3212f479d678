"""Rewrites by the trained editor."""

from collections.abc import Iterator

from textattack_relitc.core.counterfactual.evidence import WordScores, blended
from textattack_relitc.core.counterfactual.interfaces import EditRequest, Proposer
from textattack_relitc.core.counterfactual.proposers.examples import Examples
from textattack_relitc.core.counterfactual.proposers.offers import Offer
from textattack_relitc.core.counterfactual.proposers.spans import evidence_words
from textattack_relitc.core.models.prompts import EditPrompt
from textattack_relitc.core.models.trained_editor import TrainedEditor
from textattack_relitc.core.text.rewriting import spliced

_BEAMS = 10  # which cost little more than four, since a step waits for the weights
_NAMED = 3  # the most words that the editor is asked to change at once
_SHOWN = 2  # examples of the target class


class EditorProposer(Proposer):
    """Has the editor turn the passage as it sees fit, and then at the most relevant words."""

    def __init__(self, editor: TrainedEditor, examples: Examples, word_scores: WordScores) -> None:
        self.editor, self.name = editor, editor.name
        self._examples, self._word_scores = examples, word_scores

    def extra_repr_keys(self) -> list[str]:
        return ["name"]

    def propose(self, request: EditRequest) -> Iterator[str]:
        if not request.editable:
            return
        prompts = self._rewordings(request) if request.keep_meaning else self._edits(request)
        for rewrites in self.editor.rewrites(list(prompts), _BEAMS):
            rewrites.pop(request.text, None)
            yield from Offer.each(rewrites)
        if request.keep_meaning:
            for word in _in_turn(request):
                yield spliced(request._document, [(range(word, word + 1), "")])

    def _edits(self, request: EditRequest) -> Iterator[EditPrompt]:
        named = evidence_words(blended(request, self._word_scores)) if request.effort > 1 else []
        examples = self._examples.nearest(request.text, request.target, _SHOWN * request.effort)
        yield EditPrompt(
            request.text,
            (request.source, request.target),
            tuple(request.words[word].lower() for word in sorted(named[:_NAMED])),
            tuple(examples[-_SHOWN:]),
            request.context,
        )

    def _rewordings(self, request: EditRequest) -> Iterator[EditPrompt]:
        for word in _in_turn(request):
            yield EditPrompt(request.text, None, (request.words[word].lower(),))


def _in_turn(request: EditRequest) -> list[int]:
    """The most relevant words that no smaller effort has tried."""
    return request.ranked[_NAMED * (request.effort - 1) :][:_NAMED]
