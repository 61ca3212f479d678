"""Comparing explainers: their faithfulness, paired tests, and the table that results."""
