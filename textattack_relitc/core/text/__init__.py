"""Texts, their words, and edits to them."""
