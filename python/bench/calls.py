"""What the package adds to a call, to a check and to a start. The argument is from_cpp's library."""

import ctypes
import statistics
import subprocess
import sys
from collections.abc import Callable

import numpy as np
import torch
from tables import print_header, print_row
from timing import median_ratio, time_in_turns

import exactops as eo

ROUNDS = 15
LARGE = 1 << 24


def show(label: str, ours: Callable[[], object], other: Callable[[], object]) -> None:
    seconds = time_in_turns({"ours": ours, "other": other}, ROUNDS)
    print_row(
        label,
        *(f"{1e6 * statistics.median(each):,.2f}" for each in seconds.values()),
        f"{median_ratio(seconds['ours'], seconds['other']):.2f}",
    )


def small_calls() -> None:
    a, b = eo.generate("mul", "float32", (16,), data="ordinary").inputs
    out = np.empty_like(a)
    show("mul of 16, and NumPy", lambda: eo.mul(a, b), lambda: np.multiply(a, b))
    show("the same into `out`", lambda: eo.mul(a, b, out=out), lambda: np.multiply(a, b, out=out))
    show("inv of 16, and NumPy", lambda: eo.inv(a), lambda: np.reciprocal(a))
    show("atan_grad of 16, and NumPy", lambda: eo.atan_grad(a, b), lambda: b / (a * a + 1))
    s, t = torch.from_numpy(a), torch.from_numpy(b)
    show("mul of 16 in PyTorch's tensors, and PyTorch", lambda: eo.mul(s, t), lambda: s * t)
    u, v = s.bfloat16(), t.bfloat16()
    show("the same in bfloat16", lambda: eo.mul(u, v), lambda: u * v)


def large_call(library: str) -> None:
    a, b = eo.generate("mul", "float32", (LARGE,), data="ordinary").inputs
    out = np.empty_like(a)
    from_cpp = ctypes.CDLL(library).mul_float32
    arguments = (*(ctypes.c_void_p(x.ctypes.data) for x in (a, b, out)), ctypes.c_int64(LARGE))
    show("mul of 2^24, and C++", lambda: eo.mul(a, b, out=out), lambda: from_cpp(*arguments))


def assertion(op: str, dtype: str, reference: Callable[..., torch.Tensor]) -> None:
    case = eo.generate(op, dtype, (LARGE,), data="ordinary", framework="torch")
    show(
        f"`assert_matches` of 2^24 for {op} in {dtype}, and PyTorch's reference with `assert_close`",
        lambda: eo.assert_matches(op, case.inputs, case.golden),
        lambda: torch.testing.assert_close(case.golden, reference(*case.inputs)),
    )


def import_milliseconds() -> float:
    source = (
        "import time, numpy, ml_dtypes; start = time.perf_counter(); import exactops; "
        "print(time.perf_counter() - start)"
    )
    runs = (subprocess.check_output([sys.executable, "-c", source]) for _ in range(ROUNDS))
    return 1000 * statistics.median(map(float, runs))


def main() -> None:
    print_header("", "exactops, µs", "the other, µs", "ratio of times")
    small_calls()
    large_call(sys.argv[1])
    assertion("mul", "float32", torch.mul)
    assertion("mul", "bfloat16", torch.mul)
    assertion("atan_grad", "float32", lambda y, dy: dy / (y * y + 1))
    print(f"\n`import exactops` adds {import_milliseconds():.1f} ms to NumPy and ml_dtypes.")


if __name__ == "__main__":
    main()
