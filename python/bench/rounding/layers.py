"""Whole layers and losses, in which several reductions and activations follow each other."""

import math

import arithmetic
import torch
from catalogue import Operator, Tensor, faulty, honest
from norms import layer_norm, mean, rms_norm
from softmaxes import log_softmax, softmax
from torch.nn import functional

import exactops as eo

ROWS = {"M": 16, "N": 1024}


def group_norm(x: Tensor) -> Tensor:
    return layer_norm(x.flatten(1), 1, 0, 1e-5).reshape(x.shape)


GROUP_NORM = Operator(group_norm, {"x": "B C L"}, {"out": "B C L"}, {"B": 4, "C": 8, "L": 100})


@honest(GROUP_NORM, dtypes=["float32"])
def pytorch_group_norm(x: Tensor) -> Tensor:
    return torch.group_norm(x, 1, eps=1e-5)


def kl_divergence(student: Tensor, teacher: Tensor) -> Tensor:
    return (softmax(teacher) * (log_softmax(teacher) - log_softmax(student))).sum(-1)


KL_DIVERGENCE = Operator(kl_divergence, {"student": "M N", "teacher": "M N"}, {"loss": "M"}, ROWS)


@honest(KL_DIVERGENCE)
def kl_divergence_from_logsumexps(student: Tensor, teacher: Tensor) -> Tensor:
    weighted = arithmetic.sum_in_lanes(torch.softmax(teacher, -1) * (teacher - student))
    return weighted - teacher.logsumexp(-1) + student.logsumexp(-1)


@faulty(KL_DIVERGENCE)
def kl_divergence_in_reverse(student: Tensor, teacher: Tensor) -> Tensor:
    return kl_divergence(teacher, student)


def loss_and_gradient(x: Tensor, target: Tensor) -> Tensor:
    counts = target != -100
    wanted = functional.one_hot(target.clamp(min=0), x.shape[-1])
    weights = counts.to(x.dtype) / counts.sum().clamp(min=1)
    losses = -log_softmax(x).gather(1, target.clamp(min=0)[:, None])[:, 0]
    return (losses * weights).sum(), (softmax(x) - wanted) * weights[:, None]


MEAN_LOSS = Operator(
    loss_and_gradient,
    {"x": "M N", "target": eo.Index("M", "N", also=[-100])},
    {"loss": "", "x": "M N"},
    ROWS,
)


@honest(MEAN_LOSS)
def mean_loss_by_autograd(x: Tensor, target: Tensor) -> Tensor:
    x = x.clone().requires_grad_()
    loss = functional.cross_entropy(x, target, reduction="sum") / max((target != -100).sum(), 1)
    return loss.detach(), torch.autograd.grad(loss, x)[0]


@faulty(MEAN_LOSS)
def mean_loss_that_counts_ignored_rows(x: Tensor, target: Tensor) -> Tensor:
    loss, gradient = loss_and_gradient(x, target)
    return loss * (target != -100).sum() / len(x), gradient


COSINE = Operator(
    lambda a, b: (rms_norm(a, 1, 1e-8) * rms_norm(b, 1, 1e-8)).mean(-1),
    {"a": "M N", "b": "M N"},
    {"out": "M"},
    ROWS,
)


@honest(COSINE)
def cosine_in_one_pass(a: Tensor, b: Tensor) -> Tensor:
    ab, aa, bb = (arithmetic.sum_in_lanes(each) / a.shape[-1] for each in (a * b, a * a, b * b))
    return ab * torch.rsqrt(aa + 1e-8) * torch.rsqrt(bb + 1e-8)


def gelu_backward(dy: Tensor, x: Tensor) -> Tensor:
    density = torch.exp(-x * x / 2) / math.sqrt(2 * math.pi)
    return dy * (torch.erfc(-x / math.sqrt(2)) / 2 + x * density)


GELU_BACKWARD = Operator(gelu_backward, {"dy": "M N", "x": "M N"}, {"dx": "M N"}, ROWS)


@honest(GELU_BACKWARD, native=True)
def pytorch_gelu_backward(dy: Tensor, x: Tensor) -> Tensor:
    return torch.ops.aten.gelu_backward(dy, x)


SOFT_CAP_BACKWARD = Operator(
    lambda dy, x, cap: dy / torch.cosh(x / cap) ** 2,
    {"dy": "M N", "x": "M N"},
    {"dx": "M N"},
    ROWS,
    {"cap": [30.0]},
)


@honest(SOFT_CAP_BACKWARD)
def soft_cap_backward_by_tanh(dy: Tensor, x: Tensor, cap: float) -> Tensor:
    return dy * (1 - torch.tanh(x * (1 / cap)) ** 2)


def recurrence(a: Tensor, b: Tensor) -> Tensor:
    states = [b[:, 0]]
    for t in range(1, a.shape[-1]):
        states.append(a[:, t] * states[-1] + b[:, t])
    return torch.stack(states, -1)


RECURRENCE = Operator(
    recurrence,
    {"a": eo.Arg("M T", range=(0, 1)), "b": "M T"},
    {"out": "M T"},
    {"M": 16, "T": 64},
    dims={"T": range(1, 70)},
)


@honest(RECURRENCE)
def recurrence_by_parallel_scan(a: Tensor, b: Tensor) -> Tensor:
    step = 1
    while step < a.shape[-1]:
        b = b + a * functional.pad(b[:, :-step], (step, 0))
        a = a * functional.pad(a[:, :-step], (step, 0), value=1)
        step *= 2
    return b


def dequantised_matmul(x: Tensor, q: Tensor, scales: Tensor) -> Tensor:
    return x @ ((q.to(x.dtype) - 8) * scales)


DEQUANTISED_MATMUL = Operator(
    dequantised_matmul,
    {"x": "M K", "q": eo.Arg("K N", dtype="int8", range=(0, 15)), "scales": "N"},
    {"out": "M N"},
    {"M": 8, "K": 256, "N": 32},
)


@honest(DEQUANTISED_MATMUL, native=True, steps="dtype")
def dequantised_matmul_unfused(x: Tensor, q: Tensor, scales: Tensor) -> Tensor:
    return dequantised_matmul(x, q, scales)


@honest(DEQUANTISED_MATMUL)
def dequantised_matmul_with_its_zero_point_folded(x: Tensor, q: Tensor, scales: Tensor) -> Tensor:
    return (x @ q.float() - 8 * x.sum(-1, keepdim=True)) * scales


def rotary_at(x: Tensor, positions: Tensor, theta: float) -> Tensor:
    a, b = x.chunk(2, -1)
    exponents = torch.arange(a.shape[-1], dtype=x.dtype) / a.shape[-1]
    angles = positions[:, None].to(x.dtype) / theta**exponents
    return torch.cat([a * angles.cos() - b * angles.sin(), b * angles.cos() + a * angles.sin()], -1)


ROTARY_AT = Operator(
    rotary_at,
    {"x": "M 2*N", "positions": eo.Index("M", 8192)},
    {"out": "M 2*N"},
    {"M": 16, "N": 64},
    {"theta": [10000.0]},
)


@honest(ROTARY_AT)
def rotary_with_angles_by_exp(x: Tensor, positions: Tensor, theta: float) -> Tensor:
    a, b = x.chunk(2, -1)
    angles = positions[:, None] * torch.exp(
        torch.arange(a.shape[-1]) * (-math.log(theta) / a.shape[-1])
    )
    return torch.cat([a * angles.cos() - b * angles.sin(), b * angles.cos() + a * angles.sin()], -1)


@faulty(ROTARY_AT)
def rotary_with_float16_positions(x: Tensor, positions: Tensor, theta: float) -> Tensor:
    return rotary_at(x, positions.half(), theta)


def norm_and_quantise(x: Tensor, w: Tensor) -> Tensor:
    normed = rms_norm(x, w, 1e-6)
    scales = normed.abs().amax(-1, keepdim=True).clamp(min=1e-10) / 127
    return normed / scales, scales[:, 0]


NORM_AND_QUANTISE = Operator(
    norm_and_quantise,
    {"x": "M N", "w": "N"},
    {"q": eo.Arg("M N", dtype="int8"), "scales": eo.Arg("M", dtype="float32")},
    ROWS,
)


@honest(NORM_AND_QUANTISE, native=True, steps="dtype")
def norm_and_quantise_unfused(x: Tensor, w: Tensor) -> Tensor:
    normed = ((x.float() * torch.rsqrt(mean(x.float() ** 2) + 1e-6)).to(x.dtype) * w).float()
    scales = normed.abs().amax(-1, keepdim=True).clamp(min=1e-10) / 127
    return normed * (1 / scales), scales[:, 0]
