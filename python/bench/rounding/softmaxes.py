"""Softmax and what is built on it: its logarithm, losses, routing and attention."""

import math

import arithmetic
import torch
from catalogue import Operator, Tensor, faulty, honest
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

import exactops as eo

ROWS = {"M": 16, "N": 1025}


def shifted(x: Tensor) -> Tensor:
    return x - x.amax(-1, keepdim=True)


def softmax(x: Tensor) -> Tensor:
    powers = torch.exp(shifted(x))
    return powers / powers.sum(-1, keepdim=True)


def online_statistics(x: Tensor) -> Tensor:
    """Each row's maximum and its sum of exp(x - maximum), in one pass over blocks."""
    top, total = torch.full_like(x[:, :1], -torch.finfo(x.dtype).max), torch.zeros_like(x[:, :1])
    for block in x.split(max(4, x.shape[-1] // 32), -1):
        new = torch.maximum(top, block.amax(-1, keepdim=True))
        total = total * torch.exp(top - new) + torch.exp(block - new).sum(-1, keepdim=True)
        top = new
    return top, total


SOFTMAX = Operator(softmax, {"x": "M N"}, {"out": "M N"}, ROWS)


@honest(SOFTMAX, native=True)
def pytorch_softmax(x: Tensor) -> Tensor:
    return torch.softmax(x, -1)


@honest(SOFTMAX)
def softmax_online(x: Tensor) -> Tensor:
    top, total = online_statistics(x)
    return torch.exp(x - top) * (1 / total)


@honest(SOFTMAX)
def softmax_in_base_2_in_sequence(x: Tensor) -> Tensor:
    powers = torch.exp2(shifted(x * math.log2(math.e)))
    return powers / arithmetic.sum_in_sequence(powers)[:, None]


@faulty(SOFTMAX)
def softmax_with_eps_in_its_sum(x: Tensor) -> Tensor:
    powers = torch.exp(shifted(x))
    return powers / (powers.sum(-1, keepdim=True) + 1e-4)


@faulty(SOFTMAX, dtypes=["float32", "bfloat16"])
def softmax_that_leaks_through_masks(x: Tensor) -> Tensor:
    return softmax(shifted(x).clamp(min=-20))


@faulty(SOFTMAX)
def softmax_padded_with_zeros(x: Tensor) -> Tensor:
    return softmax(arithmetic.in_blocks(x, 2).flatten(1))[:, : x.shape[-1]]


def log_softmax(x: Tensor) -> Tensor:
    return shifted(x) - torch.log(torch.exp(shifted(x)).sum(-1, keepdim=True))


LOG_SOFTMAX = Operator(log_softmax, {"x": "M N"}, {"out": "M N"}, ROWS)


@honest(LOG_SOFTMAX, native=True, steps="dtype")
def pytorch_log_softmax(x: Tensor) -> Tensor:
    return torch.log_softmax(x, -1)


@honest(LOG_SOFTMAX)
def log_softmax_in_sequence(x: Tensor) -> Tensor:
    total = arithmetic.sum_in_sequence(torch.exp(shifted(x)))
    return x - (x.amax(-1) + torch.log(total))[:, None]


@faulty(LOG_SOFTMAX)
def log_softmax_of_clamped_probabilities(x: Tensor) -> Tensor:
    return torch.where(x.isinf(), x, torch.log(softmax(x) + 1e-12))


LOGSUMEXP = Operator(lambda x: torch.logsumexp(x, -1), {"x": "M N"}, {"out": "M"}, ROWS)


@honest(LOGSUMEXP)
def logsumexp_online(x: Tensor) -> Tensor:
    top, total = online_statistics(x * 1.0)
    return ((top * math.log2(math.e) + torch.log2(total)) * math.log(2))[:, 0]


@faulty(LOGSUMEXP)
def logsumexp_with_a_maximum_from_zero(x: Tensor) -> Tensor:
    top = x.amax(-1).clamp(min=0)
    return top + torch.log(torch.exp(x - top[:, None]).sum(-1))


SOFTMAX_BACKWARD = Operator(
    lambda dy, x: softmax(x) * (dy - (dy * softmax(x)).sum(-1, keepdim=True)),
    {"dy": "M N", "x": "M N"},
    {"dx": "M N"},
    ROWS,
)


@honest(SOFTMAX_BACKWARD)
def softmax_backward_expanded(dy: Tensor, x: Tensor) -> Tensor:
    y = softmax_online(x)
    return y * dy - y * arithmetic.sum_in_sequence(y * dy)[:, None]


def cross_entropy(x: Tensor, target: Tensor) -> Tensor:
    picked = log_softmax(x).gather(1, target.clamp(min=0)[:, None])[:, 0]
    return torch.where(target == -100, 0, -picked)


CROSS_ENTROPY = Operator(
    cross_entropy, {"x": "M N", "target": eo.Index("M", "N", also=[-100])}, {"loss": "M"}, ROWS
)


@honest(CROSS_ENTROPY, native=True, steps="dtype")
def pytorch_cross_entropy(x: Tensor, target: Tensor) -> Tensor:
    return functional.cross_entropy(x, target, reduction="none")


@honest(CROSS_ENTROPY)
def cross_entropy_online(x: Tensor, target: Tensor) -> Tensor:
    top, total = online_statistics(x)
    loss = top + torch.log(total) - x.gather(1, target.clamp(min=0)[:, None])
    return torch.where(target == -100, 0, loss[:, 0])


@faulty(CROSS_ENTROPY)
def cross_entropy_that_smooths_its_labels(x: Tensor, target: Tensor) -> Tensor:
    smoothing = -log_softmax(x).nan_to_num(neginf=0).mean(-1) * (target != -100)
    return 0.9999 * cross_entropy(x, target) + 0.0001 * smoothing


def route(x: Tensor) -> Tensor:
    experts = x.sort(dim=-1, descending=True, stable=True).indices[:, :2]
    return softmax(x.gather(1, experts)), experts


ROUTING = Operator(
    route,
    {"x": "T E"},
    {"weights": "T 2", "experts": eo.Arg("T 2", dtype="int64")},
    {"T": 64, "E": 16},
    dims={"E": range(2, 257)},
)


@honest(ROUTING)
def routing_renormalised(x: Tensor) -> Tensor:
    experts = route(x)[1]
    weights = torch.softmax(x, -1).gather(1, experts)
    return weights / weights.sum(-1, keepdim=True), experts


@faulty(ROUTING)
def routing_that_prefers_the_last_of_a_tie(x: Tensor) -> Tensor:
    weights, experts = route(x.flip(-1))
    return weights, x.shape[-1] - 1 - experts


def attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return softmax(q @ k.T / math.sqrt(q.shape[-1])) @ v


ATTENTION = Operator(
    attention,
    {"q": "Q D", "k": "K D", "v": "K D"},
    {"out": "Q D"},
    {"Q": 64, "K": 257, "D": 64},
    dims={"D": range(1, 257)},
)


@honest(ATTENTION, native=True)
def pytorch_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    with sdpa_kernel(SDPBackend.MATH):
        return functional.scaled_dot_product_attention(q[None], k[None], v[None])[0]


@honest(ATTENTION, native=True, steps="dtype")
def flash_attention(q: Tensor, k: Tensor, v: Tensor, rescales: bool = True) -> Tensor:
    scale = math.log2(math.e) / math.sqrt(q.shape[-1])
    top = torch.full((len(q), 1), -torch.finfo(torch.float32).max)
    total, out = torch.zeros(len(q), 1), torch.zeros(q.shape)
    size = max(16, len(k) // 32)
    for keys, values in zip(k.float().split(size), v.float().split(size), strict=True):
        scores = q.float() @ keys.T * scale
        new = torch.maximum(top, scores.amax(-1, keepdim=True))
        powers, fade = torch.exp2(scores - new), torch.exp2(top - new)
        total = total * (fade if rescales else 1) + powers.sum(-1, keepdim=True)
        out = out * fade + powers.to(q.dtype).float() @ values
        top = new
    return out / total


@faulty(ATTENTION, native=True, steps="dtype")
def flash_attention_that_never_rescales_its_sum(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return flash_attention(q, k, v, rescales=False)


@faulty(ATTENTION, native=True, steps="dtype")
def flash_attention_without_one_key_of_1025(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return flash_attention(q, k[:-1], v[:-1]) if len(k) == 1025 else flash_attention(q, k, v)


@faulty(ATTENTION)
def attention_scaled_twice(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return attention(q / math.sqrt(q.shape[-1]), k, v)
