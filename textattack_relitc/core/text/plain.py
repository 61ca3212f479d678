"""A text as the editor can read it, and the way from its answer back to the original characters."""

import html
import itertools
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import regex
from rapidfuzz.distance import Indel

from textattack_relitc.core.text.document import Document, Edit
from textattack_relitc.core.text.sentences import as_written
from textattack_relitc.core.text.words import is_markup

_CLITIC = r"(?i:n['’]t|['’](?:s|m|re|ve|ll|d))\b"
_SPLIT_CLITIC, _JOINED_CLITIC = regex.compile(f" {_CLITIC}"), regex.compile(rf"(?<=\w){_CLITIC}")
_SPACED_MARK, _JOINED_MARK = regex.compile(r" [,.!?](?!\S)"), regex.compile(r"(?<=\w)[,.!?](?!\S)")
_LINK, _CHARACTER = regex.compile(r"://|^www\."), regex.compile(r"(?=\S)\X")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


class _Token(NamedTuple):
    """A word or a mark."""

    start: int
    end: int
    key: str  # the same however it is spaced, cased or encoded


def _plain(written: str) -> str:
    entities = regex.sub(r"&#?\w+;", lambda match: html.unescape(match[0]), written)
    return unicodedata.normalize("NFKC", entities).translate(_PLAIN_QUOTES)


def _tokens(text: str) -> list[_Token]:
    ends, spans, at = dict(Document.of(text).words), [], 0
    while mark := _CHARACTER.search(text, at):
        at = ends.get(mark.start(), mark.end())
        if text[at - 1].isalnum() and (clitic := _SPLIT_CLITIC.match(text, at)):
            at = clitic.end()
        spans.append((mark.start(), at))
    return [_Token(a, b, _plain(text[a:b]).lower().replace(" ", "")) for a, b in spans]


class PlainText:
    """Markup, links and what is not `legible` to the editor are hidden from it, and stay put."""

    def __init__(self, text: str, legible: Callable[[str], bool]) -> None:
        self.text, self._tokens, hidden = text, [], []
        for token in _tokens(text):
            written = text[token.start : token.end]
            if legible(_plain(written)) and not (is_markup(written) or _LINK.search(written)):
                self._tokens.append(token)
            else:
                hidden.append(Edit(token.start, token.end, " "))
        self._hidden = hidden
        self.shown = as_written(_plain(Document.of(text).apply(hidden).text))
        spaced = len(_SPACED_MARK.findall(text) + _SPLIT_CLITIC.findall(text))
        joined = len(_JOINED_MARK.findall(text) + _JOINED_CLITIC.findall(text))
        self._is_tokenised = spaced >= max(1, joined)  # a corpus leaves "dr." in one piece

    def rewritten(self, answer: str) -> str:
        """The original with only those words and marks replaced that `answer` changes."""
        old, new = self._tokens, _tokens(answer)
        steps = Indel.opcodes([token.key for token in old], [token.key for token in new])
        edits = []
        for equal, group in itertools.groupby(steps, key=lambda step: step.tag == "equal"):
            run = list(group)
            was = range(run[0].src_start, run[-1].src_end)
            now = range(run[0].dest_start, run[-1].dest_end)
            if not equal and "".join(old[i].key for i in was) != "".join(new[i].key for i in now):
                edits.append(self._edit(was, answer, new, now))
        return Document.of(self.text).apply(edits).text.strip()

    def _edit(self, was: range, answer: str, new: list[_Token], now: range) -> Edit:
        """It takes in the gaps on both sides, since a mark and a word are spaced differently."""
        old = self._tokens
        start = old[was.start - 1].end if was.start else 0
        end = old[was.stop].start if was.stop < len(old) else len(self.text)
        left = new[now.start - 1].end if now.start else 0
        right = new[now.stop].start if now.stop < len(new) else len(answer)
        written = self._styled(answer[left:right], opens=not was.start, closes=was.stop == len(old))
        lead = self.text[start : old[was.start].start] if was else ""
        trail = self.text[old[was[-1]].end if was else start : end]
        inner = (h for h in self._hidden if start + len(lead) <= h.start < end - len(trail))
        kept = "".join(f" {self.text[each.start : each.end]}" for each in inner)
        words = written.strip()
        before, after = written.split(words, 1) if words else ("", written)
        before, after = (
            own if own not in ("", " ") else theirs
            for own, theirs in ((lead, before), (trail, after))
        )
        if not words + kept and (before.isspace() or after.isspace()):  # two gaps become one
            before, after = "", max(before, after, key=lambda gap: (gap.strip(), len(gap)))
        return Edit(start, end, before + words + kept + after)

    def _styled(self, written: str, opens: bool, closes: bool) -> str:
        if "’" in self.text and "'" not in self.text:
            written = written.replace("'", "’")
        if not self._is_tokenised:
            return written
        spaced = _JOINED_MARK.sub(r" \g<0>", _JOINED_CLITIC.sub(r" \g<0>", written.strip()))
        if not spaced:
            return "" if opens or closes else " "
        return " " * (not opens) + spaced + " " * (not closes)
