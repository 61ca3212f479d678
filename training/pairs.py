"""The minimal pairs: ours in `pairs/`, and public ones whose licences allow training."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from textattack_relitc.core.text.document import edit_distance

PAIRS = Path(__file__).with_name("pairs")
UNCHANGED, JOINT = "=", " || "
POLARITY = {"1": "negative", "2": "negative", "4": "positive", "5": "positive"}  # by stars
_DETOXIFIED = [("toxic", "non-toxic"), ("offensive", "not offensive"), ("offensive", "acceptable")]


class Pair(NamedTuple):
    source: str
    target: str
    text: str
    edited: str
    file: str

    def reversed(self) -> "Pair":
        return Pair(self.target, self.source, self.edited, self.text, self.file)

    def edited_part(self) -> tuple[str, str, tuple[str, str] | None]:
        """The text and its edit. Of two texts the one that is edited, with the other as context."""
        if JOINT not in self.text:
            return self.text, self.edited, None
        (first, second), (new_first, new_second) = self.text.split(JOINT), self.edited.split(JOINT)
        if first == new_first:
            return second, new_second, (first, "")
        return first, new_first, ("", second)


def fields_of(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def own_pairs(folder: Path) -> list[Pair]:
    return [
        Pair(source, target, text, text if edited == UNCHANGED else edited, path.stem)
        for path in sorted(folder.glob("*.tsv"))
        for source, target, text, edited in fields_of(path)
    ]


def public_pairs(data: Path) -> Iterator[Pair]:
    """Those that are short and minimal. The share-alike Yelp sentences stay out."""
    for row in rows_of(data / "pairs/model_written.csv"):
        if row["origin"] == "imdb" and len(row["text"].split()) <= 32:
            yield Pair(row["source"], row["target"], row["text"], row["edited"], "imdb")
    for row in rows_of(data / "pairs/cebab.csv"):
        source, target = POLARITY.get(row["stars"]), POLARITY.get(row["edit_stars"])
        is_clear = {row["stars"], row["edit_stars"]} & {"1", "5"}
        if source and target and source != target and is_clear:
            yield from _if_minimal(Pair(source, target, row["text"], row["human_edit"], "cebab"))
    for number, row in enumerate(rows_of(data / "pairs/paradetox.csv")[:800]):
        source, target = _DETOXIFIED[number % len(_DETOXIFIED)]
        yield from _if_minimal(Pair(source, target, row["toxic"], row["neutral1"], "paradetox"))


def _if_minimal(pair: Pair) -> Iterator[Pair]:
    if len(pair.text.split()) <= 24 and 0 < edit_distance(pair.text, pair.edited) <= 0.3:
        yield pair
