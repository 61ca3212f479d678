"""Fitting an editor to a classifier (section 3.1 of the RELITC paper)."""
