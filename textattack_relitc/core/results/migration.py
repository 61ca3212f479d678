"""The config of a file that holds none: releases before 0.3.0 stored only a signature.

Nothing else reads a signature. Every reader of stored files asks `config_of`.
"""

import ast
import functools
import re
from collections.abc import Mapping
from typing import Any

from textattack_relitc.core.results.credentials import without_secrets
from textattack_relitc.core.results.provenance import (
    CLASS,
    METHOD,
    OBJECT,
    PARTS,
    Provenance,
    component,
)

_BOUNDARY = re.compile(rf"\|(?=(?:{'|'.join(PARTS)}):)")
_STRING = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_TOKEN = re.compile(
    rf"(?P<join>\)[+;])|{_STRING}|\w+=|\w+\((?=\w+=|\))|[\[\]{{}}),: ]"
    r"|(?P<bare>(?:[^\s,()\[\]{}\"']|\([\w-]+\))+)"
)
_LITERAL = re.compile(r"None|True|False|-?\d+(\.\d+)?(e-?\d+)?")
_ATTACKS = {
    "WordSwapMisspelling": "misspelling",
    "WordSwapSynonym": "synonym",
    "WordSwapInflection": "inflection",
    "LeastRelevantDeletion": "deletion",
}
# By part and class: the options that have a setting's name, and with "=" those that have another.
_OPTIONS = {
    ("goal", "CounterfactualGoal"): "target min_confidence query_budget max_texts_sent",
    ("goal", "ExplanationShiftGoal"): "explainer explainers measure threshold alignment "
    "query_budget max_texts_sent",
    ("search", "RelitcSearch"): "max_fraction levels any_length num_counterfactuals explainer",
    ("search", "GreedyExplanationShift"): "search width guards",
    ("search", "ShortcutSettings"): "terms max_terms pairs min_excess",
    ("transformation", "WordSwapMisspelling"): "recognisable",
    ("transformation", "WordSwapInflection"): "dictionary",
    ("constraints", "MaxWordsEdited"): "max_changed=share",
    ("constraints", "SentenceSimilarity"): "min_similarity=threshold",
    ("constraints", "ProtectedWords"): "protect=words protect_patterns=patterns",
    ("constraints", "EditableFields"): "fields",
}


def config_of(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Of a record, findings, a comparison or scores, as their file holds them."""
    if isinstance(config := stored.get("config"), dict) and "provenance" in config:
        return config
    earlier = stored.get("replay_of") or (stored.get("replay") or {}).get("was", {}).get(
        "signature"
    )
    return _migrated(str(stored.get("signature") or ""), earlier)


@functools.lru_cache(64)
def _migrated(signature: str, replayed: str | None) -> dict[str, Any]:
    provenance = _provenance(signature)
    if replayed is not None:
        provenance["earlier_model"] = _provenance(replayed).get("model", "")
    options = {"job": "replay"} if replayed is not None else _options(provenance)
    name = provenance.get("model", "").rpartition("@")[0]
    model = {"model": name} if "/" in name else {}  # any other name is a folder's or a function's
    return options | model | {"migrated": True, "provenance": provenance}


def _provenance(signature: str) -> Provenance:
    written = _BOUNDARY.split(without_secrets(signature))
    parts: Provenance = dict(part.partition(":")[::2] for part in written if part)
    if "labels" in parts:
        parts["labels"] = parts["labels"].split(",")
    for name in parts.keys() & METHOD:
        parts[name] = _parsed(parts[name], is_list=name in ("transformation", "constraints"))
    if (search := component(parts, "search", "GreedyExplanationShift")) and len(search) == 3:
        search["guards"] = False  # 0.1.0 had none
    return parts


def _parsed(written: str, is_list: bool) -> Any:
    """A part is nearly a Python expression: only its bare words need quotes."""

    def quoted(token: re.Match[str]) -> str:
        is_word = token["bare"] and not _LITERAL.fullmatch(token[0])
        return ")," if token["join"] else repr(token[0]) if is_word else token[0]

    try:
        call: Any = ast.parse(f"parts({_TOKEN.sub(quoted, written)})", mode="eval").body
        found = [] if written == "none" else list(map(_value, call.args))
        if call.keywords:  # settings that stood beside the search, such as `quick`
            found[0] |= {each.arg: _value(each.value) for each in call.keywords}
        return found if is_list else found[0]
    except (SyntaxError, ValueError, TypeError, LookupError, AttributeError):
        return {OBJECT: written}


def _value(node: Any) -> Any:
    if isinstance(node, ast.Call):
        return {CLASS: ast.unparse(node.func)} | {
            str(k.arg): _value(k.value) for k in node.keywords
        }
    if isinstance(node, ast.List):
        return list(map(_value, node.elts))
    if isinstance(node, ast.Dict):
        return dict(zip(map(_value, node.keys), map(_value, node.values), strict=True))
    return ast.literal_eval(node)


def _options(provenance: Provenance) -> dict[str, Any]:
    """Those that would rebuild the stored method, where this release still has it."""
    options: dict[str, Any] = {"job": None, "seed": provenance.get("seed")}
    if component(provenance, "search", "ShortcutSettings"):
        options["job"] = "shortcuts"
    elif search := component(provenance, "search", "RelitcSearch"):
        is_paper = search.get("strategy") == "paper"
        options |= {"job": "explain", "recipe": "relitc-paper" if is_paper else "relitc"}
        sampling = component(provenance, "transformation", "ConditionalInfilling").get("sampling")
        names = ("order", "top_k", "top_p", "samples")[: 4 if is_paper else 2]
        options |= {name: sampling.get(name) for name in names if isinstance(sampling, dict)}
    elif search := component(provenance, "search", "GreedyExplanationShift"):
        kinds = [
            own for kind, own in _ATTACKS.items() if component(provenance, "transformation", kind)
        ]
        options |= {"min_same_meaning": 0, "min_similarity": 0}
        if "quick" in search:
            options |= {"job": "compare", "quick": search["quick"], "attacks": kinds}
        else:
            options |= {"job": "audit", "attack": kinds[0] if len(kinds) == 1 else "combined"}
        for name, kind in (
            ("misspellings", "WordSwapMisspelling"),
            ("synonyms", "WordSwapSynonym"),
        ):
            source = component(provenance, "transformation", kind).get("source")
            if source in ("qwerty", "counter-fitted", "wordnet", "masked-lm"):
                options[name] = source
    for (part, kind), names_of in _OPTIONS.items():
        settings = component(provenance, part, kind)
        for name, _, key in (each.partition("=") for each in names_of.split()):
            if (key or name) in settings:
                options[name] = settings[key or name]
    if options["job"] == "compare":
        options.pop("alignment", None)
    return {name: value for name, value in options.items() if value is not None}
