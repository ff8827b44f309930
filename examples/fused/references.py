"""References with signatures for common fused kernels. Copy the one that you need.

Each function gets PyTorch tensors, with floats in float64, so sweep it with `framework="torch"`.
"""

import torch
from torch import Tensor

import exactops as eo


def add_rms_norm(x: Tensor, residual: Tensor, weight: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    total = x + residual
    return total / (total.square().mean(-1, keepdim=True) + eps).sqrt() * weight, total


ADD_RMS_NORM = eo.Reference(
    add_rms_norm,
    inputs={"x": "M N", "residual": "M N", "weight": "N"},
    outputs={"out": "M N", "residual": "M N"},
    scalars={"eps": [1e-6, 1e-5]},
)


def layer_norm(x: Tensor, weight: Tensor, bias: Tensor, eps: float) -> Tensor:
    centred = x - x.mean(-1, keepdim=True)
    return centred / (centred.square().mean(-1, keepdim=True) + eps).sqrt() * weight + bias


LAYER_NORM = eo.Reference(
    layer_norm,
    inputs={"x": "M N", "weight": "N", "bias": "N"},
    outputs={"out": "M N"},
    scalars={"eps": [1e-6, 1e-5]},
)


def layer_norm_backward(dy: Tensor, x: Tensor, weight: Tensor, eps: float) -> tuple[Tensor, ...]:
    x, weight, bias = (each.requires_grad_() for each in (x, weight, torch.zeros_like(weight)))
    return tuple(torch.autograd.grad(layer_norm(x, weight, bias, eps), (x, weight, bias), dy))


LAYER_NORM_BACKWARD = eo.Reference(
    layer_norm_backward,
    inputs={"dy": "M N", "x": "M N", "weight": "N"},
    outputs={"dx": "M N", "dweight": "N", "dbias": "N"},
    scalars={"eps": [1e-6, 1e-5]},
)


def softmax(x: Tensor) -> Tensor:
    powers = (x - x.amax(-1, keepdim=True)).exp()
    return powers / powers.sum(-1, keepdim=True)


SOFTMAX = eo.Reference(softmax, inputs={"x": "M N"}, outputs={"out": "M N"})


def cross_entropy(logits: Tensor, target: Tensor) -> Tensor:
    """The loss of each row, which is 0 where the target is -100."""
    chosen = logits.gather(-1, target.clamp(min=0)[:, None])[:, 0]
    return torch.where(target == -100, 0, logits.logsumexp(-1) - chosen)


CROSS_ENTROPY = eo.Reference(
    cross_entropy,
    inputs={"logits": "M V", "target": eo.Index("M", below="V", also=[-100])},
    outputs={"loss": "M"},
)


def silu_and_mul(x: Tensor) -> Tensor:
    gate, up = x.chunk(2, dim=-1)
    return gate / (1 + (-gate).exp()) * up


SILU_AND_MUL = eo.Reference(silu_and_mul, inputs={"x": "M 2*N"}, outputs={"out": "M N"})


def mrope(
    positions: Tensor, q: Tensor, k: Tensor, cache: Tensor, height: int, width: int
) -> tuple[Tensor, ...]:
    """A row of the cache is D cosines and then D sines. `height` and `width` are two sections."""
    halves = cache[positions].chunk(2, dim=-1)
    cos, sin = (eo.interleaved_mrope(planes, (0, height, width))[:, None] for planes in halves)
    pairs = q.chunk(2, dim=-1), k.chunk(2, dim=-1)
    return tuple(torch.cat([a * cos - b * sin, b * cos + a * sin], dim=-1) for a, b in pairs)


MROPE = eo.Reference(
    mrope,
    inputs={
        "positions": eo.Index("3 T", below="P"),
        "q": "T Q 2*D",
        "k": "T K 2*D",
        "cache": eo.Arg("P 2*D", range=(-1, 1)),
    },
    outputs={"q": "T Q 2*D", "k": "T K 2*D"},
    # Qwen3-VL has 20 and 20 of 64 columns, and Qwen3.5 has 11 and 10 of 32.
    scalars={"height": [20, 11], "width": [20, 10]},
    dims={"Q": range(1, 129), "K": range(1, 129), "D": range(1, 129)},
)


def store_kv(key: Tensor, value: Tensor, slots: Tensor, cache: Tensor) -> Tensor:
    """Writes each token to its slot. A slot of -1 marks padding."""
    kept = slots >= 0
    return cache.index_copy(1, slots[kept], torch.stack([key, value])[:, kept])


STORE_KV = eo.Reference(
    store_kv,
    inputs={
        "key": "T H D",
        "value": "T H D",
        "slots": eo.Index("T", below="S", also=[-1], unique=True),
        "cache": "2 S H D",
    },
    outputs={"cache": "2 S H D"},
)


def top_k_routing(logits: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """The k best experts of each token, and their weights. Of equal logits, any may be picked."""
    best, experts = logits.topk(k)
    return softmax(best), experts


TOP_K_ROUTING = eo.Reference(
    top_k_routing,
    inputs={"logits": "T E"},
    outputs={
        "weights": eo.Arg("T k", dtype="float32"),
        "experts": eo.Index("T k", below="E", dtype="int32", ties_in="logits"),
    },
    dims={"k": [1, 2, 6, 8], "E": range(8, 1025)},
    pass_dims=["k"],
)


def quantise_rows(x: Tensor) -> tuple[Tensor, Tensor]:
    """The quotients are left unrounded, and exactops rounds them into fp8."""
    scale = x.abs().amax(-1, keepdim=True).clamp(min=1e-10) / 448
    return x / scale, scale


QUANTISE_ROWS = eo.Reference(
    quantise_rows,
    inputs={"x": "M N"},
    outputs={"out": eo.Arg("M N", dtype="float8_e4m3fn"), "scale": eo.Arg("M 1", dtype="float32")},
)


MATMUL = eo.Reference(torch.matmul, inputs={"a": "M K", "b": "K N"}, outputs={"out": "M N"})


def causal_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """The queries are the last Q of the keys' tokens, so the mask ends in the lower right corner."""
    scores = q @ k.mT / q.shape[-1] ** 0.5
    later = torch.ones(scores.shape[-2:], dtype=torch.bool).triu(k.shape[-2] - q.shape[-2] + 1)
    return softmax(scores.masked_fill(later, -torch.inf)) @ v


CAUSAL_ATTENTION = eo.Reference(
    causal_attention,
    inputs={"q": "H Q D", "k": "H Q+P-1 D", "v": "H Q+P-1 D"},
    outputs={"out": "H Q D"},
    dims={"D": range(1, 257)},
)
