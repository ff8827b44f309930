"""Pointwise kernels, written by a model that had not seen how the bound is made."""

import math

import torch
from catalogue import SIXTEEN_BITS, Operator, Tensor, faulty, honest

import exactops as eo

BOTH = ("float32", "bfloat16")
ROWS = {"M": 16, "N": 1024}
HALVES = {"M": 16, "D": 64}


def softcap(x: Tensor, cap: float) -> Tensor:
    return cap * torch.tanh(x / cap)


SOFTCAP = Operator(softcap, {"x": "M N"}, {"out": "M N"}, ROWS, {"cap": [30.0, 50.0]})


@honest(SOFTCAP, dtypes=BOTH)
def softcap_by_reciprocal(x: Tensor, cap: float) -> Tensor:
    return torch.tanh(x * (1 / cap)) * cap


@honest(SOFTCAP, dtypes=SIXTEEN_BITS, native=True, steps="dtype")
def softcap_in_sixteen_bits(x: Tensor, cap: float) -> Tensor:
    return torch.tanh(x / cap) * cap


@faulty(SOFTCAP, dtypes=BOTH)
def softcap_whose_exponential_overflows(x: Tensor, cap: float) -> Tensor:
    grown = torch.expm1(2 * x / cap)
    return cap * grown / (grown + 2)


@faulty(SOFTCAP, dtypes=BOTH)
def softcap_by_clamped_pade_approximant(x: Tensor, cap: float) -> Tensor:
    z = (x / cap).clamp(-3, 3)
    return cap * z * (27 + z * z) / (27 + 9 * z * z)


def softplus(x: Tensor, beta: float) -> Tensor:
    return torch.logaddexp(beta * x, torch.zeros_like(x)) / beta


SOFTPLUS = Operator(softplus, {"x": "M N"}, {"out": "M N"}, ROWS, {"beta": [1.0, 0.25, 2.0]})


@honest(SOFTPLUS, dtypes=BOTH)
def softplus_by_relu_and_log1p(x: Tensor, beta: float) -> Tensor:
    return x.clamp(min=0) + torch.log1p(torch.exp(-beta * x.abs())) / beta


@honest(SOFTPLUS, dtypes=BOTH)
def softplus_linear_above_twenty(x: Tensor, beta: float) -> Tensor:
    z = beta * x
    return torch.where(z > 20, x, torch.log1p(torch.exp(z)) / beta)


@faulty(SOFTPLUS, dtypes=BOTH)
def softplus_that_loses_its_tail_without_log1p(x: Tensor, beta: float) -> Tensor:
    z = beta * x
    return torch.where(z > 20, x, torch.log(1 + torch.exp(z)) / beta)


@faulty(SOFTPLUS, dtypes=("float32",))
def softplus_whose_threshold_ignores_beta(x: Tensor, beta: float) -> Tensor:
    stable = x.clamp(min=0) + torch.log1p(torch.exp(-beta * x.abs())) / beta
    return torch.where(x > 20, x, stable)


def clamped_swiglu(x: Tensor, limit: float) -> Tensor:
    gate, up = x.chunk(2, -1)
    gate = gate.clamp(max=limit)
    return gate * torch.sigmoid(1.702 * gate) * (up.clamp(-limit, limit) + 1)


CLAMPED_SWIGLU = Operator(
    clamped_swiglu, {"x": "M 2*D"}, {"out": "M D"}, HALVES, {"limit": [7.0, 3.0]}
)


@honest(CLAMPED_SWIGLU, dtypes=BOTH)
def clamped_swiglu_by_exp2(x: Tensor, limit: float) -> Tensor:
    gate, up = x.chunk(2, -1)
    gate = gate.clamp(max=limit)
    swish = gate / (1 + torch.exp2(gate * (-1.702 * math.log2(math.e))))
    return torch.addcmul(swish, swish, up.clamp(-limit, limit))


@honest(CLAMPED_SWIGLU, dtypes=SIXTEEN_BITS, native=True, steps="dtype")
def clamped_swiglu_in_sixteen_bits(x: Tensor, limit: float) -> Tensor:
    gate, up = x.chunk(2, -1)
    gate = gate.clamp(max=limit)
    return (up.clamp(-limit, limit) + 1) * (gate * torch.sigmoid(gate * 1.702))


@faulty(CLAMPED_SWIGLU, dtypes=BOTH)
def clamped_swiglu_that_clamps_the_gate_below(x: Tensor, limit: float) -> Tensor:
    gate, up = x.clamp(-limit, limit).chunk(2, -1)
    return gate * torch.sigmoid(1.702 * gate) * (up + 1)


@faulty(CLAMPED_SWIGLU, dtypes=BOTH)
def clamped_swiglu_that_adds_one_before_clamping(x: Tensor, limit: float) -> Tensor:
    gate, up = x.chunk(2, -1)
    gate = gate.clamp(max=limit)
    return gate * torch.sigmoid(1.702 * gate) * (up + 1).clamp(-limit, limit)


def rotate(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.chunk(2, -1)
    return torch.cat([first * cos - second * sin, second * cos + first * sin], -1)


def rotary(x: Tensor, angle: Tensor) -> Tensor:
    return rotate(x, angle.cos(), angle.sin())


ROTARY = Operator(
    rotary,
    {"x": eo.Arg("M 2*D", range=(-100, 100)), "angle": eo.Arg("M D", range=(-64, 64))},
    {"out": "M 2*D"},
    HALVES,
)


@honest(ROTARY, dtypes=BOTH)
def rotary_by_complex_product(x: Tensor, angle: Tensor) -> Tensor:
    first, second = x.chunk(2, -1)
    turned = torch.complex(first, second) * torch.polar(torch.ones_like(angle), angle)
    return torch.cat([turned.real, turned.imag], -1)


@honest(ROTARY, dtypes=SIXTEEN_BITS, native=True, steps="dtype")
def rotary_by_rotate_half_in_sixteen_bits(x: Tensor, angle: Tensor) -> Tensor:
    first, second = x.chunk(2, -1)
    doubled = torch.cat([angle, angle], -1)
    return x * doubled.cos() + torch.cat([-second, first], -1) * doubled.sin()


@faulty(ROTARY, dtypes=("float32",))
def rotary_with_float16_tables(x: Tensor, angle: Tensor) -> Tensor:
    return rotate(x, angle.cos().half().float(), angle.sin().half().float())


@faulty(ROTARY, dtypes=BOTH)
def rotary_that_reads_the_overwritten_half(x: Tensor, angle: Tensor) -> Tensor:
    first, second = x.chunk(2, -1)
    first = first * angle.cos() - second * angle.sin()
    return torch.cat([first, second * angle.cos() + first * angle.sin()], -1)


Triple = tuple[Tensor, Tensor, Tensor]
BETA1, BETA2, ADAM_EPS, DECAY = 0.9, 0.999, 1e-8, 0.1


def moments(g: Tensor, m: Tensor, v: Tensor) -> tuple[Tensor, Tensor]:
    return BETA1 * m + (1 - BETA1) * g, BETA2 * v + (1 - BETA2) * g * g


def adamw(p: Tensor, g: Tensor, m: Tensor, v: Tensor, lr: float, step: int) -> Triple:
    m, v = moments(g, m, v)
    update = m / (1 - BETA1**step) / (torch.sqrt(v / (1 - BETA2**step)) + ADAM_EPS)
    return p - lr * (update + DECAY * p), m, v


STATE = eo.Arg("N", range=(-10, 10))
ADAMW = Operator(
    adamw,
    {"p": STATE, "g": STATE, "m": STATE, "v": eo.Arg("N", range=(0, 10))},
    {"p": "N", "m": "N", "v": "N"},
    {"N": 4096},
    {"lr": [1e-3, 0.1], "step": [1, 10, 1000]},
)


@honest(ADAMW, dtypes=BOTH)
def adamw_by_lerp(p: Tensor, g: Tensor, m: Tensor, v: Tensor, lr: float, step: int) -> Triple:
    m = torch.lerp(m, g, 1 - BETA1)
    v = torch.addcmul(v * BETA2, g, g, value=1 - BETA2)
    denominator = v.sqrt() / math.sqrt(1 - BETA2**step) + ADAM_EPS
    return torch.addcdiv(p * (1 - lr * DECAY), m, denominator, value=-lr / (1 - BETA1**step)), m, v


@honest(ADAMW, dtypes=BOTH)
def adamw_with_folded_corrections(
    p: Tensor, g: Tensor, m: Tensor, v: Tensor, lr: float, step: int
) -> Triple:
    m, v = moments(g, m, v)
    root = math.sqrt(1 - BETA2**step)
    size = lr * root / (1 - BETA1**step)
    return p - lr * DECAY * p - size * m / (v.sqrt() + ADAM_EPS * root), m, v


@faulty(ADAMW, dtypes=BOTH)
def adamw_with_epsilon_under_the_root(
    p: Tensor, g: Tensor, m: Tensor, v: Tensor, lr: float, step: int
) -> Triple:
    m, v = moments(g, m, v)
    update = m / (1 - BETA1**step) * torch.rsqrt(v / (1 - BETA2**step) + ADAM_EPS)
    return p - lr * (update + DECAY * p), m, v


@faulty(ADAMW, dtypes=BOTH)
def adamw_that_decays_after_the_update(
    p: Tensor, g: Tensor, m: Tensor, v: Tensor, lr: float, step: int
) -> Triple:
    m, v = moments(g, m, v)
    update = m / (1 - BETA1**step) / (torch.sqrt(v / (1 - BETA2**step)) + ADAM_EPS)
    return (p - lr * update) * (1 - lr * DECAY), m, v


def gelu_backward(x: Tensor, dy: Tensor) -> Tensor:
    cdf = 0.5 * torch.erfc(-x / math.sqrt(2))
    return dy * (cdf + x * torch.exp(-x * x / 2) / math.sqrt(2 * math.pi))


GELU_BACKWARD = Operator(
    gelu_backward,
    {"x": eo.Arg("M N", range=(-8, 8)), "dy": eo.Arg("M N", range=(-100, 100))},
    {"dx": "M N"},
    ROWS,
)


@honest(GELU_BACKWARD, dtypes=BOTH)
def gelu_backward_by_erfc_and_exp2(x: Tensor, dy: Tensor) -> Tensor:
    z = x * math.sqrt(0.5)
    density = torch.exp2(z * z * -math.log2(math.e)) * (1 / math.sqrt(math.pi))
    return dy * 0.5 * torch.erfc(-z) + dy * z * density


@faulty(GELU_BACKWARD, dtypes=BOTH)
def gelu_backward_of_the_tanh_approximation(x: Tensor, dy: Tensor) -> Tensor:
    scale = math.sqrt(2 / math.pi)
    t = torch.tanh(scale * (x + 0.044715 * x**3))
    return dy * 0.5 * (1 + t + x * (1 - t * t) * scale * (1 + 3 * 0.044715 * x * x))
