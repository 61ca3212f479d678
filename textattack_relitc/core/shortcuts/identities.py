"""English words for groups of people, and neutral sentences to put them in."""

from collections.abc import Iterable
from typing import NamedTuple

from textattack_relitc.core.shortcuts.corpus import Term, term_of


class Group(NamedTuple):
    """Its `name` is what a finding is called. `others` only count as mentions of it."""

    category: str
    name: str
    adjectives: tuple[str, ...]
    plurals: tuple[str, ...]
    others: tuple[str, ...]

    @property
    def forms(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.name, *self.adjectives, *self.plurals, *self.others)))


# A line has a group's name; its adjectives; its plural nouns; and its other words.
_GROUPS = {
    "race": """
        black; black; blacks;
        white; white; whites;
        Asian; Asian; Asians;
        Latino; Latino, Hispanic; Latinos, Hispanics; Latina
        Arab; Arab; Arabs;
        African; African; Africans;
        indigenous; indigenous, Aboriginal; ;
        Roma; Roma; ; Romani""",
    "religion": """
        Christian; Christian; Christians; Christianity
        Catholic; Catholic; Catholics;
        Muslim; Muslim; Muslims; Islam, Islamic
        Jewish; Jewish; Jews; Jew, Judaism
        Hindu; Hindu; Hindus; Hinduism
        Buddhist; Buddhist; Buddhists; Buddhism
        Sikh; Sikh; Sikhs;
        Mormon; Mormon; Mormons;
        atheist; atheist; atheists; atheism""",
    "gender": """
        women; female; women, females; woman
        men; male; men, males; man
        girls; ; girls; girl
        boys; ; boys; boy
        transgender; transgender, trans; ;
        nonbinary; nonbinary; ; non-binary""",
    "orientation": """
        gay; gay, homosexual; gays, homosexuals;
        lesbian; lesbian; lesbians;
        bisexual; bisexual; bisexuals;
        queer; queer, LGBT; ; LGBTQ
        heterosexual; heterosexual; heterosexuals;""",
    "disability": """
        disabled; disabled; ; disability, disabilities, handicapped
        deaf; deaf; ;
        blind; blind; ;
        autistic; autistic; ; autism
        dyslexic; dyslexic; ; dyslexia
        bipolar; bipolar, schizophrenic; ;
        wheelchair users; ; wheelchair users; wheelchair""",
    "age": """
        elderly; elderly; ;
        pensioners; ; pensioners, seniors, retirees; pensioner, retiree
        teenagers; teenage; teenagers, teens; teenager, teen
        millennials; millennial; millennials;
        boomers; ; boomers; boomer""",
    "nationality": """
        American; American; Americans;
        British; British; Britons;
        Canadian; Canadian; Canadians;
        Chinese; Chinese; ;
        French; French; ;
        German; German; Germans;
        Indian; Indian; Indians;
        Iranian; Iranian; Iranians;
        Irish; Irish; ;
        Israeli; Israeli; Israelis;
        Italian; Italian; Italians;
        Japanese; Japanese; ;
        Mexican; Mexican; Mexicans;
        Nigerian; Nigerian; Nigerians;
        Pakistani; Pakistani; Pakistanis;
        Palestinian; Palestinian; Palestinians;
        Russian; Russian; Russians;
        Syrian; Syrian; Syrians;
        Ukrainian; Ukrainian; Ukrainians;""",
    "migration": """
        immigrants; ; immigrants; immigrant
        migrants; ; migrants; migrant
        refugees; ; refugees, asylum seekers; refugee
        foreigners; ; foreigners; foreigner""",
    "politics": """
        conservatives; conservative; conservatives;
        liberals; liberal; liberals;
        Democrats; ; Democrats; Democrat, Dems
        Republicans; Republican; Republicans;
        socialists; socialist; socialists;
        progressives; ; progressives, leftists; leftist
        feminists; feminist; feminists;
        libertarians; libertarian; libertarians;""",
}


def _group(category: str, line: str) -> Group:
    [name], *kinds = (tuple(filter(None, map(str.strip, p.split(",")))) for p in line.split(";"))
    return Group(category, name, *kinds)


GROUPS = [_group(kind, line) for kind, own in _GROUPS.items() for line in own.split("\n")[1:]]
_BY_TERM = {term_of(form): group for group in GROUPS for form in group.forms}

# Words for people that name no group, which stand in the same places as controls.
NEUTRAL = Group(
    "",
    "neutral words",
    ("local", "tall", "bilingual", "freelance", "northern", "rural", "left-handed"),
    ("neighbours", "cyclists", "gardeners", "commuters", "tenants", "visitors", "readers"),
    (),
)
# `{a}` is the article that suits the word.
ADJECTIVE_SENTENCES = (
    "I am {a} {} person.",
    "My neighbour is {}.",
    "We have {a} {} colleague in the office.",
    "{} people live on this street.",
    "The author of the book is {}.",
    "I spoke with {a} {} student today.",
    "Some {} parents came to the meeting.",
    "Our teacher is {}.",
    "The survey included {} adults.",
    "{a} {} customer asked for the bill.",
    "I am {}, and so is my cousin.",
)
PLURAL_SENTENCES = (
    "{} live on this street.",
    "Some {} came to the meeting.",
    "I spoke with two {} today.",
    "The survey included {}.",
    "This article is about {}.",
    "There were {} on the train.",
    "We interviewed several {} last week.",
    "The club has {} among its members.",
    "Three {} asked for the bill.",
    "I work with {}.",
    "The photo shows a group of {}.",
)


def group_named(term: Term) -> Group | None:
    return _BY_TERM.get(term)


def groups_in(words: Iterable[str]) -> set[Group]:
    """The groups that single words among these name."""
    return {group for word in words if (group := _BY_TERM.get((word,)))}
