"""TextAttack's counter-fitted word vectors."""

import os
from typing import Any

import requests
from textattack.shared import WordEmbedding, utils

from textattack_relitc.core.environment import offline

_FOLDER = "word_embeddings/paragramcf"
_URL = f"https://textattack.s3.amazonaws.com/{_FOLDER}"


def counter_fitted_vectors() -> Any:
    """Raises OSError if they are neither in TextAttack's cache nor to be downloaded."""
    folder = utils.path_in_cache(_FOLDER)
    if not os.path.exists(folder):
        if offline():
            raise OSError("TEXTATTACK_RELITC_OFFLINE is set")
        # TextAttack's download has no time limit, and keeps its lock when it fails.
        requests.head(_URL, timeout=10).raise_for_status()
    elif not os.listdir(folder):
        raise OSError(f"{folder} is empty, which TextAttack takes for downloaded; delete it")
    return WordEmbedding.counterfitted_GLOVE_embedding()
