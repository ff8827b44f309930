"""Frozen: uses every name and keyword of release 0.1.0's Python module, and ids that it gave."""

import dataclasses
import inspect
import json
import re
from pathlib import Path

import numpy as np
import pytest

import exactops as eo

HERE = Path(__file__).resolve().parent
NAMES = json.loads((HERE / "names.json").read_text())
IDS = (HERE / "case_ids.txt").read_text().split()

# The parameters in their order, then the keywords with their defaults.
MACHINE = {"backend": None, "threads": 0}
OUT = {"out": None, **MACHINE}
ATTRIBUTES = {"sections": None, "offset": None, "float64": "kernel", **MACHINE}
FRAMEWORK = {"seed": 0, "framework": "numpy", "device": None, **ATTRIBUTES}
CHECK = ("op inputs actual", {"accept": "exact", "allow": (), "prefill": None, **ATTRIBUTES})
SELECTION = {"dtypes": None, "shapes": None, "layouts": "contiguous", "ids": None}
SWEEP = ("op kernel", {**SELECTION, "accept": "exact", "allow": (), **FRAMEWORK})
SIGNATURES = {
    "mul": ("a b", {"float64": "kernel", **OUT}),
    "inv": ("x", OUT),
    "atan_grad": ("y dy", OUT),
    "interleaved_mrope": ("x sections", OUT),
    "eye": ("shape dtype offset", {"offset": 0, **OUT}),
    "eye_diagonal": ("out offset", {"offset": 0, **MACHINE}),
    "generate": ("op dtypes shapes", {"data": "hard", **FRAMEWORK}),
    "check": CHECK,
    "assert_matches": CHECK,
    "compare": ("expected actual", {"accept": "exact", "prefill": None, "threads": 0}),
    "sweep": SWEEP,
    "assert_conforms": SWEEP,
    "cases": ("op", {}),
    "backends": ("", {}),
    "selftest": ("", {}),
}

# The flags of /proc/cpuinfo under which the release had each backend.
AVX512 = "avx2 fma f16c bmi2 aes avx512f avx512vl avx512dq avx512bw"
BACKENDS = {
    "scalar": "",
    "portable": "",
    "ssse3": "ssse3",
    "sse4": "sse4_2 aes pclmulqdq",
    "avx2": "avx2 fma f16c bmi2 aes",
    "avx3": AVX512,
    "avx3_fp16": f"{AVX512} avx512_fp16",
    "neon": "asimd aes",
    "sve": "sve",
}


def floats(*values):
    return np.array(values, np.float32)


def same(array, expected):
    return (array.dtype, array.shape, array.tobytes()) == (
        expected.dtype,
        expected.shape,
        expected.tobytes(),
    )


def test_names():
    classes = ["Error", "GeneratedCase", "Report", "SweepCase", "SweepReport"]
    assert {*SIGNATURES, *classes, "__version__"} <= set(eo.__all__)
    assert re.match(r"\d+\.\d+\.\d+", eo.__version__)
    assert eo.selftest().passed and eo.selftest().text == str(eo.selftest())


@pytest.mark.parametrize("name", SIGNATURES)
def test_parameters_and_defaults(name):
    positional, defaults = SIGNATURES[name]
    positional = positional.split()
    signature = inspect.signature(getattr(eo, name))
    by_name = {each: each for each in positional}
    assert signature.bind(*positional).arguments == by_name
    assert signature.bind(**by_name).arguments == by_name
    assert {each: signature.parameters[each].default for each in defaults} == defaults


def test_operators():
    a, b, out = floats(1, 2), floats(4, 10), floats(0, 0)
    machine = {"backend": "scalar", "threads": 2}
    assert eo.mul(a=a, b=b, out=out, **machine) is out and same(out, floats(4, 20))
    assert eo.inv(x=a, out=out, **machine) is out and same(out, floats(1, 0.5))
    assert eo.atan_grad(y=a, dy=b, out=out, **machine) is out and same(out, floats(2, 2))
    assert same(eo.mul(np.float64(-1), np.float64(0), float64="kernel"), np.float64(0.0))
    assert same(eo.mul(np.float64(-1), np.float64(0), float64="ieee"), np.float64(-0.0))

    planes, row = np.arange(9, dtype=np.float32).reshape(3, 1, 3), floats([7, 7, 7])
    assert eo.eye_diagonal(out=row, offset=1, **machine) is row and same(row, floats([7, 1, 7]))
    eo.eye(shape=(1, 3), dtype=np.float32, offset=2, out=row, **machine)
    assert same(row, floats([0, 0, 1]))
    eo.interleaved_mrope(x=planes, sections=(1, 1, 0), out=row, **machine)
    assert same(row, floats([0, 4, 2]))
    assert same(eo.interleaved_mrope(planes, "1,0,1"), floats([0, 1, 8]))
    assert same(eo.eye("1x2", "float32"), floats([1, 0]))


def skip_if_numpy_lacks(dtype):
    if dtype == "complex32" and not hasattr(pytest.importorskip("ml_dtypes"), dtype):
        pytest.skip("the release needed a newer ml_dtypes")


@pytest.mark.parametrize(("name", "one"), NAMES["one_in_each_dtype"].items())
def test_dtype_names(name, one):
    skip_if_numpy_lacks(name)
    assert eo.eye((1, 1), name).tobytes().hex() == one


@pytest.mark.parametrize("name", BACKENDS)
def test_backend_names(name):
    cpuinfo = Path("/proc/cpuinfo")
    if not set(BACKENDS[name].split()) <= set(
        cpuinfo.read_text().split() if cpuinfo.exists() else ()
    ):
        pytest.skip("this processor lacks it")
    assert same(eo.inv(floats(2), backend=name), floats(0.5))
    assert eo.backends()[0] == "scalar"


def test_errors():
    with pytest.raises(ValueError) as refusal:
        eo.inv(np.int8(1))
    assert isinstance(refusal.value, eo.Error)
    with pytest.raises(TypeError) as refusal:
        eo.inv(2.0)
    assert isinstance(refusal.value, eo.Error)


def test_generate():
    case = eo.generate("mul", ("float16", np.float32), [(4, 1), (5,)], seed=7, data="ordinary")
    assert isinstance(case, eo.GeneratedCase)
    a, b = case.inputs
    assert (a.dtype, a.shape, b.dtype, b.shape) == (np.float16, (4, 1), np.float32, (5,))
    assert same(case.golden, a.astype(np.float32) * b)
    assert isinstance(case.warnings, list)
    assert eo.GeneratedCase((a,), b, ["blind"]).golden is b
    assert eo.GeneratedCase(inputs=(a,), golden=b, warnings=[]).inputs[0] is a
    assert dataclasses.replace(case, golden=b).golden is b

    eye = eo.generate("eye", "float32", (1, 2), offset=1, data="hard", device="cpu")
    assert same(eye.golden, floats([0, 1]))
    gather = eo.generate("interleaved_mrope", "int8", "3x2x3", sections=(3, 0, 0), **MACHINE)
    assert same(gather.golden, gather.inputs[0][0])


def test_check_and_compare():
    x, golden = floats(1, 2), floats(1, 0.5)
    actual = np.array([0x3F800000, 0x3F000002], np.uint32).view(np.float32)
    checked = eo.check("inv", [x], actual, prefill=floats(7, 7))
    assert all(hasattr(checked, key) for key in NAMES["cause_keys"])
    for report in (checked, eo.compare(golden, actual, prefill=floats(7, 7), threads=1)):
        assert isinstance(report, eo.Report) and not report and str(report) == report.text
        parsed = json.loads(report.json)
        assert all(getattr(report, key) == parsed[key] for key in NAMES["report_keys"])
        assert (report.elements, report.mismatches, report.max_ulp) == (2, 1, 2)
        assert report.first.index == report.rejected["worst"]["index"] == [1]
        assert int(report.worst.actual.hex, 16) == 0x3F000002

    assert eo.compare(golden, actual, accept="ulp:2")
    assert eo.assert_matches("inv", x, actual, accept="ulp:2") is None
    with pytest.raises(AssertionError):
        eo.assert_matches("inv", x, actual)
    assert all(eo.check("inv", (x,), golden, accept=rule) for rule in NAMES["rules"])
    assert eo.check("inv", [x], golden, allow=NAMES["allowable_causes"])
    assert eo.check("inv", floats(2**127), floats(0), allow="flush-subnormals")
    assert eo.check("eye", [], floats([0, 1]), offset=1)
    assert eo.check("interleaved-mrope", floats([[1]], [[2]], [[3]]), floats([1]), sections="1,1,1")
    assert eo.check("mul", [np.float64(-1), np.float64(0)], np.float64(-0.0), float64="ieee")


def test_sweep_and_cases():
    options = {
        "dtypes": ["float64", np.int8, ("float16", "float32")],
        "shapes": [(5,), [(2, 3), (3,)]],
        "layouts": ["contiguous", "in-place"],
        "accept": "exact",
        "allow": ["flush-subnormals"],
        "seed": 7,
        "float64": "ieee",
        "framework": "numpy",
        "backend": "scalar",
        "threads": 1,
    }

    def multiply(a, b, out):
        np.multiply(a, b, out=out, dtype=out.dtype)

    report = eo.sweep("mul", multiply, **options)
    assert isinstance(report, eo.SweepReport) and report and str(report) == report.text
    parsed = json.loads(report.json)
    assert all(getattr(report, key) == parsed[key] for key in NAMES["sweep_keys"])

    cases = eo.cases("mul", **options)
    assert len(cases) == report.cases
    case = cases[0]
    assert isinstance(case, eo.SweepCase) and str(case) == case.id
    assert case.run(multiply, accept="ulp:1").passed
    assert case.assert_conforms(kernel=multiply) is None
    with pytest.raises(AssertionError):
        case.assert_conforms(lambda a, b, out: None)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_what_a_kernel_may_do():
    options = {"dtypes": "float32", "shapes": [(4096,)], "layouts": "all"}
    assert eo.assert_conforms("inv", lambda x, out: np.float32(1) / x, **options) is None
    with pytest.raises(AssertionError):
        eo.assert_conforms("inv", lambda x, out: 1 // 0, **options)

    idle = eo.sweep("inv", lambda x, out: None, dtypes="float32", shapes=[(4096,)])
    assert "unwritten" in idle.causes and idle.findings[0].cases > 0
    case_id, report = failure = idle.failures[0]
    assert (failure.id, failure.report) == (case_id, report) and not report.passed

    assert eo.sweep("eye", lambda out: floats([0, 1]), dtypes="float32", shapes=[(1, 2)], offset=1)
    assert eo.sweep(
        "interleaved_mrope",
        lambda x, out, sections: x[0] if sections == (6, 0, 0) else None,
        dtypes="int8",
        shapes=[(3, 2, 6)],
        sections=(6, 0, 0),
    )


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
    skip_if_numpy_lacks(dtypes)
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
