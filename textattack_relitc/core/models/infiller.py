"""The masked language model of an attack, of which the default is loaded only if a row needs it."""

from pathlib import Path

import torch

from textattack_relitc.core.choices import EDITOR_BASE
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.models.editor_store import load_editor, newest_editor
from textattack_relitc.core.models.on_demand import OnDemand


class Infiller(OnDemand[Editor]):
    """One that the user named or fitted is loaded at once, so that its faults show at once."""

    def __init__(self, choice: str | Path | None, classifier: Classifier, base: str) -> None:
        super().__init__()
        self.classifier, self.name = classifier, f"{base}(untuned)"
        self.examples: dict[str, list[str]] = {}
        self.chosen: Editor | None = None
        choice = newest_editor(classifier) if choice is None else choice
        if (choice, base) != ("untuned", EDITOR_BASE):
            self.chosen = editor = load_editor(choice, classifier, base)
            self.name = f"{editor.name}({'fitted' if editor.fitted else 'untuned'})"
            self.examples = editor.examples

    def load(self, device: torch.device) -> Editor:
        return self.chosen or load_editor("untuned", self.classifier, EDITOR_BASE).to(device)
