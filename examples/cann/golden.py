"""A plug-in for CANN's operator test kit, ops-test-kit, whose golden results are the kernels' bits.

    python3 -m ttk kernel -i cases.csv --plugin examples/cann/golden.py

It follows the kit's source, but the kit itself has not run it. docs/cann.md has the details.
"""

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
    "eye_v2": "EyeV2TestSpec",
}

# For versions of the kit from before TestSpec.
__golden__ = {
    "kernel": {
        "mul": "mul_golden",
        "inv": "inv_golden",
        "atan_grad": "atan_grad_golden",
        "eye_v2": "eye_v2_golden",
    }
}

# The chips that multiply float64 in integer code.
SOFT_FLOAT64_CHIPS = ("Ascend950", "Ascend960", "Ascend350")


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
    short_soc_version: str = "Ascend950",
    **kwargs: object,
) -> Array:
    if input_dtypes and all(name == "complex32" for name in input_dtypes):
        return mul_complex32(x1, x2)
    a, b = as_declared([x1, x2], input_dtypes)
    if not a.dtype == b.dtype == np.float64:
        a, b = single_precision([a, b])
    is_soft = short_soc_version.startswith(SOFT_FLOAT64_CHIPS)
    return np.asarray(eo.mul(a, b, float64="kernel" if is_soft else "ieee"))


def inv_golden(x: Array, *, input_dtypes: Sequence[str] | None = None, **kwargs: object) -> Array:
    return np.asarray(eo.inv(*single_precision(as_declared([x], input_dtypes))))


def atan_grad_golden(
    y: Array, dy: Array, *, input_dtypes: Sequence[str] | None = None, **kwargs: object
) -> Array:
    return np.asarray(eo.atan_grad(*single_precision(as_declared([y, dy], input_dtypes))))


def eye_v2_golden(
    x: Array | None = None,
    *,
    rows: int | None = None,
    cols: int | None = None,
    output_dtypes: Sequence[str] | None = None,
    **kwargs: object,
) -> Array:
    """The kernel writes only the diagonal, of an output that the kit has filled with ones."""
    if rows is not None and cols is not None and output_dtypes:
        before = np.ones((rows, cols), output_dtypes[0])
    elif x is not None and rows is None and cols is None:
        before = np.ones_like(x)
    else:
        raise eo.Error("eye_v2 needs the attributes rows and cols, and the output's dtype")
    return np.asarray(eo.eye_diagonal(before))


def held_to(standard: str) -> dict[str, dict[str, str]]:
    """Any standard but the kit's default and cross_check also keeps it from widening the inputs."""
    return {name: {"standard": standard} for name in ("float16", "bfloat16", "float32", "float64")}


class MulTestSpec:
    golden = staticmethod(mul_golden)
    tolerance = held_to("binary_equal")


class InvTestSpec:
    golden = staticmethod(inv_golden)
    tolerance = held_to("binary_equal")


class AtanGradTestSpec:
    golden = staticmethod(atan_grad_golden)
    # The Ascend 950's default divide may be 1 ULP off, so a right kernel need not give these bits.
    tolerance = held_to("stat_rel_err")


class EyeV2TestSpec:
    golden = staticmethod(eye_v2_golden)
    tolerance = held_to("binary_equal")
