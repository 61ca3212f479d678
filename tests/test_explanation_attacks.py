import re

import checks
import numpy as np
import pytest
import tiny
from textattack.shared import AttackedText

import textattack_relitc as relitc
from textattack_relitc.core.attribution import shift
from textattack_relitc.core.lexicon import synonyms
from textattack_relitc.core.results.summary import Summary
from textattack_relitc.core.text.document import Document
from textattack_relitc.host.classifiers import as_classifier

ATTACKS = ["misspelling", "synonym", "inflection", "deletion", "combined"]
TEXT = "we walked in and the actors were really great and warm"


def fickle(text, spans, label):
    """An explainer that turns its back on any text but `TEXT`."""
    return [1.0 + index if text == TEXT else -1.0 for index in range(len(spans))]


def steady(text, spans, label):
    return [1.0] * len(spans)


@pytest.mark.parametrize("search", ["best", "paper"])
@pytest.mark.parametrize("attack", ATTACKS)
def test_each_attack_reports_a_true_edit(model, small_audit, attack, search, monkeypatch):
    monkeypatch.setattr(synonyms, "opposites", lambda *_: set())  # a tiny model knows none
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
