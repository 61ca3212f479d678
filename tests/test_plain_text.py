"""What the editor is shown, and how its answer is put back into the original."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textattack_relitc.core.text.plain import PlainText


def plain(text):
    return PlainText(text, str.isascii)


@pytest.mark.parametrize(
    "text, shown",
    [
        ("we did n't pay $ 5 .", "We didn't pay $5."),
        ("Fine 😀 tea.<br /><br />See http://a.org/b now", "Fine tea. See now"),
        ("it’s “fine” &amp; cheap", 'It\'s "fine" & cheap'),
    ],
)
def test_the_editor_sees_only_what_it_can_read(text, shown):
    assert plain(text).shown == shown


@pytest.mark.parametrize(
    "text, answer, rewritten",
    [
        ("we liked it .", "We didn't like it.", "we did n't like it ."),
        ("it 's $ 5 , so bad .", "It's $5, and so good!", "it 's $ 5 , and so good !"),
        ("Fine 😀 tea.<br />Buy it", "Awful tea. Avoid it", "Awful 😀 tea.<br />Avoid it"),
        ("a very 😀 good day", "A day", "a 😀 day"),
        ("it’s fine &amp; cheap", "It isn't fine & cheap", "It isn’t fine &amp; cheap"),
        ("It was  not\tgood", "It was good", "It was  good"),
        ("The  tea was\tbad", "The tea was good", "The  tea was\tgood"),
        ("bad,really bad", "Good,really good", "Good,really good"),
        ("Not good, at all", "Good", "good"),
        ("dr. lee is kind .", "Dr. Lee is rude.", "dr. lee is rude ."),
    ],
)
def test_only_what_the_answer_changes_is_replaced(text, answer, rewritten):
    assert plain(text).rewritten(answer) == rewritten


PIECES = [
    "tea",
    "It",
    " ",
    "  ",
    " .",
    ",",
    " n't",
    "’s",
    "😀",
    "<br />",
    "&amp;",
    "$ 5",
    "\n",
    "é",
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_an_answer_that_copies_changes_nothing(text):
    assert plain(text).rewritten(plain(text).shown) == text.strip()
