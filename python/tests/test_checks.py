import json
import pickle

import numpy as np
import pytest
from support import bits, from_bits, python

import exactops as eo

X = from_bits([0x7F000000, 0x40000000], "float32")
# 1 / 2^127 is the subnormal 00400000.
FLUSHED = from_bits([0, 0x3F000000], "float32")


def test_a_report_has_the_keys_of_its_json():
    report = eo.check("inv", [X], FLUSHED)
    assert not report
    assert str(report).startswith("FAILED")
    assert (report.elements, report.mismatches, report.first.index) == (2, 1, [0])
    for key, value in json.loads(report.json).items():
        assert getattr(report, key) == value
    assert str(pickle.loads(pickle.dumps(report))) == str(report)


def test_accept_and_allow():
    assert eo.check("inv", X, FLUSHED, accept="ulp:4194304")
    assert not eo.check("inv", X, FLUSHED, accept="ulp:4194303")
    assert eo.check("inv", X, FLUSHED, allow=["flush-subnormals"])
    assert eo.check("inv", X, FLUSHED, allow="truncating-cast, flush-subnormals")
    assert not eo.check("inv", X, FLUSHED, allow="truncating-cast")


def test_attributes():
    planes = np.arange(9).reshape(3, 1, 3)
    assert eo.check("interleaved_mrope", [planes], np.array([[0, 4, 8]]), sections=(1, 1, 1))
    assert not eo.check("interleaved_mrope", [planes], np.array([[0, 4, 8]]), sections=(1, 1, 0))
    assert eo.check("eye", [], np.eye(3, k=1), offset=1)
    assert not eo.check("eye", [], np.eye(3, k=1))
    a, b = np.array([-1.0, 2]), np.array([0.0, 2])
    assert eo.check("mul", (a, b), a * b)
    assert not eo.check("mul", (a, b), a * b, float64="kernel")


def test_a_prefill_shows_what_was_not_written():
    x = np.arange(1, 65, dtype=np.float32)
    prefill = np.random.default_rng(0).normal(size=64).astype(np.float32)
    actual = np.where(x > 60, prefill, 1 / x)
    assert eo.check("inv", x, actual, prefill=prefill).causes == ["unwritten"]
    assert eo.compare(1 / x, actual, prefill=prefill).causes == ["unwritten"]
    assert eo.check("inv", x, actual).causes == []


def test_generate_says_what_a_case_cannot_show():
    case = eo.generate("interleaved_mrope", "float32", (3, 4, 64), sections=(24, 20, 20))
    assert any("h equals w" in warning for warning in case.warnings)


def test_generate():
    case = eo.generate("mul", ("int16", np.int16), [(40, 1), (50,)], seed=3)
    a, b = case.inputs
    assert (a.shape, b.shape) == ((40, 1), (50,))
    assert bits(case.golden) == bits(a * b)
    assert bits(eo.generate("mul", "int16", [(40, 1), (50,)], seed=3).inputs[0]) == bits(a)
    assert bits(eo.generate("mul", "int16", [(40, 1), (50,)], seed=4).inputs[0]) != bits(a)
    assert np.isfinite(eo.generate("inv", "float32", 999, data="ordinary").inputs[0]).all()
    assert not np.isfinite(eo.generate("inv", "float32", 999).inputs[0]).all()
    assert eo.generate("inv", "float32", ()).golden.shape == ()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: eo.check("add", [X], X), "unknown operator 'add'"),
        (lambda: eo.check("mul", X, X), "takes 2 inputs, and got 1"),
        (lambda: eo.check("mul", (X, 2.0), X), "b is a Python float"),
        (lambda: eo.check("inv", [X], X.astype("float64")), "wrong dtype"),
        (lambda: eo.check("inv", [X], X[:1]), "wrong shape"),
        (lambda: eo.check("inv", [X], X, accept="nearly"), "nearly"),
        (lambda: eo.check("inv", [X], X, allow=["luck"]), "luck"),
        (lambda: eo.check("inv", [X], X, offset=1), "does not take offset"),
        (lambda: eo.generate("interleaved_mrope", "int8", (3, 1, 3)), "needs sections"),
        (lambda: eo.generate("inv", "float32", (2,), seed=-1), "seed is -1"),
        (lambda: eo.generate("inv", "float32", (2, 1.5)), "whole sizes"),
        (lambda: eo.generate("inv", "float32", (2,), data="soft"), "hard and ordinary"),
        (lambda: eo.generate("inv", "float32", (2,), device="cuda"), "framework='torch'"),
    ],
)
def test_a_refusal_names_the_cause(call, message):
    with pytest.raises(eo.Error, match=message):
        call()


def test_a_passing_assertion_still_gives_its_warnings():
    # The largest error is 1 ULP of 2^100, which hides a 1 that came out as 1000.
    x = np.ones(400, np.float32)
    x[0] = 2.0**100
    actual = x.copy()
    actual[:2] = np.nextafter(x[0], np.float32(np.inf)), 1000
    with pytest.warns(UserWarning, match="Do not trust this pass") as caught:
        eo.assert_matches("mul", (x, np.ones_like(x)), actual, accept="cann-mixed")
    assert caught[0].filename == __file__


def test_a_failed_assertion_shows_the_report_and_the_users_line(tmp_path):
    test = tmp_path / "test_kernel.py"
    test.write_text(
        "import numpy as np, exactops as eo\n"
        "def test_it():\n"
        "    eo.assert_matches('inv', [np.float32(2)], np.float32(3))\n"
    )
    output = python("", "-m", "pytest", str(test), cwd=tmp_path).stdout
    assert "FAILED    inv, float32 []" in output
    assert ">       eo.assert_matches('inv'" in output
    assert "_reports.py" not in output
