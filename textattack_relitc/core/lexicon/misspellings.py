"""Misspellings from the Birkbeck corpus, and slips on a QWERTY keyboard."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from rapidfuzz.distance import DamerauLevenshtein

from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import InputError, first_line
from textattack_relitc.core.lexicon.downloads import download

BIRKBECK_URL = "https://titan.dcs.bbk.ac.uk/~ROGER/missp.dat"
BIRKBECK_SHA256 = "ed7d8c91961a1201632351943571e77af2011cdf45d24304c4d7cad6cf77ea15"

_KEYS = {
    key: (row, column + row / 2)  # each row starts half a key further right
    for row, keys in enumerate(("qwertyuiop", "asdfghjkl", "zxcvbnm"))
    for column, key in enumerate(keys)
}
_NEIGHBOURS = {
    key: [
        other
        for other, (y, x) in _KEYS.items()
        if other != key and max(abs(y - row), abs(x - column)) <= 1
    ]
    for key, (row, column) in _KEYS.items()
}
_LONGEST_WORD = 64  # letters; a word has slips in proportion to its length, each as long as itself


def slips(word: str, keep_first: bool = True) -> list[str]:
    """The word with one letter swapped for a key next to it."""
    return [
        word[:i] + key + word[i + 1 :]
        for i in range(int(keep_first), len(word))
        for key in _NEIGHBOURS.get(word[i], ())
    ]


def recognisable(word: str, misspelling: str) -> bool:
    """One letter off for three or four letters, up to two for more. Shorter words have no slack."""
    slack = 0 if len(word) < 3 else 1 if len(word) < 5 else 2
    return (
        misspelling.replace("'", "").isalpha()
        and DamerauLevenshtein.distance(word, misspelling) <= slack
    )


@dataclass(frozen=True)
class Misspellings:
    name: str
    known: dict[str, list[str]]

    def of(self, word: str, recognisable_only: bool) -> list[str]:
        word = word.lower().replace("’", "'")
        if not word.replace("'", "").isalpha() or len(word) > _LONGEST_WORD:
            return []  # a number, a link or a tag is never cut into
        for found in (self.known.get(word, []), slips(word, recognisable_only)):
            if usable := [
                m for m in found if m != word and (not recognisable_only or recognisable(word, m))
            ]:
                return usable
        return []


def read_corpus(path: Path) -> Misspellings:
    """Birkbeck's format: a line `$word`, then one misspelling a line, with `_` for a space."""
    advice = (
        'Give a file in the format of Birkbeck\'s missp.dat, or "qwerty" for keyboard slips only.'
    )
    try:
        content = path.read_bytes()
        lines = content.decode("utf-8-sig").lower().splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(
            f"Cannot read the misspellings {path}: {first_line(error)}. {advice}"
        ) from error
    known: dict[str, list[str]] = {}
    current = None
    for number, line in enumerate(map(str.strip, lines), start=1):
        if line.startswith("$") and line[1:]:
            current = known.setdefault(line[1:].replace("_", " "), [])
        elif line and (current is None or line == "$"):
            raise InputError(
                f"Line {number} of {path} should be a $word that misspellings follow. {advice}"
            )
        elif line and current is not None and line not in current:
            current.append(line.replace("_", " "))
    if not any(known.values()):
        raise InputError(f"{path} holds no misspellings. {advice}")
    checksum = hashlib.sha256(content).hexdigest()
    return Misspellings(
        "birkbeck" if checksum == BIRKBECK_SHA256 else f"{path.name}@{checksum[:12]}", known
    )


def load_misspellings(choice: str | Path | None) -> Misspellings:
    """From a file; by default Birkbeck's, downloaded once. With "qwerty", or failing that, none."""
    if choice is None:
        try:
            choice = download(BIRKBECK_URL, BIRKBECK_SHA256)
        except OSError as error:
            warn_once(
                f"The Birkbeck misspellings cannot be had ({first_line(error):.100}), so only "
                f"keyboard slips are used. Download {BIRKBECK_URL} and give it as "
                "--misspellings FILE."
            )
    return (
        Misspellings("qwerty", {}) if choice in (None, "qwerty") else read_corpus(Path(str(choice)))
    )
