"""Kernels of operators that exactops does not define, each against a reference of its own."""

from functools import partial

import fused_kernels as kernels
import torch

import exactops as eo

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# Both kernels compute in float32, which keeps a float16 result within 1 ULP.
OPTIONS = {"dtypes": ["float16"], "accept": "ulp:1", "framework": "torch", "device": DEVICE}


def silu_and_mul(gate, up):
    return gate / (1 + torch.exp(-gate)) * up


def test_silu_and_mul():
    # Where exp overflows float32, an infinite `up` gives NaN, and float64 still gives infinity.
    eo.assert_conforms(silu_and_mul, kernels.silu_and_mul, effort="smoke", data="finite", **OPTIONS)


# Qwen3-VL's.
SECTIONS = (24, 20, 20)


def mrope(x, cos, sin):
    cos, sin = (eo.interleaved_mrope(planes, SECTIONS)[:, None] for planes in (cos, sin))
    a, b = x.chunk(2, dim=-1)
    return torch.cat([a * cos - b * sin, b * cos + a * sin], dim=-1)


def sweep_mrope(kernel, layouts="contiguous"):
    shapes = [
        [(tokens, heads, 128), (3, tokens, 64), (3, tokens, 64)]
        for tokens, heads in [(1, 4), (3, 7)]
    ]
    reference = eo.Reference(mrope, elementwise=False)
    return eo.sweep(reference, kernel, shapes=shapes, layouts=layouts, **OPTIONS)


def test_mrope():
    assert sweep_mrope(partial(kernels.mrope, sections=SECTIONS), ["contiguous", "fenced"])


def test_a_wrong_section_bound_is_caught():
    report = sweep_mrope(partial(kernels.mrope, sections=(24, 21, 20)))
    assert len(report.failures) == report.cases
    # Column 61 is the one that the bound gives to the wrong plane.
    assert {failure.report.rejected.first.index[-1] % 64 for failure in report.failures} == {61}


def test_a_wrong_sign_in_the_rotation_is_caught():
    report = sweep_mrope(lambda x, cos, sin, out: kernels.mrope(x, cos, -sin, out, SECTIONS))
    assert len(report.failures) == report.cases
    assert all(failure.report.mismatches > 0 for failure in report.failures)


def test_a_stray_read_is_caught():
    # Seven heads in a block of eight. On a GPU, run this case under compute-sanitizer instead.
    kernel = partial(kernels.mrope, sections=SECTIONS, masks_loads=False)
    assert sweep_mrope(kernel)
    if DEVICE == "cpu":
        assert sweep_mrope(kernel, "fenced").causes == ["out-of-bounds-read"]
