"""Times a default sweep of two references with signatures, and reports its peak memory.

Each sweep runs in a process of its own. The times include the reference and the NumPy kernel.
"""

import concurrent.futures
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

import exactops as eo

Array: TypeAlias = Any


def add_rms_norm(x: Array, residual: Array, w: Array, eps: float) -> tuple[Array, Array]:
    total = x + residual
    return total / np.sqrt((total * total).mean(-1, keepdims=True) + eps) * w, total


def attention(q: Array, k: Array, v: Array) -> Array:
    scores = q @ k.swapaxes(-1, -2) / q.shape[-1] ** 0.5
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True) @ v


def attention_over(queries: str, keys: str) -> eo.Reference:
    return eo.Reference(
        attention, inputs={"q": queries, "k": keys, "v": keys}, outputs={"out": queries}
    )


# Each reference, with the seconds that one dtype may take.
SWEEPS = {
    "add_rms_norm": (
        eo.Reference(
            add_rms_norm,
            inputs={"x": "M N", "residual": "M N", "w": "N"},
            outputs={"out": "M N", "residual": "M N"},
            scalars={"eps": [1e-6, 1e-5]},
        ),
        5,
    ),
    "attention": (attention_over("B H Q D", "B H K D"), 30),
    "self-attention": (attention_over("B H S D", "B H S D"), 30),
}
MOST_GIGABYTES = 2


def kernel_of(reference: eo.Reference) -> Callable[..., object]:
    def kernel(*inputs: Array, out: Array, **scalars: float) -> list[Array]:
        results = reference.function(*(each.astype(np.float32) for each in inputs), **scalars)
        parts = results if isinstance(results, tuple) else [results]
        return [each.astype(out.dtype) for each in parts]

    return kernel


def measure(name: str, dtype: str) -> tuple[int, float, float]:
    """The number of cases, the seconds, and the gigabytes."""
    reference = SWEEPS[name][0]
    start = time.perf_counter()
    report = eo.sweep(reference, kernel_of(reference), dtypes=[dtype])
    assert report.passed, report
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return report.cases, seconds, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def main() -> int:
    is_within = True
    for name, (_, most_seconds) in SWEEPS.items():
        for dtype in ("float32", "bfloat16"):
            context = multiprocessing.get_context("spawn")
            with concurrent.futures.ProcessPoolExecutor(1, context) as pool:
                cases, seconds, gigabytes = pool.submit(measure, name, dtype).result()
            print(f"{name:<15} {dtype:<9} {cases:>4} cases {seconds:>6.1f} s {gigabytes:>5.2f} GB")
            is_within &= seconds < most_seconds and gigabytes < MOST_GIGABYTES
    return 0 if is_within else 1


if __name__ == "__main__":
    sys.exit(main())
