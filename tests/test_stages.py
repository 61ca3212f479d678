"""The search does no more work than its choice needs."""

import pytest
import tiny
from textattack_relitc.core.counterfactual.contest import Contest, Rewrite

import textattack_relitc as relitc
from textattack_relitc.core.counterfactual.offers import StagedProposer
from textattack_relitc.core.counterfactual.oracle import Verdict
from textattack_relitc.core.counterfactual.proposers.negation import NegationProposer
from textattack_relitc.core.counterfactual.revision import Parts, Revision


def request_for(text, relevance=None):
    words = len(text.split())
    return relitc.EditRequest(
        text=text,
        source="LABEL_0",
        target="LABEL_1",
        relevance=relevance or (1.0,) * words,
        editable=frozenset(range(words)),
    )


class Scores(relitc.Reader):
    def __init__(self, **by_word):
        self.by_word, self.seen = by_word, []

    def read(self, request, candidates):
        words = [candidate.text.split()[-1] for candidate in candidates]
        self.seen += words
        return [self.by_word[word] for word in words]


class Stages(StagedProposer):
    def __init__(self, *texts):
        self.texts, self.made = texts, 0

    def stages(self, request):
        for text in self.texts:
            self.made += 1
            yield {text: 0.0}


def revised(proposers, readers):
    asked = []

    def judge(texts):
        asked.extend(texts)
        return [Verdict("bad" not in text, -5 if "bad" in text else 5) for text in texts]

    parts = Parts(proposers, readers, relitc.SearchSettings())
    revision = Revision(parts, request_for("it is bad"), request_for, judge, 3)
    return revision.run("it is bad", rounds=1, spare=0).text, asked


def flip(text, doubt=0.0):
    return Rewrite(text, Verdict(True, 5.0), 1, 0.0, doubt=doubt)


def test_no_stage_is_made_after_a_flip_that_is_good_enough():
    stages = Stages("it is odd", "it is fine", "it is great")
    assert revised([stages], [Scores(odd=0.3, fine=0.8, great=1)])[0] == "it is fine"
    assert stages.made == 2


def test_a_users_offers_all_take_part_before_the_search_may_stop():
    class Many(relitc.Proposer):
        def propose(self, request):
            return ["it is odd", "it is off", "it is great"]

    reader = Scores(odd=0.3, off=0.3, fine=0.72, great=1)
    assert revised([Stages("it is fine"), Many()], [reader])[0] == "it is great"


def test_an_offer_that_is_too_large_to_win_is_not_put_to_the_classifier():
    best, asked = revised([Stages("it was fine", "they were all great", "it is fine")], [])
    assert best == "it is fine" and "they were all great" not in asked


def test_doubted_flips_are_read_last_and_only_if_they_could_win():
    reader = Scores(a=0.8, b=0.6, c=0.9)
    contest = Contest([reader], request_for("bad"), most_read=7)
    contest.enter([flip("c", doubt=0.5), flip("a"), flip("b", doubt=0.1)])
    assert (reader.seen, contest.best.text) == (["a", "b"], "a")


def test_only_a_negation_that_is_put_in_is_doubted():
    [offers] = NegationProposer().stages(request_for("it is not good and we are sad"))
    assert offers["it is good and we are sad"] == 0
    assert offers["it is not good and we are not sad"] > 0
    assert offers["it is good and we are not sad"] > 0


def test_later_plans_keep_what_the_first_wrote_elsewhere(editor):
    proposer = relitc.ConditionalInfilling(tiny.count_words, editor).proposer
    request = request_for("the awful food was very bad", (0, 1, 0, 0, 0.2, 0.9))
    first, second, *_ = proposer.stages(request)
    written = next(iter(first)).split()
    # The second plan masks "very" as well.
    further = [text.split() for text in second if "very" not in text and len(text.split()) == 6]
    assert any((words[1], words[5]) == (written[1], written[5]) for words in further)
    assert len({(words[1], words[5]) for words in further if words[0] == "the"}) <= 2


@pytest.mark.parametrize("fitted", [True, False])
def test_only_a_fitted_editors_surprise_counts_against_an_offer(editor, fitted):
    proposer = relitc.ConditionalInfilling(tiny.count_words, editor).proposer
    proposer.editor.fitted = fitted
    first = next(proposer.stages(request_for("it is bad", (0, 0, 1))))
    assert first and all((doubt > 0) == fitted for doubt in first.values())
