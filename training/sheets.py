"""Writes sheets of real candidates to be marked, and collects their marks into `marks/`.

    python -m training.sheets write DATA FOLDER KIND [--editor ADAPTER]
    python -m training.sheets collect DATA FOLDER

`write` makes FOLDER/KIND.sheet. Whoever marks it by MARKING.md writes FOLDER/KIND.marks.
"""

import argparse
import itertools
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import textattack_relitc as relitc
from textattack_relitc.core.models.critic import Critic
from textattack_relitc.core.models.shipped import ADAPTERS
from textattack_relitc.core.models.trained_editor import TrainedEditor
from training.candidates import Candidates
from training.marks import CORRECTED, MARKS, Marked, write_marks
from training.pairs import Pair

# For each kind of sheet, the texts that it takes from each file or corpus.
KINDS = {
    "editor": {"local": 600, "goods_and_news": 300, "classes": 300, "imdb": 450, "cebab": 150},
    "finalists": {"local": 400, "cebab": 200, "goods_and_news": 150, "classes": 130, "imdb": 200},
    "rewording": {"goemotions": 220, "imdb": 40, "local": 20},
    "infilling": {"local": 200, "goods_and_news": 80, "imdb": 60, "cebab": 120},
    "borrowing": {"classes": 260},
    "synonyms": {"imdb": 300, "goemotions": 60},
    "word_edits": {"imdb": 120, "goemotions": 50},
}


def candidates(args: argparse.Namespace) -> Iterator[Pair]:
    source, kind = Candidates(args.data, args.kind), args.kind
    shared: list[Any]
    if kind in ("editor", "rewording"):
        shared = [TrainedEditor(args.editor)]
    elif kind == "finalists":
        shared = [TrainedEditor(args.editor), Critic()]
    elif kind == "synonyms":
        shared = [relitc.WordSwapSynonym("masked-lm")]
    elif kind == "word_edits":
        from textattack.transformations import CompositeTransformation

        misspelling = relitc.WordSwapMisspelling(args.data / "birkbeck/missp.dat")
        kinds = [misspelling, relitc.WordSwapInflection(), relitc.LeastRelevantDeletion()]
        shared = [CompositeTransformation(kinds)]
    else:
        shared = []
    offers = getattr(source, "word_edits" if kind == "synonyms" else kind)
    for name, count in KINDS[kind].items():
        yield from offers(*shared, name, count)


def write(args: argparse.Namespace) -> None:
    numbers, chance = itertools.count(1), random.Random(0)
    with (args.folder / f"{args.kind}.sheet").open("w", encoding="utf-8") as sheet:
        for (source, target, text), pairs in itertools.groupby(candidates(args), lambda p: p[:3]):
            edits = {pair.edited for pair in pairs}
            if source != target and chance.random() < 0.25:
                edits.add(text)  # so that the critic learns which sentences speak for a label
            print(f"# {source} > {target} | {text}", file=sheet)
            for edited in chance.sample(sorted(edits), len(edits)):
                print(next(numbers), edited, file=sheet, flush=True)


def collect(args: argparse.Namespace) -> None:
    for path in args.folder.glob("*.marks"):
        lines = path.read_text(encoding="utf-8").splitlines()
        marks = dict(line.split() for line in lines if re.fullmatch(r"\d+ [ynou]{2,3}", line))
        fixes = dict(line[1:].split(" ", 1) for line in lines if line.startswith("+"))
        marked = []
        for line in path.with_suffix(".sheet").read_text(encoding="utf-8").splitlines():
            if block := re.fullmatch(r"# (.+?) > (.+?) \| (.*)", line):
                original = Pair(block[1], block[2], block[3], block[3], path.stem)
                continue
            number, edited = line.split(" ", 1)
            marked.append(Marked(original._replace(edited=edited), marks[number]))
            if number in fixes:
                marked.append(Marked(original._replace(edited=fixes[number]), CORRECTED))
        write_marks(MARKS / f"{path.stem}.tsv", marked, args.data)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verb", choices=("write", "collect"))
    parser.add_argument("data", type=Path, help="the folder of data sets; see docs/benchmarks.md")
    parser.add_argument("folder", type=Path)
    parser.add_argument("kind", nargs="?", choices=KINDS)
    parser.add_argument("--editor", type=Path, default=ADAPTERS / "editor")
    arguments = parser.parse_args()
    {"write": write, "collect": collect}[arguments.verb](arguments)
