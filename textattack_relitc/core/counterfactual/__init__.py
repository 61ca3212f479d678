"""RELITC (Betti et al. 2023), and our own search built on it."""
