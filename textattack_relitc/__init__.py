"""Counterfactuals and explanation attacks for text classifiers, as a TextAttack plugin.

The names in `__all__` are the public interface. Each is imported on first use, because
TextAttack takes seconds to import.
"""

import importlib
from typing import Any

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

_EXPORTS = {
    "api.attacks": "explain audit",
    "api.comparison": "compare Comparison",
    "api.fitting": "fit_editor",
    "api.replaying": "replay",
    "api.scoring": "score",
    "core.scoring.scores": "Scores",
    "api.shortcuts": "shortcuts",
    "report.notebook": "Records",
    "report.findings": "Findings read_findings",
    "core.results.findings": "Finding",
    "attack_recipes.relitc": "Relitc RelitcBetti2023",
    "attack_recipes.explanation": "ExplanationMisspelling ExplanationSynonym ExplanationInflection "
    "ExplanationDeletion ExplanationCombined",
    "attack_recipes.augmenters": "MisspellingAugmenter SynonymAugmenter "
    "InflectionAugmenter DeletionAugmenter CounterfactualAugmenter",
    "goal_functions.counterfactual": "CounterfactualGoal",
    "goal_functions.explanation_shift": "ExplanationShiftGoal",
    "search_methods.relitc_search": "RelitcSearch",
    "search_methods.greedy_explanation_shift": "GreedyExplanationShift",
    "transformations.conditional_infilling": "ConditionalInfilling",
    "transformations.misspelling": "WordSwapMisspelling",
    "transformations.synonym": "WordSwapSynonym",
    "transformations.inflection": "WordSwapInflection",
    "transformations.deletion": "LeastRelevantDeletion",
    "constraints.protected": "ProtectedWords EditableFields",
    "constraints.max_words_edited": "MaxWordsEdited",
    "constraints.sentence_similarity": "SentenceSimilarity",
    "metrics.counterfactual": "FlipRate EditDistance MaskFraction ContentPreservation "
    "Fluency HumanBleu JudgeAgreement",
    "host.attack": "RecordingAttack",
    "host.registration": "register",
    "core.attribution": "Explainer IntegratedGradients SmoothGrad Saliency "
    "InputTimesGradient Occlusion Shap Lime",
    "core.counterfactual.interfaces": "Proposer Reader EditRequest Candidate",
    "core.counterfactual.proposers.instruction": "InstructionProposer",
    "core.counterfactual.settings": "SearchSettings",
    "core.errors": "InputError RunError RequirementError",
    "core.results.records": "Record read_records",
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
