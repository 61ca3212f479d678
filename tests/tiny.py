"""Tiny models of several families, built and trained in seconds on a made-up language."""

import itertools
import random
import re

import tokenizers
import torch
import transformers
from tokenizers import decoders, models, normalizers, pre_tokenizers, processors, trainers

GOOD = ["good", "great", "lovely", "superb", "wonderful", "warm"]
BAD = ["bad", "awful", "terrible", "cold", "miserable", "dull"]
THINGS = ["food", "service", "film", "soup", "music", "bread", "trip", "place", "actors"]
FORMS = [
    "the {thing} was {word}",
    "{word} {thing} .",
    "honestly the {thing} is {word} today",
    "we walked in and the {thing} was really {word} !",
    "it is a {word} {thing} , i think",
]
EXTRA = "not no but actor walk walks out fine app your The Food It GREAT negative positive : ? '"
POSITIONS = 64


def labelled_texts():
    rows = [
        (form.format(thing=thing, word=word), int(word in GOOD))
        for form, thing, word in itertools.product(FORMS, THINGS, GOOD + BAD)
    ]
    return random.Random(0).sample(rows, len(rows))


TEXTS = [text for text, _ in labelled_texts()]
_CORPUS = [*TEXTS, *(f"a {text}" for text in TEXTS), *[f"a {EXTRA}"] * 20]
_LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789"


def _wordpiece(cased):
    words = sorted({word for text in _CORPUS for word in (text if cased else text.lower()).split()})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *_LETTERS]
    pieces = dict.fromkeys([*pieces, *(f"##{letter}" for letter in _LETTERS)])
    backend = tokenizers.Tokenizer(
        models.WordPiece({piece: index for index, piece in enumerate(pieces)}, unk_token="[UNK]")
    )
    backend.normalizer = normalizers.BertNormalizer(lowercase=not cased)
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.BertPreTokenizer(), decoders.WordPiece()
    backend.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return transformers.BertTokenizerFast(tokenizer_object=backend, do_lower_case=not cased)


def _subwords(family):
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    if family == "xlm-roberta":
        pieces = {"▁" + word for text in _CORPUS for word in text.split()} | set("▁" + _LETTERS)
        scored = [(piece, -1.0) for piece in [*special, *sorted(pieces)]]
        backend = tokenizers.Tokenizer(models.Unigram(scored, unk_id=3))
        backend.pre_tokenizer, backend.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    else:
        backend = tokenizers.Tokenizer(models.BPE())
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        backend.decoder = decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(
            special_tokens=special, initial_alphabet=alphabet, show_progress=False
        )
        backend.train_from_iterator(_CORPUS, trainer)
    if family == "gpt2":  # no padding token and no frame, like the real one
        return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="</s>")
    backend.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    names = ["bos_token", "pad_token", "eos_token", "unk_token", "mask_token"]
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        model_input_names=["input_ids", "attention_mask"],
        **dict(zip(names, special, strict=True)),
    )


def _parts(family, **settings):
    transformers.set_seed(0)
    is_bert = family.startswith("bert")
    tokenizer = _wordpiece(family == "bert-cased") if is_bert else _subwords(family)
    config = transformers.AutoConfig.for_model(
        "bert" if is_bert else family,
        vocab_size=len(tokenizer),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=POSITIONS,
        pad_token_id=tokenizer.pad_token_id,
        initializer_range=0.1,
        **settings,
    )
    return config, tokenizer


def _train(model, batch, steps):
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3)
    model.eval()
    for _ in range(steps):
        optimizer.zero_grad()
        model(**batch()).loss.backward()
        optimizer.step()


def _undecided(tokenizer):
    """Texts with no adjective, once in each class, so that both classes need evidence."""
    blank = tokenizer.pad_token or tokenizer.eos_token
    texts = [f.format(thing=t, word=w) for f in FORMS for t in THINGS for w in ("", blank, "in")]
    texts += [blank * length for length in range(3, 12)] * 3
    return [(text, label) for text in texts for label in (0, 1)]


def classifier(folder, family="bert", labels=("negative", "positive"), rows=None, **settings):
    """Trained on `rows` of (text or pair, target); by default, on whether the adjective is good."""
    config, tokenizer = _parts(family, id2label=dict(enumerate(labels)), **settings)
    model = transformers.AutoModelForSequenceClassification.from_config(config)
    rows = rows or labelled_texts() + _undecided(tokenizer)
    lacks_padding = tokenizer.pad_token is None
    if lacks_padding:
        tokenizer.pad_token, model.config.pad_token_id = "</s>", tokenizer.eos_token_id

    def batch():
        texts, targets = zip(*random.choices(rows, k=32), strict=True)
        inputs = tokenizer(list(texts), padding=True, return_tensors="pt")
        return {**inputs, "labels": torch.tensor(targets)}

    _train(model, batch, 200)
    if lacks_padding:
        tokenizer.pad_token = model.config.pad_token_id = None
    return _save(folder, model, tokenizer)


def untrained(family, **settings):
    """A classifier of any family with random weights, and a tokenizer for it."""
    transformers.set_seed(0)
    tokenizer = _wordpiece(cased=False)
    tokenizer.model_input_names = ["input_ids", *["attention_mask"] * (family != "fnet")]
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    if family == "xlnet":
        sizes = {"d_model": 32, "n_layer": 1, "n_head": 2, "d_inner": 64}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), pad_token_id=0, initializer_range=0.3, **sizes | settings
    )
    return transformers.AutoModelForSequenceClassification.from_config(config).eval(), tokenizer


def masked_lm(folder, family="bert"):
    config, tokenizer = _parts(family)
    model = transformers.AutoModelForMaskedLM.from_config(config)
    collate = transformers.DataCollatorForLanguageModeling(tokenizer, mlm_probability=0.3)

    def batch():
        openings = random.choices(["negative : ", "positive : "], k=32)
        return collate([tokenizer(opening + random.choice(TEXTS)) for opening in openings])

    _train(model, batch, 250)
    return _save(folder, model, tokenizer)


def _save(folder, model, tokenizer):
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def count_words(texts):
    """A classifier that is a plain function."""
    scores = [sum((w in GOOD) - (w in BAD) for w in text.lower().split()) for text in texts]
    return [[0.1, 2.0 * score] for score in scores]


class SilentEditor:
    """Stands in for the trained editor, and leaves every text to infilling."""

    name = "silent"

    def rewrites(self, prompts, beams):
        return [{} for _ in prompts]


class CountingCritic(torch.nn.Module):
    """Stands in for the critic. To it, "xyz" is garbled and only the adjectives carry a label."""

    name = "counting"

    def reviews(self, prompts):
        return list(map(self._review, prompts))

    def _review(self, prompt):
        from textattack_relitc.core.models.critic import Review

        before, after = (set(re.findall(r"\w+", text.lower())) for text in prompt[:2])
        was_bad = prompt.labels[0].lower() == "negative" if prompt.labels else before & set(BAD)
        old, new = (set(BAD), set(GOOD)) if was_bad else (set(GOOD), set(BAD))
        reads_well = 0.1 if "xyz" in after else 0.99
        new_label = 0.05 if after & old else 0.95 if after & new else 0.3
        old_label = 0.9 if after & old and not after & new else 0.05
        same = 0.95 if all(bool(before & own) == bool(after & own) for own in (old, new)) else 0.05
        return Review(reads_well * new_label, reads_well, new_label, old_label, 0.9, same)
