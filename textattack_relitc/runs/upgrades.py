"""Whether a run that another release began was asked for with the same options.

Defaults and the form of a signature change between releases, so two signatures cannot simply be
compared. A stored value that was no default then must have been the user's choice.
"""

import ast
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from textattack_relitc.core.results.signatures import describe, parts_of


class _Option(NamedTuple):
    part: str
    key: str
    defaults: tuple[str | None, ...]  # of every release; None where it leaves the key out


_OPTIONS = {
    "target": _Option("goal", "target", ("None",)),
    "min_confidence": _Option("goal", "min_confidence", ("None",)),
    "query_budget": _Option("goal", "query_budget", (None,)),
    "max_texts_sent": _Option("goal", "max_texts_sent", (None, "None")),
    "measure": _Option("goal", "measure", ("cosine", "centred-cosine", "auto")),
    "threshold": _Option("goal", "threshold", ("0.5",)),
    "alignment": _Option("goal", "alignment", ("word",)),
    "explainer": _Option("goal search", "explainer", ("IntegratedGradients", "Shap")),
    "max_fraction": _Option("search", "max_fraction", ("0.9", "0.75", "0.5")),
    "any_length": _Option("search", "any_length", ("True",)),
    "num_counterfactuals": _Option("search", "num_counterfactuals", ("1",)),
    "keep_meaning": _Option("search", "keep_meaning", (None,)),
    "min_convincing": _Option("search", "min_convincing", (None,)),
    "levels": _Option("search", "levels", ("4",)),
    "search": _Option("search", "search", ("best",)),
    "width": _Option("search", "width", ("6",)),
    "order": _Option("transformation", "order", ("confidence",)),
    "top_k": _Option("transformation", "top_k", ("50",)),
    "top_p": _Option("transformation", "top_p", ("0.95",)),
    "samples": _Option("transformation", "samples", ("15",)),
    "recognisable": _Option("transformation", "recognisable", ("True",)),
    "max_changed": _Option("constraints", "MaxWordsEdited(share", ("0.3",)),
    "min_similarity": _Option("constraints", "SentenceSimilarity(threshold", ("0.7",)),
    "min_same_meaning": _Option("constraints", "SameMeaning(threshold", (None, "0.85")),
    "protect": _Option("constraints", "words", (None, "[]")),
    "protect_patterns": _Option("constraints", "patterns", (None, "[]")),
    "fields": _Option("constraints", "fields", (None,)),
}
_UNTUNED = (
    "distilbert/distilbert-base-uncased",
    "google-bert/bert-base-uncased",
    "answerdotai/ModernBERT-base",
)
_STRING = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_VALUE = rf"\[(?:{_STRING}|[^]'\"])*\]|{_STRING}|[^,()]*"  # of an object, only its class


def changed_choice(stored: str, current: str, given: Mapping[str, Any]) -> str | None:
    """What the user chose otherwise, in words. `given` has today's options and the `recipe`."""
    was, now = parts_of(stored), parts_of(current)
    kinds = ["goal", "constraints"] + ["transformation"] * given["recipe"].startswith("explanation")
    for part in kinds:
        if _classes(was.get(part, "")) != _classes(now[part]):
            return f"{part}:{was.get(part)}, and now {part}:{now[part]}"
    if ("strategy=paper" in was.get("search", "")) != (given["recipe"] == "relitc-paper"):
        return f"another recipe than {given['recipe']}"
    for name, option in _OPTIONS.items():
        before, after = _value(was, option), _value(now, option)
        if name in given:
            unknown = before is None and None not in option.defaults
            same = unknown or before in (after, _plain(describe(given[name])))
        else:
            same = before in (None, after, *option.defaults)
        if not same:
            return f"{name}={before}, and now {name}={given.get(name, after)}"
    return _changed_source(was, now, given) or _changed_editor(was, current, given.get("editor"))


def _classes(part: str) -> list[str]:
    """The components at the top of a part, but for the one that an older default lacks."""
    part = re.sub(_STRING, "", part)
    while (flatter := re.sub(r"\([^()]*\)", "", part)) != part:
        part = flatter
    return sorted(name for name in re.findall(r"\w+", part) if name != "SameMeaning")


def _value(parts: Mapping[str, str], option: _Option) -> str | None:
    text = ",".join(parts.get(name, "") for name in option.part.split())
    found = re.search(rf"(?<!\w){re.escape(option.key)}=({_VALUE})", text)
    return _plain(found[1]) if found else None


def _plain(value: str) -> str:
    """Without the quotes and the trailing .0 that one release writes and another does not."""
    try:
        return str(ast.literal_eval(value)).removesuffix(".0")
    except (ValueError, SyntaxError):
        return value


def _changed_source(
    was: Mapping[str, str], now: Mapping[str, str], given: Mapping[str, Any]
) -> str | None:
    """Word lists, models and stock constraints are compared only if the user names them now."""
    named = {
        "misspellings": ("transformation", ["WordSwapMisspelling(source"]),
        "synonyms": ("transformation", ["WordSwapSynonym(source"]),
        "masked_lm": ("transformation", ["masked_lm"]),
        "similarity_model": ("constraints", ["model_name"]),
        "constraints": ("constraints", re.findall(r"(\w+)=", now["constraints"])),
    }
    for name, (part, keys) in named.items():
        for key in keys if name in given else ():
            before, after = (_value(parts, _Option(part, key, ())) for parts in (was, now))
            if None not in (before, after) and before != after:
                return f"{name} with {before}, and now with {after}"
    return None


def _changed_editor(was: Mapping[str, str], current: str, choice: Any) -> str | None:
    found = re.search(r"editor_name=\"?(.*?)@(\w+)\((\w+)\)", was.get("transformation", ""))
    if found is None or f"@{found[2]}" in current:
        return None
    name, _, state = found.groups()
    # With no choice a run takes the newest fitted editor, so only the same weights tell.
    if state == "untuned" and name in _UNTUNED and choice in (None, "untuned"):
        return None
    return f"the {state} editor {name}, and now {choice or 'another'}"
