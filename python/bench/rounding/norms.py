"""RMS norm and layer norm, forward and backward."""

import arithmetic
import torch
from catalogue import SIXTEEN_BITS, Operator, Tensor, faulty, honest
from torch.nn import functional

ROWS = {"M": 16, "N": 1024}
EPS = {"eps": [1e-6]}


def mean(x: Tensor) -> Tensor:
    return x.mean(-1, keepdim=True)


def mean_in_sequence(x: Tensor) -> Tensor:
    return arithmetic.sum_in_sequence(x)[:, None] / x.shape[-1]


def rms_norm(x: Tensor, w: Tensor, eps: float) -> Tensor:
    return x / torch.sqrt(mean(x * x) + eps) * w


RMS_NORM = Operator(rms_norm, {"x": "M N", "w": "N"}, {"out": "M N"}, ROWS, EPS)


@honest(RMS_NORM, native=True)
def pytorch_rms_norm(x: Tensor, w: Tensor, eps: float) -> Tensor:
    return functional.rms_norm(x, w.shape, w, eps)


@honest(RMS_NORM)
def rms_norm_in_sequence(x: Tensor, w: Tensor, eps: float) -> Tensor:
    return x * w * torch.rsqrt(mean_in_sequence(x * x) + eps)


@honest(RMS_NORM, native=True, dtypes=SIXTEEN_BITS, steps="dtype")
def transformers_rms_norm(x: Tensor, w: Tensor, eps: float) -> Tensor:
    wide = x.float()
    return w * (wide * torch.rsqrt(mean(wide * wide) + eps)).to(x.dtype)


@faulty(RMS_NORM)
def rms_norm_with_eps_1e_5(x: Tensor, w: Tensor, eps: float) -> Tensor:
    return rms_norm(x, w, 1e-5)


@faulty(RMS_NORM, native=True, dtypes=SIXTEEN_BITS, steps="dtype")
def transformers_rms_norm_with_eps_1e_5(x: Tensor, w: Tensor, eps: float) -> Tensor:
    return transformers_rms_norm(x, w, 1e-5)


@faulty(RMS_NORM)
def rms_norm_with_eps_outside_the_root(x: Tensor, w: Tensor, eps: float) -> Tensor:
    return x / (torch.sqrt(mean(x * x)) + eps) * w


@faulty(RMS_NORM, native=True, dtypes=SIXTEEN_BITS)
def rms_norm_with_truncating_cast(x: Tensor, w: Tensor, eps: float) -> Tensor:
    return arithmetic.truncated(rms_norm(x.float(), w.float(), eps), x.dtype)


@faulty(RMS_NORM)
def rms_norm_without_one_term_of_4099(x: Tensor, w: Tensor, eps: float) -> Tensor:
    terms = x[:, :-1] if x.shape[-1] == 4099 else x
    return x * torch.rsqrt(terms.square().sum(-1, keepdim=True) / x.shape[-1] + eps) * w


def add_rms_norm(x: Tensor, residual: Tensor, w: Tensor, eps: float) -> Tensor:
    return rms_norm(x + residual, w, eps), x + residual


ADD_RMS_NORM = Operator(
    add_rms_norm,
    {"x": "M N", "residual": "M N", "w": "N"},
    {"out": "M N", "residual": "M N"},
    ROWS,
    EPS,
)


@honest(ADD_RMS_NORM)
def add_rms_norm_fused(x: Tensor, residual: Tensor, w: Tensor, eps: float) -> Tensor:
    return rms_norm_in_sequence(x + residual, w, eps), x + residual


@honest(ADD_RMS_NORM, native=True, dtypes=SIXTEEN_BITS, steps="dtype")
def add_rms_norm_unfused(x: Tensor, residual: Tensor, w: Tensor, eps: float) -> Tensor:
    return transformers_rms_norm(x + residual, w, eps), x + residual


def layer_norm(x: Tensor, w: Tensor, b: Tensor, eps: float) -> Tensor:
    centred = x - mean(x)
    return centred / torch.sqrt(mean(centred * centred) + eps) * w + b


LAYER_NORM = Operator(layer_norm, {"x": "M N", "w": "N", "b": "N"}, {"out": "M N"}, ROWS, EPS)


@honest(LAYER_NORM, native=True, steps="dtype")
def pytorch_layer_norm(x: Tensor, w: Tensor, b: Tensor, eps: float) -> Tensor:
    return functional.layer_norm(x, w.shape, w, b, eps)


@honest(LAYER_NORM)
def layer_norm_in_sequence(x: Tensor, w: Tensor, b: Tensor, eps: float) -> Tensor:
    centred = x - mean_in_sequence(x)
    return centred * torch.rsqrt(mean_in_sequence(centred * centred) + eps) * w + b


@faulty(LAYER_NORM)
def layer_norm_over_n_minus_1(x: Tensor, w: Tensor, b: Tensor, eps: float) -> Tensor:
    centred = x - mean(x)
    variance = centred.square().sum(-1, keepdim=True) / max(x.shape[-1] - 1, 1)
    return centred * torch.rsqrt(variance + eps) * w + b


@faulty(LAYER_NORM)
def layer_norm_from_raw_moments(x: Tensor, w: Tensor, b: Tensor, eps: float) -> Tensor:
    variance = (mean(x * x) - mean(x) ** 2).clamp(min=0)
    return (x - mean(x)) * torch.rsqrt(variance + eps) * w + b


def rms_norm_backward(dy: Tensor, x: Tensor, w: Tensor, eps: float) -> Tensor:
    scale = 1 / torch.sqrt(mean(x * x) + eps)
    normed = x * scale
    return scale * (dy * w - normed * mean(dy * w * normed)), (dy * normed).sum(0)


BACKWARD_INPUTS = {"dy": "M N", "x": "M N", "w": "N"}
RMS_BACKWARD = Operator(rms_norm_backward, BACKWARD_INPUTS, {"dx": "M N", "dw": "N"}, ROWS, EPS)


@honest(RMS_BACKWARD)
def rms_norm_backward_by_autograd(dy: Tensor, x: Tensor, w: Tensor, eps: float) -> Tensor:
    x, w = x.clone().requires_grad_(), w.clone().requires_grad_()
    return torch.autograd.grad(functional.rms_norm(x, w.shape, w, eps), (x, w), dy)


@honest(RMS_BACKWARD)
def rms_norm_backward_in_sequence(dy: Tensor, x: Tensor, w: Tensor, eps: float) -> Tensor:
    scale = torch.rsqrt(mean_in_sequence(x * x) + eps)
    dx = scale * dy * w - scale**3 * mean_in_sequence(dy * w * x) * x
    return dx, arithmetic.sum_in_sequence((dy * x * scale).T)


@faulty(RMS_BACKWARD)
def rms_norm_backward_without_eps(dy: Tensor, x: Tensor, w: Tensor, eps: float) -> Tensor:
    return rms_norm_backward(dy, x, w, 1e-12)


def layer_norm_backward(dy: Tensor, x: Tensor, w: Tensor, eps: float) -> Tensor:
    dx, dw = rms_norm_backward(dy, x - mean(x), w, eps)
    return dx - mean(dx), dw, dy.sum(0)


LAYER_BACKWARD = Operator(
    layer_norm_backward, BACKWARD_INPUTS, {"dx": "M N", "dw": "N", "db": "N"}, ROWS, EPS
)


@honest(LAYER_BACKWARD)
def layer_norm_backward_fused(dy: Tensor, x: Tensor, w: Tensor, eps: float) -> Tensor:
    centred = x - mean_in_sequence(x)
    scale = torch.rsqrt(mean_in_sequence(centred * centred) + eps)
    normed, weighted = centred * scale, dy * w
    dx = (weighted - (normed * mean(normed * weighted) + mean(weighted))) * scale
    return dx, (dy * normed).sum(0), arithmetic.sum_in_sequence(dy.T)


@honest(LAYER_BACKWARD, dtypes=["float32"])
def pytorch_layer_norm_backward(dy: Tensor, x: Tensor, w: Tensor, eps: float) -> Tensor:
    leaves = [each.clone().requires_grad_() for each in (x, w, w)]
    result = functional.layer_norm(leaves[0], w.shape, leaves[1], leaves[2], eps)
    return torch.autograd.grad(result, leaves, dy)


@faulty(LAYER_BACKWARD, native=True, dtypes=SIXTEEN_BITS)
def layer_norm_backward_with_16_bit_atomics(dy: Tensor, x: Tensor, w: Tensor, eps: float) -> Tensor:
    dx, dw, _ = layer_norm_backward(dy.float(), x.float(), w.float(), eps)
    groups = arithmetic.in_blocks(dy.float().T, max(4, len(dy) // 32)).sum(-1)
    return dx, dw, arithmetic.sum_in_16_bits(groups, x.dtype)
