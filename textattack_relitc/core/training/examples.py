"""From raw texts to training examples: labelled by the classifier, and with words ranked."""

import json
import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from textattack_relitc.core.attribution import Explainer
from textattack_relitc.core.backends.seeds import seeded
from textattack_relitc.core.counterfactual.paper.masking import by_relevance
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.text.document import WORD, Document
from textattack_relitc.core.text.sentences import as_written
from textattack_relitc.core.training.settings import FitSettings

MIN_TEXTS = 20
_CHUNK = 128
_SEARCH_FOR_RARE = 2.5  # times the cap that is labelled in search of a rare class's texts

Labelled = tuple[Document, int]


@dataclass(frozen=True)
class Example:
    document: Document
    label: int
    ranked: list[int]  # its words, the most relevant first


@dataclass(frozen=True)
class Ranker:
    """Ranks the words of a chunk of labelled texts. Picklable, so that workers can run it."""

    classifier: Classifier
    explainer: Explainer
    seed: int

    def __call__(self, chunk: Sequence[Labelled]) -> list[list[int]]:
        documents, labels = zip(*chunk, strict=True)
        with seeded(self.seed, documents[0].fields):
            scores = self.explainer.attribute(self.classifier, documents, labels)
        read = map(self.classifier.words_read, documents)
        return [by_relevance(*row) for row in zip(scores, read, strict=True)]

    def to(self, device: Any) -> None:
        if self.classifier.network is not None:
            self.classifier.network.model.to(device)


# Applies a ranker to chunks, in order: the built-in `map`, or one that uses workers.
Mapper = Callable[[Ranker, Iterable[Sequence[Labelled]]], Iterable[list[list[int]]]]


def passages(document: Document, most: int) -> Iterator[Document]:
    """A long text as runs of sentences. Each is labelled alone: a review's parts often disagree."""
    if not most or len(document.fields) > 1 or len(document.words) <= most:
        yield document
        return
    passage = ""
    for sentence in re.split(r"(?<=[.!?\n])(?=\s|<)", document.text):
        if passage and len(WORD.findall(passage + sentence)) > most:
            yield Document.of(passage.strip())
            passage = ""
        passage += sentence
    yield Document.of(passage.strip())


def _remembered(path: Path, compute: Callable[[int], Iterable[Any]]) -> Iterator[Any]:
    """The values in `path`, one a line; then those of `compute(how many)`, stored as they come."""
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    yield from map(json.loads, lines)
    with path.open("ab") as file:
        file.truncate(sum(len(line) + 1 for line in lines))  # a kill can leave half a line
        for value in compute(len(lines)):
            file.write(json.dumps(value).encode() + b"\n")
            file.flush()
            yield value


def _chunks(items: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def label_texts(
    documents: Sequence[Document],
    classifier: Classifier,
    editor: Editor,
    settings: FitSettings,
    store: Path,
) -> list[Labelled]:
    """A seeded sample within the token cap, with an equal share for each class where it can."""
    texts = [
        p for document in documents for p in passages(document, settings.passage_words) if p.words
    ]
    if settings.detokenize:
        texts = [Document(tuple(map(as_written, text.fields))) for text in texts]
    if len(texts) < MIN_TEXTS:
        raise InputError(
            f"Too few texts to fit an editor: {len(texts)}, and {MIN_TEXTS} are needed."
        )
    random.Random(settings.seed).shuffle(texts)
    chunks = [sorted(chunk, key=lambda d: len(d.text)) for chunk in _chunks(texts, 4 * _CHUNK)]
    labels = _remembered(
        store,
        lambda done: (classifier.decide([d.model_input for d in chunk]) for chunk in chunks[done:]),
    )
    cap = settings.max_tokens or float("inf")
    quota = cap / len(classifier.labels) if settings.balance else cap
    chosen: list[Labelled] = []
    taken: Counter[int] = Counter()
    read = 0
    for chunk, decided in zip(
        tqdm(chunks, "Labelling", disable=None, leave=False), labels, strict=True
    ):
        rows = list(zip(chunk, decided, strict=True))
        for document, label in random.Random(settings.seed).sample(rows, len(rows)):
            tokens = min(len(editor.tokenize(document.text)[0]), editor.max_body)
            read += tokens
            if taken[label] < quota and (taken.total() < cap or not taken[label]):
                taken[label] += tokens
                chosen.append((document, label))
        if taken.total() >= cap or read >= _SEARCH_FOR_RARE * cap:
            break
    _check(chosen, len(texts), classifier, settings)
    return chosen


def _check(
    chosen: list[Labelled], available: int, classifier: Classifier, settings: FitSettings
) -> None:
    counts = Counter(classifier.labels[label] for _, label in chosen)
    if len(counts) == 1:
        raise InputError(
            f"The classifier predicts only one class, {next(iter(counts))}, on these texts. "
            "An editor has to learn from texts of two classes or more."
        )
    if len(chosen) < available:
        log.info(
            "Training is capped at %s tokens: using %s of %s texts. --max-tokens 0 lifts the cap.",
            *(f"{number:,}" for number in (settings.max_tokens, len(chosen), available)),
        )
    log.info(
        "Predicted classes: %s.", ", ".join(f"{name} {counts[name]}" for name in classifier.labels)
    )
    if missing := [name for name in classifier.labels if not counts[name]]:
        log.warning(
            "No text is predicted as %s: edits towards it will be poor.", " or ".join(missing)
        )


def rank_words(
    labelled: list[Labelled], ranker: Ranker, mapper: Mapper, store: Path
) -> list[Example]:
    labelled = sorted(labelled, key=lambda row: len(row[0].text))
    chunks = _chunks(labelled, _CHUNK)
    done = _remembered(store, lambda done: mapper(ranker, chunks[done:]) if chunks[done:] else ())
    ranked = [
        row
        for chunk in tqdm(done, "Attributing", len(chunks), disable=None, leave=False)
        for row in chunk
    ]
    return [Example(*row, words) for row, words in zip(labelled, ranked, strict=True) if words]
