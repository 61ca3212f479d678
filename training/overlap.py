"""Removes from the training files each line that is a near copy of a row that we report on.

python -m training.overlap DATA
"""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from rapidfuzz import fuzz, process

from textattack_relitc.core.text.sentences import as_written
from training.pairs import JOINT, fields_of, rows_of

NEAR = 88  # of 100, the likeness in characters from which two texts are near copies
_HERE = Path(__file__).parent
_COLUMNS = ("text", "human_edit", "premise", "hypothesis")


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[\w']+", as_written(text).lower()))


def reported_texts(data: Path) -> list[str]:
    """The test rows and people's edits of them, whole and by sentence."""
    files = [*data.glob("*/test.csv"), data / "sst2/validation.csv"]
    files.append(_HERE.parent / "examples/reviews.csv")
    texts = [row[c] for path in files for row in rows_of(path) for c in _COLUMNS if row.get(c)]
    parts = [part for text in texts for part in re.split(r"(?<=[.!?])\s|<br />", text)]
    return sorted(set(map(_plain, texts + parts)) - {""})


def is_near(texts: Sequence[str], reported: list[str]) -> bool:
    parts = [_plain(part) for text in texts for part in text.split(JOINT)]
    return any(process.extractOne(p, reported, scorer=fuzz.ratio, score_cutoff=NEAR) for p in parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets; see docs/benchmarks.md")
    parser.add_argument("files", type=Path, nargs="*", default=sorted(_HERE.rglob("*.tsv")))
    args = parser.parse_args()
    reported = reported_texts(args.data)
    for path in args.files:
        rows = fields_of(path)
        kept = dict.fromkeys("\t".join(row) for row in rows if not is_near(row[2:4], reported))
        path.write_text("".join(f"{line}\n" for line in kept), encoding="utf-8")
        print(f"{path.name}: {len(kept)} of {len(rows)} lines stay")


if __name__ == "__main__":
    main()
