"""How many of WordNet's antonyms get through the filter on synonyms. Needs NLTK's WordNet."""

import argparse

from common import column, parser_for, print_table
from nltk.corpus import wordnet

from textattack_relitc.core.backends.compute import default_device
from textattack_relitc.core.lexicon import synonyms
from textattack_relitc.core.lexicon.context import load_masked_lm
from textattack_relitc.core.lexicon.inflections import part_of_speech
from textattack_relitc.core.models.editor_store import DEFAULT_BASE
from textattack_relitc.core.text.document import Document


def related(word: str) -> tuple[set[str], set[str]]:
    """WordNet's antonyms and synonyms of a word."""
    senses = wordnet.synsets(word)
    own = [lemma for s in senses for lemma in s.lemmas() if lemma.name() == word]
    opposed = {other.name() for lemma in own for other in lemma.antonyms()}
    return opposed, {name for sense in senses[:2] for name in sense.lemma_names()} - opposed


def main(args: argparse.Namespace) -> None:
    lm = load_masked_lm(DEFAULT_BASE, default_device())
    seen: set[str] = set()
    offered, passed = [0, 0], [0, 0]
    for document in map(Document.of, column(args.data / "sst2" / args.file, rows=args.rows)):
        for index in range(len(document.words)):
            word = document.word(index)
            if word in seen or not (groups := related(word))[0]:
                continue
            seen.add(word)
            if part := part_of_speech(lm, document, index):
                for kind, group in enumerate(groups):
                    forms = synonyms.inflected(sorted(group), word, part)
                    offered[kind] += len(forms)
                    passed[kind] += len(synonyms.unopposed(forms, word, part, lm))
    rows = zip(("Antonyms", "Synonyms"), offered, passed, strict=True)
    print_table(["WordNet's", "Offered", "Let through", "Share"], [[*r, r[2] / r[1]] for r in rows])


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--file", default="validation.csv")
    parser.add_argument("--rows", type=int, default=100)
    main(parser.parse_args())
