"""The masked language model of an attack, of which the default is loaded only if a row needs it."""

from pathlib import Path

import torch

from textattack_relitc.core.choices import EDITOR_BASE
from textattack_relitc.core.environment import log
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.editor import Editor, control_code
from textattack_relitc.core.models.editor_store import load_editor, newest_editor
from textattack_relitc.core.models.on_demand import OnDemand
from textattack_relitc.core.models.pretrained import load_pretrained


class Infiller(OnDemand[Editor]):
    """One that the user named or fitted is loaded at once, so that its faults show at once."""

    def __init__(self, choice: str | Path | None, classifier: Classifier, base: str) -> None:
        super().__init__()
        self.name, self.codes = f"{base}(untuned)", list(map(control_code, classifier.labels))
        self.examples: dict[str, list[str]] = {}
        self.chosen: Editor | None = None
        choice = newest_editor(classifier) if choice is None else choice
        if (choice, base) != ("untuned", EDITOR_BASE):
            self.chosen = editor = load_editor(choice, classifier, base)
            self.name = f"{editor.name}({'fitted' if editor.fitted else 'untuned'})"
            self.examples = editor.examples
        else:
            self.shared_as = base, tuple(self.codes)

    def load(self, device: torch.device) -> Editor:
        if self.chosen:
            return self.chosen
        model, tokenizer = load_pretrained(EDITOR_BASE, "masked language model")
        log.info("Editor: %s, untuned.", EDITOR_BASE)
        revision = model.config._commit_hash
        return Editor(model, tokenizer, self.codes, self.name, revision=revision).to(device)
