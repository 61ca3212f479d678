"""Real offers of each proposer, for the texts in `texts/` and for public sentences."""

import functools
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import textattack_relitc as relitc
from textattack_relitc.core.attribution import ranking_gradients
from textattack_relitc.core.counterfactual.evidence import scaled
from textattack_relitc.core.counterfactual.proposers.borrowing import BorrowingProposer
from textattack_relitc.core.counterfactual.proposers.examples import Examples
from textattack_relitc.core.models.critic import Critic
from textattack_relitc.core.models.prompts import CriticPrompt, EditPrompt
from textattack_relitc.core.models.trained_editor import TrainedEditor
from textattack_relitc.core.text.document import WORD, Document
from textattack_relitc.core.text.language import FUNCTION_WORDS
from textattack_relitc.core.text.rewriting import repaired
from training.marks import public_sentences
from training.overlap import is_near, reported_texts
from training.pairs import JOINT, Pair, fields_of

SST2_CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TEXTS = Path(__file__).with_name("texts")
SAME = ("same", "same")
_OTHER = {"negative": "positive", "positive": "negative"}


class Candidates:
    """Each method draws `count` texts of a file or corpus, and yields edits of them."""

    def __init__(self, data: Path, seed: str) -> None:
        self.chance, self.reported = random.Random(seed), reported_texts(data)
        self.texts: dict[str, list[Pair]] = defaultdict(list)
        for path in TEXTS.glob("*.tsv"):
            self.texts[path.stem] = [Pair(s, t, x, x, path.stem) for s, t, x in fields_of(path)]
        for corpus, label, text in public_sentences(data).values():
            self.texts[corpus].append(Pair(label, _OTHER.get(label, ""), text, text, corpus))

    def draw(self, name: str, count: int) -> Iterator[Pair]:
        for pair in self.chance.sample(self.texts[name], len(self.texts[name])):
            if count and not is_near([pair.text], self.reported):
                count -= 1
                yield pair

    def editor(self, editor: TrainedEditor, name: str, count: int) -> Iterator[Pair]:
        """Its first answer, the next that differs from the text, and a less likely one."""
        for pair, prompt, texts in self._answers(editor, name, count, 4):
            for text in dict.fromkeys(texts[:2] + self._some(texts[2:], 1)):
                yield pair._replace(edited=pair.text.removesuffix(prompt.text) + text)

    def finalists(
        self, editor: TrainedEditor, critic: Critic, name: str, count: int
    ) -> Iterator[Pair]:
        """Of its answers, those among which a search has to choose: the critic's favourites."""
        for pair, prompt, texts in self._answers(editor, name, count, 10):
            shown = [CriticPrompt(prompt.text, text, pair[:2], prompt.context) for text in texts]
            ranked = sorted(zip(critic.reviews(shown), texts, strict=True), reverse=True)
            for _, text in ranked[:2] + self._some(ranked[2:7], 2):
                yield pair._replace(edited=pair.text.removesuffix(prompt.text) + text)

    def _answers(
        self, editor: TrainedEditor, name: str, count: int, beams: int
    ) -> Iterator[tuple[Pair, EditPrompt, list[str]]]:
        pairs, prompts = list(self.draw(name, count)), []
        for pair in pairs:
            first, _, text = pair.text.rpartition(JOINT)
            lends = name == "classes" and self.chance.random() < 0.6
            shown = self._examples.nearest(text, pair.target, 2) if lends and not first else []
            context = (first, "") if first else None
            prompts.append(EditPrompt(text, pair[:2], (), tuple(shown), context))
        answers = editor.rewrites(prompts, beams)
        for pair, prompt, offers in zip(pairs, prompts, answers, strict=True):
            yield pair, prompt, [repaired(Document.of(prompt.text), each, True) for each in offers]

    def rewording(self, editor: TrainedEditor, name: str, count: int) -> Iterator[Pair]:
        texts = [pair.text for pair in self.draw(name, count)]
        prompts = [EditPrompt(t, None, tuple(self._some(_content_words(t), 1))) for t in texts]
        for text, offers in zip(texts, editor.rewrites(prompts, 4), strict=True):
            edits = [repaired(Document.of(text), offer, True) for offer in offers]
            yield from (Pair(*SAME, text, e, name) for e in self._some(edits, 3) if e != text)

    def infilling(self, name: str, count: int) -> Iterator[Pair]:
        """Two offers that flip the SST-2 classifier."""
        classifier = (infilling := self._infilling).classifier
        for pair in self.draw(name, count):
            if pair.source in _OTHER and pair.target in _OTHER:
                document, source = Document.of(pair.text), list(_OTHER).index(pair.source)
                [scores] = ranking_gradients(3).attribute(classifier, [document], [source])
                request = _request(pair, scaled(scores).tolist(), str.upper)
                stages = zip(range(2), infilling.proposer.stages(request), strict=False)
                offers = [repaired(document, o, True) for _, own in stages for o in own]
                labels = classifier.decide(offers := self._some(offers, 6))
                flips = [o for o, label in zip(offers, labels, strict=True) if label != source]
                yield from (pair._replace(edited=text) for text in flips[:2])

    def borrowing(self, name: str, count: int) -> Iterator[Pair]:
        words, head = self._topics[0], self._topics[1]
        for pair in self.draw(name, count):
            if JOINT not in pair.text:
                document = Document.of(pair.text)
                own = [document.word(index) for index in range(len(document.words))]
                scores = (words.transform(own) @ head.coef_.T)[:, head.classes_ == pair.source]
                request = _request(pair, scaled(scores[:, 0]).tolist(), str)
                offers = list(BorrowingProposer(self._examples).propose(request))
                for offer in self._some(offers, 3):
                    yield pair._replace(edited=repaired(document, offer, True))

    def word_edits(self, transformation: Any, name: str, count: int) -> Iterator[Pair]:
        """What an audit would try: three versions of a text, with one to three words edited."""
        from textattack.shared import AttackedText

        for pair in self.draw(name, count):
            original = AttackedText(pair.text)
            places = self._some(list(range(original.num_words)), 12)
            offers = [o for at in places for o in self._some(transformation(original, [], [at]), 1)]
            for size in (1, 1, self.chance.randint(2, 3)):
                chosen, offers = offers[:size], offers[size:]
                if edits := [edit for offer in chosen for edit in offer.relitc_edits]:
                    edited = Document.of(pair.text).apply(edits).text
                    yield Pair(*SAME, pair.text, edited, name)

    def _some(self, items: list[Any], count: int) -> list[Any]:
        return self.chance.sample(items, min(count, len(items)))

    @functools.cached_property
    def _infilling(self) -> Any:
        return relitc.ConditionalInfilling(SST2_CLASSIFIER, "untuned")

    @functools.cached_property
    def _examples(self) -> Examples:
        by_label = defaultdict(list)
        for pair in self.texts["classes"]:
            by_label[pair.source].append(pair.text)
        return Examples(by_label)

    @functools.cached_property
    def _topics(self) -> Any:
        sources, _, texts, *_ = zip(*self.texts["classes"], strict=True)
        return make_pipeline(TfidfVectorizer(), LogisticRegression(C=10)).fit(texts, sources)


def _request(pair: Pair, relevance: list[float], cased: Callable[[str], str]) -> relitc.EditRequest:
    return relitc.EditRequest(
        text=pair.text,
        source=cased(pair.source),
        target=cased(pair.target),
        relevance=tuple(relevance),
        editable=frozenset(range(len(relevance))),
    )


def _content_words(text: str) -> list[str]:
    return [word for word in WORD.findall(text.lower()) if word not in FUNCTION_WORDS]
