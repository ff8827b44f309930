import json
import os
import pty
import warnings

import numpy as np
import pytest
from support import python

import exactops as eo

FEW = {"dtypes": ["float32"], "shapes": [(5,), (3, 40)]}


def gather(x, out, sections):
    out[...] = x[0]
    for plane in (1, 2):
        columns = slice(plane, 3 * sections[plane], 3)
        out[..., columns] = x[plane][..., columns]


def skips_the_last(x, out):
    out.flat[:-1] = 1 / x.ravel()[:-1]


def writes_past_the_end(x, out):
    np.reciprocal(x, out=out)
    np.lib.stride_tricks.as_strided(out, (out.size + 1,), (out.itemsize,))[-1] = 0


def spoils_its_input(x, out):
    out[...] = np.reciprocal(x, out=x)


def test_numpy_is_a_kernel_as_it_stands():
    # NumPy 1 narrows a float32 scalar to the other operand's float16, which a sweep rightly fails.
    second = np.float32 if np.lib.NumpyVersion(np.__version__) >= "2.0.0" else np.float16
    # The data overflows, and a project may make every warning an error.
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        eo.assert_conforms("mul", np.multiply, dtypes=[np.int16, ("float16", second)])


def test_a_sweep_that_shows_nothing_fails_and_one_of_its_cases_does_not():
    empty = {"dtypes": ["float32"], "shapes": [(0,)]}
    with pytest.raises(AssertionError, match="empty"):
        eo.assert_conforms("inv", np.reciprocal, **empty)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        eo.cases("inv", **empty)[0].assert_conforms(np.reciprocal)


def test_every_layout():
    eo.assert_conforms("mul", np.multiply, layouts="all", **FEW)
    eo.assert_conforms("interleaved_mrope", gather, dtypes="int16", layouts=["padded", "reversed"])


def test_eye_has_only_an_output():
    def eye(out):
        out[...] = np.eye(*out.shape[-2:], k=2)

    options = {"dtypes": ["int16"], "shapes": [(4, 5)]}
    assert eo.sweep("eye", eye, offset=2, **options)
    assert not eo.sweep("eye", eye, offset=1, **options)


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        (skips_the_last, "unwritten"),
        (writes_past_the_end, "out-of-bounds-write"),
        (spoils_its_input, "input-modified"),
    ],
)
def test_a_fault_is_named_and_its_id_runs_it_again(kernel, cause):
    report = eo.sweep("inv", kernel, **FEW)
    assert (bool(report), report.causes) == (False, [cause])
    assert report.cases == json.loads(report.json)["cases"] == len(eo.cases("inv", **FEW))
    case_id, failure = report.failures[0]
    assert (failure.passed, failure.causes) == (False, [cause])
    again = eo.sweep("inv", kernel, ids=[case_id])
    assert (again.cases, again.failures[0].report.text) == (1, failure.text)


def test_a_returned_tensor_is_the_output():
    assert eo.sweep("inv", lambda x, out: 1 / x, **FEW)
    assert not eo.sweep("inv", lambda x, out: -np.reciprocal(x, out=out), **FEW)
    assert eo.sweep("inv", lambda x, out: (np.reciprocal(x, out=out), "an event")[1], **FEW)
    assert "wrong dtype" in eo.sweep("inv", lambda x, out: 1 / x.astype("float64"), **FEW).text


def test_an_exception_fails_its_case_and_names_the_kernels_line():
    def vectors_only(x, out):
        if x.ndim > 1:
            raise NotImplementedError("no matrices")
        np.reciprocal(x, out=out)

    report = eo.sweep("inv", vectors_only, **FEW)
    assert 0 < len(report.failures) < report.cases
    assert "NotImplementedError: no matrices" in report.text
    assert f"test_sweep.py:{vectors_only.__code__.co_firstlineno + 2}" in report.text


@pytest.mark.parametrize("kind", [KeyboardInterrupt, SystemExit])
def test_an_interruption_ends_the_sweep(kind):
    calls = []

    def kernel(x, out):
        calls.append(x)
        raise kind("stop")

    with pytest.raises(kind):
        eo.sweep("inv", kernel)
    assert len(calls) == 1


def test_a_kernel_may_keep_its_tensors():
    kept = []

    def kernel(x, out):
        np.reciprocal(x, out=out)
        kept.append((out, out.tobytes()))

    assert eo.sweep("inv", kernel, **FEW)
    assert all(out.tobytes() == written for out, written in kept)


def test_a_case_keeps_the_options_of_its_list():
    def one_ulp_off(x, out):
        np.reciprocal(x, out=out)
        out.view(np.int32)[np.abs(out) < 1] += 1

    case = eo.cases("inv", accept="ulp:1", **FEW)[-1]
    case.assert_conforms(one_ulp_off)
    assert [failure.id for failure in case.run(one_ulp_off, accept="exact").failures] == [str(case)]
    with pytest.raises(AssertionError, match="FAILED"):
        case.assert_conforms(skips_the_last)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dtypes": []}, "selects no case"),
        ({"shapes": []}, "selects no case"),
        ({"layouts": []}, "selects no case"),
        ({"ids": []}, "selects no case"),
        ({"dtypes": ("float16", "float32")}, r"\[\(a, b\)\] for one mixed pair"),
        ({"dtypes": [("int8", "int16")]}, "int8"),
        ({"shapes": (4, 5)}, "a list of shapes"),
        ({"layouts": "diagonal"}, "diagonal"),
        ({"ids": "mul.what"}, "mul.what"),
        ({"framework": "jax"}, "accepted are numpy and torch"),
        ({"sections": (1, 1, 1)}, "does not take sections"),
        ({"kernel": None}, "must be callable"),
    ],
)
def test_a_refusal_names_the_cause(options, message):
    with pytest.raises(eo.Error, match=message):
        eo.sweep("mul", **({"kernel": np.multiply} | options))


def test_progress_shows_on_a_terminal_only():
    source = """
        import time, numpy as np, exactops as eo
        def slow(x, out):
            time.sleep(0.25)
            np.reciprocal(x, out=out)
        eo.assert_conforms("inv", slow, ids=map(str, eo.cases("inv", dtypes="float32")[:3]))
    """
    assert python(source).stderr == ""
    ours, theirs = pty.openpty()
    assert python(source, stderr=theirs).returncode == 0
    os.write(theirs, b"end")
    assert b"%" in os.read(ours, 4096)


def test_cases_spread_over_workers_and_show_the_users_line(tmp_path):
    test = tmp_path / "test_kernel.py"
    test.write_text(
        "import numpy as np, pytest, exactops as eo\n"
        "CASES = eo.cases('inv', dtypes=['float32'], shapes=[(5,), (3, 40)])\n"
        "@pytest.mark.parametrize('case', CASES, ids=str)\n"
        "def test_it(case):\n"
        "    case.assert_conforms(lambda x, out: 1 / x if x.ndim == 1 else x)\n"
    )
    output = python("", "-m", "pytest", "-n", "2", str(test), cwd=tmp_path).stdout
    ids = [str(case) for case in eo.cases("inv", **FEW)]
    failing = [each for each in ids if "3x40" in each]
    assert f"{len(failing)} failed, {len(ids) - len(failing)} passed" in output
    assert f"test_it[{failing[0]}]" in output
    assert ">       case.assert_conforms(" in output
    assert "_reports.py" not in output
