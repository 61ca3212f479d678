"""The processor time of a first answer, as a share of that of `import textattack`.

Each command runs once to fill the caches, and then three times in turn with the others.
"""

import resource
import statistics
import subprocess
import sys

from common import SST2_CLASSIFIER, column, parser_for, print_table

MODEL = (
    "def model(texts):\n    return [[0, 3 * ('good' in t or 'great' in t) - 1] for t in texts]\n"
)


def seconds(*arguments: object) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    args, ours = parser_for(__doc__).parse_args(), ("-m", "textattack_relitc")
    args.work.mkdir(parents=True, exist_ok=True)
    model, texts, found = (args.work / name for name in ("model.py", "texts.txt", "found.json"))
    model.write_text(MODEL)
    texts.write_text("\n".join(column(args.data / "yelp_sentence" / "test.csv")[::10]))
    function = ("--model-from-file", model)
    seconds(*ours, "shortcuts", texts, *function, "--max-terms=0", "--output", found, "--overwrite")
    runs = {
        "`import textattack`": ("-c", "import textattack"),
        "`explain --text`": (*ours, "explain", "--text=A cold pizza.", "--model", SST2_CLASSIFIER),
        "`replay`": (*ours, "replay", found, *function),
    }
    _, *rounds = [[seconds(*run) for run in runs.values()] for _ in range(4)]
    medians = list(map(statistics.median, zip(*rounds, strict=True)))
    rows = [[name, own, own / medians[0]] for name, own in zip(runs, medians, strict=True)]
    print_table(["Command", "Seconds", "Share"], rows)


if __name__ == "__main__":
    main()
