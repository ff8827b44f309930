"""A sample of the kernels behind the table in docs/rounding.md, on small tensors."""

import importlib
import sys
from pathlib import Path

import pytest

pytest.importorskip("torch")
sys.path.append(str(Path(__file__).parents[2] / "bench" / "rounding"))
table = importlib.import_module("table")
KERNELS = {kernel.name: kernel for kernel in table.all_kernels()}


def sweep(name, dtype):
    return table.sweep(KERNELS[name], dtype, seed=0, most=4099)[0]


@pytest.mark.parametrize(
    "name, dtype",
    [
        ("pytorch_softmax", "float32"),
        ("pytorch_rms_norm", "float16"),
        ("pytorch_gelu", "float32"),
        ("pytorch_matmul", "bfloat16"),
        ("pytorch_convolution", "float32"),
        ("pytorch_cumsum", "float16"),
        ("pytorch_attention", "float32"),
        ("pytorch_log_softmax", "float16"),
        ("pytorch_layer_norm", "bfloat16"),
        ("pytorch_cross_entropy", "float32"),
        ("flash_attention", "bfloat16"),
        ("matmul_in_tf32", "float32"),
        ("layer_norm_backward_fused", "float32"),
        ("soft_cap_backward_by_tanh", "float32"),
        ("rotary_with_angles_by_exp", "float32"),
    ],
)
def test_an_honest_kernel_passes(name, dtype):
    report = sweep(name, dtype)
    assert report.passed, report.text


@pytest.mark.parametrize(
    "name",
    [
        "rms_norm_with_eps_outside_the_root",
        "layer_norm_over_n_minus_1",
        "layer_norm_from_raw_moments",
        "gelu_by_tanh",
        "matmul_with_16_bit_accumulator",
        "threshold_backward_with_greater_or_equal",
        "attention_scaled_twice",
    ],
)
def test_a_subtle_fault_fails_in_bfloat16(name):
    assert sweep(name, "bfloat16").failures[0].report.rejected.count > 0
