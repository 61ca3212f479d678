"""What the passes that compute attention themselves have in common."""

import torch


def by_head(x: torch.Tensor, heads: int) -> torch.Tensor:
    """From (rows, tokens, width) to (rows, heads, tokens, a head's width)."""
    return x.reshape(x.shape[0], x.shape[1], heads, -1).transpose(1, 2)


def joined(x: torch.Tensor) -> torch.Tensor:
    return x.transpose(1, 2).flatten(2)


def hidden(is_seen: torch.Tensor, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """To add to the scores."""
    return (~is_seen.bool()).to(dtype) * -1e9
