# The public interface. Type checkers read this file, and so does `lazy_loader` at run time.

from .api.attacks import audit, explain
from .api.attributing import attribute
from .api.checking import check
from .api.comparison import compare
from .api.fitting import fit_editor
from .api.mending import Mend, mend
from .api.replaying import replay
from .api.scoring import score
from .api.shortcuts import shortcuts
from .api.what_if import what_if
from .attack_recipes.augmenters import (
    CounterfactualAugmenter,
    DeletionAugmenter,
    InflectionAugmenter,
    MisspellingAugmenter,
    SynonymAugmenter,
)
from .attack_recipes.explanation import (
    ExplanationCombined,
    ExplanationDeletion,
    ExplanationInflection,
    ExplanationMisspelling,
    ExplanationSynonym,
)
from .attack_recipes.relitc import Relitc, RelitcBetti2023
from .classifiers.chat import ChatClassifier
from .classifiers.metered import Metered
from .constraints.max_words_edited import MaxWordsEdited
from .constraints.protected import EditableFields, ProtectedWords
from .constraints.same_meaning import SameMeaning
from .constraints.sentence_similarity import SentenceSimilarity
from .core.attribution.base import Explainer
from .core.attribution.gradients import InputTimesGradient, Saliency, SmoothGrad
from .core.attribution.groups import GroupOcclusion
from .core.attribution.integrated import IntegratedGradients
from .core.attribution.queries import Lime, Occlusion, Shap
from .core.counterfactual.interfaces import Candidate, EditRequest, Proposer, Reader
from .core.counterfactual.proposers.instruction import InstructionProposer
from .core.counterfactual.search.settings import SearchSettings
from .core.errors import InputError, RequirementError, RunError
from .core.models.classifier import Classifier
from .core.results.findings import Finding
from .core.results.records import Record, read_records
from .core.scoring.scores import Scores
from .core.text.document import Document
from .goal_functions.counterfactual import CounterfactualGoal
from .goal_functions.explanation_shift import ExplanationShiftGoal
from .host.attack import RecordingAttack
from .host.registration import register
from .metrics.counterfactual import (
    ContentPreservation,
    EditDistance,
    FlipRate,
    Fluency,
    HumanBleu,
    JudgeAgreement,
    MaskFraction,
)
from .report.attributions import Attribution
from .report.check import Check
from .report.comparison import Comparison
from .report.findings import Findings, read_findings
from .report.notebook import Records
from .search_methods.greedy_explanation_shift import GreedyExplanationShift
from .search_methods.relitc_search import RelitcSearch
from .transformations.conditional_infilling import ConditionalInfilling
from .transformations.deletion import LeastRelevantDeletion
from .transformations.inflection import WordSwapInflection
from .transformations.misspelling import WordSwapMisspelling
from .transformations.synonym import WordSwapSynonym

__version__: str
_RECIPES: dict[str, str]

__all__ = [
    "Attribution",
    "Candidate",
    "ChatClassifier",
    "Check",
    "Classifier",
    "Comparison",
    "ConditionalInfilling",
    "ContentPreservation",
    "CounterfactualAugmenter",
    "CounterfactualGoal",
    "DeletionAugmenter",
    "Document",
    "EditDistance",
    "EditRequest",
    "EditableFields",
    "Explainer",
    "ExplanationCombined",
    "ExplanationDeletion",
    "ExplanationInflection",
    "ExplanationMisspelling",
    "ExplanationShiftGoal",
    "ExplanationSynonym",
    "Finding",
    "Findings",
    "FlipRate",
    "Fluency",
    "GreedyExplanationShift",
    "GroupOcclusion",
    "HumanBleu",
    "InflectionAugmenter",
    "InputError",
    "InputTimesGradient",
    "InstructionProposer",
    "IntegratedGradients",
    "JudgeAgreement",
    "LeastRelevantDeletion",
    "Lime",
    "MaskFraction",
    "MaxWordsEdited",
    "Mend",
    "Metered",
    "MisspellingAugmenter",
    "Occlusion",
    "Proposer",
    "ProtectedWords",
    "Reader",
    "Record",
    "RecordingAttack",
    "Records",
    "Relitc",
    "RelitcBetti2023",
    "RelitcSearch",
    "RequirementError",
    "RunError",
    "Saliency",
    "SameMeaning",
    "Scores",
    "SearchSettings",
    "SentenceSimilarity",
    "Shap",
    "SmoothGrad",
    "SynonymAugmenter",
    "WordSwapInflection",
    "WordSwapMisspelling",
    "WordSwapSynonym",
    "attribute",
    "audit",
    "check",
    "compare",
    "explain",
    "fit_editor",
    "mend",
    "read_findings",
    "read_records",
    "register",
    "replay",
    "score",
    "shortcuts",
    "what_if",
]
