"""Algorithm 1 as the default search runs it: steered, in a beam, and for several plans at once."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch

from textattack_relitc.core.counterfactual.evidence import WordScores, blended
from textattack_relitc.core.counterfactual.interfaces import EditRequest
from textattack_relitc.core.counterfactual.paper.infilling import ORDERS, Sampling
from textattack_relitc.core.counterfactual.proposers.offers import StagedProposer
from textattack_relitc.core.counterfactual.proposers.spans import Plan, Slot, plans_for
from textattack_relitc.core.counterfactual.proposers.steering import Contrasts, Mask, Steering
from textattack_relitc.core.models.editor import Editor, Tokens
from textattack_relitc.core.models.infiller import Infiller
from textattack_relitc.core.text.language import FUNCTION_WORDS, scripts, word_separator
from textattack_relitc.core.text.rewriting import spliced
from textattack_relitc.core.text.sentences import as_written, opens_sentence

_UNTUNED_BEAM = 2  # a fitted editor's first choice is as good as a beam, at half the passes
_ONE_MASK_WIDTH, _LAST_MASK_WIDTH = 4, 3
# For the order of the offers: a plan's next way counts as this much worse, and a deletion as such.
_VARIETY, _DELETION_MISFIT = 1.0, 5.0
_STAGES = (0, 1, 4, None)  # their first plans; the very first gives most of the edits that win
_PLACE = "\ue000"  # stands for a mask until the text is tokenised


class _Place(NamedTuple):
    position: int  # in the body
    word: int  # in the passage
    allowed: torch.Tensor
    hidden: Tokens
    force: float


class _Draft(NamedTuple):
    score: float
    body: Tokens
    misfit: float = 0.0  # the editor's surprise at the words written so far


@dataclass
class _Beam:
    places: list[_Place]
    drafts: list[_Draft]
    width: int  # at its last mask, where further words cost the editor nothing


@dataclass
class _Earlier:
    """What the first plan for a passage leaves to the others, each of which it saves passes."""

    contrasts: Contrasts = field(default_factory=Contrasts)
    written: dict[tuple[Slot, int], int] = field(default_factory=dict)  # tokens, by slot and mask


class InfillingProposer(StagedProposer):
    """Masks the evidence for the old label, and has the editor write for the target."""

    def __init__(self, editor: Infiller, word_scores: WordScores, sampling: Sampling) -> None:
        self.infiller, self.word_scores, self.sampling = editor, word_scores, sampling

    @property
    def editor(self) -> Editor:
        return self.infiller.loaded

    def _steering(self, source: int, target: int, is_pair: bool, last_resort: bool) -> Steering:
        """A last resort looks further down the editor's list, and trusts the classifier more."""
        # A fitted editor or a label's name has already put the target's words near the top.
        top_k = -(-self.sampling.top_k // 2) if self.editor.follows_codes else self.sampling.top_k
        top_k, force = (4 * self.sampling.top_k, 2.0) if last_resort else (top_k, 1.0)
        # One word alone means nothing to a classifier of pairs.
        return Steering(
            self.editor, None if is_pair else self.word_scores, source, target, top_k, force
        )

    def stages(self, request: EditRequest) -> Iterator[list[str]]:
        request = blended(request, self.word_scores)
        plans, earlier = plans_for(request), _Earlier()
        space = word_separator(request.text)
        width = _ONE_MASK_WIDTH * 2 if request.smallest and request.effort == 2 else None
        for start, stop in itertools.pairwise(_STAGES):
            some = plans[start:stop]
            fills = [
                (misfit, spliced(request._document, _replacements(plan, words, space)))
                for plan, own in zip(some, self.fill(request, some, width, earlier), strict=True)
                for words, misfit in own
            ]
            yield [text for _, text in sorted(fills)]
        if plans and request.english and request.effort > 3:
            # Steering never picks "not", which speaks for no label when it stands alone.
            gaps = range(max(0, request.ranked[0] - 2), request.ranked[0] + 1)
            yield [spliced(request._document, [(range(gap, gap), "not")]) for gap in gaps]

    def fill(
        self,
        request: EditRequest,
        plans: Sequence[Plan],
        width: int | None = None,
        earlier: _Earlier | None = None,
    ) -> list[list[tuple[list[str], float]]]:
        """For each plan, ways to fill it: a word for each mask, and how ill they fit there."""
        source, target = map(
            self.word_scores.classifier.labels.index, (request.source, request.target)
        )
        steering = self._steering(source, target, request.context is not None, request.effort > 3)
        allowed = self.editor.words_in(scripts(request.text), target)
        earlier = earlier or _Earlier()
        beams = [self._beam(request, plan, allowed, width, earlier) for plan in plans]
        while going := [b for b in beams if b.drafts and self.editor.mask in b.drafts[0].body]:
            self._step(steering, going, earlier.contrasts)
        if beams and beams[0].drafts and not earlier.written:
            tokens = (beams[0].drafts[0].body[place.position] for place in beams[0].places)
            earlier.written = dict(zip(_masks(plans[0]), tokens, strict=True))
        return [
            [
                (
                    [self.editor.spell([draft.body[place.position]]) for place in beam.places],
                    draft.misfit + rank * _VARIETY if beam.places else _DELETION_MISFIT,
                )
                for rank, draft in enumerate(beam.drafts)
            ]
            for beam in beams
        ]

    def _beam(
        self,
        request: EditRequest,
        plan: Plan,
        allowed: torch.Tensor,
        width: int | None,
        earlier: _Earlier,
    ) -> _Beam:
        body = self._body(request, plan)
        positions = [at for at, token in enumerate(body) if token == self.editor.mask]
        slots = _masks(plan)
        if len(positions) != len(slots):  # the masks lie too far apart for the editor
            return _Beam([], [], 0)
        places = [
            self._place(request, slot, nth, position, allowed)
            for (slot, nth), position in zip(slots, positions, strict=True)
        ]
        known = dict(zip(positions, map(earlier.written.get, slots), strict=True))
        if None in known.values():  # or else the plan would have nothing of its own
            body = tuple(known.get(at) or token for at, token in enumerate(body))
        usual = _ONE_MASK_WIDTH if len(places) == 1 else _LAST_MASK_WIDTH
        return _Beam(places, [_Draft(0.0, body)], width or usual)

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
            return _Place(position, slot.words.start, allowed, (), 1 / slot.masks**0.5)
        word = old[nth]
        is_evidence = request.relevance[slot.words[nth]] == max(
            request.relevance[each] for each in slot.words
        )
        if is_evidence:
            same = [self.editor.tokenize(form)[0] for form in (word.lower(), word.title())]
            allowed = allowed.clone()
            allowed[[tokens[0] for tokens in same if len(tokens) == 1]] = False
        hidden = tuple(self.editor.tokenize(word.lower())[0])
        return _Place(position, slot.words.start, allowed, hidden, 1.0 if is_evidence else 0.5)

    def _step(self, steering: Steering, beams: list[_Beam], contrasts: Contrasts) -> None:
        """Fill one more mask of each draft: by default the one of which the editor is surest."""
        drafts = [(beam, draft) for beam in beams for draft in beam.drafts]
        words = [place.word for place in beams[0].places]
        predicted = steering.predict_sharing([draft.body for _, draft in drafts], words, contrasts)
        masks, positions = [], []
        for (beam, draft), rows in zip(drafts, predicted, strict=True):
            waiting = [p for p in beam.places if draft.body[p.position] == self.editor.mask]
            chosen = ORDERS[self.sampling.order](rows)[0]
            position, word, allowed, hidden, force = waiting[chosen]
            masks.append(Mask(rows[chosen], contrasts.near(word), allowed, hidden, force))
            positions.append(position)
        for beam in beams:
            beam.drafts = []
        steps = zip(drafts, positions, masks, steering.rank(masks), strict=True)
        for (beam, (score, body, misfit)), at, mask, offered in steps:
            fresh = (option for option in offered if not self._repeats(option.token, body, beam))
            beam.drafts += [
                _Draft(
                    score + gain,
                    (*body[:at], token, *body[at + 1 :]),
                    math.hypot(misfit, mask.log_probabilities[token]),
                )
                for token, gain in itertools.islice(fresh, beam.width)
            ]
        kept = 1 if self.editor.fitted else _UNTUNED_BEAM
        for beam in beams:
            is_unfinished = any(self.editor.mask in draft.body for draft in beam.drafts)
            beam.drafts = sorted(beam.drafts, reverse=True)[: kept if is_unfinished else beam.width]

    def _repeats(self, token: int, body: Tokens, beam: _Beam) -> bool:
        """A masked model likes to copy a word that it has just written."""
        written = any(body[place.position] == token for place in beam.places)
        return written and self.editor.spell([token]).lower() not in FUNCTION_WORDS


def _masks(plan: Plan) -> list[tuple[Slot, int]]:
    return [(slot, nth) for slot in plan for nth in range(slot.masks)]


def _replacements(plan: Plan, words: list[str], space: str) -> list[tuple[range, str]]:
    waiting = iter(words)
    return [(slot.words, space.join(itertools.islice(waiting, slot.masks))) for slot in plan]
