"""Run with `pytest examples/opencl`. The causes are those that PoCL's compiler brings about."""

import pytest
from opencl_kernel import BUILDS, build

import exactops as eo


# -cl-fast-relaxed-math allows much that PoCL does not do to this kernel.
@pytest.mark.parametrize("name", ["as it is", "-cl-fast-relaxed-math"])
def test_conforms(name):
    eo.assert_conforms("atan_grad", build(*BUILDS[name]), dtypes=["float32"])


@pytest.mark.parametrize(
    ("name", "cause"),
    [("-cl-denorms-are-zero", "flush-subnormals"), ("without the pragma", "fused-multiply-add")],
)
def test_a_build_that_breaks_it(name, cause):
    report = eo.sweep("atan_grad", build(*BUILDS[name]), dtypes=["float32"])
    assert (report.passed, report.causes) == (False, [cause])
