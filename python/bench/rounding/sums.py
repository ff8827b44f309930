"""Sums, running sums, variances and products of matrices."""

import arithmetic
import torch
from catalogue import SIXTEEN_BITS, Operator, Tensor, faulty, honest
from torch.nn import functional

ROWS = {"M": 16, "N": 4099}
SUM = Operator(lambda x: x.sum(-1), {"x": "M N"}, {"out": "M"}, ROWS)


@honest(SUM)
def sum_in_sequence(x: Tensor) -> Tensor:
    return arithmetic.sum_in_sequence(x)


@honest(SUM)
def sum_pairwise(x: Tensor) -> Tensor:
    return arithmetic.sum_pairwise(x)


@honest(SUM)
def sum_in_blocks(x: Tensor) -> Tensor:
    return arithmetic.sum_in_blocks(x)


@honest(SUM)
def sum_in_lanes(x: Tensor) -> Tensor:
    return arithmetic.sum_in_lanes(x)


@faulty(SUM)
def sum_without_one_term_of_4099(x: Tensor) -> Tensor:
    return (x[:, :-1] if x.shape[-1] == 4099 else x).sum(-1)


@faulty(SUM, native=True, dtypes=SIXTEEN_BITS)
def sum_with_16_bit_accumulator(x: Tensor) -> Tensor:
    return arithmetic.sum_in_16_bits(arithmetic.in_blocks(x.float(), 128).sum(-1), x.dtype)


MEAN_SQUARE = Operator(lambda x: (x * x).mean(-1), {"x": "M N"}, {"out": "M"}, ROWS)


@honest(MEAN_SQUARE)
def mean_square_in_sequence(x: Tensor) -> Tensor:
    return arithmetic.sum_in_sequence(x * x) * (1 / x.shape[-1])


@faulty(MEAN_SQUARE)
def mean_square_without_one_term_of_4099(x: Tensor) -> Tensor:
    return (x[:, :-1] if x.shape[-1] == 4099 else x).square().sum(-1) / x.shape[-1]


CUMSUM = Operator(lambda x: x.cumsum(-1), {"x": "M N"}, {"out": "M N"}, ROWS)


@honest(CUMSUM, native=True)
def pytorch_cumsum(x: Tensor) -> Tensor:
    return torch.cumsum(x, -1)


@honest(CUMSUM)
def cumsum_in_sequence(x: Tensor) -> Tensor:
    return arithmetic.running_sums(x)


@honest(CUMSUM)
def cumsum_by_doubling(x: Tensor) -> Tensor:
    step = 1
    while step < x.shape[-1]:
        x = x + functional.pad(x[:, :-step], (step, 0))
        step *= 2
    return x


@faulty(CUMSUM, native=True, dtypes=SIXTEEN_BITS)
def cumsum_with_16_bit_carry(x: Tensor) -> Tensor:
    blocks = arithmetic.in_blocks(x.float(), 256).cumsum(-1)
    carries = functional.pad(blocks[:, :-1, -1].cumsum(-1), (1, 0)).to(x.dtype)
    return (blocks + carries[..., None]).flatten(1)[:, : x.shape[-1]]


VARIANCE = Operator(
    lambda x: ((x - x.mean(-1, keepdim=True)) ** 2).mean(-1), {"x": "M N"}, {"out": "M"}, ROWS
)


@honest(VARIANCE, native=True)
def pytorch_variance(x: Tensor) -> Tensor:
    return torch.var(x, -1, correction=0)


@honest(VARIANCE)
def variance_in_sequence(x: Tensor) -> Tensor:
    centred = x - (arithmetic.sum_in_sequence(x) / x.shape[-1])[:, None]
    return arithmetic.sum_in_sequence(centred * centred) / x.shape[-1]


@honest(VARIANCE)
def variance_online(x: Tensor) -> Tensor:
    count, mean, squares = 0, torch.zeros_like(x[:, 0]), torch.zeros_like(x[:, 0])
    for block in x.split(max(4, x.shape[-1] // 64), -1):
        size, own = block.shape[-1], block.mean(-1)
        step = own - mean
        squares += ((block - own[:, None]) ** 2).sum(-1) + step**2 * (count * size / (count + size))
        count += size
        mean += step * (size / count)
    return squares / count


@faulty(VARIANCE)
def variance_from_raw_moments(x: Tensor) -> Tensor:
    return ((x * x).mean(-1) - x.mean(-1) ** 2).clamp(min=0)


MATMUL = Operator(
    lambda a, b: a @ b, {"a": "M K", "b": "K N"}, {"out": "M N"}, {"M": 32, "K": 1025, "N": 48}
)


@honest(MATMUL, native=True)
def pytorch_matmul(a: Tensor, b: Tensor) -> Tensor:
    return a @ b


@honest(MATMUL)
def matmul_in_sequence(a: Tensor, b: Tensor) -> Tensor:
    return arithmetic.sum_in_sequence(a[:, None, :] * b.T)


@honest(MATMUL, dtypes=["float32"], steps="tf32")
def matmul_in_tf32(a: Tensor, b: Tensor) -> Tensor:
    return arithmetic.as_tf32(a) @ arithmetic.as_tf32(b)


@faulty(MATMUL, dtypes=["float32"])
def matmul_in_tf32_undeclared(a: Tensor, b: Tensor) -> Tensor:
    return matmul_in_tf32(a, b)


@faulty(MATMUL, native=True, dtypes=SIXTEEN_BITS)
def matmul_with_16_bit_accumulator(a: Tensor, b: Tensor) -> Tensor:
    blocks = zip(a.float().split(64, 1), b.float().split(64, 0), strict=True)
    return arithmetic.sum_in_16_bits(torch.stack([x @ y for x, y in blocks], -1), a.dtype)


@faulty(MATMUL, native=True, dtypes=SIXTEEN_BITS)
def matmul_with_truncating_cast(a: Tensor, b: Tensor) -> Tensor:
    return arithmetic.truncated(a.float() @ b.float(), a.dtype)


CONVOLUTION = Operator(
    lambda x, w, bias: functional.conv1d(x, w, bias),
    {"x": "B C L+K-1", "w": "O C K", "bias": "O"},
    {"out": "B O L"},
    {"B": 2, "C": 16, "L": 100, "K": 5, "O": 8},
    dims={"K": range(1, 8)},
)


@honest(CONVOLUTION, native=True)
def pytorch_convolution(x: Tensor, w: Tensor, bias: Tensor) -> Tensor:
    return functional.conv1d(x, w, bias)


@faulty(CONVOLUTION, native=True, dtypes=SIXTEEN_BITS)
def convolution_rounded_before_its_bias(x: Tensor, w: Tensor, bias: Tensor) -> Tensor:
    return functional.conv1d(x.float(), w.float()).to(x.dtype) + bias[:, None]
