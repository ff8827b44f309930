"""`accept="rounding"` on references with a signature, and what reports say of it."""

import json

import numpy as np
import pytest

import exactops as eo


def normal(*shape, dtype=np.float32, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(dtype)


def in_sequence(terms):
    return np.cumsum(terms, -1)[..., -1:]


def rms_norm(x, w, eps):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + eps) * w


RMS_NORM = eo.Reference(
    rms_norm, inputs={"x": "M N", "w": "N"}, outputs={"out": "M N"}, scalars={"eps": [1e-6]}
)
SMALL = {"max_elements": 5000, "effort": "smoke"}


def honest_norm(x, w, out, eps):
    x, w = x.astype(np.float32), w.astype(np.float32)
    out[...] = x * w * (1 / np.sqrt(in_sequence(x * x) / x.shape[-1] + eps))


def norm_with_16_bit_steps(x, w, out, eps):
    out[...] = rms_norm(x.astype(np.float32), 1, eps).astype(x.dtype) * w


def test_rounding_is_the_default_and_exact_stays_exact():
    report = eo.sweep(RMS_NORM, honest_norm, dtypes=["float32"], **SMALL)
    assert report.passed and report.rule == "rounding"
    assert 0 < report.margin <= 1 and report.untested == 0
    assert 8 < report.resolution < 1000
    assert "margin" in report.text and "resolution" in report.text
    assert sum(report.bound_histogram.values()) == report.bounded
    assert not eo.sweep(RMS_NORM, honest_norm, dtypes=["float32"], accept="exact", **SMALL)


def test_a_passing_case_takes_at_most_6_calls_of_the_reference():
    calls = []

    def counted(x, w, eps):
        calls.append(x.shape)
        return rms_norm(x, w, eps)

    reference = eo.Reference(
        counted, inputs={"x": "M N", "w": "N"}, outputs={"out": "M N"}, scalars={"eps": [1e-6]}
    )
    report = eo.sweep(reference, honest_norm, dtypes=["float32"], max_elements=5000)
    assert report.passed and len(calls) <= 6 * report.cases


def test_a_wrong_eps_fails_in_bfloat16_and_is_shown_with_its_bound():
    def kernel(x, w, out, eps):
        honest_norm(x, w, out, 1e-5)

    report = eo.sweep(RMS_NORM, kernel, dtypes=["bfloat16"], max_elements=5000, max_failures=1)
    assert not report.passed and "bound" in report.text
    first = report.failures[0].report.rejected.first
    assert abs(float(first.actual.decimal) - first.unrounded) > first.bound > 0


def test_a_failure_says_when_its_errors_are_those_of_16_bit_steps():
    options = {"dtypes": ["bfloat16"], **SMALL}
    report = eo.sweep(RMS_NORM, norm_with_16_bit_steps, **options)
    assert not report.passed and report.passes_with == ['accept="rounding:bfloat16"']
    assert "size of steps that round to bfloat16" in " ".join(report.text.split())
    eo.assert_conforms(RMS_NORM, norm_with_16_bit_steps, accept="rounding:bfloat16", **options)


def test_one_term_of_4099_is_missed_in_a_sum_of_any_order():
    total = eo.Reference(lambda x: x.sum(-1), inputs={"x": "M N"}, outputs={"out": "M"})
    x = normal(8, 4099)
    x[0] = 0.1
    assert eo.check(total, [x], in_sequence(x)[:, 0])
    assert not eo.check(total, [x], in_sequence(x[:, :-1])[:, 0])


def test_a_long_axis_that_is_not_summed_over_widens_no_bound():
    cube = eo.Reference(lambda x: x**3, inputs={"x": "N"}, outputs={"out": "N"})
    x = normal(20000)
    assert eo.check(cube, [x], x * x * x)
    assert not eo.check(cube, [x], x * x * x * np.float32(1.0001))


def test_a_row_of_one_element_may_cancel_inexactly():
    def centre(x):
        return (x - x.mean(-1, keepdims=True)) * 1000 + 1

    reference = eo.Reference(centre, inputs={"x": "M N"}, outputs={"out": "M N"})
    x = 10 * normal(50, 1)
    fused = (x.astype(np.float64) * 1000 - x * 1000 + 1).astype(np.float32)
    assert not eo.check(reference, [x], fused, accept="ulp:1000")
    assert eo.check(reference, [x], fused)
    assert not eo.check(reference, [x], fused + 1)


def test_a_gather_has_no_slack():
    gather = eo.Reference(
        lambda table, ids: table[ids],
        inputs={"table": "S D", "ids": eo.Index("T", "S")},
        outputs={"out": "T D"},
    )
    table, ids = normal(5, 4), np.array([4, 0, 4])
    wrong = table[ids]
    assert eo.check(gather, [table, ids], wrong)
    wrong[1, 2] = np.nextafter(wrong[1, 2], 9)
    assert not eo.check(gather, [table, ids], wrong)


@pytest.mark.parametrize("old, new", [(1.5, np.nextafter(np.float32(1.5), 2)), (-0.0, 0.0)])
def test_an_element_that_is_left_alone_keeps_its_bits(old, new):
    def scale_first_row(x):
        x[0] /= 3
        return x

    reference = eo.Reference(scale_first_row, inputs={"x": "M N"}, outputs={"x": "M N"})
    x = normal(2, 50)
    x[1, 7] = old
    result = x.copy()
    result[0] *= 1 / 3
    assert eo.check(reference, [x], result)
    result[1, 7] = new
    assert not eo.check(reference, [x], result)


def test_the_last_of_equal_maxima_is_no_rounding_error():
    argmax = eo.Reference(
        lambda x: x.argmax(-1), inputs={"x": "M N"}, outputs={"i": eo.Arg("M", dtype="int64")}
    )
    x = np.array([[1, 3, 3, 3], [2, 2, 0, 1]], np.float32)
    assert eo.check(argmax, [x], np.array([1, 0]))
    assert not eo.check(argmax, [x], np.array([2, 0]))
    assert not eo.check(argmax, [x], np.array([1, 1]))


def quantise(x, largest):
    scales = np.maximum(np.abs(x).max(-1, keepdims=True), 1e-10) / largest
    return x / scales, scales[:, 0]


def quantiser(dtype, largest, rounds=False):
    def reference(x):
        q, scales = quantise(x, largest)
        return (np.round(q).astype(dtype) if rounds else q), scales

    outputs = {"q": eo.Arg("M N", dtype=dtype), "scales": eo.Arg("M", dtype="float32")}
    return eo.Reference(reference, inputs={"x": "M N"}, outputs=outputs)


@pytest.mark.parametrize("rounds", [False, True])
def test_an_int8_result_may_differ_only_beside_a_tie(rounds):
    reference = quantiser("int8", 127, rounds)
    x = np.array([[3, 1.5, 1, 0], [0, 0, 0, 0]], np.float32)
    scales = quantise(x, 127)[1]

    def passes(first_row, scales=scales):
        return eo.check(reference, [x], [np.array([first_row, [0] * 4], np.int8), scales]).passed

    assert passes([127, 63, 42, 0]) and passes([127, 64, 42, 0])
    assert not passes([127, 62, 42, 0]) and not passes([127, 64, 43, 0])
    assert not passes([127, 64, 42, 0], np.array([scales[0], 0], np.float32))


def test_an_fp8_quantiser_passes_unless_it_rounds_twice():
    def kernel(x, q, scales, between=np.float32):
        scales[...] = quantise(x, 448)[1]
        q[...] = np.clip((x * (1 / scales[:, None])).astype(between), -448, 448)

    def rounds_twice(x, q, scales):
        kernel(x, q, scales, "bfloat16")

    reference = quantiser("float8_e4m3fn", 448)
    eo.assert_conforms(reference, kernel, dtypes=["float32"], **SMALL)
    assert not eo.sweep(reference, rounds_twice, dtypes=["float32"], max_failures=1, **SMALL)


@pytest.mark.parametrize("value", [-91.5, -90.5, -89.5])
def test_an_unwritten_integer_is_never_within_its_bound(value):
    reference = eo.Reference(
        lambda x: x + 0.0,
        inputs={"x": eo.Arg("N", range=(value, value))},
        outputs={"q": eo.Arg("N", dtype="int8")},
    )
    report = eo.sweep(reference, lambda x, q: None, dtypes=["float32"], **SMALL)
    assert len(report.failures) >= report.cases > 0


def test_a_sweep_whose_bounds_accept_nearly_anything_is_no_pass():
    def noise(x):
        return np.concatenate([x[:, :1] + 1, np.sin(1e9 * x[:, 1:] + 1)], -1)

    def kernel(x, out):
        out[...] = noise(x)

    inputs = {"x": eo.Arg("M N", range=(1, 2))}
    reference = eo.Reference(noise, inputs=inputs, outputs={"out": "M N"}, dims={"N": 16})
    report = eo.sweep(reference, kernel, dtypes=["float32"], **SMALL)
    assert not report.passed and not report.failures
    assert "untested" in json.loads(report.json)["error"]
    assert report.untested > report.bounded / 2


def test_accept_may_give_each_output_or_dtype_its_rule():
    reference = quantiser("int8", 127)
    x = normal(20, 9, dtype=np.float16)
    q, scales = quantise(x.astype(np.float64), 127)
    outputs = [np.round(q).astype(np.int8), (scales * 1.001).astype(np.float32)]

    def passes(accept):
        return eo.check(reference, [x], outputs, accept=accept).passed

    loose = "close:1e-2,0"
    assert not passes(None) and not passes({"q": loose}) and not passes({"bfloat16": loose})
    assert passes({"scales": loose}) and passes({np.float32: loose}) and passes({"float16": loose})
    assert passes(f"exact,scales={loose}")
    assert not passes({"float32": loose, "scales": "exact"})
    with pytest.raises(eo.Error, match="neither a dtype nor an output; the outputs are q, scales"):
        passes({"scale": loose})
    with pytest.raises(eo.Error, match="unknown tolerance 'tight'"):
        passes({"bfloat16": "tight"})


def test_a_float16_step_may_underflow_before_it_is_scaled_back():
    def soft_cap(x):
        return np.tanh(x / 50) * 50

    reference = eo.Reference(soft_cap, inputs={"x": "M N"}, outputs={"out": "M N"})
    x = (normal(4, 500) / 4096).astype(np.float16)
    assert eo.check(reference, [x], soft_cap(x), accept="rounding:float16")
    assert not eo.check(reference, [x], soft_cap(x) * np.float16(1.05), accept="rounding:float16")


def test_an_infinite_weight_may_give_nan():
    reference = eo.Reference(
        lambda x, w: (x - 1) * w, inputs={"x": "M N", "w": "N"}, outputs={"out": "M N"}
    )
    x, w = np.abs(normal(3, 64)), normal(64)
    w[:8] = -np.inf
    with np.errstate(invalid="ignore"):
        folded = x * w - w
    assert np.isnan(folded[:, :8]).all() and eo.check(reference, [x, w], folded)
    for column, value in [(0, 0), (8, np.nan)]:
        wrong = folded.copy()
        wrong[0, column] = value
        assert not eo.check(reference, [x, w], wrong)


@pytest.mark.parametrize(
    "function, shape",
    [(lambda x: np.log(np.exp(x).sum(-1)) - x[:, 0], "M"), (lambda x: x * 3, "M N")],
)
def test_an_infinity_from_a_mask_must_stay(function, shape):
    reference = eo.Reference(function, inputs={"x": "M N"}, outputs={"out": shape})
    x = normal(5, 64)
    x[0, :8] = -np.inf
    right = function(x)
    assert eo.check(reference, [x], right)
    assert not eo.check(reference, [x], np.where(np.isinf(right), np.float32(np.nan), right))
