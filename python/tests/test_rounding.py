"""`accept="rounding"` on elementwise references and on the library's operators."""

import numpy as np
import pytest

import exactops as eo


def softplus(x):
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def passes(op, inputs, actual, accept="rounding"):
    return eo.check(op, inputs, actual, accept=accept).passed


def normal(*shape, dtype=np.float32, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(dtype)


def truncated_to_bfloat16(values):
    return (values.view(np.uint32) >> 16).astype(np.uint16).view("bfloat16")


def test_a_formula_that_cancels_in_its_tail_passes_and_a_wrong_one_fails():
    x = 8 * normal(4000)
    naive = np.log(1 + np.exp(x))
    assert not passes(softplus, [x], naive, "ulp:1000")
    assert passes(softplus, [x], naive)
    assert not passes(softplus, [x], np.where(x > 8, x, naive))


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16", "float64"])
def test_a_sweep_of_several_honest_steps_passes_on_ordinary_data(dtype):
    steps = np.float64 if dtype == "float64" else np.float32

    def kernel(a, b, out):
        a, b = a.astype(steps), b.astype(steps)
        out[...] = (a - b) * (a + b)

    def squares(a, b):
        return a * a - b * b

    options = {"dtypes": [dtype], "data": "ordinary", "effort": "smoke"}
    eo.assert_conforms(squares, kernel, accept="rounding", **options)


def test_float64_inputs_mean_float64_steps():
    x = normal(100, dtype=np.float64)
    assert passes(np.exp, [x], np.exp(x / 2) ** 2)
    assert not passes(np.exp, [x], np.exp(x) * (1 + 1e-12))


def test_a_truncating_cast_fails_though_it_is_within_1_ulp():
    x = normal(1000, dtype="bfloat16")
    exact = np.exp(x.astype(np.float32))
    assert passes(np.exp, [x], exact.astype("bfloat16"))
    assert passes(np.exp, [x], truncated_to_bfloat16(exact), "ulp:1")
    assert not passes(np.exp, [x], truncated_to_bfloat16(exact))


@pytest.mark.parametrize("steps", ["float16", "bfloat16"])
def test_16_bit_steps_pass_only_if_they_are_declared(steps):
    a, b, c = (normal(1000, dtype=steps, seed=seed) for seed in range(3))

    def multiply_add(a, b, c):
        return a * b + c

    assert not passes(multiply_add, [a, b, c], a * b + c)
    assert passes(multiply_add, [a, b, c], a * b + c, f"rounding:{steps}")
    wrong = (a * b * 1.125 + c).astype(steps)
    assert not passes(multiply_add, [a, b, c], wrong, f"rounding:{steps}")


def test_greater_or_equal_does_not_hide_in_the_jump():
    def step(x):
        return np.where(x > 0.5, x / 3, x / 7)

    x = np.array([0.25, 0.5, 0.75], np.float32)
    assert passes(step, [x], np.where(x > 0.5, x * (1 / 3), x * (1 / 7)))
    assert not passes(step, [x], np.where(x >= 0.5, x / 3, x / 7))


def test_a_selection_has_no_slack():
    a, b = normal(100), normal(100, seed=1)
    assert passes(np.maximum, [a, b], np.maximum(a, b))
    assert not passes(np.maximum, [a, b], np.nextafter(np.maximum(a, b), np.inf))


@pytest.mark.parametrize("wrong", [np.nan, np.inf])
def test_no_bound_is_wide_enough_for_a_nan_or_an_overflow(wrong):
    def noise(x):
        return np.sin(1e9 * x) * 1e30

    actual = np.array([0, 0, wrong, 0], np.float32)
    rejected = eo.check(noise, [normal(4)], actual, accept="rounding").rejected
    assert (rejected.count, rejected.first.index) == (1, [2])


def test_a_reference_may_reject_the_inputs_of_a_probe():
    def picky_root(x):
        if x.dtype != np.float64 or (x < 0).any():
            raise ValueError("not in the domain")
        return np.sqrt(x)

    x = np.abs(normal(100))
    assert passes(picky_root, [x], x * (1 / np.sqrt(x)))
    assert not passes(picky_root, [x], np.sqrt(x) * np.float32(1.0001))


def test_an_interrupt_in_a_probe_ends_the_check():
    def interrupted(x):
        if (x < 0).any():
            raise KeyboardInterrupt
        return np.sqrt(x)

    x = np.abs(normal(100))
    with pytest.raises(KeyboardInterrupt):
        eo.check(interrupted, [x], x, accept="rounding")


def test_the_librarys_arithmetic_has_a_bound_and_its_integers_and_copies_have_none():
    y, dy = normal(1000), normal(1000, seed=1)
    by_reciprocal = dy * (1 / (y * y + 1))
    assert not passes("atan-grad", [y, dy], by_reciprocal, "exact")
    assert passes("atan-grad", [y, dy], by_reciprocal)
    assert not passes("atan-grad", [y, dy], by_reciprocal * np.float32(1.00001))

    a, b = normal(1000).view(np.complex64), normal(1000, seed=1).view(np.complex64)
    assert passes("mul", [a, b], (a.astype(complex) * b).astype(np.complex64))
    assert not passes("mul", [a, b], a * b.conj())

    large = np.array([40000], np.int32)
    assert not passes("mul", [large, large], large * large + 1)
    assert not passes("eye", [], np.nextafter(np.eye(3, dtype=np.float32), 2))


def test_the_rule_is_refused_where_no_reference_can_be_called():
    x = normal(3)
    with pytest.raises(eo.Error, match="compare has only the expected result"):
        eo.compare(x, x, accept="rounding")
    with pytest.raises(eo.Error, match="rounding:float16, rounding:bfloat16 or rounding:tf32"):
        eo.check(np.exp, [x], x, accept="rounding:int8")
