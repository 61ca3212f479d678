"""Rebuilds the adapters that the package ships. See docs/models.md."""
