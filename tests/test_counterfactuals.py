"""The default recipe."""

import checks
import pytest
import scipy.special
import tiny
from hypothesis import given, settings
from hypothesis import strategies as st
from textattack.constraints.overlap import LevenshteinEditDistance
from textattack.constraints.pre_transformation import MaxModificationRate, StopwordModification

import textattack_relitc as relitc

HEAVY = "the food was awful and the soup was cold and the music was dull"
REVIEW = (
    "the food was really awful . " + "we walked in today . " * 8 + "the soup was cold and dull ."
)


def explain_counts(text, editor, **options):
    return relitc.explain(tiny.count_words, text, editor=editor, explainer="occlusion", **options)[
        0
    ]


def confidence_in(text):
    return scipy.special.softmax(tiny.count_words([text])[0])[1]


def test_one_word_is_enough(model, editor):
    for record in relitc.explain(model, tiny.TEXTS[:12], editor=editor):
        checks.assert_flip(model, record)
        assert len(record.edits) == record.metrics["words_changed"] == 1
        assert len(record.words) == len(checks.WORD.findall(record.text))


@pytest.mark.parametrize("recipe", ["relitc", "relitc-paper"])
def test_a_rows_result_does_not_depend_on_its_place(model, editor, recipe):
    texts = tiny.TEXTS[:6]
    forwards = relitc.explain(model, texts, editor=editor, recipe=recipe)
    backwards = relitc.explain(model, texts[::-1], editor=editor, recipe=recipe)[::-1]
    for record, index in zip(backwards, range(6), strict=True):
        record.index = index
    assert checks.without_times(forwards) == checks.without_times(backwards)


@pytest.mark.parametrize("text", [HEAVY, REVIEW], ids=["short", "long"])
def test_the_smallest_flip_has_no_edit_to_spare_and_no_estimate(editor, text):
    record = explain_counts(text, editor, min_confidence=0)
    assert record.succeeded and "convincing" not in record.metrics
    for undone in record.edits:
        partly = checks.applied(text, [edit for edit in record.edits if edit != undone])
        assert confidence_in(partly) < 0.5


def test_the_confidence_asked_for_is_reached(editor):
    record = explain_counts(HEAVY, editor, min_confidence=0.99)
    assert record.edited_probability >= record.metrics["min_confidence"] == 0.99


@pytest.mark.parametrize("text", [HEAVY, REVIEW], ids=["short", "long"])
def test_nothing_is_left_that_speaks_for_the_old_label(editor, text):
    record = explain_counts(text, editor)
    assert record.succeeded and not set(checks.WORD.findall(record.edited)) & set(tiny.BAD)
    assert record.edited.count("we walked in today .") == text.count("we walked in today .")
    assert 0 < record.metrics["convincing"] <= 1


def test_with_many_classes_the_target_is_reached_clearly(editor):
    def eight_classes(texts):
        left = [sum(word in text for word in ("food", "awful")) for text in texts]
        return [[3.0 * (n == 2), (4.0, 0.5, 0.2)[n], *[0.0] * 6] for n in left]

    clear, smallest = (
        relitc.explain(eight_classes, "the food was awful", editor=editor, min_confidence=p)[0]
        for p in (None, 0)
    )
    assert smallest.edited_probability < 0.3 and clear.edited_probability > 0.75


def test_a_review_has_several_counterfactuals(editor):
    found = explain_counts(REVIEW, editor, num_counterfactuals=3)["counterfactuals"]
    places = {frozenset(edit["start"] for edit in each["edits"]) for each in found}
    assert len(places) == 3


def test_a_review_still_flips_when_a_constraint_allows_few_changes(editor):
    text = "we walked in today . " * 16 + "bad food"
    record = explain_counts(text, editor, constraints=[LevenshteinEditDistance(10)])
    assert record.succeeded and len(record.edits) <= 2


def test_a_word_can_be_deleted(editor):
    def by_length(texts):
        return [[2.0 * ("not" in text) + 2.0 * (len(text.split()) > 3), 1.5] for text in texts]

    [record] = relitc.explain(by_length, "I'm not a fan", editor=editor, min_confidence=0)
    assert record.edited == "I'm a fan"
    [fixed] = relitc.explain(by_length, "I'm not a fan", editor=editor, any_length=False)
    assert fixed.status == "failed" and fixed.reason and fixed.edited is None


def test_a_word_can_be_inserted(editor):
    def by_length(texts):
        return [[4.5, len(text.split())] for text in texts]

    [record] = relitc.explain(by_length, "the food was good", editor=editor, min_confidence=0)
    assert [edit["old"] for edit in record.edits] == [""]


def test_several_counterfactuals_edit_different_places(editor):
    record = explain_counts("bad food , cold soup , good music", editor, num_counterfactuals=3)
    found = record["counterfactuals"]
    assert len({tuple((e["start"], e["end"]) for e in each["edits"]) for each in found}) == 3
    assert found[0]["edited"] == record.edited
    for each in found:
        assert checks.applied(record.text, each["edits"]) == each["edited"]
        assert tiny.count_words([each["edited"]])[0][1] > 0.1


@pytest.mark.parametrize("recipe", ["relitc", "relitc-paper"])
@pytest.mark.parametrize("budget", [1, 2, 5])
def test_the_query_budget_holds(editor, recipe, budget):
    record = explain_counts(f"{HEAVY} , {HEAVY}", editor, query_budget=budget, recipe=recipe)
    assert record.queries <= budget
    assert record.status == "budget_exhausted" or (record.succeeded and budget > 1)


def test_a_small_cap_on_texts_sent_is_kept_for_candidates(editor):
    record = explain_counts("the food was awful", editor, max_texts_sent=20)
    assert record.succeeded and record.metrics["texts_sent"] <= 20


def test_protected_words_and_patterns_are_never_edited(editor):
    record = explain_counts(HEAVY, editor, protect=["AWFUL"], protect_patterns=[r"was c\w+"])
    assert record.succeeded
    assert {edit["old"].strip() for edit in record.edits}.isdisjoint({"awful", "cold"})


def test_a_text_that_is_all_protected_has_no_candidates(editor):
    assert explain_counts("bad food", editor, protect="bad food").status == "no_candidates"


def test_stock_constraints_hold(editor):
    stopwords = StopwordModification({"awful", "cold", "dull", "the", "was", "and"})
    record = explain_counts(HEAVY, editor, constraints=[stopwords])
    assert {e["old"].strip() for e in record.edits} <= {"food", "soup", "music", ""}
    for constraint in (LevenshteinEditDistance(2), MaxModificationRate(0.01)):
        assert not explain_counts(HEAVY, editor, constraints=[constraint]).succeeded


def test_a_long_text_is_edited_past_the_editors_window(editor):
    text = "we walked in today . " * 40 + "the food was awful"
    record = explain_counts(text, editor, min_confidence=0)
    assert record.succeeded and record.edits[0]["start"] > 700


def test_a_text_past_the_limit_is_skipped(editor):
    record = explain_counts("bad " * 30_000, editor)
    assert (record.status, record.queries) == ("skipped", 0)
    assert "100,000" in record.reason


@pytest.mark.expects_errors
def test_a_row_that_breaks_the_model_does_not_end_the_run(editor):
    def fragile(texts):
        if any("boom" in text for text in texts):
            raise RuntimeError("no booms")
        return tiny.count_words(texts)

    records = relitc.explain(fragile, ["boom", "bad food"], editor=editor)
    assert [record.status for record in records] == ["error", "succeeded"]
    assert "no booms" in records[0].reason


@pytest.mark.parametrize("recipe", [relitc.Relitc, relitc.RelitcBetti2023])
@pytest.mark.slow
def test_any_unicode_text_gets_a_true_record(model, editor, recipe):
    attack = recipe.build(model, editor=editor, query_budget=40)

    @settings(derandomize=True, max_examples=80, deadline=None, database=None)
    @given(st.lists(st.text(max_size=5) | st.sampled_from([" bad ", " Good", "\n"]), max_size=6))
    def check(pieces):
        record = attack.attack("".join(pieces)).record
        assert record.text == "".join(pieces)
        assert record.status != "error", record.reason
        if record.succeeded:
            checks.assert_flip(model, record)

    check()


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"min_confidense": 0.9}, "Did you mean 'min_confidence'"),
        ({"min_confidence": 2}, "from 0 to 1"),
        ({"size_penalty": -1}, "size_penalty must be"),
        ({"proposers": ["negation"]}, "instances of Proposer"),
        ({"examples": ["call 555 0100"]}, "No example is free of numbers"),
        ({"examples": "nowhere.csv"}, "no file nowhere.csv"),
        ({"instruction_server": "http://localhost/v1"}, "needs instruction_model"),
        ({"order": "random"}, "left-to-right"),
        ({"target": "neutral"}, "negative, positive"),
        ({"device": "nowhere"}, "device 'nowhere'"),
        ({"protect_patterns": "("}, "no regular expression"),
        ({"fields": ["premise"]}, "no field 'premise'"),
        ({"constraints": ["nonsense"]}, "Unknown constraint"),
    ],
)
def test_bad_options_name_the_cause(model, editor, options, cause):
    with pytest.raises(relitc.InputError, match=cause):
        relitc.explain(model, "bad food", editor=editor, **options)


def test_records_show_in_a_notebook_as_text(model, editor):
    records = relitc.explain(model, "<b>the food</b> was awful", editor=editor)
    for shown in (records._repr_html_(), records[0]._repr_html_()):
        assert "&lt;" in shown and shown.count("<b>") == 2 and "<ins" in shown
