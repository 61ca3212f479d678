"""Runs over many rows: reading tables, writing records, resuming, and workers."""
