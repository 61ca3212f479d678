"""The CSV files that TextAttack's `--log-to-csv` writes."""

import re
from collections.abc import Collection

ORIGINAL, PERTURBED, OUTCOME = COLUMNS = ("original_text", "perturbed_text", "result_type")

_MARKED = re.compile(r"\[\[(?!\[)(.*?)\]\]", re.DOTALL)
_HEADING = re.compile(r"^\[\[\[\[(.+?)\]\]\]\]: ", re.MULTILINE)


def is_log(names: Collection[str]) -> bool:
    return all(column in names for column in COLUMNS)


def unmarked(cell: str) -> str:
    """A text as it was, with no [[ ]] around changed words. Each text of a pair keeps its name."""
    return _MARKED.sub(r"\1", _HEADING.sub(r"\1: ", cell.replace("<SPLIT>", "\n")))


def as_fields(texts: Collection[str]) -> list[str | dict[str, str]]:
    """Unmarked texts of one log; as pairs if each has two lines under the same two names."""
    found = [re.fullmatch(r"([A-Z]\w*): (.*)\n([A-Z]\w*): (.*)", text) for text in texts]
    pairs = [{m[1].lower(): m[2], m[3].lower(): m[4]} for m in found if m]
    if len(pairs) == len(texts) and len({tuple(pair) for pair in pairs}) == 1:
        return list(pairs)
    return list(texts)
