"""A golden plug-in for CANN's operator test kit, whose results are the kernels' own bits.

It follows the kit's convention for plug-ins, but has not been run under the kit itself. Each
function takes the inputs as NumPy arrays, and ignores the keywords that the kit adds.
"""

from typing import Any

import numpy as np

import exactops as eo

Array = np.ndarray[Any, np.dtype[Any]]

__golden__ = {
    "kernel": {
        "mul": "mul_golden",
        "inv": "inv_golden",
        "atan_grad": "atan_grad_golden",
        "eye_v2": "eye_v2_golden",
    }
}


def mul_golden(x1: Array, x2: Array, **kwargs: object) -> Array:
    # This is float64 as 950-class chips multiply it. For a 910B, add float64="ieee".
    return np.asarray(eo.mul(x1, x2))


def inv_golden(x: Array, **kwargs: object) -> Array:
    return np.asarray(eo.inv(x))


def atan_grad_golden(y: Array, dy: Array, **kwargs: object) -> Array:
    return np.asarray(eo.atan_grad(y, dy))


def eye_v2_golden(x: Array, **kwargs: object) -> Array:
    # For an output of the input's shape and dtype. The kernel writes only the ones, so the output
    # must be zeroed beforehand.
    return np.asarray(eo.eye(x.shape, x.dtype))
