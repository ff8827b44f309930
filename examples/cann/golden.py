"""A plug-in for CANN's operator test kit, ops-test-kit, whose golden results are the kernels' bits.

    python3 -m ttk kernel -i cases.csv --plugin examples/cann/golden.py

It follows the kit's source, but the kit itself has not run it. docs/cann.md has the details.
There is no golden for EyeV2, since the kit would pass a kernel that writes nothing.
"""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

import exactops as eo

Array = np.ndarray[Any, np.dtype[Any]]

# The kit reads this without running the file, so it must be a literal.
__spec__ = {  # type: ignore[assignment]
    "mul": "MulTestSpec",
    "inv": "InvTestSpec",
    "atan_grad": "AtanGradTestSpec",
}

# For versions of the kit from before TestSpec.
__golden__ = {
    "kernel": {
        "mul": "mul_golden",
        "inv": "inv_golden",
        "atan_grad": "atan_grad_golden",
    }
}


def as_declared(arrays: Sequence[Array], input_dtypes: Sequence[str] | None) -> list[Array]:
    """The inputs in the dtypes that the kit names. If it has widened them, this is exact."""
    names = input_dtypes or [array.dtype.name for array in arrays]
    with np.errstate(invalid="ignore"):
        return [np.asarray(array, name) for array, name in zip(arrays, names, strict=True)]


def single_precision(arrays: Sequence[Array]) -> list[Array]:
    """For a kernel that takes no doubles, so that any here are float32 that the kit has widened."""
    narrower = {"float64": "float32", "complex128": "complex64"}
    return [np.asarray(array, narrower.get(array.dtype.name)) for array in arrays]


def mul_complex32(x1: Array, x2: Array) -> Array:
    """The kit holds complex32 as float16 with a last axis of 2, or widens it to complex64."""

    def widened(x: Array) -> Array:
        return x if x.dtype.kind == "c" else np.ascontiguousarray(x, "float32").view("c8")[..., 0]

    # These are the rule's own steps. With the kit's NumPy 1, there is no complex32 dtype to pass.
    product = eo.mul(widened(x1), widened(x2))
    with np.errstate(all="ignore"):
        return np.stack([product.real, product.imag], axis=-1).astype("float16")


def mul_golden(
    x1: Array,
    x2: Array,
    *,
    input_dtypes: Sequence[str] | None = None,
    **kwargs: object,
) -> Array:
    if input_dtypes and all(name == "complex32" for name in input_dtypes):
        return mul_complex32(x1, x2)
    a, b = as_declared([x1, x2], input_dtypes)
    if not a.dtype == b.dtype == np.float64:
        a, b = single_precision([a, b])
    # The kit passes no options to a plug-in. eo.mul refuses a name that is no rule.
    rule: Any = os.environ.get("EXACTOPS_FLOAT64", "ieee")
    return np.asarray(eo.mul(a, b, float64=rule))


def inv_golden(x: Array, *, input_dtypes: Sequence[str] | None = None, **kwargs: object) -> Array:
    return np.asarray(eo.inv(*single_precision(as_declared([x], input_dtypes))))


def atan_grad_golden(
    y: Array, dy: Array, *, input_dtypes: Sequence[str] | None = None, **kwargs: object
) -> Array:
    return np.asarray(eo.atan_grad(*single_precision(as_declared([y, dy], input_dtypes))))


def compared_by(standard: str) -> dict[str, dict[str, str]]:
    """Any standard but the kit's default and cross_check also keeps it from widening the inputs."""
    return {name: {"standard": standard} for name in ("float16", "bfloat16", "float32", "float64")}


class MulTestSpec:
    golden = staticmethod(mul_golden)
    tolerance = compared_by("binary_equal")


class InvTestSpec:
    golden = staticmethod(inv_golden)
    tolerance = compared_by("binary_equal")


class AtanGradTestSpec:
    golden = staticmethod(atan_grad_golden)
    # The Ascend 950's default divide may be 1 ULP off, so a right kernel need not give these bits.
    tolerance = compared_by("stat_rel_err")
