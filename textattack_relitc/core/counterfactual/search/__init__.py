"""The default search: `text` goes through a text, and `passage` rewrites one part of it."""
