import numpy as np
import pytest
import tiny
import torch
import transformers
from textattack.models.wrappers import HuggingFaceModelWrapper

import textattack_relitc as relitc
from textattack_relitc.core.text.document import Document
from textattack_relitc.host.classifiers import as_classifier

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
