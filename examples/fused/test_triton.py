"""The Triton kernels against their references: on a GPU if there is one, else in the interpreter."""

import kernels
import pytest
import references
import torch

import exactops as eo

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
OPTIONS = {"framework": "torch", "device": DEVICE}
if DEVICE == "cpu":
    # The interpreter is slow, and its casts to bfloat16 truncate.
    OPTIONS |= {"effort": "smoke", "dtypes": ["float32", "float16"]}


@pytest.mark.parametrize(
    "name", ["add_rms_norm", "cross_entropy", "silu_and_mul", "mrope", "store_kv"]
)
def test_conforms(name):
    eo.assert_conforms(getattr(references, name.upper()), getattr(kernels, name), **OPTIONS)


def test_a_wrong_section_bound_is_caught():
    def kernel(*tensors, height, width):
        kernels.mrope(*tensors, height + 1, width)

    report = eo.sweep(references.MROPE, kernel, max_failures=1, **OPTIONS)
    assert report.failures[0].report.mismatches > 0
