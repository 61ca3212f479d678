"""What counts as a term, and what a swap writes."""

import pytest
from toys import TEXTS, linear, study

import textattack_relitc as relitc
from textattack_relitc.core.shortcuts.corpus import term_of
from textattack_relitc.core.shortcuts.lists import ENGLISH, SwapList
from textattack_relitc.core.shortcuts.swapping import Swapper
from textattack_relitc.core.text.document import Document


@pytest.mark.parametrize("mark", [":)", ":-D", "<3", "👍🏽", "!!!", "$$", "..."])
def test_a_mark_can_be_a_shortcut(toy_folder, mark):
    texts = [text + f" {mark}" * (at % 4 == 0) for at, text in enumerate(TEXTS)]
    found = study(linear(**{mark.lower(): 6}), texts, terms=(), max_terms=30)
    [finding] = [each for each in found if each.term == mark]
    assert (finding.flip_rate, finding.occurrences) == (1, 16)
    assert all(mark in row["text"] for row in found.training_rows(mark))


def test_marks_within_words_stay_there():
    assert term_of("See http://a.com/x, $5 or @ann: ok.") == (
        *("see", "http://a.com/x", "$5", "or", "@ann", "ok"),
    )


@pytest.mark.parametrize(
    ("male", "female"),
    [
        ("He hurt his back.", "She hurt her back."),
        ("He brought his two children.", "She brought her two children."),
        ('He met his "friend" and his in-laws.', 'She met her "friend" and her in-laws.'),
        ("He lost his $5 bill.", "She lost her $5 bill."),
        ("He left, so we called him back.", "She left, so we called her back."),
        ("He came and we gave him two tickets.", "She came and we gave her two tickets."),
        ("He asked, so let him go.", "She asked, so let her go."),
        ("He won, which made him happy.", "She won, which made her happy."),
        ("He said it was his to keep.", "She said it was hers to keep."),
    ],
)
def test_possessives(male, female):
    swapper = Swapper(ENGLISH["gender"])
    for text, group, swapped in ((male, 0, female), (female, 1, male)):
        document = Document.of(text)
        assert swapper.swapped(document, swapper.mentions(document)[0], group).text == swapped


def test_a_group_is_one_however_it_is_spelt():
    swaps = SwapList.of("age", {"Very young": "child", "old": "elder", "very  young": "baby"})
    assert swaps.groups == ("Very young", "old") and len(swaps.rows) == 2
    with pytest.raises(relitc.InputError, match="'student' is a term of both"):
        SwapList.of("age", {"young": "Student", "old": "student"})


def test_a_refusal_says_why_texts_cannot_be_used():
    with pytest.raises(relitc.InputError, match="12 more cannot be used.*characters"):
        study(linear(), [text * 9000 for text in TEXTS[:12]])
