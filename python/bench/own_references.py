"""Sweeps NumPy's and PyTorch's elementwise functions against references, in all layouts.

With arguments, such as `torch tanh`, it prints that sweep's whole report.
"""

import sys
from collections.abc import Callable

import numpy as np
import torch
from formulas import Tensor
from tables import print_header, print_row, verdict_cell

import exactops as eo

# Each function's reference is NumPy's, in float64.
FUNCTIONS: dict[str, Callable[..., Tensor]] = {
    "add": np.add,
    "subtract": np.subtract,
    "divide": np.divide,
    "maximum": np.maximum,
    "copysign": np.copysign,
    "sqrt": np.sqrt,
    "square": np.square,
    "floor": np.floor,
    "negative": np.negative,
    "exp": np.exp,
    "log": np.log,
    "tanh": np.tanh,
}


def sweep(framework: str, name: str, dtype: str, **options: Tensor) -> eo.SweepReport:
    function: Tensor = FUNCTIONS[name]
    reference = eo.Reference(
        lambda *inputs: function(*map(np.asarray, inputs)),
        inputs=function.nin,
        broadcast=function.nin > 1,
        name=name,
    )
    kernel = getattr(torch, name) if framework == "torch" else function
    options |= {"framework": framework, "dtypes": [dtype], "layouts": "all"}
    return eo.sweep(reference, kernel, max_elements=70_000, **options)


def summary(report: eo.SweepReport) -> str:
    return "; ".join([verdict_cell(report), *(f"`{each}`" for each in report.passes_with)])


def main() -> None:
    if len(sys.argv) > 1:
        print(sweep(*sys.argv[1:]))
        return
    print(f"NumPy {np.__version__}, PyTorch {torch.__version__}")
    columns = [(each, dtype) for each in ("numpy", "torch") for dtype in ("float32", "float16")]
    print_header("function", *map(" ".join, columns))
    for name in FUNCTIONS:
        print_row(name, *(summary(sweep(each, name, dtype)) for each, dtype in columns))


if __name__ == "__main__":
    main()
