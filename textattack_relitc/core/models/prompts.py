"""What the editor and the critic are shown. It is the same in their training and in a search."""

from typing import NamedTuple

from textattack_relitc.core.text.label_names import in_words
from textattack_relitc.core.text.sentences import as_written

Labels = tuple[str, str]  # the old label and the new
Context = tuple[str, str]  # of a pair of texts, what stands before and after the edited part

_CONTEXT_WORDS = 48  # on each side


def _near(context: Context | None) -> Context:
    before, after = (as_written(side).split() for side in context or ("", ""))
    return " ".join(before[-_CONTEXT_WORDS:]), " ".join(after[:_CONTEXT_WORDS])


class EditPrompt(NamedTuple):
    """With no `labels`, it asks for the same message in other words."""

    text: str
    labels: Labels | None
    relevant: tuple[str, ...] = ()  # words that should change
    examples: tuple[str, ...] = ()  # of the new label
    context: Context | None = None

    def __str__(self) -> str:
        task = "Edit {} to {}".format(*map(in_words, self.labels)) if self.labels else "Reword"
        before, after = _near(self.context)
        notes = {
            "like": " | ".join(map(as_written, self.examples)),
            "after": before,
            "before": after,
            "change": ", ".join(self.relevant),
        }
        said = "".join(f" ({name}: {note})" for name, note in notes.items() if note)
        return f"{task}{said}: {as_written(self.text)}"


class CriticPrompt(NamedTuple):
    """With no `labels`, the critic can only tell whether the edit changes the class at all."""

    text: str
    edited: str
    labels: Labels | None = None
    context: Context | None = None

    def segments(self) -> tuple[str, str]:
        """As the premise and the hypothesis of the NLI model that the critic started from."""
        before, after = _near(self.context)
        premise = " || ".join(filter(None, (before, as_written(self.edited), after)))
        claim = "This is {1}, not {0}. ".format(*map(in_words, self.labels)) if self.labels else ""
        return premise, f"{claim}Was: {as_written(self.text)}"
