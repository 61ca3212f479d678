"""The proposers that the default search starts with."""
