"""Sweeps ONNX Runtime, OpenVINO, Numba and MLX on the CPU, and prints where each departs.

With arguments, such as `OpenVINO inv float32`, it prints that sweep's whole report.
"""

import functools
import sys
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import mlx.core as mx
import numba
import numpy as np
import onnx
import onnxruntime
import openvino
from formulas import Tensor
from tables import print_header, print_row, verdict_cell

import exactops as eo

ROWS = {
    "mul": ["float32", "float16", "float64", "int8", "int32", "int64"],
    "inv": ["float32", "float16"],
    "atan_grad": ["float32", "float16"],
    "interleaved_mrope": ["float32", "float16"],
}
# Each operator as ONNX nodes: the node's type, its inputs and its output.
GRAPHS = {
    "mul": [("Mul", "a b", "out")],
    "inv": [("Reciprocal", "a", "out")],
    "atan_grad": [("Mul", "a a", "t"), ("Add", "t one", "g"), ("Div", "b g", "out")],
    "interleaved_mrope": [("Where", "is_width c a", "t"), ("Where", "is_height b t", "out")],
}
INPUT_NAMES = ["a", "b", "c", "is_height", "is_width"]


@functools.cache
def onnx_model(op: str, types: tuple[tuple[np.dtype[Any], int], ...]) -> bytes:
    """A model for inputs of these dtypes and ranks, and of any sizes."""
    helper = onnx.helper
    inputs = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(dtype), [None] * rank)
        for name, (dtype, rank) in zip(INPUT_NAMES, types, strict=False)
    ]
    dtype = types[0][0]
    output = helper.make_tensor_value_info("out", helper.np_dtype_to_tensor_dtype(dtype), None)
    nodes = [helper.make_node(kind, names.split(), [out]) for kind, names, out in GRAPHS[op]]
    one = [onnx.numpy_helper.from_array(np.ones((), dtype), "one")] if op == "atan_grad" else []
    graph = helper.make_graph(nodes, op, inputs, [output], one)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=8)
    return bytes(model.SerializeToString())


def model_for(op: str, inputs: list[Tensor]) -> bytes:
    return onnx_model(op, tuple((x.dtype, x.ndim) for x in inputs))


@functools.cache
def onnx_session(model: bytes) -> Tensor:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def run_onnx_runtime(op: str, inputs: list[Tensor]) -> Tensor:
    feeds = dict(zip(INPUT_NAMES, inputs, strict=False))
    return onnx_session(model_for(op, inputs)).run(None, feeds)[0]


@functools.cache
def openvino_model(model: bytes) -> Tensor:
    core = openvino_core()
    # Without the hint, a processor that has bfloat16 instructions computes float32 models in those.
    settings = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32"}
    return core.compile_model(core.read_model(model), "CPU", settings)


@functools.cache
def openvino_core() -> Tensor:
    return openvino.Core()


def run_openvino(op: str, inputs: list[Tensor]) -> Tensor:
    return openvino_model(model_for(op, inputs))([x.copy() for x in inputs])[0]


@functools.cache
def numba_ufunc(op: str, dtype: np.dtype[Any], fastmath: bool) -> Tensor:
    """One for each dtype, or it would cast integers to a float loop that it has compiled before."""
    one = np.float32(1)
    formulas: dict[str, Callable[..., Tensor]] = {
        "mul": lambda a, b: a * b,
        "inv": lambda x: one / x,
        "atan_grad": lambda y, dy: dy / (y * y + one),
        "interleaved_mrope": lambda t, h, w, is_h, is_w: h if is_h else w if is_w else t,
    }
    return numba.vectorize(fastmath=fastmath)(formulas[op])


def run_numba(op: str, inputs: list[Tensor], fastmath: bool = False) -> Tensor:
    dtype = inputs[0].dtype
    with np.errstate(all="ignore"):
        # Numba multiplies narrow integers as int64.
        return np.asarray(numba_ufunc(op, dtype, fastmath)(*inputs)).astype(dtype)


def run_mlx(op: str, inputs: list[Tensor]) -> Tensor:
    formulas: dict[str, Callable[..., Tensor]] = {
        "mul": mx.multiply,
        "inv": mx.reciprocal,
        "atan_grad": lambda y, dy: dy / (y * y + 1),
        "interleaved_mrope": lambda t, h, w, is_h, is_w: mx.where(is_h, h, mx.where(is_w, w, t)),
    }
    # Without the dtype, MLX makes a float32 array of a float64 one.
    arrays = [mx.array(x, mx.float64) if x.dtype == np.float64 else mx.array(x) for x in inputs]
    return np.array(formulas[op](*arrays))


RUNTIMES: dict[str, Callable[[str, list[Tensor]], Tensor]] = {
    "ONNX Runtime": run_onnx_runtime,
    "OpenVINO": run_openvino,
    "Numba": run_numba,
    "Numba, fastmath": functools.partial(run_numba, fastmath=True),
    "MLX": run_mlx,
}


def sweep(runtime: str, op: str, dtype: str) -> eo.SweepReport:
    def kernel(*inputs: Tensor, out: Tensor, sections: tuple[int, ...] = (0, 0, 0)) -> Tensor:
        operands = list(inputs)
        if op == "interleaved_mrope":
            turn, place = np.divmod(np.arange(out.shape[-1]), 3)
            masks = [(place == plane) & (turn < sections[plane]) for plane in (1, 2)]
            operands = [*inputs[0], *masks]
        return RUNTIMES[runtime](op, operands)

    return eo.sweep(op, kernel, dtypes=[dtype], max_elements=70_000)


def summary(runtime: str, op: str, dtype: str) -> str:
    if runtime.startswith("Numba") and dtype == "float16":
        return "lacks the dtype"
    return verdict_cell(sweep(runtime, op, dtype))


def main() -> None:
    onnxruntime.disable_telemetry_events()
    if len(sys.argv) > 1:
        print(sweep(*sys.argv[1:]))
        return
    packages = ["onnxruntime", "openvino", "numba", "mlx"]
    print(", ".join(f"{name} {version(name)}" for name in packages))
    print_header("operator", "dtype", *RUNTIMES)
    for op, dtypes in ROWS.items():
        for dtype in dtypes:
            print_row(op, dtype, *(summary(runtime, op, dtype) for runtime in RUNTIMES))


if __name__ == "__main__":
    main()
