"""Example sentences of each class: which may be borrowed from, and what they attest."""

import itertools
import math
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import regex
from rapidfuzz import fuzz, process

from textattack_relitc.core.environment import digest, log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.class_meanings import nearness
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.language import FUNCTION_WORDS
from textattack_relitc.core.text.rewriting import lowered_words
from textattack_relitc.core.text.sentences import as_written, sentences

MAX_EXAMPLES = 5_000  # sentences; each is one text sent to the classifier
# Digits, number words, and the marks of links, e-mail and street addresses, handles and markup.
_PRIVATE = regex.compile(
    r"[\p{N}@#<>_\\]|://|\w[./]\w|\b(?:zero|two|three|four|five|six|seven|eight|nine|ten|eleven"
    r"|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million)\b"
    r"|\b(?:street|road|avenue|lane|boulevard|st|rd|ave|blvd|dot com)\b",
    regex.IGNORECASE,
)
_NAME = regex.compile(r"(?<=\S\s+)\p{Lu}\p{Ll}")

_TOPICS_BELOW, _LEAST_KEPT = 0.6, 0.3

Trigram = tuple[str, str, str]


def lendable(texts: Iterable[str]) -> list[str]:
    """The sentences of `texts` that hold no number, address, link or capitalised name."""
    found = []
    for text in texts:
        document = Document.of(as_written(text))
        starts = [document.words[words.start][0] for words in sentences(document) if words]
        found += [document.text[a:b].strip() for a, b in itertools.pairwise([*starts, None])]
    return [s for s in dict.fromkeys(found) if not _PRIVATE.search(s) and not _NAME.search(s)]


def _trigrams(words: Sequence[str]) -> set[Trigram]:
    framed = ["", "", *words, ""]
    return set(zip(framed, framed[1:], framed[2:], strict=False))


class Examples:
    """By label. With none, it is false and attests nothing."""

    def __init__(self, texts: Mapping[str, Sequence[str]]) -> None:
        self.documents = {
            label: list(map(Document.of, found))
            for label, own in texts.items()
            if (found := lendable(own))
        }
        self.words = {label: list(map(lowered_words, own)) for label, own in self.documents.items()}
        self.name = digest(list(self.words.values()))
        self._counts = {label: Counter(itertools.chain(*own)) for label, own in self.words.items()}
        self._totals = {label: counts.total() for label, counts in self._counts.items()}
        self._trigrams = {
            label: set().union(*map(_trigrams, own)) for label, own in self.words.items()
        }

    def __bool__(self) -> bool:
        return bool(self.documents)

    @classmethod
    def labelled(cls, texts: Iterable[str], classifier: Classifier) -> "Examples":
        """Each sentence of `texts` under the classifier's label, or a paid one's nearest name."""
        is_many = isinstance(texts, Iterable) and not isinstance(texts, str)
        given = list(texts) if is_many else []
        if not is_many or not all(isinstance(text, str) for text in given):
            raise InputError("examples must be a list of strings. `explain` also takes a file.")
        found = lendable(given)
        if given and not found:
            raise InputError("No example is free of numbers, addresses, links and names.")
        if len(found) > MAX_EXAMPLES:
            log.info("Borrowing from %d of the %d example sentences.", MAX_EXAMPLES, len(found))
            found = random.Random(0).sample(found, MAX_EXAMPLES)
        found.sort(key=len)
        by_label: dict[str, list[str]] = {}
        if classifier.meter and found:  # each would be a request
            classes = nearness(found, classifier.real_labels).argmax(1).tolist()
        else:
            classes = classifier.decide(found)
        for sentence, label in zip(found, classes, strict=True):
            by_label.setdefault(classifier.labels[label], []).append(sentence)
        return cls(by_label)

    def unattested(self, original: Sequence[str], edited: Sequence[str], label: str) -> int:
        """The runs of three words that an edit makes, and that no example of the class has."""
        return len(_trigrams(edited) - _trigrams(original) - self._trigrams.get(label, set()))

    def nearest(self, text: str, label: str, count: int) -> list[str]:
        """The examples of a class that resemble the text most."""
        texts = [document.text for document in self.documents.get(label, ())]
        return [each for each, *_ in process.extract(text, texts, scorer=fuzz.ratio, limit=count)]

    def log_odds(self, words: Iterable[str], label: str, against: str) -> float:
        """By naive Bayes."""
        return sum(math.log(self._rate(word, label) / self._rate(word, against)) for word in words)

    def subject_kept(self, source: str, target: str) -> float:
        """How much of a text's subject can stay: 1, or less if the two classes are topics.

        That is how often the target's examples have a word of the source's, beside how often
        another of the source's own has it. Reviews of either sentiment speak of the same things.
        """
        counts = self._counts.get(source, Counter())
        words = {word: count for word, count in counts.items() if word not in FUNCTION_WORDS}
        if target not in self._counts or not (own := sum(n for n in words.values() if n > 1)):
            return 1.0
        shared = sum(count for word, count in words.items() if word in self._counts[target]) / own
        return max(shared, _LEAST_KEPT) if shared < _TOPICS_BELOW else 1.0

    def _rate(self, word: str, label: str) -> float:
        smoothing = len(self._totals) / sum(self._totals.values())
        own = self._counts[label][word] / self._totals[label] if label in self._totals else 0.0
        return own + smoothing
