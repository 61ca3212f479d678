"""Words, edits and following words through them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textattack_relitc.core.text.alignment import compose, diff, follow, follow_all, words_changed
from textattack_relitc.core.text.changes import Change, changed, edits_for
from textattack_relitc.core.text.document import Document, Edit, edit_distance

SEEDED = settings(derandomize=True, max_examples=300, deadline=None, database=None)
PIECES = st.sampled_from([" ", "  ", "-", "\n", "’", ". ", "word", "I", "ABC", "é", "खाना", "👍"])
TEXTS = st.lists(PIECES | st.text(max_size=4), max_size=14).map("".join)


@st.composite
def changes_to(draw, document):
    if not document.words:
        return []
    words = draw(st.sets(st.integers(0, len(document.words) - 1), max_size=4))
    ways = st.sampled_from(["", "new", "two words"])
    return [Change(word, draw(ways)) for word in words]


@pytest.mark.parametrize(
    "text, words",
    [
        ("It isn’t good, won't do", ["It", "isn’t", "good", "won't", "do"]),
        ("खाना बहुत अच्छा", ["खाना", "बहुत", "अच्छा"]),
        ("cafe\u0301 'quoted' 10/10", ["cafe\u0301", "quoted", "10/10"]),
        ("From -3.5% to $1,299.99, or .5.", ["From", "-3.5%", "to", "$1,299.99", "or", ".5"]),
        ("v1.2.3 at 12:30, 2024-01-05; 1e-5", ["v1.2.3", "at", "12:30", "2024-01-05", "1e-5"]),
        ("Call (555) 123-4567 or +1-555-0100", ["Call", "(555) 123-4567", "or", "+1-555-0100"]),
        ("well-made,bad.It got...5--4", ["well", "made", "bad", "It", "got", "5", "4"]),
        ("(see https://a.io/x_(y)?q=1&r=2#z).", ["see", "https://a.io/x_(y)?q=1&r=2#z"]),
        ("www.a.museum, b.co.uk/c or bit.ly/d!", ["www.a.museum", "b.co.uk/c", "or", "bit.ly/d"]),
        ("Ask a.b+c@mail.x.org. @sam #fail", ["Ask", "a.b+c@mail.x.org", "@sam", "#fail"]),
        ("<a href='x y' b>Hi</a><br/>&amp;", ["<a href='x y' b>", "Hi", "</a>", "<br/>", "&amp;"]),
        ("[b]no[/b] <!-- a b --> 1 < 2 > x", ["[b]", "no", "[/b]", "<!-- a b -->", "1", "2", "x"]),
        ("这家餐厅", ["这", "家", "餐厅"]),
        ("𠮷 映画はiPhoneで、3.5点", ["𠮷", "映画", "は", "iPhone", "で", "3.5", "点"]),
        ("见https://a.cn/b餐厅", ["见", "https://a.cn/b", "餐厅"]),
        ("อาหารอร่อยมาก", ["อาหาร", "อร่อย", "มาก"]),
        ("ອາຫານແຊບຫຼາຍ", ["ອາຫານ", "ແຊບ", "ຫຼາຍ"]),
        ("?! 👍\ufe0f", []),
    ],
)
def test_words(text, words):
    assert [text[start:end] for start, end in Document.of(text).words] == words


@pytest.mark.parametrize(
    "text, changes, expected",
    [
        ("It rained in Spain", [Change(2, "near")], "It rained near Spain"),
        ("bad food, bad music", [Change(2, "good")], "bad food, good music"),
        ("The  food was\tGREAT.\n", [Change(3, "bad")], "The  food was\tBAD.\n"),
        ("Lovely place", [Change(0, "awful")], "Awful place"),
        ("Honestly the food", [Change(0, "")], "the food"),
        ("I'm not a fan.", [Change(1, "")], "I'm a fan."),
        ("it was bad.", [Change(2, "")], "it was."),
        ("a well-made film", [Change(1, "")], "a made film"),
        ("one two three", [Change(0, ""), Change(1, "")], "three"),
    ],
)
def test_changes_keep_case_and_spacing(text, changes, expected):
    assert changed(Document.of(text), changes).text == expected


@pytest.mark.parametrize(
    "original, edited, distance",
    [("a b c d", "a x c d", 0.25), ("Good!", "good", 0.5), ("isn’t it", "is it", 0.5)],
)
def test_edit_distance(original, edited, distance):
    assert edit_distance(original, edited) == distance


def test_a_diff_takes_a_link_whole():
    before, after = Document.of("see a.com/menu now"), Document.of("see a.com/news now")
    assert diff(before, after) == [Edit(4, 14, "a.com/news")]


def test_a_word_never_spans_two_fields():
    assert Document(("a <b", "c> d")).words == [(0, 1), (3, 4), (5, 6), (8, 9)]


@pytest.mark.parametrize(
    "text, reason",
    [
        ("a" * 2_000, None),
        ("ab " * 33_333, None),
        ("餐厅" * 5_000, None),
        ("so " + "a" * 2_001, "a word has 2,001 characters; the limit is 2,000"),
        ("7" * 50_000, "a word has 50,000 characters; the limit is 2,000"),
    ],
    ids=["long word", "long text", "unspaced", "too long", "number"],
)
def test_limits(text, reason):
    assert Document.of(text).why_unusable() == reason


def test_deleting_the_first_word_counts_as_one():
    document = Document.of("one two three four")
    assert words_changed(document, edits_for(document, [Change(0, "")])) == 1


@SEEDED
@given(TEXTS, st.data())
def test_nothing_changes_but_the_chosen_words(text, data):
    document = Document.of(text)
    changes = data.draw(changes_to(document))
    edits = edits_for(document, changes)
    edited = document.apply(edits).text
    assert all(a.end <= b.start for a, b in zip(edits, edits[1:], strict=False))
    for index, span in enumerate(document.words):
        if index not in {change.word for change in changes}:
            assert edited[slice(*follow(span, edits))] == document.word(index)
    assert follow_all(document.words, edits) == [follow(span, edits) for span in document.words]
    for edit in edits:
        taken = text[edit.start : edit.end].strip(" \t\u00a0-")
        assert taken in ["", *(document.word(change.word) for change in changes)]


@SEEDED
@given(TEXTS, TEXTS)
def test_a_diff_reproduces_the_result(before, after):
    original, edited = Document.of(before), Document.of(after)
    assert original.apply(diff(original, edited)) == edited


@SEEDED
@given(TEXTS, st.data())
def test_composed_edits_reproduce_a_chain(text, data):
    original = current = Document.of(text)
    edits = []
    for _ in range(3):
        step = edits_for(current, data.draw(changes_to(current)))
        current, edits = current.apply(step), compose(edits, step)
        assert original.apply(edits) == current
