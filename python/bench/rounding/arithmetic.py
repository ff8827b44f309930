"""Sums and casts as kernels do them. Each sum is over the last axis, in its terms' own dtype."""

import numpy as np
import torch
from catalogue import Tensor


def running_sums(terms: Tensor) -> Tensor:
    # PyTorch's own cumsum has a float64 accumulator on a CPU.
    return torch.from_numpy(np.cumsum(terms.numpy(), axis=-1))


def sum_in_sequence(terms: Tensor) -> Tensor:
    return running_sums(terms)[..., -1]


def in_blocks(terms: Tensor, size: int, padding: float = 0.0) -> Tensor:
    """Splits the last axis into one of blocks and one of `size` elements."""
    padded = torch.nn.functional.pad(terms, (0, -terms.shape[-1] % size), value=padding)
    return padded.unflatten(-1, (-1, size))


def sum_pairwise(terms: Tensor) -> Tensor:
    while terms.shape[-1] > 1:
        pairs = in_blocks(terms, 2)
        terms = pairs[..., 0] + pairs[..., 1]
    return terms[..., 0]


def sum_in_blocks(terms: Tensor) -> Tensor:
    return sum_in_sequence(sum_in_sequence(in_blocks(terms, 128)))


def sum_in_lanes(terms: Tensor) -> Tensor:
    """As a warp does: 32 strided sums, and then a tree."""
    return sum_pairwise(sum_in_sequence(in_blocks(terms, 32).transpose(-1, -2)))


def sum_in_16_bits(partial_sums: Tensor, dtype: torch.dtype) -> Tensor:
    """Adds float32 terms to an accumulator of `dtype`."""
    total = torch.zeros_like(partial_sums[..., 0], dtype=dtype)
    for term in partial_sums.unbind(-1):
        total = (total.float() + term).to(dtype)
    return total.float()


def truncated(values: Tensor, dtype: torch.dtype) -> Tensor:
    """Casts float32 to a 16-bit dtype, toward zero."""
    nearest = values.to(dtype)
    is_too_large = nearest.float().abs() > values.abs()
    return (nearest.view(torch.int16) - is_too_large.to(torch.int16)).view(dtype)


def as_tf32(values: Tensor) -> Tensor:
    """Drops the last 13 bits, as a tensor core does to a float32 that was not converted."""
    return (values.contiguous().view(torch.int32) & -8192).view(torch.float32)
