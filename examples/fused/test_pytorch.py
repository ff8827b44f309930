"""Each reference against PyTorch's own operators, which stand in for a kernel here."""

import pytest
import references
import torch
import torch.nn.functional as F

import exactops as eo

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def add_rms_norm(x, residual, weight, out, eps):
    total = x.float() + residual.float()
    out.copy_(F.rms_norm(total, weight.shape, weight.float(), eps))
    residual.copy_(total)


def layer_norm(x, weight, bias, out, eps):
    out.copy_(F.layer_norm(x.float(), weight.shape, weight.float(), bias.float(), eps))


def layer_norm_backward(dy, x, weight, dx, dweight, dbias, eps):
    # In float32 on the CPU, PyTorch multiplies before it subtracts the mean, and that cancels.
    x, weight, bias = (each.double().requires_grad_() for each in (x, weight, weight.clone()))
    y = F.layer_norm(x - x.detach().mean(-1, keepdim=True), weight.shape, weight, bias, eps)
    gradients = torch.autograd.grad(y, (x, weight, bias), dy.double())
    return tuple(each.to(dy.dtype) for each in gradients)


def softmax(x, out):
    return F.softmax(x, -1)


def cross_entropy(logits, target, loss):
    loss.copy_(F.cross_entropy(logits.float(), target, reduction="none"))


def silu_and_mul(x, out):
    gate, up = x.float().chunk(2, dim=-1)
    out.copy_(F.silu(gate) * up)


def mrope(positions, q, k, cache, height, width):
    turns = torch.complex(*F.embedding(positions, cache).float().chunk(2, dim=-1))
    for plane, section in ((1, height), (2, width)):
        turns[0, :, plane : 3 * section : 3] = turns[plane, :, plane : 3 * section : 3]
    for x in (q, k):
        turned = torch.complex(*x.float().chunk(2, dim=-1)) * turns[0, :, None]
        x.copy_(torch.cat([turned.real, turned.imag], dim=-1))


def store_kv(key, value, slots, cache):
    kept = slots != -1
    cache[0, slots[kept]], cache[1, slots[kept]] = key[kept], value[kept]


def top_k_routing(logits, weights, experts, k):
    values, order = torch.sort(logits.float(), descending=True, stable=True)
    weights.copy_(F.softmax(values[:, :k], -1))
    experts.copy_(order[:, :k])


def quantise_rows(x, out, scale):
    largest = torch.linalg.vector_norm(x.float(), torch.inf, dim=-1, keepdim=True)
    scale.copy_(largest.clamp(min=1e-10) / torch.finfo(out.dtype).max)
    out.copy_(x.float() / scale)


def matmul(a, b, out):
    torch.mm(a, b, out=out)


def causal_attention(q, k, v, out):
    seen = torch.ones(q.shape[1], k.shape[1], dtype=torch.bool, device=q.device)
    with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH):
        return F.scaled_dot_product_attention(q, k, v, seen.tril(k.shape[1] - q.shape[1]))


KERNELS = [
    *(add_rms_norm, layer_norm, layer_norm_backward, softmax, cross_entropy, silu_and_mul),
    *(mrope, store_kv, top_k_routing, quantise_rows, matmul, causal_attention),
]


@pytest.mark.parametrize("kernel", KERNELS)
def test_conforms(kernel):
    reference = getattr(references, kernel.__name__.upper())
    eo.assert_conforms(reference, kernel, effort="smoke", framework="torch", device=DEVICE)
