"""Under either float64 rule, a kernel that follows the other is a faulty kernel with a cause."""

import numpy as np
import pytest

import exactops as eo

KERNELS = {
    "ieee": np.multiply,
    "kernel": lambda a, b, out: eo.mul(a, b, out=out, float64="kernel"),
}
CAUSES = {"ieee": "ieee-float64", "kernel": "ascend-float64"}


@pytest.mark.parametrize(
    ("followed", "selected"), [("kernel", {}), ("ieee", {"float64": "kernel"})]
)
def test_a_sweep_names_the_rule_that_the_kernel_follows(followed, selected):
    def sweep(**options):
        return eo.sweep("mul", KERNELS[followed], dtypes=["float64"], max_elements=5000, **options)

    report = sweep(**selected)
    assert (report.passed, report.causes) == (False, [CAUSES[followed]])
    assert f'float64="{followed}"' in report.text
    assert sweep(float64=followed)
    assert sweep(allow=[CAUSES[followed]], **selected)
    [other] = set(CAUSES.values()) - {CAUSES[followed]}
    assert not sweep(allow=[other], **selected)
