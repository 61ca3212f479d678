"""Algorithm 1 as the default search runs it: steered, in a beam, and for many plans at once."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch

from textattack_relitc.core.counterfactual.evidence import WordScores
from textattack_relitc.core.counterfactual.infilling import ORDERS, Sampling
from textattack_relitc.core.counterfactual.interfaces import EditRequest, Proposer
from textattack_relitc.core.counterfactual.proposers.spans import Plan, Slot, plans_for
from textattack_relitc.core.counterfactual.steering import Mask, Steering
from textattack_relitc.core.models.editor import Editor, Tokens
from textattack_relitc.core.text.language import FUNCTION_WORDS, scripts, word_separator
from textattack_relitc.core.text.rewriting import spliced
from textattack_relitc.core.text.sentences import as_written, opens_sentence

_BEAM = 2
_ONE_MASK_WIDTH = 4  # further words at a single mask cost the editor nothing
_PLACE = "\ue000"  # stands for a mask until the text is tokenised


class _Place(NamedTuple):
    position: int  # in the body
    allowed: torch.Tensor
    hidden: Tokens
    force: float


class _Draft(NamedTuple):
    score: float
    body: Tokens


@dataclass
class _Beam:
    places: list[_Place]
    drafts: list[_Draft]
    width: int
    contrasts: dict[int, torch.Tensor] = field(default_factory=dict)  # by position


class InfillingProposer(Proposer):
    """Masks the evidence for the old label, and has the editor write for the target."""

    def __init__(self, editor: Editor, alone: WordScores, sampling: Sampling) -> None:
        self.editor, self.alone, self.sampling = editor, alone, sampling

    def steering(self, source: int, target: int, is_pair: bool, last_resort: bool) -> Steering:
        """A last resort looks further down the editor's list, and trusts the classifier more."""
        # A fitted editor or a label's name has already put the target's words near the top.
        top_k = -(-self.sampling.top_k // 2) if self.editor.follows_codes else self.sampling.top_k
        top_k, force = (4 * self.sampling.top_k, 2.0) if last_resort else (top_k, 1.0)
        # One word alone means nothing to a classifier of pairs.
        return Steering(self.editor, None if is_pair else self.alone, source, target, top_k, force)

    def propose(self, request: EditRequest) -> Iterator[str]:
        plans = plans_for(request)
        space = word_separator(request.text)
        rewrites = [
            [spliced(request._document, _replacements(plan, words, space)) for words in fills]
            for plan, fills in zip(plans, self.fill(request, plans), strict=True)
        ]
        # The best of each plan, then the second best of each.
        return (text for rank in itertools.zip_longest(*rewrites) for text in rank if text)

    def fill(
        self, request: EditRequest, plans: Sequence[Plan], width: int | None = None
    ) -> list[list[list[str]]]:
        """For each plan, ways to fill it, the best first. A way has a word for each mask."""
        source, target = map(self.alone.classifier.labels.index, (request.source, request.target))
        steering = self.steering(source, target, request.context is not None, request.effort > 3)
        allowed = self.editor.words_in(scripts(request.text), target)
        beams = [self._beam(request, plan, allowed, width) for plan in plans]
        while going := [b for b in beams if b.drafts and self.editor.mask in b.drafts[0].body]:
            self._step(steering, going)
        return [
            [[self.editor.spell([d.body[p.position]]) for p in beam.places] for d in beam.drafts]
            for beam in beams
        ]

    def _beam(
        self, request: EditRequest, plan: Plan, allowed: torch.Tensor, width: int | None
    ) -> _Beam:
        body = self._body(request, plan)
        positions = [at for at, token in enumerate(body) if token == self.editor.mask]
        slots = [(slot, nth) for slot in plan for nth in range(slot.masks)]
        if len(positions) != len(slots):  # the masks lie too far apart for the editor
            return _Beam([], [], 0)
        places = [
            self._place(request, slot, nth, position, allowed)
            for (slot, nth), position in zip(slots, positions, strict=True)
        ]
        return _Beam(
            places, [_Draft(0.0, body)], width or (_ONE_MASK_WIDTH if len(places) == 1 else _BEAM)
        )

    def _body(self, request: EditRequest, plan: Plan) -> Tokens:
        masked = spliced(request._document, [(s.words, " ".join(_PLACE * s.masks)) for s in plan])
        before, after = request.context or ("", "")
        body: list[int] = []
        for piece in as_written(f"{before} {masked} {after}").split(_PLACE):
            # A mask stands for a word with the space before it.
            body += self.editor.tokenize(piece.strip(), spaced=not body or piece[:1] == " ")[0]
            body.append(self.editor.mask)
        first = body.index(self.editor.mask)
        start = max(0, min(first - self.editor.max_body // 4, len(body) - 1 - self.editor.max_body))
        return tuple(body[:-1][start : start + self.editor.max_body])

    def _place(
        self, request: EditRequest, slot: Slot, nth: int, position: int, allowed: torch.Tensor
    ) -> _Place:
        old = [request.words[word] for word in slot.words]
        opens = nth == 0 and opens_sentence(request._document, slot.words.start)
        if not opens and not any(word.istitle() for word in old):
            allowed = allowed & ~self.editor.vocabulary.is_capitalised
        if len(old) != slot.masks:
            return _Place(position, allowed, (), 1 / slot.masks**0.5)
        word = old[nth]
        is_evidence = request.relevance[slot.words[nth]] == max(
            request.relevance[each] for each in slot.words
        )
        if is_evidence:
            same = [self.editor.tokenize(form)[0] for form in (word.lower(), word.title())]
            allowed = allowed.clone()
            allowed[[tokens[0] for tokens in same if len(tokens) == 1]] = False
        hidden = tuple(self.editor.tokenize(word.lower())[0])
        return _Place(position, allowed, hidden, 1.0 if is_evidence else 0.5)

    def _step(self, steering: Steering, beams: list[_Beam]) -> None:
        """Fill one more mask of each draft: by default the one of which the editor is surest."""
        drafts = [(beam, draft) for beam in beams for draft in beam.drafts]
        masks, positions = [], []
        for (beam, draft), prediction in zip(drafts, self._predict(steering, beams), strict=True):
            waiting = [p for p in beam.places if draft.body[p.position] == self.editor.mask]
            chosen = ORDERS[self.sampling.order](prediction)[0]
            position, allowed, hidden, force = waiting[chosen]
            masks.append(Mask(prediction[chosen], beam.contrasts[position], allowed, hidden, force))
            positions.append(position)
        for beam in beams:
            beam.drafts = []
        options = steering.options(masks)
        for (beam, (score, body)), at, offered in zip(drafts, positions, options, strict=True):
            fresh = (option for option in offered if not self._repeats(option[0], body, beam))
            beam.drafts += [
                _Draft(score + gain, (*body[:at], token, *body[at + 1 :]))
                for token, gain in itertools.islice(fresh, beam.width)
            ]
        for beam in beams:
            distinct = {draft.body: draft for draft in sorted(beam.drafts)}
            beam.drafts = sorted(distinct.values(), reverse=True)[: beam.width]

    def _predict(self, steering: Steering, beams: list[_Beam]) -> list[torch.Tensor]:
        """For each draft, under the target's code. The source's is needed at the first step only."""
        bodies = [draft.body for beam in beams for draft in beam.drafts]
        if beams[0].contrasts:
            return self.editor.predict([(body, steering.target) for body in bodies], rough=True)
        predictions = steering.predict(bodies)
        for beam, codes in zip(beams, predictions, strict=True):
            beam.contrasts = dict(
                zip((place.position for place in beam.places), codes[0] - codes[-1], strict=True)
            )
        return [codes[0] for codes in predictions]

    def _repeats(self, token: int, body: Tokens, beam: _Beam) -> bool:
        """A masked model likes to copy a word that it has just written."""
        written = any(body[place.position] == token for place in beam.places)
        return written and self.editor.spell([token]).lower() not in FUNCTION_WORDS


def _replacements(plan: Plan, words: list[str], space: str) -> list[tuple[range, str]]:
    waiting = iter(words)
    return [(slot.words, space.join(itertools.islice(waiting, slot.masks))) for slot in plan]
