"""A dimension that is passed as a scalar, and indices that may pick any of several equal values."""

import dataclasses
import json
import subprocess

import numpy as np
import pytest
from support import command

import exactops as eo

FEW = {"dtypes": ["bfloat16"], "max_elements": 600}


def first_of_equals(x, k):
    return np.argsort(-x.astype(np.float64), -1, kind="stable")[:, :k]


def last_of_equals(x, k):
    return x.shape[1] - 1 - first_of_equals(x[:, ::-1], k)


def top_k(ties_in):
    return eo.Reference(
        first_of_equals,
        inputs={"x": "M N"},
        outputs={"best": eo.Index("M k", below="N", ties_in=ties_in)},
        dims={"k": [1, 2, 5], "N": range(5, 200)},
        pass_dims=["k"],
    )


ANY_TIE, FIRST_TIE = top_k("x"), top_k(None)


@pytest.mark.parametrize("shapes", [None, [(4, 9)]])
def test_each_size_reaches_the_kernel_as_a_scalar(shapes):
    seen = set()

    def kernel(x, best, k):
        seen.add((k, best.shape[1]))
        return first_of_equals(x, k)

    eo.assert_conforms(FIRST_TIE, kernel, shapes=shapes, **FEW)
    assert seen == {(1, 1), (2, 2), (5, 5)}


def test_another_order_of_ties_passes_only_where_it_is_declared():
    eo.assert_conforms(ANY_TIE, lambda x, best, k: last_of_equals(x, k), **FEW)
    assert eo.sweep(FIRST_TIE, lambda x, best, k: last_of_equals(x, k), **FEW).failures


def test_a_top_k_that_repeats_an_index_on_ties_fails():
    def by_value(x, best, k):
        values = np.take_along_axis(x, first_of_equals(x, k), -1)
        return (x[:, None, :] == values[:, :, None]).argmax(-1)

    report = eo.sweep(ANY_TIE, by_value, **FEW)
    assert report.failures and not any("k=1" in failure.id for failure in report.failures)


@pytest.mark.parametrize(
    "picked, passes",
    [
        ([1, 2], True),
        ([4, 1], True),
        ([2, 2], False),
        ([1, 1], False),
        ([1, 0], False),
        ([1, -1], False),
        ([1, 5], False),
    ],
)
def test_check_takes_the_size_from_the_output(picked, passes):
    x = np.array([[0, 7, 7, 3, 7]], np.float32)
    assert eo.check(ANY_TIE, [x], np.array([picked])).passed == passes


def test_the_middle_of_three_equal_values_is_no_rounding_error():
    x = np.tile(np.array([0, 7, 7, 3, 7], np.float32), (40, 1))
    report = eo.check(FIRST_TIE, [x], np.tile([1, 3], (40, 1)))
    assert report.rejected.count >= 38


def test_an_argmax_may_pick_either_zero():
    argmax = eo.Reference(
        lambda x: x.argmax(-1), inputs={"x": "M N"}, outputs={"i": eo.Index("M", "N", ties_in="x")}
    )
    x = np.array([[-1, -0.0, 0.0]], np.float32)
    assert [eo.check(argmax, [x], np.array([i])).passed for i in range(3)] == [False, True, True]


def test_a_generated_case_and_an_id_keep_the_size():
    case_id = "first_of_equals.float32.M=3+N=9+k=5.k=5.contiguous.ties0"
    case = eo.generate(ANY_TIE, id=case_id)
    assert case.scalars == {"k": 5}
    assert eo.check(ANY_TIE, case.inputs, last_of_equals(*case.inputs, 5), scalars=case.scalars)
    with pytest.raises(eo.Error, match="k is '2'; accepted are 5"):
        eo.generate(ANY_TIE, id=case_id.replace(".k=5", ".k=2"))


@pytest.mark.parametrize("reference, status", [(ANY_TIE, 0), (FIRST_TIE, 1)])
def test_a_suite_stores_both(tmp_path, reference, status):
    eo.write_suite(reference, tmp_path, dtypes=["float32"], effort="smoke", max_elements=600)
    for file in tmp_path.glob("*/case.json"):
        scalars = json.loads(file.read_text())["scalars"]
        best = last_of_equals(np.load(file.parent / "input_x.npy"), **scalars)
        np.save(file.parent / "actual_best.npy", best)
    assert subprocess.run([command(), "check", tmp_path], check=False).returncode == status


def test_replace_narrows_the_dimensions():
    narrow = dataclasses.replace(ANY_TIE, dims={"k": 3, "N": 8})
    assert all("N=8+k=3.k=3" in case.id for case in eo.cases(narrow, **FEW))


@pytest.mark.parametrize(
    "change, message",
    [
        ({"outputs": {"i": eo.Index("M k", "N", ties_in="y")}}, "'y', which is no input"),
        ({"outputs": {"i": eo.Index("k M", "N", ties_in="x")}}, "start with the other axes"),
        ({"inputs": {"x": eo.Index("M N", "N", ties_in="x")}}, "which is for outputs"),
        ({"pass_dims": ["k", "j"]}, "'j' in pass_dims, which is in no shape"),
        ({"scalars": {"k": [1]}}, "the name k twice"),
    ],
)
def test_a_wrong_declaration_is_refused(change, message):
    with pytest.raises(eo.Error, match=message):
        dataclasses.replace(ANY_TIE, **change)
