"""Does the edit read well?"""

import math
from collections import Counter
from collections.abc import Sequence

import torch
from rapidfuzz.distance import Indel

from textattack_relitc.core.counterfactual.examples import Examples
from textattack_relitc.core.counterfactual.interfaces import Candidate, EditRequest
from textattack_relitc.core.counterfactual.readers.fitted import Features, FittedReader
from textattack_relitc.core.models.editor import Editor, Tokens
from textattack_relitc.core.models.memory import Memory
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.language import NEGATION, misplaced_negations
from textattack_relitc.core.text.rewriting import lowered_words
from textattack_relitc.core.text.sentences import as_written

_STRIDE = 3  # every third token is masked in one pass, so a text takes three
_MOST_TOKENS = 128
_MISPLACED = 0.1  # of its score is left to "very not good", which a masked model hardly minds

Reading = tuple[Tokens, list[float]]  # a text's tokens, and the editor's surprise at each


class FluencyReader(FittedReader):
    """Grammar and sense, by the editor's surprise at the new words and at the old ones around them.

    A masked model sees both sides of each word, and finds a bad seam better than a causal one.
    """

    def __init__(self, editor: Editor, labels: Sequence[str], examples: Examples) -> None:
        self._editor, self._labels, self._examples = editor, list(labels), examples
        self._memory: Memory[tuple[str, str], Reading] = Memory(1_000)

    def read(self, request: EditRequest, candidates: Sequence[Candidate]) -> list[float]:
        before = misplaced_negations(request.text)
        return [
            score * _MISPLACED ** (misplaced_negations(candidate.text) > before)
            for candidate, score in zip(candidates, super().read(request, candidates), strict=True)
        ]

    def features(
        self, request: EditRequest, candidates: Sequence[Candidate]
    ) -> tuple[str, list[Features]]:
        before, afters = _words(request.text), [_words(each.text) for each in candidates]
        # A person wrote each example, so the editor need not read one that is borrowed whole.
        examples = [self._examples.holds(words, request.target) for words in afters]
        texts = [(each.text, request.target) for each in candidates]
        unknown = [text for text, is_example in zip(texts, examples, strict=True) if not is_example]
        source = (request.text, request.source)
        wanted = [source, *unknown] if unknown else []
        readings = dict(zip(wanted, self._memory.recall(wanted, self._readings), strict=True))
        return "fluency", [
            {"example": 1.0}
            if is_example
            else _surprise(readings[source], readings[text]) | _wording(before, after)
            for text, after, is_example in zip(texts, afters, examples, strict=True)
        ]

    def _readings(self, texts: list[tuple[str, str]]) -> list[Reading]:
        editor, most = self._editor, min(_MOST_TOKENS, self._editor.max_body)
        bodies = [tuple(editor.tokenize(_closed(text))[0][:most]) for text, _ in texts]
        passes = [
            (n, start) for n, body in enumerate(bodies) for start in range(_STRIDE)[: len(body)]
        ]
        requests = [
            (
                tuple(
                    editor.mask if at % _STRIDE == start else t for at, t in enumerate(bodies[n])
                ),
                self._labels.index(texts[n][1]),
            )
            for n, start in passes
        ]
        losses = [[0.0] * len(body) for body in bodies]
        for (n, start), predicted in zip(passes, editor.predict(requests, rough=True), strict=True):
            hidden = torch.tensor(bodies[n][start::_STRIDE])[:, None]
            losses[n][start::_STRIDE] = (
                (-predicted.gather(1, hidden)[:, 0]).round(decimals=2).tolist()
            )
        return list(zip(bodies, losses, strict=True))


def _closed(text: str) -> str:
    """With a full stop, so that a text that breaks off is seen to."""
    written = as_written(text)
    return written + "." * written[-1:].isalnum()


def _words(text: str) -> list[str]:
    return lowered_words(Document.of(as_written(text)))


def _surprise(original: Reading, edited: Reading) -> Features:
    (old_tokens, old_losses), (tokens, losses) = original, edited
    kept = {
        now + at: was + at
        for was, now, size in Indel.opcodes(old_tokens, tokens).as_matching_blocks()
        for at in range(size)
    }
    new = [loss for at, loss in enumerate(losses) if at not in kept]
    # Only what an old word loses counts, or fluency beyond the original's would earn an edit.
    harms = [max(0, losses[at] - old_losses[was]) for at, was in kept.items()]
    # Where words were only taken out, the two that now meet answer for the edit.
    seams = [
        losses[at - 1] * bool(at) + losses[at]
        for at, was in kept.items()
        if kept.get(at - 1, was if at else -1) < was - 1
    ]
    return {
        "seams": math.hypot(*seams),
        "new_words": math.hypot(*new),
        "old_words": math.hypot(*harms),
    }


def _wording(before: list[str], after: list[str]) -> Features:
    """Two faults that a masked model does not mind: a forced negation, and words only taken out."""
    added, removed = Counter(after) - Counter(before), Counter(before) - Counter(after)
    return {
        "negations": sum(count for word, count in added.items() if NEGATION.fullmatch(word)),
        "only_removed": float(not added and not any(map(NEGATION.fullmatch, removed))),
    }
