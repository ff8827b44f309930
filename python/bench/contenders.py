"""One case as exactops, jax.jit, torch.compile and NumPy each compute it."""

import functools
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass

import jax
import numpy as np
import torch
from formulas import Tensor, formula, numpy_into
from torch._inductor.cpu_vec_isa import pick_vec_isa

import exactops as eo

SECTIONS = (24, 20, 20)
PEERS = ("jax.jit", "torch.compile", "NumPy")
# An operator's inputs and output, in tensors of the output's size.
TENSORS = {"mul": 3, "inv": 2, "atan_grad": 3, "interleaved_mrope": 4}

Call = Callable[[], Tensor]


@dataclass
class Case:
    op: str
    dtype: str
    shapes: list[tuple[int, ...]]

    def generate(self, framework: str, data: str = "ordinary") -> eo.GeneratedCase:
        options: dict[str, Tensor] = {"framework": framework, "data": data}
        return eo.generate(self.op, self.dtype, self.shapes, **self.attributes(), **options)

    def attributes(self) -> dict[str, Tensor]:
        return {"sections": SECTIONS} if self.op == "interleaved_mrope" else {}


def contiguous_case(op: str, dtype: str, count: int) -> Case:
    return Case(op, dtype, [(3, count // 64, 64) if op == "interleaved_mrope" else (count,)])


def prepare_peers() -> None:
    """Gives every peer this process's processors, and prints the setting."""
    if not pick_vec_isa():
        sys.exit("torch.compile cannot use vectors here, so the comparison would flatter exactops.")
    threads = len(os.sched_getaffinity(0))
    torch.set_num_threads(threads)
    # We wait for each result, so handing the call to another thread would only slow JAX.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    np.seterr(all="ignore")
    print(f"\nThreads: {threads}. exactops on {eo.backends()[-1]}, JAX {jax.__version__},", end=" ")
    print(f"PyTorch {torch.__version__} on {pick_vec_isa()}, NumPy {np.__version__}.")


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
    torch.compiler.reset()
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
