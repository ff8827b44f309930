"""Sweeps the operators of NumPy, PyTorch and JAX, and prints where each departs from the kernels.

With arguments, such as `PyTorch mul complex64`, it prints that sweep's whole report.
"""

import sys
import warnings
from collections import defaultdict
from collections.abc import Callable

import jax
import numpy as np
import torch
from formulas import Tensor, formula
from tables import print_header, print_row, verdict_cell

import exactops as eo

FLOATS = ["float32", "float16", "bfloat16"]
INTEGERS = ["bool", "int8", "uint8", "int16", "int32", "int64"]
MIXED = ["float16,float32", "bfloat16,float32", "float16,bfloat16"]
ROWS = {
    "mul": [*FLOATS, *MIXED, *INTEGERS, "float64", "complex32", "complex64"],
    "inv": [*FLOATS, "int32"],
    "atan_grad": FLOATS,
    "interleaved_mrope": FLOATS,
    "eye": FLOATS,
}
FRAMEWORKS = {"NumPy": np, "PyTorch": torch, "JAX": jax.numpy}


def kernel_of(framework: str, op: str) -> Callable[..., Tensor]:
    xp = FRAMEWORKS[framework]

    def kernel(*inputs: Tensor, out: Tensor, sections: tuple[int, ...] = (0, 0, 0)) -> Tensor:
        if op == "eye":
            return xp.broadcast_to(xp.eye(*out.shape[-2:], dtype=out.dtype), out.shape)
        compute = formula(xp, op, sections, out.shape[-1] if out.ndim else 0)
        result = jax.jit(compute)(*inputs) if framework == "JAX" else compute(*inputs)
        # PyTorch promotes a scalar differently, and two of the three invert integers as floats.
        return xp.asarray(result, dtype=out.dtype)

    return kernel


def sweep(framework: str, op: str, dtypes: str) -> eo.SweepReport:
    kernel = kernel_of(framework, op)
    if framework == "PyTorch":
        return eo.sweep(op, kernel, dtypes=[dtypes], framework="torch")
    return eo.sweep(op, kernel, dtypes=[dtypes])


def summary(framework: str, op: str, dtypes: str) -> str:
    # XLA aborts the process on this dtype.
    if (framework, dtypes) == ("JAX", "complex32"):
        return "lacks the dtype"
    return verdict_cell(sweep(framework, op, dtypes))


def main() -> None:
    jax.config.update("jax_enable_x64", True)
    warnings.filterwarnings("ignore", "ComplexHalf")
    if len(sys.argv) > 1:
        print(sweep(*sys.argv[1:]))
        return
    print(f"NumPy {np.__version__}, PyTorch {torch.__version__}, JAX {jax.__version__}")
    print_header("operator", "dtypes", *FRAMEWORKS)
    for op, rows in ROWS.items():
        # Dtypes with the same findings share a row.
        alike = defaultdict(list)
        for dtypes in rows:
            cells = tuple(summary(name, op, dtypes) for name in FRAMEWORKS)
            alike[cells].append(dtypes.replace(",", " × "))
        for cells, names in alike.items():
            print_row(op, ", ".join(names), *cells)


if __name__ == "__main__":
    main()
