"""Run with `pytest examples/triton`: on a GPU if there is one, and else in Triton's interpreter."""

import pytest
import torch
import triton_kernels

import exactops as eo

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# The interpreter's own bfloat16 arithmetic is wrong.
DTYPES = ["float32", "float16"] + (["bfloat16"] if DEVICE == "cuda" else [])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("op", ["mul", "interleaved_mrope"])
def test_conforms(op, dtype):
    kernel = getattr(triton_kernels, op)
    eo.assert_conforms(op, kernel, dtypes=[dtype], framework="torch", device=DEVICE)
