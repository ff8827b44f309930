"""Run with `pytest examples/opencl`. The causes are those that PoCL's compiler brings about."""

import pytest
from opencl_kernel import BUILDS, build

import exactops as eo


def test_conforms():
    eo.assert_conforms("atan_grad", build(*BUILDS["as it is"]), dtypes=["float32"])


@pytest.mark.parametrize(
    ("name", "cause"),
    [("-cl-denorms-are-zero", "flush-subnormals"), ("without the pragma", "fused-multiply-add")],
)
def test_a_build_that_breaks_it(name, cause):
    report = eo.sweep("atan_grad", build(*BUILDS[name]), dtypes=["float32"])
    assert (report.passed, report.causes) == (False, [cause])


def test_an_approximate_divide_is_named():
    # On x86, the compiler refines the processor's estimate of 1 / g, whose bits vary by vendor.
    report = eo.sweep("atan_grad", build(*BUILDS["-cl-fast-relaxed-math"]), dtypes=["float32"])
    assert not report.passed and report.causes[0] == "approximate-divide"
