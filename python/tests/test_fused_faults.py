"""Faults of fused kernels: what each is called, and where the report says that it fails."""

import dataclasses
import functools

import numpy as np
import pytest

import exactops as eo

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# Each kernel below is right unless it is given a fault.


def rms_norm(x, w, eps):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + eps) * w


RMS_NORM = eo.Reference(
    rms_norm, inputs={"x": "M N", "w": "N"}, outputs={"out": "M N"}, scalars={"eps": [1e-6, 1e-2]}
)


def rms_norm_kernel(x, w, out, eps, fault=None):
    rows, columns = x.shape
    if fault == "row stride":
        x = np.lib.stride_tricks.as_strided(x, strides=(columns * x.itemsize, x.itemsize))
    if fault == "weight axis":
        w = w[np.arange(rows) % columns, None]
    squares = (x * x)[:, : 1024 if fault == "long row" else None].sum(-1, keepdims=True)
    count = 1 << (columns - 1).bit_length() if fault == "short row" else columns
    result = x / np.sqrt(squares / count + (1e-6 if fault == "fixed eps" else eps)) * w
    if fault == "coarse result":
        result *= np.float32(1.001)
    if fault == "coarse sum":
        result = x / np.sqrt(to_bfloat16(squares / count + eps)) * w
    if fault == "clamp":
        result = np.clip(result, -0.3, 0.3)
    grid = 65535 if fault == "grid" else None
    out[:grid] = result[:grid]


def to_bfloat16(x):
    return (x.view(np.uint32) & 0xFFFF0000).view(np.float32)


def add_and_max(x, y):
    return x + y, (x + y).max(-1)


ADD_AND_MAX = eo.Reference(
    add_and_max, inputs={"x": "M N", "y": "M N"}, outputs={"total": "M N", "tops": "M"}
)


def add_and_max_kernel(x, y, total, tops, fault=None):
    total[...] = x + y
    if fault == "second output shifted":
        tops[...] = np.roll(total.max(-1), 1)
    elif fault != "second output":
        tops[...] = total.max(-1)


def deviation_kernel(x, out, fault=None):
    wide = x.astype(np.float64)
    out[...] = np.sqrt((x * x).mean(-1) - x.mean(-1) ** 2 + 1e-5 if fault else wide.var(-1) + 1e-5)


DEVIATION = eo.Reference(
    lambda x: np.sqrt(x.var(-1) + 1e-5), inputs={"x": "M N"}, outputs={"out": "M"}, name="deviation"
)


def pick(x, target):
    return np.where(target == -100, 0, x[np.arange(len(x)), np.maximum(target, 0)])


PICK = eo.Reference(
    pick, inputs={"x": "M N", "target": eo.Index("M", "N", also=[-100])}, outputs={"out": "M"}
)


def pick_kernel(x, target, out, fault=None):
    picked = x[np.arange(len(x)), target % x.shape[1]]
    is_kept = (target != -100) | (fault == "sentinel")
    out[is_kept] = picked[is_kept]
    if fault != "ignored rows":
        out[~is_kept] = 0


def softmax(x, subtracts=True):
    powers = np.exp(x - x.max(-1, keepdims=True) if subtracts else x)
    return powers / powers.sum(-1, keepdims=True)


SOFTMAX = eo.Reference(softmax, inputs={"x": "M N"}, outputs={"out": "M N"})


def softmax_kernel(x, out, fault=None):
    """It finds the maximum and the sum in one pass, over tiles of 512."""
    top = np.full((len(x), 1), -np.inf, x.dtype)
    total = np.zeros_like(top)
    for start in range(0, x.shape[1], 512):
        tile = x[:, start : start + 512]
        higher = np.maximum(top, tile.max(-1, keepdims=True))
        shift = higher if fault == "masked tile" else np.where(np.isinf(higher), 0, higher)
        total = total * np.exp(top - shift) + np.exp(tile - shift).sum(-1, keepdims=True)
        top = higher
    out[...] = softmax(x, False) if fault == "no maximum" else np.exp(x - top) / total


def attention(q, k, v, corner=0):
    is_seen = np.tri(len(q), len(k), corner, dtype=bool)
    return softmax(np.where(is_seen, q @ k.T, -np.inf)) @ v


# The last query sees every key. With more queries than keys the result is NaN, and the case dropped.
ATTENTION = eo.Reference(
    lambda q, k, v: attention(q, k, v, len(k) - len(q)),
    inputs={"q": eo.Arg("Q D", range=(-2, 2)), "k": eo.Arg("K D", range=(-2, 2)), "v": "K D"},
    outputs={"out": "Q D"},
    dims={"Q": range(1, 70), "K": range(1, 70), "D": 8},
    name="attention",
)


def attention_kernel(q, k, v, out, fault=None):
    out[...] = attention(q, k, v, 0 if fault == "corner" else len(k) - len(q))


MATMUL = eo.Reference(
    lambda a, b: a @ b,
    inputs={"a": "M K", "b": "K N"},
    outputs={"out": "M N"},
    dims={"M": range(1, 9), "N": range(1, 9)},
    name="matmul",
)


def matmul_kernel(a, b, out, fault=None):
    end = len(b) // 32 * 32 if fault == "last block" else None
    out[...] = a[:, :end] @ b[:end]


ARGMAX = eo.Reference(
    lambda x: x.argmax(-1), inputs={"x": "M N"}, outputs={"out": eo.Index("M", "N")}, name="argmax"
)


def argmax_kernel(x, out, fault=None):
    out[...] = x.shape[1] - 1 - x[:, ::-1].argmax(-1) if fault == "ties" else x.argmax(-1)


SMALL = {"dtypes": ["float32"], "accept": "rounding", "max_elements": 300}
LONG = SMALL | {"max_elements": 5000}
KERNELS = {
    "rms_norm": (RMS_NORM, rms_norm_kernel, SMALL),
    "long rows": (RMS_NORM, rms_norm_kernel, LONG),
    "padded": (RMS_NORM, rms_norm_kernel, SMALL | {"layouts": ["contiguous", "padded"]}),
    "many rows": (RMS_NORM, rms_norm_kernel, SMALL | {"max_elements": 70000}),
    "add_and_max": (ADD_AND_MAX, add_and_max_kernel, SMALL),
    "deviation": (DEVIATION, deviation_kernel, SMALL),
    "pick": (PICK, pick_kernel, SMALL),
    "softmax": (SOFTMAX, softmax_kernel, LONG),
    "attention": (ATTENTION, attention_kernel, LONG),
    "matmul": (MATMUL, matmul_kernel, LONG),
    "argmax": (ARGMAX, argmax_kernel, SMALL),
}


def sweep(kernel, fault=None):
    reference, function, options = KERNELS[kernel]
    return eo.sweep(reference, functools.partial(function, fault=fault), **options)


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_honest_twin_passes(kernel):
    report = sweep(kernel)
    assert report.passed, report


@pytest.mark.parametrize(
    ("kernel", "fault", "cause", "condition", "detail"),
    [
        ("long rows", "long row", "ignored-elements", "where N is above 1,024", "x[:, 1024:]"),
        ("rms_norm", "short row", None, "where N is not a power of two", ""),
        ("padded", "row stride", "wrong-strides", "where x has the layout padded", "x was read"),
        ("rms_norm", "weight axis", "extra-dependence", "where N is above 1", "values in w["),
        ("pick", "sentinel", "extra-dependence", "where target holds -100", "values in x"),
        ("pick", "ignored rows", "unwritten", "where target holds -100", ""),
        ("attention", "corner", "ignored-elements", "where Q and K differ", "values in v["),
        ("softmax", "masked tile", None, "on rows masked with -inf", ""),
        ("matmul", "last block", "ignored-elements", "where K is not a multiple of 32", "a[:, "),
        ("argmax", "ties", None, "rows full of ties", ""),
        ("add_and_max", "second output", "unwritten", None, "In tops:"),
        ("many rows", "grid", "unwritten", "where M is above 65,535", ""),
        ("rms_norm", "fixed eps", "ignored-scalar", "where eps is 0.01", "each value of eps"),
        ("softmax", "no maximum", "overflow-in-step", "rows of large values", "for out["),
        ("add_and_max", "second output shifted", "misplaced", "where M is above 1", "In tops:"),
    ],
)
def test_a_fault_gets_its_cause_and_its_condition(kernel, fault, cause, condition, detail):
    report = sweep(kernel, fault)
    assert not report.passed
    (finding,) = report.findings
    assert finding["cause"] == cause, report
    assert detail in finding["detail"], report
    if condition is None:
        assert finding["conditions"] == [], report
    else:
        assert condition in finding["conditions"][0], report
        assert finding["conditions"][0] in " ".join(str(report).split())
    assert "broadcast" not in str(report)


@pytest.mark.parametrize(
    ("kernel", "fault"),
    [
        ("rms_norm", "coarse result"),
        ("rms_norm", "coarse sum"),
        ("rms_norm", "clamp"),
        ("deviation", "cancellation"),
    ],
)
def test_a_fault_of_arithmetic_gets_no_cause_from_changed_inputs(kernel, fault):
    report = sweep(kernel, fault)
    assert not report.passed and report.causes == [], report


def test_a_wrong_index_is_no_relative_error():
    assert "relative error" not in str(sweep("argmax", "ties"))


def test_a_pass_names_the_dimensions():
    assert "Q = 1 to 69; D = 8; K = 1 to 69" in str(sweep("attention"))


def test_experiments_keep_inputs_in_their_range():
    seen = []

    def drops_a_column(x, rows, out):
        seen.append((x.min(), x.max(), rows.min(), len(x) - rows.max()))
        out[...] = x[rows, :-1].sum(-1)

    reference = eo.Reference(
        lambda x, rows: x[rows].sum(-1),
        inputs={"x": eo.Arg("M N", range=(0.3, 70)), "rows": eo.Index("T", "M")},
        outputs={"out": "T"},
    )
    assert eo.sweep(reference, drops_a_column, **SMALL).causes == ["ignored-elements"]
    assert all(0.3 <= a <= b <= 70 and first >= 0 and room > 0 for a, b, first, room in seen)


def test_a_where_that_misreads_its_last_input_is_named():
    def kernel(c, a, b, out):
        shifted = b.flatten()
        shifted[256:] = b.ravel()[:-256]
        out[...] = np.where(c > 0, a, shifted.reshape(b.shape))

    where = eo.Reference(lambda c, a, b: np.where(c > 0, a, b), inputs=3)
    report = eo.sweep(where, kernel, dtypes=["float32"], effort="smoke", max_elements=3000)
    assert report.causes == ["misplaced"], report
    assert "b came from 256 elements earlier" in report.findings[0]["detail"]


def test_a_group_of_rows_gets_one_large_mean():
    def variance(x):
        return ((x - x.mean((1, 2), keepdims=True)) ** 2).mean((1, 2))

    def by_squares(x, out):
        out[...] = (x * x).mean((1, 2)) - x.mean((1, 2)) ** 2

    reference = eo.Reference(
        variance, inputs={"x": "B C L"}, outputs={"out": "B"}, dims={"C": [8], "L": [5, 16]}
    )
    report = eo.sweep(reference, by_squares, dtypes=["float32"], max_elements=2000)
    assert any("large-mean" in failure.id for failure in report.failures), report


def test_the_first_65536_elements_of_a_row_are_masked():
    def row_maximum(x):
        return x.max(-1)

    def spoilt_by_a_masked_block(x, out):
        is_spoilt = np.isinf(x[:, :65536]).all(-1) & (x.shape[1] > 65536)
        out[...] = np.where(is_spoilt, np.nan, x.max(-1))

    reference = eo.Reference(row_maximum, inputs={"x": "M N"}, outputs={"out": "M"}, dims={"M": 2})
    assert not eo.sweep(reference, spoilt_by_a_masked_block, dtypes=["float32"])


@pytest.mark.parametrize("seed", range(3))
def test_a_stray_load_that_is_multiplied_by_zero_is_named_at_smoke_effort(seed):
    def kernel(x, target, out):
        # The view starts 100 elements before x, in its guard.
        before = np.lib.stride_tricks.as_strided(x, (101,), (-x.itemsize,))[100:]
        memory = np.lib.stride_tricks.as_strided(before, (100 + x.size,), (x.itemsize,))
        out[...] = memory[100 + np.arange(len(x)) * x.shape[1] + target] * (target != -100)

    report = eo.sweep(
        PICK, kernel, dtypes=["float32"], effort="smoke", seed=seed, max_elements=5000
    )
    assert "out-of-bounds-read" in report.causes, report.text


@pytest.mark.parametrize("skipped", [255, 256, 1024, 1152, 4095])
@pytest.mark.parametrize("extreme, neutral, axis", [(np.max, -np.inf, 1), (np.min, np.inf, 0)])
def test_an_extreme_that_skips_one_element_at_a_blocks_edge_fails(extreme, neutral, skipped, axis):
    reference = eo.Reference(
        lambda x: extreme(x, axis), inputs={"x": "M N"}, outputs={"out": "NM"[axis]}
    )

    def kernel(x, out):
        x = np.moveaxis(x, axis, 0).copy()
        x[skipped : skipped + 1] = neutral
        return extreme(x, 0)

    report = eo.sweep(reference, kernel, ids=peak_ids(axis))
    assert report.failures


@functools.cache
def peak_ids(axis):
    shapes = eo.Reference(lambda x: x.max(axis), inputs={"x": "M N"}, outputs={"out": "NM"[axis]})
    return [case.id for case in eo.cases(shapes, dtypes=["float32"]) if "peaks" in case.id]


def test_an_index_that_equals_another_rows_by_chance_is_not_misplaced():
    reference = eo.Reference(
        lambda x: x.argmax(-1),
        inputs={"x": "M N"},
        outputs={"index": eo.Index("M", below="N", ties_in="x")},
        name="argmax",
    )

    def kernel(x, index):
        x = x.copy()
        x[:, 1024::1025] = -np.inf
        return x.argmax(-1)

    report = eo.sweep(reference, kernel, ids=["argmax.float32.M=67+N=4099.contiguous.peaks0"])
    assert report.failures and "misplaced" not in report.causes, report.text


def test_a_missing_floor_on_a_scale_is_no_narrowed_result():
    reference = eo.Reference(
        lambda x: np.maximum(np.abs(x).max(-1), 1e-10) / 127,
        inputs={"x": "M N"},
        outputs={"out": "M"},
    )
    report = eo.sweep(reference, lambda x, out: np.abs(x).max(-1) / 127, **LONG)
    assert report.failures and (report.causes, report.passes_with) == ([], [])


def test_cancellation_is_not_taken_for_narrow_steps():
    variance = eo.Reference(lambda x: x.var(-1), inputs={"x": "M N"}, outputs={"out": "M"})
    report = eo.sweep(
        dataclasses.replace(variance, dims={"N": range(16, 300)}),
        lambda x, out: (x * x).mean(-1) - x.mean(-1) ** 2,
        **LONG,
    )
    assert report.failures and report.passes_with == []


def test_a_selection_has_no_slack_on_a_single_row_either():
    largest = eo.Reference(lambda x: x.max(-1), inputs={"x": "M N"}, outputs={"out": "M"})

    def kernel(x, out):
        return (x.max(-1).view(np.uint32) & ~np.uint32(7)).view(np.float32)

    report = eo.sweep(largest, kernel, **SMALL)
    assert ".M=1+N=1." in report.failures[0].id
    assert (report.findings[0].conditions, report.passes_with) == ([], [])
