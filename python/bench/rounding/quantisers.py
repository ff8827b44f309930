"""Per-row quantisers, with their scales as a second output. A row of zeros has the least scale."""

import torch
from catalogue import Operator, Tensor, faulty, honest

import exactops as eo


def scales_of(x: Tensor, largest: int) -> Tensor:
    return x.abs().amax(-1, keepdim=True).clamp(min=1e-10) / largest


def quantise(x: Tensor, largest: int) -> Tensor:
    return x / scales_of(x, largest), scales_of(x, largest)


def quantiser(dtype: str, largest: int, rounds: bool = False) -> Operator:
    def reference(x: Tensor) -> Tensor:
        q, scales = quantise(x, largest)
        return (q.round().to(torch.int8) if rounds else q), scales

    outputs = {"q": eo.Arg("M N", dtype=dtype), "scales": eo.Arg("M 1", dtype="float32")}
    return Operator(reference, {"x": "M N"}, outputs, {"M": 16, "N": 1024})


INT8 = quantiser("int8", 127)
ROUNDED_INT8 = quantiser("int8", 127, rounds=True)
FP8 = quantiser("float8_e4m3fn", 448)


@honest(INT8)
def int8_by_reciprocal(x: Tensor) -> Tensor:
    return x * (1 / scales_of(x, 127)), scales_of(x, 127)


@honest(ROUNDED_INT8)
def int8_by_reciprocal_against_a_reference_that_rounds(x: Tensor) -> Tensor:
    return int8_by_reciprocal(x)


@faulty(INT8)
def int8_truncated(x: Tensor) -> Tensor:
    q, scales = quantise(x, 127)
    return q.trunc(), scales


@faulty(INT8)
def int8_with_a_16_bit_scale(x: Tensor) -> Tensor:
    return x / scales_of(x, 127).bfloat16().float(), scales_of(x, 127)


@faulty(ROUNDED_INT8)
def int8_through_float16_against_a_reference_that_rounds(x: Tensor) -> Tensor:
    q, scales = quantise(x, 127)
    return q.half(), scales


@faulty(INT8)
def int8_that_divides_a_row_of_zeros_by_zero(x: Tensor) -> Tensor:
    scales = x.abs().amax(-1, keepdim=True) / 127
    return (x / scales).nan_to_num(), scales


@honest(FP8)
def fp8_by_reciprocal(x: Tensor) -> Tensor:
    return x * (1 / scales_of(x, 448)), scales_of(x, 448)


@faulty(FP8)
def fp8_rounded_twice(x: Tensor) -> Tensor:
    q, scales = quantise(x, 448)
    return q.bfloat16(), scales


@faulty(FP8)
def fp8_scaled_twice(x: Tensor) -> Tensor:
    q, scales = quantise(x, 448)
    return q, scales / 448


@faulty(FP8)
def fp8_that_flushes_its_subnormals(x: Tensor) -> Tensor:
    q, scales = quantise(x, 448)
    return torch.where(q.abs() < 2**-6, 0, q), scales
