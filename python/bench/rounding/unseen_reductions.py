"""Kernels that reduce or scan, written by a model that had not seen how the bound is made."""

import math

import torch
from catalogue import SIXTEEN_BITS, Operator, Tensor, faulty, honest
from torch.nn import functional

import exactops as eo

BOTH = ("float32", "bfloat16")
ROWS = {"M": 16, "N": 1024}


def tiles(x: Tensor, size: int, fill: float = 0.0) -> Tensor:
    return functional.pad(x, (0, -x.shape[-1] % size), value=fill).unflatten(-1, (-1, size))


def finite_peak(x: Tensor) -> Tensor:
    peak = x.amax(-1, keepdim=True)
    return torch.where(peak.isinf(), 0.0, peak)


def l2_normalise(x: Tensor, eps: float) -> Tensor:
    return x / (x * x).sum(-1, keepdim=True).sqrt().clamp(min=eps)


L2_NORMALISE = Operator(l2_normalise, {"x": "M N"}, {"out": "M N"}, ROWS, {"eps": [1e-6]})


@honest(L2_NORMALISE, dtypes=BOTH)
def l2_normalise_by_lanes_and_rsqrt(x: Tensor, eps: float) -> Tensor:
    squares = tiles(x * x, 32).sum(-2).sum(-1, keepdim=True)
    return x * torch.rsqrt(squares.clamp(min=eps * eps))


@honest(L2_NORMALISE, dtypes=("bfloat16",), native=True, steps="dtype")
def l2_normalise_with_a_bfloat16_norm(x: Tensor, eps: float) -> Tensor:
    return functional.normalize(x, dim=-1, eps=eps)


@faulty(L2_NORMALISE, dtypes=BOTH)
def l2_normalise_that_clamps_the_squared_norm(x: Tensor, eps: float) -> Tensor:
    return x * torch.rsqrt((x * x).sum(-1, keepdim=True).clamp(min=eps))


@faulty(L2_NORMALISE, dtypes=BOTH)
def l2_normalise_with_float16_squares(x: Tensor, eps: float) -> Tensor:
    return x / (x * x).half().float().sum(-1, keepdim=True).sqrt().clamp(min=eps)


def logsumexp(x: Tensor) -> Tensor:
    return torch.logsumexp(x, -1)


LOGSUMEXP = Operator(logsumexp, {"x": "M N"}, {"out": "M"}, ROWS)


@honest(LOGSUMEXP, dtypes=BOTH)
def logsumexp_of_split_logsumexps(x: Tensor) -> Tensor:
    return torch.logsumexp(torch.logsumexp(tiles(x, 128, -math.inf), -1), -1)


@honest(LOGSUMEXP, dtypes=BOTH)
def logsumexp_in_base_two(x: Tensor) -> Tensor:
    peak = finite_peak(x)
    total = torch.exp2((x - peak) * math.log2(math.e)).sum(-1)
    return peak[:, 0] + torch.log2(total) * math.log(2)


@faulty(LOGSUMEXP, dtypes=BOTH)
def logsumexp_whose_maximum_starts_at_zero(x: Tensor) -> Tensor:
    peak = finite_peak(x).clamp(min=0)
    return peak[:, 0] + torch.exp(x - peak).sum(-1).log()


@faulty(LOGSUMEXP, dtypes=BOTH)
def logsumexp_that_pads_with_zeros(x: Tensor) -> Tensor:
    return torch.logsumexp(tiles(x, 4).flatten(-2), -1)


def kl_divergence(student: Tensor, teacher: Tensor) -> Tensor:
    log_p, log_q = teacher.log_softmax(-1), student.log_softmax(-1)
    return (log_p.exp() * (log_p - log_q)).sum(-1)


LOGITS = eo.Arg("M N", range=(-20, 20))
KL_DIVERGENCE = Operator(kl_divergence, {"student": LOGITS, "teacher": LOGITS}, {"out": "M"}, ROWS)


@honest(KL_DIVERGENCE, dtypes=BOTH)
def kl_divergence_from_shifted_sums(student: Tensor, teacher: Tensor) -> Tensor:
    s, t = student - finite_peak(student), teacher - finite_peak(teacher)
    weights = t.exp()
    total = weights.sum(-1)
    return (weights * (t - s)).sum(-1) / total + s.exp().sum(-1).log() - total.log()


@honest(KL_DIVERGENCE, dtypes=BOTH)
def kl_divergence_by_softmax_in_tiles(student: Tensor, teacher: Tensor) -> Tensor:
    terms = teacher.softmax(-1) * (teacher.log_softmax(-1) - student.log_softmax(-1))
    return tiles(terms, 256).sum(-1).sum(-1)


@faulty(KL_DIVERGENCE, dtypes=BOTH)
def kl_divergence_with_epsilon_in_the_logs(student: Tensor, teacher: Tensor) -> Tensor:
    p, q = teacher.softmax(-1), student.softmax(-1)
    return (p * (torch.log(p + 1e-8) - torch.log(q + 1e-8))).sum(-1)


@faulty(KL_DIVERGENCE, dtypes=("float32",))
def kl_divergence_with_bfloat16_probabilities(student: Tensor, teacher: Tensor) -> Tensor:
    p = teacher.softmax(-1).bfloat16().float()
    return (p * (teacher.log_softmax(-1) - student.log_softmax(-1))).sum(-1)


def centred(x: Tensor) -> Tensor:
    return x - x.mean((1, 2), keepdim=True)


def group_norm(x: Tensor, w: Tensor, b: Tensor, eps: float) -> Tensor:
    d = centred(x)
    variance = (d * d).mean((1, 2), keepdim=True)
    return d / torch.sqrt(variance + eps) * w[..., None] + b[..., None]


GROUP_NORM = Operator(
    group_norm,
    {"x": "G C L", "w": "G C", "b": "G C"},
    {"out": "G C L"},
    {"G": 8, "C": 4, "L": 256},
    {"eps": [1e-5]},
    {"C": range(1, 17)},
)


@honest(GROUP_NORM, dtypes=BOTH)
def group_norm_that_merges_channels(x: Tensor, w: Tensor, b: Tensor, eps: float) -> Tensor:
    variances, means = torch.var_mean(x, 2, correction=0, keepdim=True)
    mean = means.mean(1, keepdim=True)
    variance = (variances + (means - mean) ** 2).mean(1, keepdim=True)
    return (x - mean) * (torch.rsqrt(variance + eps) * w[..., None]) + b[..., None]


@honest(GROUP_NORM, dtypes=BOTH)
def group_norm_as_scale_and_shift(x: Tensor, w: Tensor, b: Tensor, eps: float) -> Tensor:
    variance, mean = torch.var_mean(x, (1, 2), correction=0, keepdim=True)
    scale = torch.rsqrt(variance + eps) * w[..., None]
    return x * scale + (b[..., None] - mean * scale)


@faulty(GROUP_NORM, dtypes=BOTH)
def group_norm_without_variance_between_channels(
    x: Tensor, w: Tensor, b: Tensor, eps: float
) -> Tensor:
    variance = x.var(2, correction=0, keepdim=True).mean(1, keepdim=True)
    return centred(x) * torch.rsqrt(variance + eps) * w[..., None] + b[..., None]


@faulty(GROUP_NORM, dtypes=BOTH)
def group_norm_with_a_bfloat16_mean(x: Tensor, w: Tensor, b: Tensor, eps: float) -> Tensor:
    variance, mean = torch.var_mean(x, (1, 2), correction=0, keepdim=True)
    d = x - mean.bfloat16().float()
    return d * torch.rsqrt(variance + eps) * w[..., None] + b[..., None]


def mixture(experts: Tensor, gates: Tensor) -> Tensor:
    return (experts * (gates / gates.sum(-1, keepdim=True))[..., None]).sum(1)


MIXTURE = Operator(
    mixture,
    {"experts": eo.Arg("M K D", range=(-100, 100)), "gates": eo.Arg("M K", range=(0.001, 1))},
    {"out": "M D"},
    {"M": 16, "K": 8, "D": 256},
    dims={"K": range(1, 9)},
)


@honest(MIXTURE, dtypes=BOTH)
def mixture_that_divides_last(experts: Tensor, gates: Tensor) -> Tensor:
    return torch.bmm(gates[:, None], experts)[:, 0] / gates.sum(-1, keepdim=True)


@honest(MIXTURE, dtypes=SIXTEEN_BITS, native=True, steps="dtype")
def mixture_accumulated_in_sixteen_bits(experts: Tensor, gates: Tensor) -> Tensor:
    weights = gates / gates.sum(-1, keepdim=True)
    total = torch.zeros_like(experts[:, 0])
    for k in range(gates.shape[1]):
        total = total + experts[:, k] * weights[:, k, None]
    return total


@faulty(MIXTURE, dtypes=BOTH)
def mixture_that_skips_light_experts(experts: Tensor, gates: Tensor) -> Tensor:
    weights = gates / gates.sum(-1, keepdim=True)
    return (experts * torch.where(weights < 0.01, 0.0, weights)[..., None]).sum(1)


@faulty(MIXTURE, dtypes=("float32",))
def mixture_with_epsilon_in_the_gates_sum(experts: Tensor, gates: Tensor) -> Tensor:
    return (experts * (gates / (gates.sum(-1, keepdim=True) + 1e-6))[..., None]).sum(1)


def dequantised_matvec(q: Tensor, zero: Tensor, scale: Tensor, x: Tensor) -> Tensor:
    return ((q.to(x.dtype) - zero.to(x.dtype)[:, None]) * scale[:, None]) @ x


DEQUANTISED_MATVEC = Operator(
    dequantised_matvec,
    {
        "q": eo.Arg("M N", dtype="int8"),
        "zero": eo.Arg("M", dtype="int8"),
        "scale": eo.Arg("M", range=(0.001, 0.1)),
        "x": eo.Arg("N", range=(-10, 10)),
    },
    {"out": "M"},
    ROWS,
)


@honest(DEQUANTISED_MATVEC, dtypes=BOTH)
def matvec_in_splits_scaled_last(q: Tensor, zero: Tensor, scale: Tensor, x: Tensor) -> Tensor:
    return tiles((q.float() - zero.float()[:, None]) * x, 64).sum(-1).sum(-1) * scale


@honest(DEQUANTISED_MATVEC, dtypes=("bfloat16",), native=True, steps="dtype")
def matvec_dequantised_to_bfloat16(q: Tensor, zero: Tensor, scale: Tensor, x: Tensor) -> Tensor:
    weights = (q.to(x.dtype) - zero.to(x.dtype)[:, None]) * scale[:, None]
    return weights.float() @ x.float()


@faulty(DEQUANTISED_MATVEC, dtypes=BOTH)
def matvec_that_subtracts_in_int8(q: Tensor, zero: Tensor, scale: Tensor, x: Tensor) -> Tensor:
    return ((q - zero[:, None]).float() @ x) * scale


@faulty(DEQUANTISED_MATVEC, dtypes=BOTH)
def matvec_with_bfloat16_partial_sums(q: Tensor, zero: Tensor, scale: Tensor, x: Tensor) -> Tensor:
    partial = tiles((q.float() - zero.float()[:, None]) * x, 64).sum(-1)
    return partial.bfloat16().float().sum(-1) * scale


def linear_scan(decay: Tensor, x: Tensor) -> Tensor:
    states = [x[:, 0]]
    for t in range(1, x.shape[1]):
        states.append(decay[:, t] * states[-1] + x[:, t])
    return torch.stack(states, 1)


LINEAR_SCAN = Operator(
    linear_scan,
    {"decay": eo.Arg("M T", range=(0, 1)), "x": eo.Arg("M T", range=(-100, 100))},
    {"out": "M T"},
    {"M": 16, "T": 128},
    dims={"T": range(1, 131)},
)


def scan_by_doubling(decay: Tensor, x: Tensor, reach: int) -> Tensor:
    shift = 1
    while shift < min(reach, x.shape[1]):
        x = x + decay * functional.pad(x[:, :-shift], (shift, 0))
        decay = decay * functional.pad(decay[:, :-shift], (shift, 0), value=1.0)
        shift *= 2
    return x


@honest(LINEAR_SCAN, dtypes=BOTH)
def linear_scan_by_doubling(decay: Tensor, x: Tensor) -> Tensor:
    return scan_by_doubling(decay, x, x.shape[1])


@honest(LINEAR_SCAN, dtypes=BOTH)
def linear_scan_in_chunks(decay: Tensor, x: Tensor) -> Tensor:
    chunks = [torch.zeros_like(x[:, :1])]
    for a, b in zip(decay.split(16, 1), x.split(16, 1), strict=True):
        chunks.append(scan_by_doubling(a, b, 16) + a.cumprod(1) * chunks[-1][:, -1:])
    return torch.cat(chunks[1:], 1)


@faulty(LINEAR_SCAN, dtypes=BOTH)
def linear_scan_that_reaches_back_sixteen_steps(decay: Tensor, x: Tensor) -> Tensor:
    return scan_by_doubling(decay, x, 16)


@faulty(LINEAR_SCAN, dtypes=BOTH)
def linear_scan_with_a_bfloat16_state(decay: Tensor, x: Tensor) -> Tensor:
    states = [x[:, 0]]
    for t in range(1, x.shape[1]):
        states.append((decay[:, t] * states[-1] + x[:, t]).bfloat16().float())
    return torch.stack(states, 1)


def average_pool(x: Tensor) -> Tensor:
    return functional.avg_pool1d(x[:, None], 5, 1, 2, count_include_pad=False)[:, 0]


AVERAGE_POOL = Operator(average_pool, {"x": "M N"}, {"out": "M N"}, ROWS)


def window_sums(x: Tensor) -> Tensor:
    return functional.pad(x, (2, 2)).unfold(1, 5, 1).sum(-1)


@honest(AVERAGE_POOL, dtypes=BOTH)
def average_pool_by_reciprocal_counts(x: Tensor) -> Tensor:
    return window_sums(x) * window_sums(torch.ones_like(x)).reciprocal()


@honest(AVERAGE_POOL, dtypes=BOTH)
def average_pool_that_divides_each_tap(x: Tensor) -> Tensor:
    taps = functional.pad(x, (2, 2)).unfold(1, 5, 1)
    return (taps / window_sums(torch.ones_like(x))[..., None]).sum(-1)


@faulty(AVERAGE_POOL, dtypes=BOTH)
def average_pool_by_differences_of_prefix_sums(x: Tensor) -> Tensor:
    prefix = functional.pad(x, (3, 2)).cumsum(-1)
    return (prefix[:, 5:] - prefix[:, :-5]) / window_sums(torch.ones_like(x))


@faulty(AVERAGE_POOL, dtypes=BOTH)
def average_pool_that_repeats_the_edges(x: Tensor) -> Tensor:
    return functional.pad(x[:, None], (2, 2), mode="replicate")[:, 0].unfold(1, 5, 1).mean(-1)
