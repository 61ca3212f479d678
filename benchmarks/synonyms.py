"""How good the synonyms are.

swords    how many of those on offer people accept, by their ratings in SWORDS
antonyms  how many of WordNet's antonyms pass the check of the sense, on SST-2's sentences
"""

import argparse
import json
from statistics import mean

from common import column, parser_for, print_table

import textattack_relitc as relitc
from textattack_relitc.core.lexicon.inflections import lemmas, part_of_speech
from textattack_relitc.core.lexicon.synonyms import inflected, synonyms
from textattack_relitc.core.text.document import Document, overlapping


def swords(args: argparse.Namespace) -> None:
    swap = relitc.WordSwapSynonym(args.synonyms)
    lines = (args.data / "swords" / "test.jsonl").read_text("utf-8").splitlines()[: args.rows]
    shares = []
    for row in map(json.loads, lines):
        document = Document.of(row["text"])
        word = overlapping(document.words, (row["start"], row["start"] + 1))[0]
        accepted = {new.lower() for new, share in row["substitutes"].items() if share >= 0.5}
        offered = synonyms(swap._suggest, swap.lm, swap.check, document, word)
        spellings = [{new}.union(*lemmas(new).values()) for new in offered]
        if spellings:
            shares.append(mean(float(not accepted.isdisjoint(own)) for own in spellings))
    figures = [swap.source, len(lines), mean(shares), len(shares) / len(lines)]
    print_table(["Source", "Rows", "Precision", "Coverage"], [figures])


def antonyms(args: argparse.Namespace) -> None:
    swap = relitc.WordSwapSynonym(args.synonyms)
    if (wordnet := getattr(swap._suggest, "wordnet", None)) is None:
        raise SystemExit("This needs WordNet: give --synonyms wordnet, or its path.")

    def opposed(word: str, part: str, _: object = None) -> list[str]:
        senses = wordnet.senses(lemmas(word)[part][0], part)[:1]
        return [other for sense in senses for other in sense.opposed]

    offered = passed = 0
    for document in map(Document.of, column(args.data / "sst2" / "validation.csv", rows=args.rows)):
        for index in range(len(document.words)):
            word = document.word(index)
            if not any(opposed(word, part) for part in lemmas(word)):
                continue
            if part := part_of_speech(swap.lm, document, index):
                offered += len(inflected(opposed(word, part), word, part))
                passed += len(synonyms(opposed, swap.lm, swap.check, document, index))
    print_table(["Antonyms", "Let through"], [[offered, passed]])


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("what", choices=("swords", "antonyms"))
    parser.add_argument("--synonyms", default="masked-lm")
    parser.add_argument("--rows", type=int, default=300)
    arguments = parser.parse_args()
    (swords if arguments.what == "swords" else antonyms)(arguments)
