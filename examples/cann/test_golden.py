"""Loads and calls the plug-in as the kit's source does. The kit itself does not run here."""

import ast
import importlib.util
from collections import defaultdict
from pathlib import Path

import ml_dtypes  # noqa: F401 (It gives NumPy the name bfloat16.)
import numpy as np
import pytest

PLUG_IN = Path(__file__).with_name("golden.py")
VECTORS = Path(__file__).parents[2] / "tests/golden"
WIDER = {
    "float16": "float32",
    "bfloat16": "float32",
    "float32": "float64",
    "complex32": "complex64",
    "complex64": "complex128",
}
FLOATS = ["float16", "bfloat16", "float32"]
OTHERS = ["bool", "int8", "uint8", "int16", "int32", "int64", "float64", "complex32", "complex64"]
CASES = [
    *(("mul", (a, b)) for a in FLOATS for b in FLOATS),
    *(("mul", (name, name)) for name in OTHERS),
    *(("inv", (name,)) for name in [*FLOATS, "int32"]),
    *(("atan_grad", (name, name)) for name in FLOATS),
]


def load_plug_in():
    spec = importlib.util.spec_from_file_location("plug_in", PLUG_IN)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def spec_of(op):
    """The kit finds the class's name in the source text, and only then runs the file."""
    [classes] = [
        ast.literal_eval(node.value)
        for node in ast.parse(PLUG_IN.read_text()).body
        if isinstance(node, ast.Assign) and node.targets[0].id == "__spec__"
    ]
    return getattr(load_plug_in(), classes[op])


def call(op, *inputs, **keywords):
    usual = {"short_soc_version": "Ascend950", "testcase_name": "case", "golden_mode": "Enable"}
    return spec_of(op).golden(*inputs, **usual | keywords)


def from_hex(values, name):
    """As the kit holds a tensor: complex32 is float16 with a last axis of 2."""
    part = np.dtype({"complex32": "float16", "complex64": "float32"}.get(name, name))
    bits = [[int(each, 16) for each in value.split(":")] for value in values]
    parts = np.array(bits, f"u{part.itemsize}").view(part)
    return parts if name == "complex32" else parts.view(name)[:, 0]


def result_dtype(dtypes):
    return dtypes[0] if dtypes[0] == dtypes[-1] else "float32"


def vectors(op, dtypes, rule="ieee"):
    """The inputs and results of the library's golden vectors, which exact arithmetic gave."""
    rows = defaultdict(list)
    for line in (VECTORS / f"{op}.txt").read_text().splitlines():
        if fields := line.partition("#")[0].split():
            rows[fields[0], fields[1]].append([*fields[2].split(","), fields[3]])
    name = "mul-ieee" if (dtypes[0], rule) == ("float64", "ieee") else op.replace("_", "-")
    *inputs, results = zip(*rows[name, ",".join(dtypes)])
    return list(map(from_hex, inputs, dtypes)), from_hex(results, result_dtype(dtypes))


def convert(array, name):
    with np.errstate(all="ignore"):
        return array.astype(name)


def widen(array, name):
    if name == "complex32":
        return convert(array, "float32").view("complex64")[..., 0]
    return convert(array, WIDER.get(name, name))


def assert_same(result, expected):
    assert isinstance(result, np.ndarray)
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    assert result.tobytes() == expected.tobytes()


@pytest.mark.parametrize(("op", "dtypes"), CASES)
def test_inputs_as_they_are(op, dtypes):
    inputs, expected = vectors(op, dtypes)
    assert_same(call(op, *inputs, input_dtypes=dtypes), expected)


@pytest.mark.parametrize(("op", "dtypes"), CASES)
def test_widened_inputs_with_their_true_dtypes(op, dtypes):
    inputs, expected = vectors(op, dtypes)
    result = call(op, *map(widen, inputs, dtypes), input_dtypes=dtypes, golden_mode="Promote")
    assert_same(result, expected)


@pytest.mark.parametrize(("op", "dtypes"), [case for case in CASES if case[1][0] in WIDER])
def test_widened_inputs_and_dtypes_give_the_result_before_its_last_rounding(op, dtypes):
    inputs, expected = vectors(op, dtypes)
    result = call(
        op,
        *map(widen, inputs, dtypes),
        input_dtypes=[WIDER[name] for name in dtypes],
        short_soc_version="Ascend910B",
        golden_mode="Promote",
    )
    if dtypes[0] == "complex32":
        result = result.view("float32").reshape(-1, 2)
    assert_same(convert(result, expected.dtype), expected)


@pytest.mark.parametrize("chip", ["Ascend950", "Ascend910B"])
def test_float64_is_ieee_on_every_chip_unless_the_environment_says_otherwise(chip, monkeypatch):
    dtypes = ("float64", "float64")
    inputs, expected = vectors("mul", dtypes)
    assert_same(call("mul", *inputs, input_dtypes=dtypes, short_soc_version=chip), expected)
    monkeypatch.setenv("EXACTOPS_FLOAT64", "kernel")
    inputs, expected = vectors("mul", dtypes, "kernel")
    assert_same(call("mul", *inputs, input_dtypes=dtypes, short_soc_version=chip), expected)
    monkeypatch.setenv("EXACTOPS_FLOAT64", "ascend")
    with pytest.raises(ValueError, match="ieee and kernel"):
        call("mul", *inputs, input_dtypes=dtypes)


def test_complex32_broadcasts_as_complex_numbers():
    def product(a, b):
        return call("mul", np.float16(a), np.float16(b), input_dtypes=("complex32", "complex32"))

    assert_same(product([1, 2], [3, 4]), np.float16([-5, 10]))
    assert_same(
        product([[[1, 2]], [[0, 1]]], [[3, 4], [2, 0]]),
        np.float16([[[-5, 10], [2, 4]], [[-4, 3], [0, 2]]]),
    )


def test_eye_has_no_golden_since_the_kit_could_not_fail_it():
    plug_in = load_plug_in()
    assert set(plug_in.__spec__) == set(plug_in.__golden__["kernel"]) == {"mul", "inv", "atan_grad"}


@pytest.mark.parametrize(
    ("op", "standard"),
    [
        *[(op, "binary_equal") for op in ("mul", "inv")],
        ("atan_grad", "stat_rel_err"),
    ],
)
def test_no_float_is_left_to_the_standard_that_widens(op, standard):
    for name in [*FLOATS, "float64"]:
        assert spec_of(op).tolerance[name] == {"standard": standard}


@pytest.mark.parametrize(
    ("op", "inputs", "expected"),
    [
        ("mul", [np.float16([0.5]), np.float32([100000])], np.float32([50000])),
        ("mul", [np.float64([-1]), np.float64([0])], np.float64([-0.0])),
        ("inv", [np.int32([-1, 0, 2])], np.int32([-1, 0, 0])),
        # 300 * 300 overflows float16, but the steps are in float32.
        ("atan_grad", [np.float16([300]), np.float16([45024])], np.float16([45024 / 90001])),
    ],
)
def test_the_form_from_before_test_specs(op, inputs, expected):
    plug_in = load_plug_in()
    function = getattr(plug_in, plug_in.__golden__["kernel"][op])
    assert_same(function(*inputs, testcase_name="case"), expected)
