"""English negation, taken out of a clause or put into it with the words that must agree."""

import itertools
from collections.abc import Iterator

import lemminflect

from textattack_relitc.core.counterfactual.interfaces import EditRequest
from textattack_relitc.core.counterfactual.proposers.offers import StagedProposer
from textattack_relitc.core.counterfactual.proposers.spans import evidence_words
from textattack_relitc.core.text.language import AUXILIARIES, DETERMINERS, SUBJECTS
from textattack_relitc.core.text.rewriting import Replacement, spliced
from textattack_relitc.core.text.sentences import CONJUNCTIONS, clauses

Way = list[Replacement]

_UNCONTRACTED = {"wo": "will", "ca": "can", "sha": "shall", "ai": "is"}
_NO_APOSTROPHE = {"dont", "doesnt", "didnt", "isnt", "wasnt", "werent", "wont", "cant", "couldnt"}
_CLITICS = ("'s", "'m", "'re", "'ve", "'ll", "'d")
_DO = {"do": "VBP", "does": "VBZ", "did": "VBD"}
# Most negations that are put in read worse than the editor's first offer. One taken out does not.
_DOUBT = 0.15
_AFFIRMED = {
    "never": ("always", "definitely", ""),
    "barely": ("", "always"),
    "hardly": ("", "always"),
    "rarely": ("often",),
    "nothing": ("everything", "something"),
    "nobody": ("everybody",),
    "none": ("all",),
    "no": ("", "a", "some"),
    "without": ("with",),
}
# Words that stand only with a negation, or only without one, and what they turn into.
_WITHOUT_NEGATION = {
    "any": "some",
    "anything": "something",
    "anyone": "everyone",
    "either": "too",
    "ever": "",
    "even": "",
    "anymore": "",
}
_WITH_NEGATION = {"some": "any", "something": "anything", "already": "yet", "highly": ""}
_STRESS = {"definitely", "certainly", "absolutely", "just", "still", "also", "simply", "probably"}
_DROPPED = {"highly", "really", "totally", "truly", "thoroughly", "absolutely", "always", "pretty"}


def _one(word: int, new: str) -> Replacement:
    return range(word, word + 1), new


def _before(word: int, new: str) -> Replacement:
    return range(word, word), new


def _verb_tags(word: str) -> dict[str, str]:
    """From each Penn tag that the word can have as a verb, to its lemma."""
    return {
        tag: lemma
        for lemma in lemminflect.getAllLemmas(word, "VERB").get("VERB", ())
        for tag, forms in lemminflect.getAllInflections(lemma, "VERB").items()
        if word in forms
    }


class NegationProposer(StagedProposer):
    """Turns each clause that holds evidence for the old label, alone and all together."""

    def stages(self, request: EditRequest) -> Iterator[list[str]]:
        if not request.english or request.effort > 1 or not request.editable:
            return
        words = [word.lower().replace("’", "'") for word in request.words]
        evidence = evidence_words(request)
        turned: list[tuple[list[Way], float]] = []
        for clause in clauses(request._document):
            has_evidence = any(word in clause for word in evidence)
            if ways := list(_affirmed(words, clause)):
                turned.append((ways, 0.0))
            elif has_evidence and (ways := list(_negated(words, clause))):
                turned.append((ways, _DOUBT))
        offers = [(way, doubt) for ways, doubt in turned for way in ways]
        if turned:
            together = [step for ways, _ in turned for step in ways[0]]
            offers.insert(0, (together, max(doubt for _, doubt in turned)))
        yield [spliced(request._document, way) for way, doubt in offers]


def _agreeing(words: list[str], after: range, table: dict[str, str]) -> Way:
    return [_one(word, table[words[word]]) for word in after if words[word] in table]


def _affirmed(words: list[str], clause: range) -> Iterator[Way]:
    for at in clause:
        for run, new in _without_negation(words, at, clause):
            after = range(run.stop, clause.stop)
            way = [(run, new), *_agreeing(words, after, _WITHOUT_NEGATION)]
            ends_at_all = len(after) > 1 and words[after.stop - 2 : after.stop] == ["at", "all"]
            yield way + [(after[-2:], "")] * ends_at_all


def _without_negation(words: list[str], at: int, clause: range) -> Iterator[Replacement]:
    word = words[at]
    if word == "no" and words[at + 1 : at + 2] == ["one"]:
        yield range(at, at + 2), "everyone"
    elif word in _AFFIRMED:
        yield from (_one(at, new) for new in _AFFIRMED[word])
    elif word == "cannot":
        yield _one(at, "can")
    elif word in ("not", "n't") and at > clause.start and words[at - 1] in {*_DO, *_UNCONTRACTED}:
        yield from _without_do(words, range(at - 1, at + 1), words[at - 1], clause)
    elif word in ("not", "n't"):
        yield from (_one(at, new) for new in ("", "definitely"))
    elif word.endswith("n't") or word in _NO_APOSTROPHE:
        auxiliary = word.removesuffix("n't").removesuffix("nt")
        yield from _without_do(words, range(at, at + 1), auxiliary, clause)


def _without_do(
    words: list[str], run: range, auxiliary: str, clause: range
) -> Iterator[Replacement]:
    """The tense of a negated "do" moves to its verb: "didn't like" becomes "liked"."""
    verb = run.stop + (run.stop < clause.stop and words[run.stop] in ("even", "really", "ever"))
    if auxiliary in _DO and verb < clause.stop and "VB" in _verb_tags(words[verb]):
        [form, *_] = lemminflect.getInflection(words[verb], _DO[auxiliary])
        kept = "really " * (words[run.stop] == "really")
        yield range(run.start, verb + 1), kept + (words[verb] if auxiliary == "do" else form)
    else:
        yield run, _UNCONTRACTED.get(auxiliary, auxiliary)


def _negated(words: list[str], clause: range) -> Iterator[Way]:
    for run, new in itertools.islice(_with_negation(words, clause), 3):
        after = range(run.stop, clause.stop)
        ends_in_too = bool(after) and words[after[-1]] == "too"
        way = [(run, new), *_agreeing(words, after, _WITH_NEGATION)]
        yield way + [_one(clause[-1], "either")] * ends_in_too


def _with_negation(words: list[str], clause: range) -> Iterator[Replacement]:
    first = clause.start + (words[clause.start] in CONJUNCTIONS)
    rest = range(first, clause.stop)
    yield from (_one(at, "never") for at in rest if words[at] == "always")
    auxiliary = next((at for at in rest[:-1] if _is_auxiliary(words, at)), None)
    if auxiliary is not None:
        at = auxiliary + 1
        if words[at] in _DROPPED:
            yield _one(at, "not")
        else:
            yield _before(at + (words[at] in _STRESS), "not")
        return
    for at in rest:
        if at == first or words[at - 1] not in DETERMINERS | {"to"}:
            yield from _with_do(words, at, first)
    if rest and words[first] not in SUBJECTS | DETERMINERS - {"a", "an"}:  # it has no verb
        yield _one(first, "not") if words[first] in _DROPPED | _STRESS else _before(first, "not")


def _is_auxiliary(words: list[str], at: int) -> bool:
    word = words[at]
    if word in ("have", "has", "had"):  # also a full verb, unless a participle follows
        return any({"VBN", "VBD"} & set(_verb_tags(other)) for other in words[at + 1 : at + 3])
    if word.endswith("'s"):  # also a possessive
        return word[:-2] in SUBJECTS | {"that", "there"}
    is_split = f"'{word}" in _CLITICS and words[at - 1] in SUBJECTS | {"that", "there"}
    return word in AUXILIARIES - set(_DO) or word.endswith(_CLITICS) or is_split


def _with_do(words: list[str], at: int, first: int) -> Iterator[Replacement]:
    """A full verb is negated by "do", which takes its tense: "liked" becomes "didn't like"."""
    tags = _verb_tags(words[at])
    start = at - (at > first and words[at - 1] in _DROPPED)
    takes_base = start == first or words[start - 1] in SUBJECTS or words[start - 1].endswith("s")
    for tag, do in (("VBD", "didn't"), ("VBZ", "doesn't"), ("VB", "don't")):
        if tag in tags and (tag != "VB" or takes_base):
            yield range(start, at + 1), f"{do} {tags[tag]}"
            return
