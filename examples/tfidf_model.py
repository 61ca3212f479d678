"""A model that gives no gradients, for `textattack-relitc explain --model-from-file`."""

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

WORDS = {
    "positive": "good great excellent delicious friendly lovely fresh warm best helpful",
    "negative": "bad awful terrible rude cold dull bland stale worst broken",
}
rows = [(f"it was {word}", label) for label, words in WORDS.items() for word in words.split()]
model = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10)).fit(*zip(*rows, strict=True))
