"""Finding the terms and swaps that move a classifier and would not move a reader."""
