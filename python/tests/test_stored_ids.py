"""A case id that a release printed still runs the case that it spells."""

import re
from pathlib import Path

import pytest
from support import NUMPY_DTYPES

import exactops as eo

IDS = (Path(__file__).parents[2] / "tests/stored/case_ids.txt").read_text().split()


def has_layout(tensor, layout, out):
    """Whether the tensor is laid out as the sweep's manual says."""
    long_strides = [step for step, size in zip(tensor.strides, tensor.shape) if size > 1]
    return {
        "offset": tensor.flags.c_contiguous and tensor.ctypes.data % 64 != 0,
        "padded": not tensor.flags.c_contiguous and tensor.strides[-1] == tensor.itemsize,
        "transposed": long_strides != sorted(long_strides, reverse=True),
        "strided": min(long_strides, default=0) > tensor.itemsize,
        "reversed": min(long_strides, default=0) < 0,
        "expanded": 0 in long_strides,
        "in-place": tensor is not out and tensor.ctypes.data == out.ctypes.data,
    }[layout]


@pytest.mark.parametrize("case_id", IDS)
def test_a_released_id_runs_its_case(case_id):
    op, dtypes, shapes, *rest = case_id.split(".")
    op = op.replace("-", "_")
    if not set(dtypes.split("+")) <= set(NUMPY_DTYPES):
        pytest.skip("this ml_dtypes has no complex32")
    attribute = rest.pop(0) if op not in ("mul", "inv", "atan_grad") else ""
    layout, target = re.fullmatch(r"(.*?)(?:-(0|1|out))?", rest[0]).groups()
    calls = []

    def kernel(*inputs, out, **attributes):
        calls.append((inputs, out, attributes))
        if op == "eye":
            eo.eye(out.shape, out.dtype, int(attribute.removeprefix("offset")), out=out)
        elif op == "eye_diagonal":
            eo.eye_diagonal(out, int(attribute.removeprefix("offset")))
        else:
            getattr(eo, op)(*inputs, out=out, **attributes)

    report = eo.sweep(op, kernel, ids=[case_id])
    assert report.passed and report.cases == 1, report

    inputs, out, attributes = calls[0]
    described = [(inputs or [out])[end] for end in (0, -1)]
    spelt = [(each.dtype.name, "x".join(map(str, each.shape)) or "scalar") for each in described]
    assert spelt == [(dtypes.split("+")[end], shapes.split("+")[end]) for end in (0, -1)]
    if op == "interleaved_mrope":
        assert attributes == {"sections": tuple(map(int, attribute.split("-")))}
    tensors = [*inputs, out]
    if layout == "contiguous":
        assert all(each.flags.c_contiguous for each in tensors)
    else:
        chosen = tensors if target is None else [out if target == "out" else inputs[int(target)]]
        assert any(has_layout(each, layout, out) for each in chosen)
