"""Mul and the interleaved mRoPE gather in Triton, for tensors with any strides."""

import torch
import triton
import triton.language as tl

# The interpreter's time goes with the number of programs, and a GPU has no room for such a block.
BLOCK = 16384 if triton.knobs.runtime.interpret else 1024


@triton.jit
def _offsets(index: tl.tensor, sizes: tl.tuple, strides: tl.tuple) -> tl.tensor:
    """Where the elements with these row-major indices lie."""
    offsets = index * 0
    for axis in tl.static_range(len(sizes) - 1, -1, -1):
        offsets += index % sizes[axis] * strides[axis]
        index = index // sizes[axis]
    return offsets


@triton.jit
def _mul(
    a: tl.tensor,
    b: tl.tensor,
    out: tl.tensor,
    count: tl.tensor,
    sizes: tl.tuple,
    strides: tl.tuple,
    BLOCK: tl.constexpr,
) -> None:
    index = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    inside = index < count
    left = tl.load(a + _offsets(index, sizes, strides[0]), inside).to(tl.float32)
    right = tl.load(b + _offsets(index, sizes, strides[1]), inside).to(tl.float32)
    tl.store(out + _offsets(index, sizes, strides[2]), left * right, inside)


def mul(a: torch.Tensor, b: torch.Tensor, out: torch.Tensor) -> None:
    tensors = torch.broadcast_tensors(a, b, torch.atleast_1d(out))
    sizes, strides = tuple(tensors[2].shape), tuple(each.stride() for each in tensors)
    if out.numel() > 0:
        _mul[(triton.cdiv(out.numel(), BLOCK),)](*tensors, out.numel(), sizes, strides, BLOCK)


@triton.jit
def _gather(
    x: tl.tensor,
    out: tl.tensor,
    count: tl.tensor,
    sizes: tl.tuple,
    strides: tl.tuple,
    plane_stride: tl.tensor,
    heights: tl.tensor,
    widths: tl.tensor,
    BLOCK: tl.constexpr,
) -> None:
    index = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    inside = index < count
    column = index % sizes[len(sizes) - 1]
    turn = column % 3
    plane = tl.where(column // 3 < tl.where(turn == 1, heights, widths), turn, 0)
    values = tl.load(x + plane * plane_stride + _offsets(index, sizes, strides[0]), inside)
    tl.store(out + _offsets(index, sizes, strides[1]), values, inside)


def interleaved_mrope(x: torch.Tensor, out: torch.Tensor, sections: tuple[int, int, int]) -> None:
    sizes, strides = tuple(out.shape), (x.stride()[1:], out.stride())
    if out.numel() > 0:
        grid = (triton.cdiv(out.numel(), BLOCK),)
        _gather[grid](x, out, out.numel(), sizes, strides, x.stride(0), *sections[1:], BLOCK)
