"""Users' own operators. The kernels here are NumPy's arithmetic, with one fault each."""

import functools
import itertools
import threading

import ml_dtypes
import numpy as np
import pytest

import exactops as eo

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
LARGEST = np.finfo(np.float32).max
SMALL = {"shapes": [(37,), (5, 129)]}

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def add(a, b):
    return a + b


def kernel_of(function):
    """A kernel that computes in float32, and casts its result to nearest even."""

    def kernel(*inputs, out):
        out[...] = function(*(each.astype(np.float32) for each in inputs))

    return kernel


def bits_of(array):
    return array.view(f"u{array.itemsize}")


def flushed(x):
    return np.where(np.abs(x) < 2.0**-126, np.copysign(np.float32(0), x), x)


def truncated(x):
    return (bits_of(x) & np.uint32(0xFFFF0000)).view(np.float32)


def ties_away(x):
    return np.where(np.isnan(x), x, truncated((bits_of(x) + np.uint32(0x8000)).view(np.float32)))


def through(dtype, x):
    return x.astype(dtype).astype(np.float32)


@pytest.mark.parametrize("function", [np.add, np.subtract, np.divide, np.sqrt])
def test_correctly_rounded_kernels_pass_under_exact(function):
    eo.assert_conforms(function, kernel_of(function), shapes=[(4099,)])


@pytest.mark.parametrize("dtype", [np.dtype(np.float16), BFLOAT16])
def test_every_16_bit_input_is_rounded_as_numpy_rounds_it(dtype):
    x = np.arange(1 << 16).astype(np.uint16).view(dtype)
    for function in (np.sqrt, np.reciprocal):
        assert eo.check(function, [x], function(x.astype(np.float32)).astype(dtype)).passed
    if dtype == np.float16:
        # NumPy casts float64 to float16 in one rounding.
        assert eo.check(np.exp, [x], np.exp(x.astype(np.float64)).astype(dtype)).passed


def test_the_result_is_rounded_once():
    # Through float32 this would become a tie, which rounds down to 1.
    golden = eo.generate(lambda x: np.full_like(x, 1 + 2**-8 + 2**-40), "bfloat16", 3).golden
    assert bits_of(golden).tolist() == [0x3F81] * 3


def test_broadcasts_and_layouts():
    subtract = eo.Reference(np.subtract, broadcast=True)
    options = {"dtypes": ["float32"], "layouts": "all", "shapes": [[(5, 1), (5, 7)]]}
    eo.assert_conforms(subtract, np.subtract, **options)
    assert not eo.sweep(subtract, lambda a, b, out: np.subtract(b, a, out=out), **options)
    with pytest.raises(eo.Error, match="only if the reference sets broadcast"):
        eo.sweep(np.subtract, np.subtract, **options)


def test_three_inputs_of_mixed_dtypes():
    def where(condition, a, b):
        return np.where(condition, a, b)

    options = {"dtypes": [("bool", "float16", "float16"), ("bool", "int8", "int8")], **SMALL}
    reference = eo.Reference(where, result_dtype=1)
    eo.assert_conforms(reference, lambda c, a, b, out: where(c, a, b), **options)
    report = eo.sweep(reference, lambda c, a, b, out: where(c, b, a), **options)
    assert not report.passed
    assert "condition" in report.failures[0].report.text
    with pytest.raises(eo.Error, match=r"reference where returned float64.*result_dtype"):
        eo.sweep(where, lambda c, a, b, out: where(c, a, b), **options)


def test_a_narrowed_seventh_input_is_named():
    def kernel(*inputs, out):
        narrowed = inputs[6].astype(np.float16).astype(np.float32)
        np.multiply(inputs[0], narrowed, out=out)

    reference = eo.Reference(lambda *inputs: inputs[0] * inputs[6], inputs=7)
    report = eo.sweep(reference, kernel, dtypes=["float32"], effort="smoke")
    assert report.causes == ["narrowed-operand"]


def test_four_integer_inputs():
    def mix(a, b, c, d):
        return a * b + (c ^ d)

    options = {"dtypes": ["int8", "int64"], **SMALL}
    eo.assert_conforms(mix, lambda *inputs, out: mix(*inputs), **options)
    assert not eo.sweep(mix, lambda a, b, c, d, out: a * b + (c | d), **options)


def test_a_reference_that_is_not_elementwise():
    largest = eo.Reference(lambda x: np.where(x > 0, x, 0).max(axis=-1), elementwise=False)
    options = {"shapes": [(5, 7), (2, 3, 4)], "layouts": "all", "dtypes": ["float16"]}
    eo.assert_conforms(largest, lambda x, out: largest.function(x), **options)
    assert not eo.sweep(largest, lambda x, out: largest.function(x[..., 1:]), **options)
    with pytest.raises(eo.Error, match="shapes"):
        eo.sweep(largest, lambda x, out: None)


def test_what_the_function_is_given():
    seen = set()

    def negate(x):
        seen.add((x.dtype.name, threading.get_ident()))
        return -x

    options = {"dtypes": ["float16"], "shapes": [(100_000,)], "allow": ["flush-subnormals"]}
    assert not eo.sweep(negate, lambda x, out: x.copy(), threads=4, **options)
    assert seen == {("float64", threading.get_ident())}
    seen.clear()
    eo.generate(eo.Reference(negate, widen=False), "float16", 9)
    assert seen == {("float16", threading.get_ident())}


CAUSES = [
    ("flush-subnormals", "float32", lambda a, b: flushed(flushed(a) + flushed(b))),
    ("flush-subnormals", "float32", lambda a, b: flushed(a) + flushed(b)),
    ("truncating-cast", "bfloat16", lambda a, b: truncated(a + b)),
    ("ties-away-cast", "bfloat16", lambda a, b: ties_away(a + b)),
    ("saturating-cast", "float16", lambda a, b: np.clip(a + b, -65504, 65504)),
    ("narrowed-operand", ("float32", "bfloat16"), lambda a, b: through(BFLOAT16, a) + b),
    ("narrowed-operand", "float32", lambda a, b: a + through(np.float16, b)),
    ("narrowed-result", ("float32", "float16"), lambda a, b: through(np.float16, a + b)),
    ("lost-zero-sign", "float32", lambda a, b: a + b + np.float32(0)),
    ("saturating-cast", "float32", lambda a, b: np.clip(a + b, -LARGEST, LARGEST)),
    (
        "narrow-arithmetic",
        "float32",
        lambda a, b: through(BFLOAT16, through(BFLOAT16, a) + through(BFLOAT16, b)),
    ),
    ("narrow-arithmetic", "float64", add),
]


@pytest.mark.parametrize(("cause", "dtypes", "function"), CAUSES)
def test_a_numeric_cause_is_named_and_can_be_allowed(cause, dtypes, function):
    options = {"dtypes": [dtypes], "shapes": [(4099,)]}
    assert eo.sweep(add, kernel_of(function), **options).causes == [cause]
    assert eo.sweep(add, kernel_of(function), allow=[cause], **options).passed
    assert not eo.sweep(add, kernel_of(lambda a, b: function(a, -b)), allow=[cause], **options)


def test_int64_computed_as_int32_is_named():
    def kernel(a, b, out):
        out[...] = a.astype(np.int32) - b.astype(np.int32)

    report = eo.sweep(np.subtract, kernel, dtypes=["int64"], shapes=[(999,)])
    assert report.causes == ["narrow-arithmetic"]


def test_compare_names_a_cast_from_a_wider_expected_tensor():
    a, b = (each.astype(np.float32) for each in eo.generate(add, "bfloat16", 999).inputs)
    wide, actual = a + b, truncated(a + b).astype(BFLOAT16)
    assert eo.compare(wide, wide.astype(BFLOAT16), round_expected=True).passed
    assert eo.compare(wide, actual, round_expected=True).causes == ["truncating-cast"]
    assert eo.compare(wide, actual, round_expected=True, allow=["truncating-cast"]).passed
    with pytest.raises(eo.Error, match="wrong dtype"):
        eo.compare(wide, actual)
    with pytest.raises(eo.Error, match="needs a wider expected tensor"):
        eo.compare(wide.astype(BFLOAT16), actual, allow=["truncating-cast"])


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"allow": ["fused-multiply-add"]}, "cannot be allowed for add"),
        ({"accept": "ascend950"}, "use ulp:N"),
        ({"sections": (1, 2, 3)}, "does not take sections"),
    ],
)
def test_an_option_that_could_have_no_effect_is_refused(option, message):
    with pytest.raises(eo.Error, match=message):
        eo.sweep(add, np.add, **option, **SMALL)


def throws(x):
    raise ZeroDivisionError("out of luck")


def changes_its_input(x):
    x *= 2
    return x


def counts_its_calls(x, calls=itertools.count()):  # noqa: B008
    return x + next(calls)


def changes_one_place(x):
    return np.where(np.arange(x.size).reshape(x.shape) == 30, 7, x)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (throws, "throws raised ZeroDivisionError: out of luck"),
        (changes_its_input, "changes_its_input changed its input x"),
        (counts_its_calls, "counts_its_calls gave two answers"),
        (eo.Reference(counts_its_calls, elementwise=False), "counts_its_calls gave two answers"),
        (lambda x: x[1:], "lambda returned shape"),
        (eo.Reference(lambda x: x[x > 0], elementwise=False), "lambda returned shape"),
        (lambda x: None, "lambda returned a NoneType"),
        (lambda x: x > 0, "lambda returned bool"),
        (lambda x: x - x.mean(), "lambda is not elementwise"),
        (lambda x: x[::-1], "lambda is not elementwise"),
        (lambda x: x * x.shape[-1], "lambda is not elementwise"),
        (changes_one_place, "changes_one_place is not elementwise"),
    ],
)
def test_a_wrong_reference_is_an_error_that_names_it(function, message):
    with pytest.raises(eo.Error, match="the reference " + message):
        eo.sweep(function, lambda x, out: x.copy(), dtypes=["float32"], **SMALL)


def test_an_interruption_in_the_reference_stays_one():
    def interrupted(x):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        eo.sweep(interrupted, np.negative, **SMALL)


@pytest.mark.parametrize(
    ("reference", "name"),
    [
        (lambda x: -x, "lambda"),
        (functools.partial(np.negative), "negative"),
        (eo.Reference(np.negative, name="../a.b/ü c"), "a_b____c"),
        (eo.Reference(np.negative, name="mul"), "mul"),
    ],
)
def test_any_name_gives_ids_that_run(reference, name):
    case = eo.cases(reference, dtypes=["float32"], **SMALL)[0]
    assert case.id.startswith(name + ".float32.")
    assert case.run(np.negative).passed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"function": 3}, "function is 3"),
        ({"function": lambda *inputs: 0}, "inputs=N"),
        ({"function": add, "inputs": 17}, "has 17 inputs"),
        ({"function": add, "widen": "no"}, "True or False"),
        ({"function": add, "result_dtype": 2}, "index is 0 to 1"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(eo.Error, match=message):
        eo.generate(eo.Reference(**arguments), "float32", 3)


def test_freed_memory_holds_no_answer():
    reference = eo.Reference(np.negative, widen=False)
    shapes = [(size,) for size in (9, 17, 100, 1000, 5000)]
    report = eo.sweep(reference, lambda x, out: np.empty_like(out), shapes=shapes, dtypes="int32")
    assert len(report.failures) == report.cases


def test_a_huge_case_reaches_the_reference_in_chunks():
    sizes = set()

    def negative(x):
        sizes.add(x.size)
        return -x

    def forgets_the_last(x, out):
        np.negative(x[:-1], out=out[:-1])

    report = eo.sweep(
        negative, forgets_the_last, ids=[f"negative.int8.{2**27}.contiguous.ordinary0"]
    )
    assert report.failures[0].report.mismatches == 1
    assert max(sizes) < 2**20


@pytest.mark.parametrize("function", [np.log, np.exp])
def test_rounding_twice_is_not_taken_for_a_faulty_cast(function):
    def kernel(x, out):
        out[...] = function(x.astype(np.float64)).astype(np.float32)

    report = eo.sweep(function, kernel, dtypes=["float16"], layouts=["contiguous", "expanded"])
    assert not report.passed and report.causes == []
    assert eo.sweep(function, kernel, dtypes=["float16"], accept="rounding", effort="smoke").passed
