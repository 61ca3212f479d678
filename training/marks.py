"""The marked edits in `marks/`. A public sentence is stored as a reference, never as text."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from textattack_relitc.core.environment import digest
from textattack_relitc.core.text.alignment import diff
from textattack_relitc.core.text.document import Document, Edit
from training.pairs import POLARITY, Pair, fields_of, rows_of

MARKS = Path(__file__).with_name("marks")
CORRECTED = "fix"  # in place of marks, for an edit that was written where all others failed
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|(?:<br />)+|\n")


class Marked(NamedTuple):
    pair: Pair
    marks: str  # the letters of MARKING.md


def public_sentences(data: Path) -> dict[str, tuple[str, str, str]]:
    """By reference: the corpus, the label of the whole text, and the sentence."""
    texts = [
        ("imdb", ("negative", "positive")[int(row["label"])], row["text"])
        for row in rows_of(data / "imdb/train.csv")
    ]
    texts += [
        ("cebab", POLARITY[row["stars"]], row["text"])
        for row in rows_of(data / "pairs/cebab.csv")
        if row["stars"] in POLARITY
    ]
    texts += [("goemotions", "", row["text"]) for row in rows_of(data / "goemotions/train.csv")]
    return {
        f"@{corpus}:{digest(sentence)}": (corpus, label, sentence)
        for corpus, label, text in texts
        for sentence in (" ".join(part.split()) for part in _SENTENCE_END.split(text))
        if 3 <= len(sentence.split()) <= 32
    }


def write_marks(path: Path, marked: Iterable[Marked], data: Path) -> None:
    references = {sentence: key for key, (*_, sentence) in public_sentences(data).items()}
    with path.open("w", encoding="utf-8") as file:
        for (source, target, text, edited, _), marks in marked:
            if text in references:
                spans = diff(Document.of(text), Document.of(edited))
                text, edited = references[text], json.dumps(spans, separators=(",", ":"))
            print(source, target, text, edited, marks, sep="\t", file=file)


def read_marks(data: Path) -> list[Marked]:
    public, found = public_sentences(data), []
    for path in sorted(MARKS.glob("*.tsv")):
        for source, target, text, edited, marks in fields_of(path):
            if text in public:
                text = public[text][2]
                edited = Document.of(text).apply(Edit(*span) for span in json.loads(edited)).text
            found.append(Marked(Pair(source, target, text, edited, path.stem), marks))
    return found
