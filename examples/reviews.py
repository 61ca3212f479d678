"""A small data set for `textattack attack --dataset-from-file examples/reviews.py`."""

from textattack.datasets import Dataset

dataset = Dataset(
    [
        ("The noodles were delicious and arrived piping hot.", 1),
        ("Our waiter was rude, and he forgot the drinks twice.", 0),
        ("I'm not a fan of the new menu.", 0),
        ("A charming little bookshop with a helpful owner.", 1),
        ("The sequel is a dull, noisy mess.", 0),
        ("Best haircut I have had in years!", 1),
        ("The room smelled of smoke and the shower was broken.", 0),
        ("A warm, funny film about growing old.", 1),
        ("They fixed my bike quickly and at a fair price.", 1),
        ("The battery is terrible: it dies before lunch.", 0),
    ],
    label_names=["negative", "positive"],
)
