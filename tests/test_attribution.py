import numpy as np
import pytest
import tiny
import torch
import transformers
from textattack.models.wrappers import HuggingFaceModelWrapper

import textattack_relitc as relitc
from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.attribution import shift
from textattack_relitc.core.attribution.integrated import SampledGradients
from textattack_relitc.core.text.document import Document

TEXT = Document.of("the soup was awful")


class Linear(transformers.PreTrainedModel):
    """Its log-odds are the sum of the first coordinate of its embeddings."""

    def __init__(self, size):
        super().__init__(transformers.PretrainedConfig())
        self.table = torch.nn.Embedding(size, 3)

    def get_input_embeddings(self):
        return self.table

    def forward(self, input_ids, attention_mask, **_):
        odds = (self.table(input_ids)[..., 0] * attention_mask).sum(1)
        logits = torch.stack([torch.zeros_like(odds), odds], 1)
        return transformers.modeling_outputs.SequenceClassifierOutput(logits=logits)


@pytest.mark.parametrize("pooling", ["sum", "mean", "max"])
def test_a_linear_model_gets_its_weights_back(model, pooling):
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network, words = Linear(len(tokenizer)), ["good", "xyz", "food"]
    weights = network.table.weight.detach().numpy()[:, 0]
    weights = weights - weights[tokenizer.pad_token_id]
    pieces = [tokenizer(word, add_special_tokens=False)["input_ids"] for word in words]
    classifier = as_classifier(HuggingFaceModelWrapper(network, tokenizer))
    explainer = relitc.IntegratedGradients(pooling=pooling)
    [scores] = explainer.attribute(classifier, [Document.of(" ".join(words))], [1])
    assert len(pieces[1]) == 3
    assert scores == pytest.approx([getattr(np, pooling)(weights[p]) for p in pieces], abs=1e-5)


@pytest.mark.parametrize("family", ["bert", "roberta", "gpt2"])
def test_integrated_gradients_are_complete(classifier_of, family):
    classifier = as_classifier(classifier_of(family))
    network, encoded = classifier.network, classifier.network.encode(TEXT)
    explainer = relitc.IntegratedGradients(pooling="sum", steps=256, tolerance=None)
    [scores] = explainer.attribute(classifier, [TEXT], [0])
    end = classifier.logits([TEXT.text])[0]
    start = network.scores(network.embed([encoded.baseline]), *network.context([encoded]))[0]
    change = float((end[0] - end[1]) - (start[0] - start[1]).detach())
    assert abs(change) > 0.1
    assert scores.sum() == pytest.approx(change, rel=0.02)


@pytest.mark.parametrize("family", ["bert", "roberta", "gpt2"])
def test_a_batch_gives_what_its_texts_give_alone(classifier_of, family):
    classifier = as_classifier(classifier_of(family))
    documents = [TEXT, Document.of("we walked in and the film was really great !")]
    explainer = relitc.IntegratedGradients(tolerance=None)
    together = explainer.attribute(classifier, documents, [0, 1])
    for label, document in enumerate(documents):
        [alone] = explainer.attribute(classifier, [document], [label])
        assert together[label] == pytest.approx(alone, abs=1e-3)


@pytest.mark.parametrize("name", ["Occlusion", "Shap", "Lime"])
def test_query_explainers_find_the_word_that_counts(name):
    [scores] = getattr(relitc, name)().attribute(as_classifier(tiny.count_words), [TEXT], [0])
    assert scores == pytest.approx([0, 0, 0, 2], abs=0.15)


@pytest.mark.parametrize("name", ["Saliency", "SmoothGrad", "InputTimesGradient"])
def test_gradient_explainers_leave_the_model_as_it_was(wrapper, name):
    wrapper.model.train()
    [scores] = getattr(relitc, name)().attribute(as_classifier(wrapper), [TEXT], [0])
    assert scores.shape == (4,) and scores.any()
    assert all(module.training and not module._forward_hooks for module in wrapper.model.modules())
    assert all(p.requires_grad and p.grad is None for p in wrapper.model.parameters())


@pytest.mark.parametrize(
    "family, settings",
    [
        ("xlnet", {}),
        ("fnet", {}),
        ("longformer", {"attention_window": 16}),
        ("big_bird", {"block_size": 2, "num_random_blocks": 1}),
    ],
)
def test_gradients_follow_a_model_that_pads_or_transposes(family, settings):
    classifier = as_classifier(HuggingFaceModelWrapper(*tiny.untrained(family, **settings)))
    network, document = (
        classifier.network,
        Document.of("we walked in and the soup was awful " * 2 + "today"),
    )
    if family == "big_bird":  # a short text switches it to full attention for good
        network.model.bert.set_attention_type("block_sparse")
        network.model.eval()
    encoded = network.encode(document)
    explainer = relitc.IntegratedGradients(pooling="sum", steps=64, tolerance=None)
    [scores] = explainer.attribute(classifier, [document], [0])
    end = classifier.logits([document.text])[0]
    start = network.scores(network.embed([encoded.baseline]), *network.context([encoded]))[0]
    change = float((end[0] - end[1]) - (start[0] - start[1]).detach())
    assert abs(change) > 0.01 and scores.sum() == pytest.approx(
        change, abs=0.05 * abs(scores).sum()
    )
    for other in (relitc.Saliency(), relitc.InputTimesGradient(), relitc.SmoothGrad(samples=2)):
        assert other.attribute(classifier, [document], [0])[0].any()


def test_a_rough_pass_allows_changes_in_place():
    parts = tiny.untrained("longformer", attention_window=16)
    classifier = as_classifier(HuggingFaceModelWrapper(*parts))
    exact, rough = (
        relitc.Saliency(precise=each).attribute(classifier, [TEXT], [0])[0]
        for each in (True, False)
    )
    assert exact.any() and shift.cosine(exact, rough) > 0.95


def test_a_model_that_gradients_cannot_follow_is_refused(wrapper, caplog):
    class Backwards(Linear):
        def forward(self, input_ids, attention_mask, **_):
            return super().forward(input_ids.flip(1), attention_mask.flip(1))

    model = HuggingFaceModelWrapper(Backwards(len(wrapper.tokenizer)), wrapper.tokenizer)
    with pytest.raises(relitc.InputError, match="gives no gradients"):
        relitc.Saliency().attribute(as_classifier(model), [TEXT], [0])
    assert "Backwards rearranges its tokens" in caplog.text


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("name", ["SmoothGrad", "IntegratedGradients"])
def test_half_precision_gives_nearly_the_same_scores(wrapper, name, dtype):
    def scores():
        torch.manual_seed(0)
        return getattr(relitc, name)().attribute(as_classifier(wrapper), [TEXT], [0])[0]

    expected = scores()
    wrapper.model.to(dtype)
    assert shift.cosine(scores(), expected) > 0.98


@pytest.mark.parametrize("name", ["Occlusion", "Shap", "Lime"])
def test_a_long_text_is_explained_at_a_cost_in_proportion(name, caplog):
    sent = []

    def counting(texts):
        sent[-1] += sum(map(len, texts))
        return tiny.count_words(texts)

    explainer = {"Occlusion": relitc.Occlusion(), "Shap": relitc.Shap(1), "Lime": relitc.Lime(80)}
    for sentences in (33, 132):
        sent.append(0)
        document = Document.of("we walked in and sat by the door. " * sentences + "awful soup")
        [scores] = explainer[name].attribute(as_classifier(counting), [document], [0])
        assert scores.argmax() == len(scores) - 2 and 1.3 < scores[-2] < 2.5
    assert sent[1] < 4.4 * sent[0] and "in passages" in caplog.text


def test_each_field_of_a_long_pair_gets_its_own_scores():
    def second_minus_first(pairs):
        odds = [b.count("good") - 2 * a.count("good") for a, b in pairs]
        return [[0.5, float(each)] for each in odds]

    document = Document(("so " * 200 + "good", "good " + "so " * 100))
    [scores] = relitc.Occlusion().attribute(as_classifier(second_minus_first), [document], [1])
    assert scores == pytest.approx([0] * 200 + [-2, 1] + [0] * 100)


class Step(Linear):
    """It changes its mind within a hundredth of the path, as trained classifiers nearly do."""

    def forward(self, input_ids, attention_mask, **_):
        total = super().forward(input_ids, attention_mask).logits
        return transformers.modeling_outputs.SequenceClassifierOutput(
            logits=torch.tanh(100 * (total - 1.48)) * torch.tensor([0, 1])
        )


@pytest.fixture
def step(model):
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network = Step(len(tokenizer))
    with torch.no_grad():
        network.table.weight.zero_()
        network.table.weight[tokenizer.convert_tokens_to_ids(["soup", "awful"]), 0] = torch.tensor(
            [1.0, 3.0]
        )
    return as_classifier(HuggingFaceModelWrapper(network, tokenizer))


def test_points_go_where_the_output_changes(step):
    [scores] = relitc.IntegratedGradients(steps=2).attribute(step, [TEXT], [1])
    assert scores == pytest.approx([0, 0.5, 0, 1.5], abs=0.04) and step.calls["attribution"] < 50
    [fixed] = relitc.IntegratedGradients(steps=50, tolerance=None).attribute(step, [TEXT], [1])
    assert fixed != pytest.approx(scores, abs=0.5)


def test_an_integral_can_be_given_up_and_warns_if_it_never_converges(step, caplog, monkeypatch):
    explainer, encoded = relitc.IntegratedGradients(), [step.network.encode(TEXT)]
    explainer.tokens(step, encoded, [1], watch=lambda path: len(path.points) > 5)
    assert step.calls["attribution"] == 9 and not caplog.text
    monkeypatch.setattr("textattack_relitc.core.attribution.integrated.MAX_STEPS", 9)
    relitc.IntegratedGradients(steps=2).tokens(step, encoded, [1])
    assert "did not converge" in caplog.text


def test_lime_is_local():
    def model(texts):
        """ "a" decides while most of the text stands, and "b" once half of it is gone."""
        return [[0.1, 2.0 * ("ab"[len(t.split()) <= 11] in t.split())] for t in texts]

    torch.manual_seed(0)
    document = Document.of("a b" + " so" * 18)
    [scores] = relitc.Lime(400).attribute(as_classifier(model), [document], [1])
    assert scores[0] > 2 * scores[1] > 0


@pytest.mark.slow
def test_a_compiled_modernbert_gives_what_a_plain_one_does():
    """On a GPU, ModernBERT compiles the very lookup that attribution has to reach into."""
    model, tokenizer = tiny.untrained("modernbert", intermediate_size=32, reference_compile=False)
    plain = as_classifier(HuggingFaceModelWrapper(model, tokenizer))
    [expected] = relitc.IntegratedGradients().attribute(plain, [TEXT], [0])
    embeddings = model.model.embeddings
    embeddings.forward = torch.compile(embeddings.forward, backend="eager", dynamic=True)
    compiled = as_classifier(HuggingFaceModelWrapper(model, tokenizer))
    model(**tokenizer(["so it was", "and is"], padding=True, return_tensors="pt"))
    [scores] = relitc.IntegratedGradients().attribute(compiled, [TEXT], [0])
    assert scores == pytest.approx(expected, abs=1e-5)
    assert compiled.calls == plain.calls


def test_a_few_points_placed_by_a_like_path_find_the_steep_stretch(step):
    paths, encoded = [], [step.network.encode(TEXT)]
    [full] = relitc.IntegratedGradients().tokens(step, encoded, [1], watch=paths.append)
    points, weights = map(tuple, paths[-1].rule(4))
    [placed] = SampledGradients(points=points, weights=weights).tokens(step, encoded, [1])
    [fixed] = relitc.IntegratedGradients(steps=4, tolerance=None).tokens(step, encoded, [1])
    assert abs(placed - full).sum() < abs(fixed - full).sum() / 2
