"""Runs atan_grad.cl. As a script, it prints what the sweep says of each build."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

import exactops as eo

Array = np.ndarray[Any, np.dtype[Any]]
SOURCE = Path(__file__).with_name("atan_grad.cl").read_text()
WORK_GROUP = 64
# OpenCL's default division may be 2.5 ULP off.
EXACT = "-cl-fp32-correctly-rounded-divide-sqrt"
BUILDS = {
    "as it is": (EXACT, SOURCE),
    "-cl-denorms-are-zero": (f"{EXACT} -cl-denorms-are-zero", SOURCE),
    "-cl-fast-relaxed-math": ("-cl-fast-relaxed-math", SOURCE),
    "without the pragma": (EXACT, SOURCE.replace("#pragma", "//")),
}


def build(options: str, source: str) -> Callable[..., None]:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    kernel = cl.Program(context, source).build(options).atan_grad

    def send(array: Any) -> tuple[cl.Buffer, np.int64]:  # noqa: ANN401
        # `base` has the guards too, so a stray write on the device comes back with them.
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        start = (array.ctypes.data - array.base.ctypes.data) // array.itemsize
        return cl.Buffer(context, flags, hostbuf=array.base), np.int64(start)

    def atan_grad(y: Array, dy: Array, out: Array) -> None:
        if out.size == 0:
            return
        sent = [send(array) for array in (y, dy, out)]
        items = math.ceil(out.size / WORK_GROUP) * WORK_GROUP
        kernel(queue, (items,), (WORK_GROUP,), *sent[0], *sent[1], *sent[2], np.int64(out.size))
        for array, (buffer, _) in zip((y, dy, out), sent):
            cl.enqueue_copy(queue, array.base, buffer)

    return atan_grad


if __name__ == "__main__":
    for name, arguments in BUILDS.items():
        print(name, eo.sweep("atan_grad", build(*arguments), dtypes=["float32"]), sep="\n")
