"""WordNet's senses of a word, from NLTK's copy, a folder of its database files, or a download.

NLTK's own reader is not used: it takes seconds to start, and reads only NLTK's folders.
"""

import contextlib
import zipfile
from pathlib import Path
from typing import NamedTuple

from textattack_relitc.core.errors import InputError, first_line
from textattack_relitc.core.lexicon.downloads import download

WORDNET_URL = (
    "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/wordnet.zip"
)
WORDNET_SHA256 = "cbda5ea6eef7f36a97a43d4a75f85e07fccbb4f23657d27b4ccbc93e2646ab59"

_PARTS = ("NOUN", "VERB", "ADJ", "ADV")


class Sense(NamedTuple):
    words: list[str]
    similar: list[str]  # of an adjective, the words of the senses that WordNet calls similar
    opposed: list[str]


class WordNet:
    """`path` is NLTK's wordnet.zip, or a folder with `index.noun`, `data.noun` and so on."""

    def __init__(self, path: str | Path) -> None:
        try:
            with contextlib.ExitStack() as stack:
                folder: Path | zipfile.Path = Path(path)
                if not Path(path).is_dir():
                    folder = zipfile.Path(stack.enter_context(zipfile.ZipFile(path)), "wordnet/")
                self._index, self._data = (
                    {part: (folder / f"{kind}.{part.lower()}").read_bytes() for part in _PARTS}
                    for kind in ("index", "data")
                )
        except (OSError, KeyError, zipfile.BadZipFile) as error:
            raise InputError(
                f"Cannot read WordNet from {path}: {first_line(error)}. Give NLTK's wordnet.zip, "
                "or the folder that holds index.noun and data.noun."
            ) from error

    def senses(self, lemma: str, part: str) -> list[Sense]:
        """The most frequent first."""
        start = self._index[part].find(f"\n{lemma} ".encode()) if lemma.isalpha() else -1
        if start < 0:
            return []
        fields = _fields(self._index[part], start + 1)
        return [self._sense(part, int(offset)) for offset in fields[-int(fields[2]) :]]

    def _sense(self, part: str, offset: int) -> Sense:
        words, pointers = self._synset(part, offset)

        def reached(wanted: str) -> list[str]:
            return [w for kind, to in pointers if kind == wanted for w in self._synset(part, to)[0]]

        return Sense(words, reached("&"), reached("!"))

    def _synset(self, part: str, offset: int) -> tuple[list[str], list[tuple[str, int]]]:
        fields = _fields(self._data[part], offset)
        end = 4 + 2 * int(fields[3], 16)
        pointers = fields[end + 1 : end + 1 + 4 * int(fields[end])]
        return (
            [word.partition("(")[0].lower() for word in fields[4:end:2]],
            list(zip(pointers[::4], map(int, pointers[1::4]), strict=True)),
        )


def _fields(content: bytes, start: int) -> list[str]:
    return content[start : content.index(b"\n", start)].decode("utf-8", "replace").split()


def load_wordnet(path: str | Path | None = None) -> WordNet:
    """From `path`, or else NLTK's copy, or else one that is downloaded once.

    Raises OSError if there is no `path` and neither of the others can be had.
    """
    if path is not None:
        return WordNet(path)
    import nltk

    copies = (
        Path(folder, "corpora", name)
        for folder in nltk.data.path
        for name in ("wordnet", "wordnet.zip")
    )
    return WordNet(next(filter(Path.exists, copies), None) or download(WORDNET_URL, WORDNET_SHA256))
