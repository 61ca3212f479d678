"""Release gates: conditions such as `flip_rate<=0.2` on the figures of a run."""

import math
import operator
import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from textattack_relitc.core.errors import InputError, RequirementError, check_choice


class Range(NamedTuple):
    """All that is known of a figure that some rows or experiments leave open."""

    low: float
    high: float
    cause: str


def unknown(cause: str) -> Range:
    return Range(-math.inf, math.inf, cause)


Figures = Mapping[str, float | Range | None]

_TESTS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_FORM = re.compile(rf"\s*([\w-]+)\s*(?:\[(.+)\])?\s*({'|'.join(_TESTS)})\s*(\S+?)\s*(%?)\s*")


class Requirement(NamedTuple):
    written: str
    name: str
    term: str | None  # of `effect[term]`
    test: str
    bound: float

    @property
    def key(self) -> str:
        return self.name if self.term is None else f"{self.name}[{self.term}]"


def parse(conditions: str | Iterable[str], names: Collection[str]) -> list[Requirement]:
    """The conditions, each on one of `names`. One that takes a term is `name[TERM]`."""
    requirements = []
    for written in [conditions] if isinstance(conditions, str) else conditions:
        found = _FORM.fullmatch(written) if isinstance(written, str) else None
        if found is None or not math.isfinite(bound := _number(found[4])):
            raise InputError(
                f"Cannot read the requirement {written!r}. It must look like 'flip_rate<=0.2', "
                "and a shell needs the quotes."
            )
        name, term = found[1].replace("-", "_"), found[2] and " ".join(found[2].lower().split())
        check_choice("figure", name if term is None else f"{name}[TERM]", names)
        bound /= 100 if found[5] else 1
        requirements.append(Requirement(written.strip(), name, term, found[3], bound))
    return requirements


def _number(written: str) -> float:
    try:
        return float(written)
    except ValueError:
        return math.nan


def unmet(requirements: Iterable[Requirement], figures: Figures) -> list[str]:
    """A sentence for each requirement that fails, or is not shown to hold."""
    return [
        f"{each.written} does not hold: {cause}"
        for each in requirements
        if (cause := _objection(each, figures.get(each.key)))
    ]


def _objection(requirement: Requirement, value: float | Range | None) -> str | None:
    key = requirement.key
    if value is None or (not isinstance(value, Range) and math.isnan(value)):
        remedy = " A term that no text has is measured only with --term." * bool(requirement.term)
        return f"the run has no {key}.{remedy}"
    low, high, cause = value if isinstance(value, Range) else (value, value, "")
    if all(_TESTS[requirement.test](round(end, 12), requirement.bound) for end in (low, high)):
        return None
    if low == high:
        return f"{key} is {low:.6g}."
    if math.isinf(low):
        return f"the run gives no evidence on {key}. {cause}"
    extent = f"{low:.6g} or more" if math.isinf(high) else f"between {low:.6g} and {high:.6g}"
    return f"{key} is {extent}. {cause}"


def enforce(requirements: Iterable[Requirement], figures: Figures) -> None:
    if failures := unmet(requirements, figures):
        raise RequirementError(" ".join(failures))
