"""The readers that the default search starts with."""
