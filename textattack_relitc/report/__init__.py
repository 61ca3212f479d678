"""Records as terminal text, HTML and CSV. Nothing here loads a model."""
