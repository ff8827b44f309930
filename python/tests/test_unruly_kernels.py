"""Kernels that decline, skip, crash, hang, or hand their result back in some other way."""

import asyncio
import ctypes
import os
import platform
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import exactops as eo

FEW = {"dtypes": ["float32"], "shapes": [(5,), (3, 40)]}


def test_a_declined_case_is_counted_and_not_claimed():
    def vectors_only(x, out):
        if x.ndim != 1:
            raise eo.Unsupported("not a vector")
        np.reciprocal(x, out=out)

    report = eo.sweep("inv", vectors_only, **FEW)
    matrices = [case for case in eo.cases("inv", **FEW) if case.shapes == ((3, 40),)]
    assert not report.passed and "every case of the shape [3, 40]" in report.text
    assert report.skipped == len(matrices) > 0
    assert report.declined == [{"reason": "not a vector", "cases": len(matrices)}]


def test_declining_every_case_is_no_pass():
    def declines(x, out):
        raise eo.Unsupported("no device")

    with pytest.raises(AssertionError, match="no result was checked"):
        eo.assert_conforms("inv", declines, **FEW)


@pytest.mark.parametrize("isolate", [False, True])
def test_a_skip_declines_one_case_and_skips_the_test_only_for_all(isolate):
    def broken(x, out):
        if x.ndim == 1:
            pytest.skip("not a matrix")

    try:
        report = eo.sweep("inv", broken, isolate=isolate, **FEW)
    except pytest.skip.Exception:
        pytest.fail("one declined case skipped the whole test")
    assert report.causes == ["unwritten"]
    with pytest.raises(pytest.skip.Exception, match="not a matrix"):
        eo.sweep("inv", broken, isolate=isolate, dtypes=["float32"], shapes=[(5,)])


def test_an_isolated_crash_or_hang_fails_only_its_case():
    def kernel(x, out):
        if x.shape == (5,):
            ctypes.string_at(0)
        if x.shape == (6,):
            time.sleep(3600)
        np.reciprocal(x, out=out)

    ids = [f"inv.float32.{size}.contiguous.hard0" for size in (4, 5, 6, 7)]
    report = eo.sweep("inv", kernel, ids=ids, timeout=2)
    assert [(each.id, each.report.causes) for each in report.failures] == [
        (ids[1], ["crash"]),
        (ids[2], ["timeout"]),
    ]
    assert "SIGSEGV" in report.text
    assert f'with ids=["{ids[1]}"], timeout=2' in report.text


def test_a_crash_names_its_case_also_under_pytest(tmp_path):
    script = tmp_path / "test_crash.py"
    script.write_text(
        "import ctypes, exactops as eo\n"
        "def test():\n"
        "    eo.sweep('inv', lambda x, out: ctypes.string_at(0), dtypes='float32', shapes=[(9,)])\n"
        "if __name__ == '__main__':\n"
        "    test()\n"
    )
    for runner in ([], ["-m", "pytest", "-p", "no:cacheprovider"]):
        run = subprocess.run(
            [sys.executable, *runner, script], capture_output=True, text=True, check=False
        )
        assert run.returncode == -signal.SIGSEGV
        assert "the case inv.float32.9.contiguous." in run.stderr


@pytest.mark.parametrize("isolate", [False, True])
def test_ctrl_c_names_the_case_and_shows_the_findings_so_far(isolate):
    parent = os.getpid()

    def kernel(x, out):
        if x.ndim == 2:
            os.kill(parent, signal.SIGINT)
            time.sleep(3600)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt, match=r"(?s)the case inv\.float32\.3x40.*unwritten"):
            eo.sweep("inv", kernel, isolate=isolate, **FEW)
    finally:
        signal.signal(signal.SIGINT, previous)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc fills new blocks")
def test_a_workspace_fresh_from_the_system_is_not_zero_by_luck():
    def counts_on_zeros(a, b, out):
        workspace = np.empty(9 << 20, out.dtype)
        out[...] = a * b + workspace[-out.size :].reshape(out.shape)

    options = {"dtypes": "int32", "shapes": [(40,)], "effort": "smoke"}
    report = eo.sweep("mul", counts_on_zeros, **options)
    assert len(report.failures) == report.cases


def test_uninitialised_memory_never_holds_an_answer():
    report = eo.sweep("mul", lambda a, b, out: np.empty_like(out), dtypes=["float32"])
    passed = {
        str(case) for case in eo.cases("mul", dtypes=["float32"]) if 0 not in sum(case.shapes, ())
    }
    passed -= {failure.id for failure in report.failures}
    assert passed == set()


@pytest.mark.parametrize("size, isolate", [(3, False), (64, True), (300, False), (5000, True)])
def test_a_temporary_of_the_reference_is_no_answer(size, isolate):
    def adds_in_float32(a, b):
        return (a.astype(np.float32) + b.astype(np.float32)).astype(np.float64)

    options = {"dtypes": "float32", "shapes": [(size,)], "isolate": isolate}
    for kernel in (
        lambda a, b, out: np.empty_like(out),
        lambda a, b, out: np.empty(out.shape, np.float64).astype(np.float32),
    ):
        report = eo.sweep(adds_in_float32, kernel, **options)
        assert len(report.failures) == report.cases > 0


@pytest.mark.parametrize("isolate", [False, True])
@pytest.mark.parametrize("error", [pytest.fail.Exception, asyncio.CancelledError])
def test_an_error_that_is_no_exception_fails_only_its_case(isolate, error):
    def kernel(x, out):
        if x.shape == (5,):
            raise error("no vectors")
        np.reciprocal(x, out=out)

    ids = ["inv.float32.5.contiguous.hard0", "inv.float32.6.contiguous.hard0"]
    report = eo.sweep("inv", kernel, ids=ids, isolate=isolate)
    assert (report.cases, [each.id for each in report.failures]) == (2, ids[:1])
    assert "no vectors" in report.text
    assert "crash" not in report.causes


def test_a_result_in_a_tuple_or_a_flat_view_of_out_counts():
    def flat(x, out):
        return np.reciprocal(x, out=out).ravel()

    eo.assert_conforms("inv", lambda x, out: (1 / x,), **FEW)
    eo.assert_conforms("inv", flat, **FEW)


def test_a_returned_tensor_of_another_type_is_called_that():
    text = eo.sweep("inv", lambda x, out: 1 / x.astype(np.float64), **FEW).text
    assert "returned has the wrong dtype" in " ".join(text.split())
    assert "threw" not in text


def test_buffers_are_aligned_as_on_a_device_and_may_be_kept():
    kept = []

    def kernel(x, out):
        kept.append((x, x.copy()))
        np.reciprocal(x, out=out)

    eo.assert_conforms("inv", kernel, **FEW)
    assert all(x.ctypes.data % 512 == 0 and x.tobytes() == copy.tobytes() for x, copy in kept)


def test_a_case_has_its_attributes_and_ignores_no_option():
    options = {"dtypes": [("float16", "float32")], "shapes": [[(4, 1), (5,)]], "layouts": "offset"}
    case = eo.cases("mul", allow=(cause for cause in ["flush-subnormals"]), **options)[0]
    assert (case.dtypes, case.shapes, case.layout) == (
        ("float16", "float32"),
        ((4, 1), (5,)),
        "offset",
    )
    for _ in range(2):
        assert "allowing flush-subnormals" in case.run(np.multiply).text
    assert case.run(lambda a, b, out: None, seed=7).failures[0].id == f"{case}.seed7"
    with pytest.raises(eo.Error, match="takes no dtypes"):
        case.run(np.multiply, dtypes=["int8"])


def test_a_case_keeps_the_warning_about_its_own_pass():
    def kernel(x, out):
        np.reciprocal(x, out=out)
        # The largest error lies on a huge result, where it is within the limit. It hides the other.
        huge = np.argmax(np.where(np.abs(out) < 1e30, np.abs(out), 0))
        out[huge] = np.nextafter(out[huge], np.float32(0))
        out[0] += 100

    [case] = eo.cases("inv", ids=["inv.float32.4096.contiguous.hard0"], accept="cann-mixed")
    with pytest.warns(UserWarning, match="Do not trust this pass"):
        case.assert_conforms(kernel)
