"""Activations, rotations and optimiser steps, whose results each depend on a few elements."""

import math

import arithmetic
import torch
from catalogue import SIXTEEN_BITS, Operator, Tensor, faulty, honest
from torch.nn import functional

import exactops as eo

ROWS = {"M": 16, "N": 1024}

# With erfc the reference itself does not cancel in the tail, though most kernels do.
GELU = Operator(lambda x: x * torch.erfc(-x / math.sqrt(2)) / 2, {"x": "M N"}, {"out": "M N"}, ROWS)


@honest(GELU, native=True)
def pytorch_gelu(x: Tensor) -> Tensor:
    return functional.gelu(x)


@honest(GELU, native=True, steps="dtype")
def gelu_unfused(x: Tensor) -> Tensor:
    return x * 0.5 * (1 + torch.erf(x / math.sqrt(2)))


@faulty(GELU)
def gelu_by_tanh(x: Tensor) -> Tensor:
    return functional.gelu(x, approximate="tanh")


def tanh_gelu(x: Tensor, cubic: float = 0.044715) -> Tensor:
    return x / 2 * (1 + torch.tanh(math.sqrt(2 / math.pi) * (x + cubic * x**3)))


LINEAR_GELU = Operator(
    lambda a, b: tanh_gelu(a @ b),
    {"a": "M K", "b": "K N"},
    {"out": "M N"},
    {"M": 32, "K": 64, "N": 48},
)


@honest(LINEAR_GELU)
def linear_gelu_fused(a: Tensor, b: Tensor) -> Tensor:
    return functional.gelu(arithmetic.sum_in_sequence(a[:, None, :] * b.T), approximate="tanh")


@faulty(LINEAR_GELU)
def linear_gelu_with_a_mistyped_constant(a: Tensor, b: Tensor) -> Tensor:
    return tanh_gelu(a @ b, cubic=0.044175)


def silu_and_mul(x: Tensor) -> Tensor:
    gate, up = x.chunk(2, -1)
    return gate / (1 + torch.exp(-gate)) * up


SILU_AND_MUL = Operator(silu_and_mul, {"x": "M 2*N"}, {"out": "M N"}, ROWS)


@honest(SILU_AND_MUL)
def silu_and_mul_by_tanh(x: Tensor) -> Tensor:
    gate, up = x.chunk(2, -1)
    return gate * up * (0.5 + 0.5 * torch.tanh(gate / 2))


@honest(SILU_AND_MUL, native=True, steps="dtype")
def silu_and_mul_unfused(x: Tensor) -> Tensor:
    gate, up = x.chunk(2, -1)
    return functional.silu(gate) * up


@faulty(SILU_AND_MUL)
def silu_and_mul_with_a_clamped_gate(x: Tensor) -> Tensor:
    gate, up = x.chunk(2, -1)
    return gate * torch.sigmoid(gate.clamp(-10, 10)) * up


SOFTPLUS = Operator(
    lambda x: x.clamp(min=0) + torch.log1p(torch.exp(-x.abs())), {"x": "M N"}, {"out": "M N"}, ROWS
)


@honest(SOFTPLUS)
def softplus_with_a_threshold_of_20(x: Tensor) -> Tensor:
    return torch.where(x > 20, x, torch.log(1 + torch.exp(x)))


@faulty(SOFTPLUS, dtypes=["float32"])
def softplus_with_a_threshold_of_8(x: Tensor) -> Tensor:
    return functional.softplus(x, threshold=8)


THRESHOLD_BACKWARD = Operator(
    lambda dy, x, limit: torch.where(x > limit, dy, 0.1 * dy),
    {"dy": "M N", "x": "M N"},
    {"dx": "M N"},
    ROWS,
    {"limit": [0.5]},
)


@honest(THRESHOLD_BACKWARD)
def threshold_backward(dy: Tensor, x: Tensor, limit: float) -> Tensor:
    return torch.where(x <= limit, dy / 10, dy)


@faulty(THRESHOLD_BACKWARD)
def threshold_backward_with_greater_or_equal(dy: Tensor, x: Tensor, limit: float) -> Tensor:
    return torch.where(x >= limit, dy, 0.1 * dy)


def rotate(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    a, b = x.chunk(2, -1)
    return torch.cat([a * cos - b * sin, b * cos + a * sin], -1)


UNIT = eo.Arg("M N", range=(-1, 1))
ROTARY = Operator(rotate, {"x": "M 2*N", "cos": UNIT, "sin": UNIT}, {"x": "M 2*N"}, ROWS)


@honest(ROTARY, native=True, steps="dtype")
def rotary_unfused(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    return rotate(x, cos, sin)


@faulty(ROTARY, dtypes=["float32", "float16"])
def rotary_with_a_bfloat16_table(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    return rotate(x, cos.bfloat16(), sin.bfloat16())


def adam(p: Tensor, g: Tensor, v: Tensor, rate: float) -> Tensor:
    v = 0.999 * v + 0.001 * g * g
    return p - rate * g / (torch.sqrt(v) + 1e-8), v


ADAM = Operator(
    adam,
    {"p": "N", "g": "N", "v": eo.Arg("N", range=(0, 4))},
    {"p": "N", "v": "N"},
    {"N": 4096},
    {"rate": [1e-3]},
)


@honest(ADAM)
def adam_by_interpolation(p: Tensor, g: Tensor, v: Tensor, rate: float) -> Tensor:
    v = torch.lerp(v, g * g, 0.001)
    return torch.addcdiv(p, g, torch.sqrt(v) + 1e-8, value=-rate), v


@faulty(ADAM, native=True, dtypes=SIXTEEN_BITS)
def adam_with_a_16_bit_beta(p: Tensor, g: Tensor, v: Tensor, rate: float) -> Tensor:
    beta = torch.tensor(0.999, dtype=p.dtype).float()
    new = beta * v.float() + (1 - beta) * g.float() ** 2
    return adam(p.float(), g.float(), v.float(), rate)[0], new
