"""The four transformations, and where they get their words."""

import functools
import hashlib
import http.server
import pickle
import threading
import zipfile
from collections import defaultdict

import nltk
import numpy as np
import pytest
from textattack.shared import AttackedText
from textattack.shared.utils import GLOBAL_OBJECTS, install

import textattack_relitc as relitc
from textattack_relitc.core.lexicon import inflections, misspellings, wordnet

CORPUS = "$because\nbecuase\nbecos\nbkz\n$in_fact\ninfact\n"


def offers(transformation, text, word=None):
    indices = None if word is None else [word]
    return {new.text for new in transformation(AttackedText(text), indices_to_modify=indices)}


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "missp.dat").write_text(CORPUS)
    return tmp_path / "missp.dat"


def test_only_recognisable_misspellings_by_default(corpus):
    assert offers(relitc.WordSwapMisspelling(corpus), "Because!") == {"Becuase!"}
    assert len(offers(relitc.WordSwapMisspelling(corpus, recognisable=False), "because")) == 3


def test_keyboard_slips_for_words_that_the_corpus_lacks(corpus):
    slips = offers(relitc.WordSwapMisspelling(corpus), "gap")
    assert slips == {"gqp", "gwp", "gsp", "gzp", "gao", "gal"}


@pytest.mark.parametrize("content, cause", [("becos\n", "Line 1"), ("$word\n", "no misspellings")])
def test_a_malformed_corpus_is_refused(corpus, content, cause):
    corpus.write_text(content)
    with pytest.raises(relitc.InputError, match=f"{cause}.*qwerty"):
        relitc.WordSwapMisspelling(corpus)


@pytest.fixture
def server(corpus, monkeypatch):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=corpus.parent)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/missp.dat"
        monkeypatch.setattr(misspellings, "BIRKBECK_URL", address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("TEXTATTACK_RELITC_OFFLINE")
        yield
        server.shutdown()


def test_the_corpus_is_downloaded_once(server, corpus, monkeypatch):
    checksum = hashlib.sha256(CORPUS.encode()).hexdigest()
    monkeypatch.setattr(misspellings, "BIRKBECK_SHA256", checksum)
    assert relitc.WordSwapMisspelling().source == "birkbeck"
    corpus.unlink()
    assert relitc.WordSwapMisspelling().source == "birkbeck"


def test_a_download_with_another_checksum_is_not_used(server, caplog):
    assert [relitc.WordSwapMisspelling().source for _ in range(2)] == ["qwerty", "qwerty"]
    assert caplog.text.count("--misspellings FILE") == 1


def test_offline_means_no_download(server, monkeypatch, caplog):
    monkeypatch.setenv("TEXTATTACK_RELITC_OFFLINE", "1")
    assert relitc.WordSwapMisspelling().source == "qwerty"
    assert "OFFLINE is set" in caplog.text


@pytest.fixture
def host_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(install, "TEXTATTACK_CACHE_DIR", str(tmp_path / "host"))
    yield tmp_path / "host"
    GLOBAL_OBJECTS.pop("textattack_counterfitted_GLOVE_embedding", None)


def test_counter_fitted_neighbours_are_inflected_to_match(host_cache, editor):
    words = {"actors": [1, 0], "performer": [1, 0.1], "actor": [1, 0.2], "soups": [0, 1]}
    folder = host_cache / "word_embeddings" / "paragramcf"
    folder.mkdir(parents=True)
    np.save(folder / "paragram.npy", np.array(list(words.values()), dtype="float32"))
    np.save(folder / "nn.npy", np.array([np.roll(range(4), -row) for row in range(4)]))
    (folder / "wordlist.pickle").write_bytes(pickle.dumps({w: i for i, w in enumerate(words)}))
    for name in ("mse_dist.p", "cos_sim.p"):
        (folder / name).write_bytes(pickle.dumps(defaultdict(dict)))
    swap = relitc.WordSwapSynonym("counter-fitted", masked_lm=editor, check_sense=False)
    assert swap.source == "counter-fitted"
    assert offers(swap, "The actors") == {"The performers"}


@pytest.mark.parametrize("source", ["counter-fitted", "wordnet"])
@pytest.mark.slow
def test_a_missing_source_warns_and_is_named(
    host_cache, model, small_audit, source, caplog, monkeypatch
):
    monkeypatch.setattr(nltk.data, "path", [])
    attack = relitc.ExplanationSynonym.build(model, **small_audit | {"synonyms": source})
    assert f"The {source} synonyms cannot be had" in caplog.text
    assert "source=masked-lm" in attack.signature


@pytest.fixture
def wordnet_zip(tmp_path):
    """In which "big" has two senses."""
    first = "00000000 00 a 02 big(a) 0 large 0 000 | in size\n"
    second = f"{len(first):08} 00 s 02 big 0 boastful 0 000 | in talk\n"
    files = {"index.adj": f"  a licence\nbig a 2 0 2 0 00000000 {len(first):08}\n"}
    files["data.adj"] = first + second
    with zipfile.ZipFile(tmp_path / "wordnet.zip", "w") as archive:
        for name in (f"{a}.{b}" for a in ("index", "data") for b in ("noun", "verb", "adj", "adv")):
            archive.writestr(f"wordnet/{name}", files.get(name, ""))
    return tmp_path / "wordnet.zip"


def test_wordnet_comes_from_a_download_a_zip_or_a_folder(server, wordnet_zip, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [])
    address = misspellings.BIRKBECK_URL.replace("missp.dat", "wordnet.zip")
    monkeypatch.setattr(wordnet, "WORDNET_URL", address)
    checksum = hashlib.sha256(wordnet_zip.read_bytes()).hexdigest()
    monkeypatch.setattr(wordnet, "WORDNET_SHA256", checksum)
    with zipfile.ZipFile(wordnet_zip) as archive:
        archive.extractall(wordnet_zip.parent)
    for path in (None, wordnet_zip, wordnet_zip.with_suffix("")):
        senses = wordnet.load_wordnet(path).senses("big", "ADJ")
        assert [sense.words for sense in senses] == [["big", "large"], ["big", "boastful"]]
    with pytest.raises(relitc.InputError, match="Cannot read WordNet.*index.noun"):
        wordnet.load_wordnet(wordnet_zip.parent)


@pytest.mark.slow
def test_a_synonym_fits_the_sense_of_its_sentence(wordnet_zip):
    swap = relitc.WordSwapSynonym("masked-lm")
    assert "a huge error" in offers(swap, "a huge mistake", 2)
    assert not offers(swap, "The prices are low here", 3) & {
        f"The prices are {word} here" for word in ("high", "monthly", "lower")
    }
    encoder = swap.check.encoder
    swap = relitc.WordSwapSynonym(wordnet_zip, masked_lm=swap.lm, similarity_model=encoder)
    assert offers(swap, "They live in a big house", 4) == {"They live in a large house"}


@pytest.mark.parametrize(
    "candidate, word, part, form",
    [("stroll", "walked", "VERB", "strolled"), ("walk", "walked", "VERB", None)],
)
def test_a_synonym_has_another_lemma_and_the_same_form(candidate, word, part, form):
    assert inflections.inflected_like(candidate, word, part) == form


def test_inflection(editor):
    assert offers(relitc.WordSwapInflection(masked_lm=editor), "The Actors") == {"The Actor"}


def test_deletion_keeps_textattacks_books():
    [new] = relitc.LeastRelevantDeletion()(
        AttackedText("Honestly a bad day"), indices_to_modify=[0]
    )
    assert new.text == "a bad day"
    assert new.attack_attrs["original_index_map"].tolist() == [-1, 0, 1, 2]


def test_a_curly_apostrophe_does_not_split_a_word():
    assert offers(relitc.LeastRelevantDeletion(), "It isn’t") == {"It", "isn’t"}
