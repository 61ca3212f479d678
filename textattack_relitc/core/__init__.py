"""The algorithms. Nothing here imports TextAttack."""
