"""Records of rows, and the summary of a run."""
