import numpy as np
import pytest
from support import NUMPY_DTYPES, bits, from_bits

import exactops as eo


@pytest.mark.parametrize("backend", eo.backends())
def test_each_operator_gives_its_rule(backend):
    # 0 times infinity is the canonical NaN, which x86 would give as FFC00000.
    a, b = from_bits([0, 0x40400000], "float32"), from_bits([0x7F800000, 0xC0000000], "float32")
    assert bits(eo.mul(a, b, backend=backend)) == [0x7FC00000, 0xC0C00000]
    assert bits(eo.inv(from_bits([0x7E800000], "float32"), backend=backend)) == [0x00800000]
    y, dy = np.array([3], "bfloat16"), np.array([5], "bfloat16")
    assert bits(eo.atan_grad(y, dy, backend=backend)) == [0x3F00]
    planes = np.arange(18).reshape(3, 1, 6)
    gathered = eo.interleaved_mrope(planes, (2, 2, 1), backend=backend)
    assert gathered.tolist() == [[0, 7, 14, 3, 10, 5]]
    assert eo.eye((3, 2), "int8", -1, backend=backend).tolist() == [[0, 0], [1, 0], [0, 1]]
    assert eo.eye_diagonal(np.full((2, 2), 5), 1, backend=backend).tolist() == [[5, 1], [5, 5]]


@pytest.mark.parametrize("dtype", NUMPY_DTYPES)
def test_every_dtype_goes_in_and_comes_back(dtype):
    result = eo.mul(np.array([0, 1, 3]).astype(dtype), np.ones((), dtype))
    assert result.dtype == np.dtype(dtype)
    assert bits(result) == bits(np.array([0, 1, 3]).astype(dtype))


def test_float64_rules():
    a, b = np.float64(-1), np.float64(0)
    assert bits(eo.mul(a, b)) == 1 << 63
    assert bits(eo.mul(a, b, float64="kernel")) == 0
    assert bits(eo.mul(a, b, float64="ieee")) == 1 << 63


@pytest.mark.parametrize("dtype", ["fp16", "float16", np.float16, np.dtype("float16")])
def test_a_dtype_is_a_name_or_an_object(dtype):
    assert eo.eye((1, 1), dtype).dtype == np.float16


def test_out_is_returned_and_may_overlap():
    x = np.array([1, 2, 4, 8], np.float32)
    out = x[::-1]
    assert eo.inv(x, out=out) is out
    assert x.tolist() == [0.125, 0.25, 0.5, 1]


def test_eye_writes_into_out_of_its_type():
    out = np.full((2, 2), 9, np.int16)
    with pytest.raises(eo.Error, match="wrong dtype"):
        eo.eye((2, 2), "int32", out=out)
    assert eo.eye((2, 2), "int16", out=out) is out
    assert out.tolist() == [[1, 0], [0, 1]]


def test_a_call_in_slices_gives_the_whole_result():
    column = np.arange(8195).astype(np.int8)[:, None]
    row = np.arange(8193).astype(np.int8)
    product = eo.mul(column, row)
    assert np.array_equal(product, column * row)
    # Here a later slice would read what an earlier one wrote.
    expected = product[::-1] * row
    assert np.array_equal(eo.mul(product[::-1], row, out=product), expected)


def test_the_gather_and_eye_are_not_sliced_along_columns():
    columns = (1 << 26) + 5
    planes = np.broadcast_to(np.arange(3, dtype=np.int8)[:, None, None], (3, 2, columns))
    gathered = eo.interleaved_mrope(planes, (0, 2, 1))
    assert gathered[:, :6].tolist() == [[0, 1, 2, 0, 1, 0]] * 2
    assert np.count_nonzero(gathered) == 6
    assert np.flatnonzero(eo.eye((2, columns), "int8")).tolist() == [0, columns + 1]


ONES = np.ones(3, np.float32)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: eo.mul(ONES, 2.5), r"b is a Python float.*np\.float32\(2\.5\)"),
        (lambda: eo.mul(2, ONES), r"a is a Python int.*np\.int32\(2\)"),
        (lambda: eo.inv([1.0]), r"x is of type list.*np\.array\(x, dtype="),
        (lambda: eo.inv(None), "x is of type NoneType"),
        (lambda: eo.mul(ONES, np.float64(2)), "b has dtype float64"),
        (lambda: eo.inv(np.ones(3, np.uint16)), "x has dtype uint16"),
        (lambda: eo.inv(np.array(["abc", "d"])), "x has dtype <U3"),
        (lambda: eo.inv(np.ones(2, "f2,f2")), r"x has dtype \[\('f0'"),
        (lambda: eo.inv(np.array([1.0, None])), "x has dtype object"),
        (lambda: eo.inv(np.ones((1,) * 17, np.float32)), "rank 17"),
        (lambda: eo.mul(ONES, ONES[:2]), "do not broadcast"),
        (lambda: eo.inv(ONES, out=np.ones(3)), "out has dtype float64"),
        (lambda: eo.inv(ONES, backend="tpu"), "tpu"),
        (lambda: eo.inv(ONES, threads=-1), "threads is -1"),
        (lambda: eo.inv(ONES, threads=1.5), "threads is 1.5"),
        (lambda: eo.mul(ONES, ONES, float64="fast"), "accepted are ieee and kernel"),
        (lambda: eo.interleaved_mrope(np.ones((3, 1, 3)), (1, 1)), "three whole numbers"),
        (lambda: eo.interleaved_mrope(np.ones((3, 1, 3)), (1, -1, 1)), "negative"),
        (lambda: eo.eye((2, 2), None), "a dtype is None"),
        (lambda: eo.eye((2, 2.5), "int8"), "whole sizes"),
        (lambda: eo.eye((2, -2), "int8"), "-2"),
        (lambda: eo.eye((2, 2), "int8", 1 << 63), "int64"),
        (lambda: eo.eye_diagonal(None), "needs a tensor"),
    ],
)
def test_a_refusal_names_the_cause(call, message):
    with pytest.raises(eo.Error, match=message) as caught:
        call()
    assert isinstance(caught.value, ValueError)
