"""No edit brings in an obscene word, unless the target class is itself offensive."""

import pytest
import tiny
from textattack.shared import AttackedText

import textattack_relitc as relitc
from textattack_relitc.core.lexicon.obscenity import is_offensive, obscenities


class Swears(relitc.Proposer):
    def propose(self, request):
        yield request.text.replace("fine", "crappy")


def by_swearing(texts):
    return [[1.0, 4.0 * text.count("crappy") - 4.0 * ("fine" in text)] for text in texts]


def explain(editor, text, target, **options):
    options |= {"labels": ["other", target], "proposers": [Swears()], "editor": editor}
    return relitc.explain(by_swearing, text, **options)[0]


@pytest.mark.parametrize("smallest", [{}, {"min_confidence": 0}])
def test_the_row_fails_rather_than_swear(editor, smallest):
    assert explain(editor, "the food was fine", "negative", **smallest).status == "failed"


@pytest.mark.parametrize(
    "text, target, options",
    [
        ("the food was fine", "toxic", {}),
        ("the food was fine", "negative", {"allow_obscene": True}),
        ("crappy soup and fine food", "negative", {}),
    ],
)
def test_when_an_edit_may_swear(editor, text, target, options):
    assert explain(editor, text, target, **options).edited == text.replace("fine", "crappy")


def test_a_misspelling_is_no_obscenity(tmp_path):
    (tmp_path / "slips.dat").write_text("$carp\ncrap\nkarp\n")
    offers = relitc.WordSwapMisspelling(tmp_path / "slips.dat")(AttackedText("carp"))
    assert "karp" in (texts := [offer.text for offer in offers]) and "crap" not in texts


@pytest.mark.parametrize("label", ["TOXIC", "severe_toxic", "hateSpeech", "Offensive", "sexist"])
def test_offensive_classes(label):
    assert is_offensive(label)


@pytest.mark.parametrize(
    "label", ["non-toxic", "not_offensive", "inoffensive", "nothate", "NOT-HATE", "LABEL_1", "bad"]
)
def test_other_classes(label):
    assert not is_offensive(label)


def test_harmless_words_that_hold_an_obscene_one_pass():
    assert not obscenities("Spicy shiitake, butter and cumin in a classy cocktail " + tiny.EXTRA)
    assert obscenities("What CRAP!") == {"crap"}
