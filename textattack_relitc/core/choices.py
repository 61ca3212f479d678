"""The names that options take, which are checked before any heavy library is imported."""

# Each explainer's name, and its class in `core.attribution`.
EXPLAINERS = {
    "integrated-gradients": "IntegratedGradients",
    "smoothgrad": "SmoothGrad",
    "saliency": "Saliency",
    "input-x-gradient": "InputTimesGradient",
    "occlusion": "Occlusion",
    "group-occlusion": "GroupOcclusion",
    "shap": "Shap",
    "lime": "Lime",
}
EDIT_KINDS = ("misspelling", "synonym", "inflection", "deletion")
ATTACKS = {kind: (kind,) for kind in EDIT_KINDS} | {"combined": EDIT_KINDS}
METRICS = ("flip_rate", "edit_distance", "content", "fluency", "mask_fraction")
FORMATS = ("csv", "tsv", "json", "jsonl", "parquet", "xlsx", "xls", "ods", "txt")

DEFAULT_BASE = "distilbert/distilbert-base-uncased"  # the masked LM of the transformations
EDITOR_BASE = "answerdotai/ModernBERT-base"  # of `relitc` and of `fit`
PAPER_BASE = "google-bert/bert-base-uncased"
