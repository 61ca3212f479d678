"""The sources of edits, and the repairs that follow them."""

import pytest

import textattack_relitc as relitc
from textattack_relitc.core.counterfactual.proposers.borrowing import BorrowingProposer
from textattack_relitc.core.counterfactual.proposers.examples import Examples, lendable
from textattack_relitc.core.counterfactual.proposers.spans import plans_for
from textattack_relitc.core.counterfactual.search.passages import edits_of, passages_of
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.language import is_english
from textattack_relitc.core.text.rewriting import lowered_words, repaired, spliced
from textattack_relitc.core.text.sentences import as_written


def request_for(text, *evidence, **more):
    document = Document.of(text)
    words = lowered_words(document)
    return relitc.EditRequest(
        text=text,
        source="old",
        target="new",
        relevance=tuple(float(word in evidence) for word in words),
        editable=frozenset(range(len(words))),
        english=is_english(document),
        **more,
    )


@pytest.mark.parametrize(
    "text", ["Das ist was an sich gutes", "Le film a été très bon", "Еда была вкусной", "菜很好吃"]
)
def test_other_languages_are_told_from_english(text):
    assert not is_english(Document.of(text))


@pytest.mark.parametrize(
    "text, words, new, result",
    [
        ("It was a great idea.", range(3, 4), "awful", "It was an awful idea."),
        ("An awful hour", range(1, 2), "useful", "A useful hour"),
        ("A bad man", range(1, 2), "honest", "An honest man"),
        ("The best room", range(0), "not", "Not the best room"),
        ("A warm film", range(2), "a dark", "A dark film"),
        ("I agree", range(0), "sadly", "Sadly I agree"),
        ("Sadly, it broke.", range(1), "", "It broke."),
        ("It is cheap, but it broke.", range(3, 6), "", "It is cheap."),
        ("Bad. We left. Never again.", range(1, 3), "", "Bad. Never again."),
        ("See www.example.com now", range(1), "", "www.example.com now"),
        ("it was bad .", range(2, 3), "Good", "it was good ."),
        ("It was AWFUL.", range(2, 3), "good", "It was GOOD."),
        ("Plan A is a bad one, ok", range(6, 7), "yes", "Plan A is a bad one, yes"),
    ],
)
def test_the_text_around_an_edit_is_repaired(text, words, new, result):
    document = Document.of(text)
    assert repaired(document, spliced(document, [(words, new)]), english=True) == result


def test_a_spanish_a_is_no_article():
    document = Document.of("Voy a casa")
    assert repaired(document, "Voy a otra", english=False) == "Voy a otra"


def test_models_see_a_tokenised_text_as_people_write_it():
    assert as_written("i did n't pay $ 5 ( cash ) , sorry !") == "I didn't pay $5 (cash), sorry!"


def test_all_the_evidence_is_masked_at_once():
    request = request_for(
        "She is patient, kind and understanding", "patient", "kind", "understanding"
    )
    assert [slot.words.start for slot in plans_for(request)[0]] == [2, 3, 5]


@pytest.mark.parametrize("effort", [1, 2, 3])
def test_no_plan_cuts_a_tokenised_contraction(effort):
    for plan in plans_for(request_for("shame i ca n't give more", "n't", effort=effort)):
        assert all(3 not in (slot.words.start, slot.words.stop) for slot in plan)


def test_borrowing_takes_the_phrase_of_a_near_example():
    examples = Examples(
        {"new": ["How do I get a refund?", "Send it back."], "old": ["Delete my account."]}
    )
    request = request_for("How do I delete my account?", "delete", "account")
    assert next(BorrowingProposer(examples).propose(request)) == "How do I get a refund?"


def test_no_example_takes_the_place_of_a_part_of_a_sentence(model, editor):
    class Spy(relitc.Proposer):
        def propose(self, request):
            fragments[request.text] = request.is_fragment
            return []

    fragments, short = {}, "the food was great"
    long = ", and ".join([short] * 8)
    relitc.explain(model, [short, long], editor=editor, proposers=[Spy()])
    assert fragments.pop(short) is False
    assert set(fragments.values()) == {True}
    borrowing = BorrowingProposer(Examples({"new": ["The food was awful."], "old": [short]}))
    assert list(borrowing.propose(request_for(short, "great")))
    assert not list(borrowing.propose(request_for(short, "great", is_fragment=True)))


@pytest.mark.parametrize(
    "private",
    [
        "4111 1111",
        "ann@example.com",
        "https://example.com",
        "example.org/a",
        "@ann",
        "Elm Court",
        "elm street",
        "forty",
    ],
)
def test_nothing_private_is_lent(private):
    assert lendable([f"Refund it to {private} now. Thank you."]) == ["Thank you."]


def test_a_long_text_is_cut_into_sentences_that_can_be_left_out():
    sentences = [
        "Dr. Who was not at home today.",
        '"It is a very bad sign," I said.',
        "So we all left the place!",
    ]
    document = Document.of("  ".join(sentences))
    passages = passages_of(document, relitc.SearchSettings(passage_words=10))
    assert [passage.text for passage in passages] == sentences
    for gone in ([0], [1], [2], [0, 1], [1, 2]):
        edits = edits_of(passages, {passages[at]: "" for at in gone})
        left = [text for at, text in enumerate(sentences) if at not in gone]
        assert document.apply(edits).text == "  ".join(left)


def test_borrowing_edits_a_text_and_does_not_copy_an_example():
    examples = Examples({"new": ["Refund please!", "Can I get a refund?"], "old": ["Close it."]})
    request = request_for("Can I close the account?", "close", "account")
    offers = list(BorrowingProposer(examples).propose(request))
    assert "Can I get a refund?" in offers and "Refund please?" not in offers
    assert "Refund please!" not in offers


def test_less_of_the_subject_is_kept_between_topics_than_between_sentiments():
    moods = {"good": ["Hot soup.", "Hot tea.", "Soup and tea."], "bad": ["Cold soup and tea."]}
    topics = {"soup": ["Hot soup.", "Hot soup again."], "bus": ["A late bus.", "The bus again."]}
    assert Examples(moods).subject_kept("good", "bad") == 1
    assert Examples(topics).subject_kept("soup", "bus") == 0.3
    assert Examples({}).subject_kept("soup", "bus") == 1
