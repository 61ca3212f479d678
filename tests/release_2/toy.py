"""A classifier that is swayed by "tuesday" and "she"."""

WEIGHTS = {"good": 2, "lovely": 2, "bad": -2, "awful": -2, "tuesday": 4, "she": -1.5}


def model(texts):
    return [
        [0.0, 0.3 + sum(WEIGHTS.get(word, 0) for word in text.lower().split())] for text in texts
    ]
