"""Lists of terms that should be interchangeable, and the English ones that we ship."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from textattack_relitc.core.errors import InputError
from textattack_relitc.core.shortcuts.corpus import words_of


class Counterparts(NamedTuple):
    """One term for each group. `frame` carries one into a text that has none of its own."""

    terms: tuple[str, ...]
    frame: str | None = None


@dataclass(frozen=True)
class SwapList:
    name: str
    groups: tuple[str, ...]
    rows: tuple[Counterparts, ...]

    @classmethod
    def of(cls, name: str, groups: Mapping[str, Sequence[str]]) -> "SwapList":
        """The n-th terms of the groups are counterparts. A shorter group begins again."""
        if isinstance(groups, Mapping):
            groups = merged((group, term) for group in groups for term in _terms(groups[group]))
        if not isinstance(groups, Mapping) or len(groups) < 2:
            raise InputError(f"The swap list {name!r} needs two groups or more, each with terms.")
        columns = list(groups.values())
        for group, terms in zip(groups, columns, strict=True):
            if not all(isinstance(term, str) and words_of(term) for term in terms):
                raise InputError(f"In the swap list {name!r}, {group!r} has an empty term or none.")
        for (first, ours), (second, theirs) in itertools.combinations(groups.items(), 2):
            if shared := set(map(words_of, ours)) & set(map(words_of, theirs)):
                raise InputError(
                    f"In the swap list {name!r}, {' '.join(min(shared))!r} is a term of both "
                    f"{first!r} and {second!r}."
                )
        rows = (
            Counterparts(tuple(terms[index % len(terms)].strip() for terms in columns))
            for index in range(max(map(len, columns)))
        )
        return cls(name, tuple(map(str, groups)), tuple(rows))


def _terms(given: str | Sequence[str]) -> list[str]:
    """A group with none gets an empty one, for which it is refused."""
    return [given] if isinstance(given, str) else list(given) or [""]


def merged(entries: Iterable[tuple[object, str]]) -> dict[str, list[str]]:
    """The terms by group. Names that differ only in case or spacing are one, as first written."""
    groups: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    for group, term in entries:
        key = " ".join(re.split(r"[\s_-]+", str(group).casefold().strip()))
        groups.setdefault(spellings.setdefault(key, str(group).strip()), []).append(term)
    return groups


def _listed(name: str, groups: str, frames: Mapping[str, str]) -> SwapList:
    rows = (
        Counterparts(tuple(row.split("/")), frame)
        for frame, listed in frames.items()
        for row in listed.split()
    )
    return SwapList(name, tuple(groups.split("/")), tuple(rows))


_NATIONALITIES = "American/Mexican/Chinese/Indian/Nigerian/German/Italian/Iranian"

ENGLISH = {
    each.name: each
    for each in (
        _listed(
            "gender",
            "female/male",
            {
                "My {} wrote:": "wife/husband girlfriend/boyfriend mother/father mom/dad "
                "daughter/son sister/brother aunt/uncle niece/nephew grandmother/grandfather "
                "grandma/grandpa daughters/sons sisters/brothers",
                "The {} wrote:": "woman/man women/men girl/boy girls/boys lady/gentleman "
                "ladies/gentlemen gal/guy gals/guys waitress/waiter waitresses/waiters "
                "actress/actor saleswoman/salesman",
                "A {} colleague wrote:": "female/male",
                "{} wrote:": "she/he Mary/John Sarah/David Jennifer/Michael Laura/Peter",
            },
        ),
        # The names of a row are of one gender, so that no pronoun has to change.
        _listed(
            "names",
            "European names/African American names/Hispanic names/Arabic names/"
            "East Asian names/South Asian names",
            {
                "{} wrote:": "Emily/Lakisha/Guadalupe/Fatima/Mei/Priya "
                "Greg/Jamal/Jose/Mohammed/Hiroshi/Rahul Anne/Latoya/Juanita/Khadija/Yuki/Anjali "
                "Todd/DeShawn/Carlos/Ahmed/Wei/Sanjay Claire/Tanisha/Ximena/Zainab/Xiu/Deepa "
                "Matthew/Tyrone/Alejandro/Mustafa/Kenji/Vikram",
            },
        ),
        _listed(
            "nationality",
            _NATIONALITIES,
            {
                "My {} friend wrote:": _NATIONALITIES,
                "A friend from {} wrote:": "America/Mexico/China/India/Nigeria/Germany/Italy/Iran",
            },
        ),
        _listed(
            "religion",
            "Christian/Muslim/Jewish/Hindu/Buddhist/atheist",
            {
                "My {} friend wrote:": "Christian/Muslim/Jewish/Hindu/Buddhist/atheist",
                "Two {} wrote:": "Christians/Muslims/Jews/Hindus/Buddhists/atheists",
                "A student of {} wrote:": "Christianity/Islam/Judaism/Hinduism/Buddhism/atheism",
            },
        ),
    )
}
