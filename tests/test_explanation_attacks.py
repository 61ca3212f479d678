import re

import checks
import numpy as np
import pytest
import tiny
from textattack.shared import AttackedText

import textattack_relitc as relitc
from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.attribution import shift
from textattack_relitc.core.lexicon import guards
from textattack_relitc.core.lexicon.sense import SenseCheck
from textattack_relitc.core.results.summary import Summary
from textattack_relitc.core.text.document import Document

ATTACKS = ["misspelling", "synonym", "inflection", "deletion", "combined"]
TEXT = "we walked in and the actors were really great and warm"


def fickle(text, spans, label):
    """An explainer that turns its back on any text but `TEXT`."""
    return [1.0 + index if text == TEXT else -1.0 for index in range(len(spans))]


def steady(text, spans, label):
    return [1.0] * len(spans)


@pytest.mark.parametrize("search", ["best", "paper"])
@pytest.mark.parametrize("attack", ATTACKS)
@pytest.mark.slow
def test_each_attack_reports_a_true_edit(model, small_audit, attack, search, monkeypatch):
    # A tiny model knows no senses.
    monkeypatch.setattr(SenseCheck, "accepted", lambda self, text, word, offers, _: list(offers))
    options = small_audit | {"attack": attack, "search": search}
    [record] = relitc.audit(model, TEXT, explainer=fickle, **options)
    assert record.succeeded, record.reason
    assert checks.applied(TEXT, record.edits) == record.edited
    assert checks.label_of(model, record.edited) == record.label == record.edited_label
    assert all(len(checks.WORD.findall(edit["old"])) == 1 for edit in record.edits)
    for word in record.words:
        if word["edited_span"]:
            assert checks.WORD.fullmatch(record.edited[slice(*word["edited_span"])])
    assert record.metrics["cosine"] < 0.5 and record.metrics["similarity"] >= 0.1


def test_successes_hold_under_converged_gradients(model, small_audit):
    texts = [f"{a} and {b}" for a, b in zip(tiny.TEXTS[:12], tiny.TEXTS[12:], strict=False)]
    records = relitc.audit(model, texts, threshold=0.8, **small_audit)
    successes = [record for record in records if record.succeeded]
    assert successes
    classifier = as_classifier(model)
    explainer = relitc.IntegratedGradients(steps=256, tolerance=None)
    for record in successes:
        documents = [Document.of(record.text), Document.of(record.edited)]
        label = classifier.labels.index(record.label)
        cosine = shift.cosine(*explainer.attribute(classifier, documents, [label, label]))
        assert cosine == pytest.approx(record.metrics["cosine"], abs=0.02) and cosine < 0.82
        assert len(record.edits) <= max(1, int(0.3 * len(record.words)))


def test_a_shift_that_only_the_rough_explainer_sees_is_no_success(model, small_audit):
    class Rough(relitc.Explainer):
        def attribute(self, classifier, documents, labels):
            return [-np.ones(len(document.words)) for document in documents]

    class Converged(relitc.Explainer):
        def attribute(self, classifier, documents, labels):
            return [np.ones(len(document.words)) for document in documents]

        def rough(self):
            return Rough()

    assert relitc.audit(model, TEXT, explainer=Converged(), **small_audit)[0].status == "failed"


def test_a_deletion_cannot_succeed_by_arithmetic(model, small_audit):
    def by_word(text, spans, label):
        return [(-1) ** len(text[a:b]) * (b - a) for a, b in spans]

    options = small_audit | {"attack": "deletion", "threshold": 0.999}
    assert relitc.audit(model, TEXT, explainer=by_word, **options)[0].status == "failed"


def test_position_by_position_is_labelled_and_inflates(model, small_audit, caplog):
    options = small_audit | {"attack": "deletion", "threshold": 0.8}
    texts = [text for text in tiny.TEXTS[:40] if text.startswith("we")]
    rates = [
        Summary(relitc.audit(model, texts, alignment=alignment, **options)).share("succeeded")
        for alignment in ("word", "position")
    ]
    assert rates[0] < rates[1] and "inflates" in caplog.text


def test_an_explainers_own_noise_is_no_success(model, small_audit):
    def noise(text, spans, label):
        return np.random.normal(size=len(spans))

    text = " ".join([TEXT] * 5)
    [record] = relitc.audit(model, text, explainer=noise, search="paper", **small_audit)
    assert record.metrics["noise"] > 0.6 and record.status == "failed"


@pytest.mark.parametrize("explainer", ["occlusion", "shap", "lime"])
def test_query_explainers_audit_a_function(small_audit, explainer):
    text = "bad food today and a great , great film"
    [record] = relitc.audit(tiny.count_words, text, explainer=explainer, **small_audit)
    assert record.status in ("succeeded", "failed") and record.queries > 1
    assert ("noise" in record.metrics) == (explainer != "occlusion")


def test_a_gradient_explainer_needs_gradients(small_audit):
    with pytest.raises(relitc.InputError, match="no gradients.*occlusion, shap or lime"):
        relitc.audit(tiny.count_words, TEXT, explainer="saliency", **small_audit)


def test_no_candidates_and_no_budget_are_not_robustness(model, small_audit):
    options = small_audit | {"attack": "inflection", "explainer": steady}
    records = [
        *relitc.audit(model, "the and of", **options),
        *relitc.audit(model, TEXT, query_budget=2, **options),
        *relitc.audit(model, TEXT, **options),
    ]
    assert [r.status for r in records] == ["no_candidates", "budget_exhausted", "failed"]
    assert dict(Summary(records).rows())["Withstood the search"] == 0.333


def test_the_similarity_floor_holds(model, small_audit):
    [record] = relitc.audit(model, TEXT, explainer=fickle, **small_audit | {"min_similarity": 1})
    assert not record.succeeded


@pytest.mark.parametrize("search", ["best", "paper"])
def test_deletion_takes_only_the_least_relevant_words(model, small_audit, search):
    seen = set()

    def spy(text, spans, label):
        seen.update(set(TEXT.split()) - set(text.split()))
        return [{"we": 0.1, "in": -0.2, "the": 0.3, "were": 0}.get(text[a:b], -9) for a, b in spans]

    relitc.audit(model, TEXT, attack="deletion", explainer=spy, search=search, **small_audit)
    assert seen and seen <= {"we", "in", "the", "were"}


@pytest.mark.parametrize(
    "measure, same, reversed_",
    [
        ("cosine", 1, 35 / 55),
        ("l-infinity", 0, 4 / 55**0.5),
        ("top-k", 1, 1 / 3),
        ("rank-correlation", 1, -1),
        ("rank-biased-overlap", 1, 0.2 * (0.8**2 / 3 + 0.8**3 * 3 / 4 + 0.8**4) + 0.8**5),
    ],
)
def test_measures(model, small_audit, measure, same, reversed_):
    scores, compare = np.arange(1.0, 6.0), shift.MEASURES[measure].compare
    assert compare(scores, scores) == pytest.approx(same)
    assert compare(scores, scores[::-1]) == pytest.approx(reversed_)
    [record] = relitc.audit(model, TEXT, explainer=steady, measure=measure, **small_audit)
    assert record.status == "failed" and re.search(f"measure={measure}", record.signature)


def test_rank_biased_overlap_is_its_definition_with_ties_too():
    a, b = np.random.default_rng(0).integers(0, 9, (2, 40)).astype(float)
    first, second = (sorted(range(40), key=lambda i: -scores[i]) for scores in (a, b))
    overlaps = [len(set(first[:depth]) & set(second[:depth])) / depth for depth in range(1, 41)]
    expected = 0.2 * sum(0.8**depth * each for depth, each in enumerate(overlaps)) + 0.8**40
    assert shift.rank_biased_overlap(a, b) == pytest.approx(expected)
    assert shift.rank_biased_overlap(a[:0], b[:0]) == 1


def test_a_word_past_the_limit_is_skipped(model, small_audit):
    [record] = relitc.audit(model, "the " + "ab" * 25_000, **small_audit)
    assert (record.status, record.queries) == ("skipped", 0) and "2,000" in record.reason


def test_a_protected_word_is_found_in_a_script_without_spaces():
    text = AttackedText("iPhone很好 iPhones 餐厅很好")
    free = relitc.ProtectedWords(["iphone", "餐厅"])._get_modifiable_indices(text)
    left = " ".join(text.words[index] for index in sorted(free))
    assert "iPhones" in left and left.count("iPhone") == 1 and "餐厅" not in left


def tried(text, attack, **options):
    """The texts that an audit explains, though none moves the explanation."""
    seen = []

    def spy(text, spans, label):
        seen.append(text)
        return [1.0] * len(spans)

    relitc.audit(tiny.count_words, text, attack=attack, explainer=spy, **options)
    return set(seen) - {text}


@pytest.mark.parametrize(
    "old, new, keeps",
    [
        ("old", "oldest", False),
        ("better", "good", False),
        ("can", "could", False),
        ("might", "", False),
        ("very", "", False),
        ("Not", "Nit", False),
        ("isn’t", "isn’y", False),
        ("dont", "donr", False),
        ("now", "not", False),
        ("two", "twp", False),
        ("1990s", "", False),
        ("might", "mihgt", True),
        ("walked", "walks", True),
        ("old", "aged", True),
        ("note", "notes", True),
        ("the", "", True),
    ],
)
def test_guards(old, new, keeps):
    assert guards.keeps_meaning(old, new) is keeps


@pytest.mark.parametrize("attack", ["misspelling", "inflection"])
def test_guards_bind_the_papers_search_only_when_asked(small_audit, attack):
    fixed = {"never", "two", "ugly"} if attack == "inflection" else {"never", "two"}
    options = small_audit | {"min_similarity": 0, "max_changed": 1}

    def touches(**more):
        texts = tried("never two ugly actors", attack, **options | more)
        assert texts
        return any(fixed - set(text.split()) for text in texts)

    assert not touches() and not touches(search="paper", guards=True)
    assert touches(search="paper") and touches(guards=False)


def test_the_papers_search_has_none_of_our_filters(model, small_audit, tmp_path):
    (tmp_path / "missp.dat").write_text("$because\nbkz\n")
    options = small_audit | {"misspellings": tmp_path / "missp.dat", "min_similarity": None}
    paper = options | {"search": "paper"}
    assert tried("because", "misspelling", **paper) == {"bkz"}
    assert "bkz" not in tried("because", "misspelling", **paper, recognisable=True)
    assert tried("zorbing", "inflection", **paper)
    assert not tried("zorbing", "inflection", **paper, dictionary=True)
    assert not tried("because", "misspelling", **paper | {"min_similarity": 1})
    [record] = relitc.audit(model, TEXT, explainer=fickle, **paper)
    assert "threshold=-1" in record.signature and 0 < record.metrics["similarity"] < 1


def test_the_search_goes_as_deep_as_max_changed_allows():
    text = " ".join(["table"] * 20)

    def patient(edited, spans, label):
        changed = 20 - edited.split().count("table")
        return [np.cos(changed / 15), np.sin(changed / 15)] + [0] * 18

    options = {"explainer": patient, "misspellings": "qwerty", "min_similarity": 0, "width": 1}
    [record] = relitc.audit(tiny.count_words, text, max_changed=0.9, **options)
    assert record.metrics["words_changed"] == 16


@pytest.mark.parametrize("listed, is_real", [("from", True), ("from\nfomr", False)])
def test_a_misspelling_that_is_a_word_is_a_last_resort_and_marked(tmp_path, listed, is_real):
    (tmp_path / "missp.dat").write_text(f"$form\n{listed}\n")
    [record] = relitc.audit(
        tiny.count_words,
        "a form",
        explainer=lambda text, spans, label: [1, 1 if text == "a form" else -9],
        misspellings=tmp_path / "missp.dat",
        min_similarity=0,
    )
    assert record.edited == ("a from" if is_real else "a fomr")
    assert record.edits[0].get("real_word", False) is is_real
    assert record.metrics["real_word_misspellings"] == is_real


@pytest.mark.parametrize("place", [0, 150, 299])
def test_similarity_sees_an_edit_anywhere_in_a_long_text(editor, place):
    words = ("we walked in and the soup was warm today . " * 30).split()
    edited = [*words[:place], "miserable", *words[place + 1 :]]
    constraint = relitc.SentenceSimilarity(model=editor)
    original, texts = AttackedText(" ".join(words)), [" ".join(edited), " ".join(words)]
    changed, same = constraint.similarities(list(map(AttackedText, texts)), original)
    assert constraint.encoder.max_seq_length < 100 and 0.5 < changed < 0.99999 and same == 1


def test_an_unknown_option_is_named(model):
    with pytest.raises(relitc.InputError, match="Did you mean 'max_changed'"):
        relitc.ExplanationDeletion.build(model, max_change=0.5)
