"""Counterfactuals, explanation attacks and shortcut finding for text classifiers.

The names in `__init__.pyi` are the public interface. Each is imported on first use, because
TextAttack takes seconds to import.
"""

import lazy_loader

from textattack_relitc.core.environment import VERSION

__version__ = VERSION

_RECIPES = {
    "relitc": "Relitc",
    "relitc-paper": "RelitcBetti2023",
    "explanation-misspelling": "ExplanationMisspelling",
    "explanation-synonym": "ExplanationSynonym",
    "explanation-inflection": "ExplanationInflection",
    "explanation-deletion": "ExplanationDeletion",
    "explanation-combined": "ExplanationCombined",
}

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
