"""Looks each function up and calls it, as the kit's convention has it."""

import golden
import numpy as np
import pytest


@pytest.mark.parametrize(
    ("op", "inputs", "expected"),
    [
        ("mul", [np.float16([0.5]), np.float32([100000])], np.float32([50000])),
        ("mul", [np.float64([-1]), np.float64([0])], np.float64([+0.0])),
        ("inv", [np.int32([-1, 0, 2])], np.int32([-1, 0, 0])),
        # 300 * 300 overflows float16, but the steps are in float32.
        ("atan_grad", [np.float16([300]), np.float16([45024])], np.float16([45024 / 90001])),
        ("eye_v2", [np.int16([[7, 7, 7], [7, 7, 7]])], np.int16([[1, 0, 0], [0, 1, 0]])),
    ],
)
def test_golden(op, inputs, expected):
    function = getattr(golden, golden.__golden__["kernel"][op])
    result = function(*inputs, testcase_name="example")
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    assert result.tobytes() == expected.tobytes()
