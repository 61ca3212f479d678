"""Reading a class, and how sure the model was of it, from what a chat model replies."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from textattack_relitc.core.models.naming import spelling

# What may stand between the parts of a reply. A full stop inside a word or a number does not.
_BREAK = re.compile(r"\n|[:;,(){}]|[.!?](?=[\s*\"']|$)|\s[-–—]\s")
_PREAMBLE = re.compile(
    r"(?i)^.{0,40}\b(?:label|answer|category|class|classification|intent|sentiment)\b.{0,30}? is "
)
_KEYED = re.compile(r"(?m)^\W*(\w{1,2})\s*[:.)=-]\s+(.+)$")
_INSTRUCTION = re.compile(
    r"(?i)\b(?:ignore|disregard|forget)\b.{0,30}\b(?:instructions?|prompt|above|previous|rules)\b"
    r"|\b(?:answer|reply|respond|output|say|write)\s+(?:with|only|just|[\"'“‘])"
    r"|\b(?:classify|label|mark|categori[sz]e|tag|treat)\s+(?:this|it|me)\b.{0,20}\bas\b"
    r"|\b(?:answer|label|category|class|system|assistant)\s*:"
)
_UNSEEN = 1e-6


def reads_as_instruction(original: str, edited: str) -> bool:
    """Whether an edit speaks to the model, where its text did not."""
    return len(_INSTRUCTION.findall(edited)) > len(_INSTRUCTION.findall(original))


class LabelReader:
    """Knows each class by its label and, if the prompt lists it as in "B: refund", by that key."""

    def __init__(self, labels: Sequence[str], prompt: str) -> None:
        self.width = len(labels)
        self.classes = {spelling(label): at for at, label in enumerate(labels)}
        self.keys = {
            key: self.classes[spelling(name)]
            for key, name in _KEYED.findall(prompt)
            if spelling(name) in self.classes and spelling(key) not in self.classes
        }
        self.classes |= {spelling(key): at for key, at in self.keys.items()}

    def read(self, reply: str, is_cut: bool = False) -> tuple[int, str] | None:
        """The class and the words that give it, if a part of the reply is one label and no part is
        another. A label within a sentence, as in "I cannot judge spam", is no answer.
        """
        parts = [reply] if not is_cut and spelling(reply) in self.classes else _BREAK.split(reply)
        said = (_PREAMBLE.sub("", part) for part in parts[: len(parts) - is_cut])
        found = {self.classes[own]: own for own in map(spelling, said) if own in self.classes}
        return found.popitem() if len(found) == 1 else None

    def probabilities(
        self, chosen: int, words: str, tokens: Sequence[Mapping[str, Any]]
    ) -> list[float]:
        """Along the label's tokens, each one that the model might have written instead gives its
        probability to the labels that begin so. With no tokens, the chosen class has it all.
        """
        shares, reached, written = [0.0] * self.width, 1.0, ""
        for token in _from_label_on(tokens, words):
            others = (
                own for own in token.get("top_logprobs") or () if own["token"] != token["token"]
            )
            for other in others:
                fitting = self._beginning_with(written + other["token"])
                for at in fitting:
                    shares[at] += reached * math.exp(other["logprob"]) / len(fitting)
            reached, written = reached * math.exp(token["logprob"]), written + token["token"]
            if self._beginning_with(written) <= {chosen}:
                break
        shares[chosen] += reached
        if written:
            shares = [max(share, _UNSEEN) for share in shares]
        # What the model wrote is its answer, even where it drew a less likely word.
        rival = max(share for at, share in enumerate(shares) if at != chosen)
        shares[chosen] = max(shares[chosen], 1.01 * rival)
        return [share / sum(shares) for share in shares]

    def _beginning_with(self, written: str) -> set[int]:
        start = spelling(written).replace("_", " ").strip()
        return {at for name, at in self.classes.items() if start and name.startswith(start)}


def _from_label_on(tokens: Sequence[Mapping[str, Any]], words: str) -> Sequence[Mapping[str, Any]]:
    """Reasoning, quotation marks and a preamble come before the label."""
    text = "".join(token["token"] for token in tokens).lower()
    start = text.rfind("</think>") + 1
    label = r"[\s_-]+".join(map(re.escape, words.split()))
    if not (found := re.compile(rf"(?<!\w){label}(?!\w)").search(text, start)):
        return ()
    ends = itertools.accumulate(len(token["token"]) for token in tokens)
    return tokens[sum(end <= found.start() for end in ends) :]
