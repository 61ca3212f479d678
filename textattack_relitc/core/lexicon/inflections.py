"""English inflections from lemminflect's dictionary."""

from collections import defaultdict
from collections.abc import Sequence

import lemminflect

from textattack_relitc.core.lexicon.context import substitutes
from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.language import FUNCTION_WORDS

_PARTS = ("NOUN", "VERB", "ADJ", "ADV")


def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """By part of speech; an auxiliary counts as the verb that it also is."""
    found = lemminflect.getAllLemmas(word.lower())
    return {part: found[part] for part in _PARTS if part in found}


def part_of_speech(lm: Editor, document: Document, word: int) -> str | None:
    """Where the dictionary allows several, the words that could stand here vote."""
    parts = list(lemmas(document.word(word)))
    return next(iter(parts), None) if len(parts) < 2 else _voted(lm, document, word, parts)


def _voted(lm: Editor, document: Document, word: int, parts: Sequence[str]) -> str:
    votes: defaultdict[str, float] = defaultdict(float)
    for other, probability in substitutes(lm, document, word, 30, show_original=False).items():
        for part in (theirs := lemmas(other)):
            votes[part] += probability / len(theirs) ** 2
    return max(parts, key=lambda part: votes[part])


def _forms(word: str, part: str) -> list[tuple[str, str]]:
    """(Penn tag, form) for each form of the word."""
    tables = [lemminflect.getAllInflections(lemma, part) for lemma in lemmas(word).get(part, ())]
    return [(tag, form) for table in tables for tag, forms in table.items() for form in forms]


def other_forms(word: str, part: str) -> list[str]:
    return list(
        dict.fromkeys(
            form for _, form in _forms(word, part) if form != word.lower() and form.isalpha()
        )
    )


def guessed_forms(lm: Editor, document: Document, word: int) -> list[str]:
    """For a word that the dictionary lacks, the forms that lemminflect's rules make of it."""
    written = document.word(word).lower()
    if not written.isalpha() or written in FUNCTION_WORDS:
        return []
    part = _voted(lm, document, word, _PARTS)
    guesses = lemminflect.getAllLemmasOOV(written, part).get(part, ())
    tables = [lemminflect.getAllInflectionsOOV(lemma, part) for lemma in guesses]
    forms = (form for table in tables for own in table.values() for form in own)
    return list(dict.fromkeys(form for form in forms if form != written and form.isalpha()))


def inflected_like(candidate: str, word: str, part: str) -> str | None:
    """`candidate` in the form that `word` has; None if it has no such form or is the same lemma."""
    own = {lemma for found in lemmas(word).values() for lemma in found}
    if own & set(lemmas(candidate).get(part, ())):
        return None
    tags = [tag for tag, form in _forms(word, part) if form == word.lower()]
    # A mass noun is listed as its own plural too, and a base form is the likelier reading.
    tags = [tag for tag in tags if tag in ("NN", "VB", "JJ", "RB")] or tags
    forms = [form for tag, form in _forms(candidate, part) if tag in tags and form.isalpha()]
    return candidate if candidate in forms else next(iter(forms), None)
