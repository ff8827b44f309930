"""exactops against jax.jit, torch.compile and NumPy, on as many processors as this process has."""

import functools
import os
import statistics
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import jax
import numpy as np
import torch
from formulas import Tensor, formula, numpy_into
from timing import median_ratio, print_header, print_row, time_in_turns
from torch._inductor.cpu_vec_isa import pick_vec_isa

import exactops as eo

ROUNDS = 7
SECTIONS = (24, 20, 20)
PEERS = ("jax.jit", "torch.compile", "NumPy")
# Of all of a call's tensors together.
SIZES = {"L2": 288 << 10, "L3": 6 << 20, "memory": 144 << 20}

Call = Callable[[], Tensor]


@dataclass
class Case:
    op: str
    dtype: str
    detail: str
    shapes: list[tuple[int, ...]]

    def generate(self, framework: str, data: str = "ordinary") -> eo.GeneratedCase:
        options: dict[str, Tensor] = {"framework": framework, "data": data}
        return eo.generate(self.op, self.dtype, self.shapes, **self.attributes(), **options)

    def attributes(self) -> dict[str, Tensor]:
        return {"sections": SECTIONS} if self.op == "interleaved_mrope" else {}


def all_cases() -> Iterator[Case]:
    for op, tensors in (("mul", 3), ("inv", 2), ("atan_grad", 3), ("interleaved_mrope", 4)):
        for dtype in ("float32", "bfloat16"):
            for detail, size in SIZES.items():
                count = size // tensors // np.dtype(dtype).itemsize
                shape = (3, count // 64, 64) if op == "interleaved_mrope" else (count,)
                yield Case(op, dtype, detail, [shape])
    yield Case("atan_grad", "float16", "L3", [(1 << 20,)])
    for dtype, a, b in (
        ("float16", (1, 40, 64, 128), (1, 1, 64, 128)),
        ("bfloat16", (256, 16, 2, 32), (256, 16, 1, 32)),
        ("float32", (32768, 1), (32,)),
        ("float32", (8, 64, 56, 56), (1, 64, 1, 1)),
    ):
        yield Case("mul", dtype, f"{list(a)} by {list(b)}", [a, b])


def jax_forms(case: Case, inputs: tuple[Tensor, ...], golden: Tensor) -> list[Call]:
    compute = formula(jax.numpy, case.op, SECTIONS, golden.shape[-1])
    arrays = [jax.numpy.array(each) for each in inputs]
    fresh = jax.jit(compute)
    # Donating the last result lets XLA write into it.
    reusing = jax.jit(lambda _, *xs: compute(*xs), donate_argnums=0, keep_unused=True)
    last = jax.numpy.zeros(golden.shape, golden.dtype)

    def reuse() -> Tensor:
        nonlocal last
        last = reusing(last, *arrays).block_until_ready()
        return last

    return [reuse, lambda: fresh(*arrays).block_until_ready()]


def torch_forms(case: Case, inputs: tuple[Tensor, ...], golden: Tensor) -> list[Call]:
    compute = formula(torch, case.op, SECTIONS, golden.shape[-1])
    out = torch.empty_like(golden)
    reusing = torch.compile(lambda to, *xs: to.copy_(compute(*xs)), dynamic=False, fullgraph=True)
    fresh = torch.compile(lambda *xs: compute(*xs), dynamic=False, fullgraph=True)
    return [lambda: reusing(out, *inputs), lambda: fresh(*inputs)]


def forms(case: Case, data: str) -> tuple[dict[str, list[Call]], Tensor]:
    """Each contender's ways to compute the case: into a used output, and into a new one."""
    arrays, tensors = case.generate("numpy", data), case.generate("torch", data)
    inputs, out = arrays.inputs, np.empty_like(arrays.golden)
    ours = functools.partial(getattr(eo, case.op), *inputs, **case.attributes())
    contenders: dict[str, list[Call]] = {
        "exactops": [functools.partial(ours, out=out), ours],
        "jax.jit": jax_forms(case, inputs, arrays.golden),
        "torch.compile": torch_forms(case, tensors.inputs, tensors.golden),
        "NumPy": [functools.partial(numpy_into(case.op, SECTIONS), *inputs, out=out)],
    }
    return contenders, arrays.golden


def speed_ratios(contenders: dict[str, list[Call]]) -> list[float]:
    calls = {f"{name} {i}": call for name, own in contenders.items() for i, call in enumerate(own)}
    seconds = time_in_turns(calls, ROUNDS)
    best = {
        name: min((seconds[f"{name} {i}"] for i in range(len(own))), key=statistics.median)
        for name, own in contenders.items()
    }
    return [median_ratio(best[peer], best["exactops"]) for peer in PEERS]


def shares_differing(contenders: dict[str, list[Call]], golden: Tensor) -> list[float]:
    return [eo.compare(golden, contenders[peer][0]()).mismatches / golden.size for peer in PEERS]


def main() -> None:
    if not pick_vec_isa():
        sys.exit("torch.compile cannot use vectors here, so the comparison would flatter exactops.")
    threads = len(os.sched_getaffinity(0))
    torch.set_num_threads(threads)
    np.seterr(all="ignore")
    print(f"\nThreads: {threads}. Backend: {eo.backends()[-1]}.", end=" ")
    print(f"JAX {jax.__version__}, PyTorch {torch.__version__}, NumPy {np.__version__}.")
    print("Results that differ: on ordinary data / on hard data.")
    print_header("case", *(f"over {peer}" for peer in PEERS), *(f"{p} differs" for p in PEERS))
    table = []
    for case in all_cases():
        torch.compiler.reset()
        contenders, golden = forms(case, "ordinary")
        table.append(speed_ratios(contenders))
        shares = zip(shares_differing(contenders, golden), shares_differing(*forms(case, "hard")))
        print_row(
            f"{case.op} {case.dtype} {case.detail}",
            *(f"{ratio:.2f}" for ratio in table[-1]),
            *(f"{100 * ordinary:.2g}% / {100 * hard:.2g}%" for ordinary, hard in shares),
        )
    for label, summary in (("geometric mean", statistics.geometric_mean), ("lowest", min)):
        print_row(label, *(f"{summary(column):.2f}" for column in zip(*table)), "", "", "")


if __name__ == "__main__":
    main()
