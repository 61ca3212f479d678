"""The two algorithms of Betti et al. (2023)."""
