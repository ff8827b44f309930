"""Two fused kernels in Triton. exactops does not define their operators, so the tests do."""

import torch
import triton
import triton.language as tl
from triton_kernels import BLOCK


@triton.jit
def _silu_and_mul(
    gate: tl.tensor, up: tl.tensor, out: tl.tensor, count: tl.tensor, BLOCK: tl.constexpr
) -> None:
    index = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    inside = index < count
    g = tl.load(gate + index, inside).to(tl.float32)
    u = tl.load(up + index, inside).to(tl.float32)
    tl.store(out + index, g / (1 + tl.exp(-g)) * u, inside)


def silu_and_mul(gate: torch.Tensor, up: torch.Tensor, out: torch.Tensor) -> None:
    """For contiguous tensors of one shape."""
    if out.numel() > 0:
        _silu_and_mul[(triton.cdiv(out.numel(), BLOCK),)](gate, up, out, out.numel(), BLOCK)


@triton.jit
def _mrope(
    x: tl.tensor,
    cos: tl.tensor,
    sin: tl.tensor,
    out: tl.tensor,
    heads: tl.tensor,
    loaded_heads: tl.tensor,
    heights: tl.tensor,
    widths: tl.tensor,
    HEADS: tl.constexpr,
    HALF: tl.constexpr,
) -> None:
    token = tl.program_id(0).to(tl.int64)
    column = tl.arange(0, HALF)[None, :]
    turn = column % 3
    plane = tl.where(column // 3 < tl.where(turn == 1, heights, widths), turn, 0)
    angle = (plane * tl.num_programs(0) + token) * HALF + column
    c = tl.load(cos + angle).to(tl.float32)
    s = tl.load(sin + angle).to(tl.float32)

    head = tl.arange(0, HEADS)[:, None]
    first = (token * heads + head) * 2 * HALF + column
    a = tl.load(x + first, head < loaded_heads).to(tl.float32)
    b = tl.load(x + first + HALF, head < loaded_heads).to(tl.float32)
    tl.store(out + first, a * c - b * s, head < heads)
    tl.store(out + first + HALF, b * c + a * s, head < heads)


def mrope(
    x: torch.Tensor,
    cos: torch.Tensor,
    sin: torch.Tensor,
    out: torch.Tensor,
    sections: tuple[int, int, int],
    masks_loads: bool = True,
) -> None:
    """A rotary embedding with the interleaved mRoPE gather inside.

    `x` is [tokens, heads, 2 * half], and `cos` and `sin` are [3, tokens, half], where half is a
    power of two. All are contiguous. Without `masks_loads` it reads past the end of `x`, though
    every result stays right.
    """
    tokens, heads, _ = x.shape
    block = triton.next_power_of_2(heads)
    loaded = heads if masks_loads else block
    _mrope[(tokens,)](x, cos, sin, out, heads, loaded, *sections[1:], block, cos.shape[-1])
