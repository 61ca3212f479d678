"""The models that the algorithms ask: the classifier under study, and the editor."""
