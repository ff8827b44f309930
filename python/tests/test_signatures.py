"""References with a signature: named dimensions, several outputs, indices and scalars."""

import re

import numpy as np
import pytest

import exactops as eo

F32 = {"dtypes": ["float32"]}
SMOKE = F32 | {"effort": "smoke"}


def add_rms_norm(x, residual, w, eps):
    total = x + residual
    return total / np.sqrt((total * total).mean(-1, keepdims=True) + eps) * w, total


ADD_RMS_NORM = eo.Reference(
    add_rms_norm,
    inputs={"x": "M N", "residual": "M N", "w": "N"},
    outputs={"out": "M N", "residual": "M N"},
    scalars={"eps": [1e-6, 1e-5]},
)


def wide(*tensors):
    return [each.astype(np.float64) for each in tensors]


def norm_kernel(x, residual, w, out, eps):
    out[...], residual[...] = add_rms_norm(*wide(x, residual, w), eps)


def returning_kernel(x, residual, w, out, eps):
    return tuple(each.astype(x.dtype) for each in add_rms_norm(*wide(x, residual, w), eps))


def copy_of(inputs, **options):
    """A reference that copies x, whatever other inputs it has."""
    shape = inputs["x"] if isinstance(inputs["x"], str) else inputs["x"].shape
    return eo.Reference(
        lambda x, *_, **__: x, inputs=inputs, outputs={"out": shape}, name="copy", **options
    )


def seen_by_kernel(reference, **options):
    """Copies of the inputs, and the scalars, of each call of a kernel that copies x."""
    calls = []

    def kernel(*inputs, out, **scalars):
        calls.append(([each.copy() for each in inputs], scalars))
        out[...] = inputs[0]

    eo.assert_conforms(reference, kernel, accept="exact", **(F32 | options))
    return calls


@pytest.mark.parametrize("kernel", [norm_kernel, returning_kernel])
@pytest.mark.parametrize("options", [{}, {"layouts": "all"}, {"isolate": True}])
def test_a_right_kernel_passes(kernel, options):
    report = eo.sweep(ADD_RMS_NORM, kernel, accept="exact", **SMOKE, **options)
    assert report.passed, report
    assert any("masked with -inf" in each for each in report.left_out)


def forgets_the_residual(x, residual, w, out, eps):
    out[...] = add_rms_norm(*wide(x, residual, w), eps)[0]


def changes_its_weight(x, residual, w, out, eps):
    norm_kernel(x, residual, w, out, eps)
    w[0] += 1


def has_one_eps(x, residual, w, out, eps):
    norm_kernel(x, residual, w, out, 1e-5)


def returns_one_result(x, residual, w, out, eps):
    return returning_kernel(x, residual, w, out, eps)[0]


@pytest.mark.parametrize(
    "kernel", [forgets_the_residual, changes_its_weight, has_one_eps, returns_one_result]
)
def test_a_faulty_kernel_fails(kernel):
    report = eo.sweep(ADD_RMS_NORM, kernel, dtypes=["bfloat16"], accept="ulp:1", max_failures=1)
    assert not report.passed


def test_a_failure_is_shrunk_and_its_id_reruns_it():
    def has_one_block(x, out):
        out[:, :1024] = x[:, :1024]

    copy = copy_of({"x": "M N"})
    smallest = eo.sweep(copy, has_one_block, accept="exact", **F32).failures[0].id
    assert smallest.startswith("copy.float32.M=1+N=1025.contiguous.")
    assert not eo.sweep(copy, has_one_block, ids=[smallest]).passed
    assert eo.sweep(copy, lambda x, out: x.copy(), ids=[smallest]).passed


def test_each_dimension_is_long_in_turn_and_most_differ():
    shapes = {case.shapes[0] for case in eo.cases(copy_of({"x": "A B C"}), **F32)}
    assert 140 <= len(shapes) <= 230
    for axis in range(3):
        assert {1, 2, 33, 128, 1025, 4099, 14336, 65537} <= {shape[axis] for shape in shapes}
    assert sum(len(set(shape)) == 3 for shape in shapes) > 0.9 * len(shapes)


def test_shapes_follow_their_formulas_and_dims():
    dims = {"D": [8, 128], "Q": range(4, 200, 4), "P": 3}
    reference = copy_of({"x": "Q 2*D", "table": "Q+P-1 3", "scale": ""}, dims=dims)
    shapes = [case.shapes for case in eo.cases(reference, **F32)]
    assert {x[1] for x, _, _ in shapes} == {16, 256}
    assert {4, 196} <= {x[0] for x, _, _ in shapes} <= set(dims["Q"])
    assert all(table == (x[0] + 2, 3) and scale == () for x, table, scale in shapes)


def test_the_product_of_the_dimensions_is_capped():
    reference = eo.Reference(
        lambda q, k: q + k.sum(), inputs={"q": "Q", "k": "K"}, outputs={"out": "Q"}
    )
    assert max(q[0] * k[0] for q, k in (c.shapes for c in eo.cases(reference, **F32))) <= 2**24


def test_every_id_reads_back():
    reference = copy_of(
        {"x": "M N", "i": eo.Index("M", "N", also=[-100, -1])},
        scalars={"a": [0.5, 1e20], "b": [None, True, 1, 1.0, "mean"]},
    )
    options = SMOKE | {"layouts": "all", "seed": 3, "max_elements": 500}
    ids = [case.id for case in eo.cases(reference, **options)]
    assert [case.id for case in eo.cases(reference, ids=ids)] == ids
    calls = seen_by_kernel(reference, ids=ids, isolate=False)
    assert {repr(scalars["b"]) for _, scalars in calls} == {"None", "True", "1", "1.0", "'mean'"}
    assert {scalars["a"] for _, scalars in calls} == {0.5, 1e20}


def test_scalars_reach_an_isolated_kernel():
    values = [None, True, -3, 0.1, "sum"]
    reference = eo.Reference(
        lambda x, a: x * 0 + len(repr(a)) + isinstance(a, bool),
        inputs={"x": eo.Arg("3", range=(0, 1))},
        outputs={"out": "3"},
        scalars={"a": values},
    )
    eo.assert_conforms(
        reference, lambda x, out, a: out.fill(len(repr(a)) + (a is True)), isolate=True, **F32
    )


def test_each_tensor_gets_each_layout_alone():
    ids = [each.id for each in eo.cases(ADD_RMS_NORM, layouts="all", max_elements=9000, **F32)]
    layouts = {each.split(".")[4] for each in ids}
    assert {"padded-x", "padded-residual", "padded-out", "strided-w", "expanded-x"} <= layouts
    assert not {"expanded-residual", "aliased"} & layouts


def test_rows_have_every_kind():
    reference = copy_of({"x": "M N"}, scalars={"limit": [0.375]})
    inputs = [x for (x,), _ in seen_by_kernel(reference, max_elements=9000) if x.shape[1] > 15]
    rows = [row for x in inputs for row in wide(x[:9])[0]]
    finite = [row for row in rows if np.isfinite(row).all()]
    assert any(0 < abs(row).max() < 2**-8 for row in finite)
    assert any(row.std() > 200 for row in finite)
    assert any(abs(row.mean()) > 500 * row.std() > 0 for row in finite)
    assert any(row.min() == row.max() != 0 for row in finite)
    assert any(not row.any() for row in finite)
    assert any((row == 0.375).mean() > 0.2 for row in finite)
    assert any(np.isneginf(row[:1024]).sum() == 1024 for row in rows)
    assert all(np.isfinite(row).any() and not np.isnan(row).any() for row in rows)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "int8"])
def test_values_stay_in_their_range(dtype):
    reference = copy_of({"x": eo.Arg("M N", range=(-0.3, 9.1))})
    calls = seen_by_kernel(reference, dtypes=[dtype], effort="smoke")
    values = np.concatenate([x.astype(np.float64).ravel() for (x,), _ in calls])
    assert -0.3 <= values.min() <= 0 and 9 <= values.max() <= 9.1


def test_indices_take_both_ends_repeats_and_sentinels():
    reference = copy_of(
        {
            "x": "M N",
            "target": eo.Index("M", below="N", also=[-100], dtype="int32"),
            "slots": eo.Index("M", below="N+1", unique=True),
        }
    )
    shares = set()
    for (x, target, slots), _ in seen_by_kernel(reference, max_elements=9000):
        real = target[target != -100]
        assert target.dtype == np.int32 and ((0 <= real) & (real < x.shape[1])).all()
        assert len(set(slots)) == len(slots) and 0 <= slots.min() and slots.max() <= x.shape[1]
        if len(real) == len(target) > 3:
            assert {0, x.shape[1] - 1} <= set(real) and len(set(real)) < len(real)
        shares.add("none" if len(real) == len(target) else "some" if len(real) else "all")
    assert shares == {"none", "some", "all"}


def test_prepare_gives_data_its_structure():
    reference = copy_of(
        {"x": "N", "offsets": eo.Index("B", "N", dtype="int32")},
        prepare=lambda x, offsets: {"offsets": np.sort(offsets).astype(np.int64)},
    )
    calls = seen_by_kernel(reference, effort="smoke")
    assert all((np.diff(offsets) >= 0).all() for (_, offsets), _ in calls)
    assert any(len(set(offsets)) > 3 for (_, offsets), _ in calls)


def test_elements_that_the_reference_leaves_alone_must_not_change():
    def store(cache, rows, slots):
        cache[slots] = rows
        return cache

    def nudges_the_rest(cache, rows, slots):
        cache[...] = np.nextafter(cache, np.float32(np.inf))
        cache[slots] = rows

    def nudges_the_stored(cache, rows, slots):
        cache[slots] = np.nextafter(rows, np.float32(np.inf))

    values = {"cache": eo.Arg("S D", range=(1, 2)), "rows": eo.Arg("T D", range=(1, 2))}
    inputs = values | {"slots": eo.Index("T", "S", unique=True)}
    reference = eo.Reference(store, inputs=inputs, outputs={"cache": "S D"})
    eo.assert_conforms(reference, nudges_the_stored, accept="ulp:1", **SMOKE)
    report = eo.sweep(reference, nudges_the_rest, accept="ulp:1", **SMOKE)
    assert not report.passed and "input-modified" in report.causes


def test_an_integer_output_is_rounded_to_even_and_saturates():
    reference = eo.Reference(
        lambda x: x, inputs={"x": "N"}, outputs={"out": eo.Arg("N", dtype="int8")}
    )
    x = np.array([0.5, 1.5, -2.5, 2.6, 300, -np.inf], np.float32)
    assert eo.check(reference, [x], np.array([0, 2, -2, 3, 127, -128], np.int8), accept="exact")
    assert not eo.check(reference, [x], np.array([0, 2, -2, 2, 127, -128], np.int8), accept="exact")


def test_sixteen_inputs_and_outputs():
    reference = eo.Reference(
        lambda *inputs: inputs[::-1],
        inputs={f"x{k}": "N" for k in range(16)},
        outputs={f"y{k}": "N" for k in range(16)},
    )
    options = SMOKE | {"max_elements": 64}
    eo.assert_conforms(reference, lambda *inputs, **_: inputs[::-1], isolate=True, **options)
    assert not eo.sweep(reference, lambda *x, **_: (*x[:0:-1], x[1]), **options)


def test_generate_and_check():
    case = eo.generate(ADD_RMS_NORM, "float16", [(9, 33), (9, 33), (33,)])
    assert np.isfinite(case.golden).all() and case.scalars == {"eps": 1e-6}
    out, residual = returning_kernel(*case.inputs, None, **case.scalars)
    assert [each.tobytes() for each in case.goldens] == [out.tobytes(), residual.tobytes()]
    eo.assert_matches(ADD_RMS_NORM, case.inputs, (out, residual), scalars=case.scalars)
    stale = {"residual": case.inputs[1].copy(), "out": out}
    assert not eo.check(ADD_RMS_NORM, case.inputs, stale, scalars=case.scalars)
    for actual, scalars, message in [
        ((out, residual), None, r"1 scalar \(eps\), and got 0"),
        (out, case.scalars, r"2 outputs \(out, residual\), and got 1"),
        ((out, residual[:3]), case.scalars, "residual has the wrong shape"),
        ((out, case.inputs[1]), case.scalars, "a copy that was made before"),
    ]:
        with pytest.raises(eo.Error, match=message):
            eo.check(ADD_RMS_NORM, case.inputs, actual, scalars=scalars)
    with pytest.raises(eo.Error, match=r'w is \[5\] for "N"'):
        eo.generate(ADD_RMS_NORM, "float16", [(9, 33), (9, 33), (5,)])


def test_check_splits_an_axis_that_is_a_product():
    reference = eo.Reference(
        lambda x: x.reshape(-1, 4).sum(-1), inputs={"x": "G*D"}, outputs={"out": "G"}, dims={"D": 4}
    )
    assert eo.check(reference, np.ones(12, np.float32), np.full(3, 4, np.float32))


def test_data_narrows_the_rows():
    reference = copy_of({"x": "M N"})
    for data, limit in [("finite", 2**15), ("ordinary", 4)]:
        calls = seen_by_kernel(reference, data=data, max_elements=100)
        assert limit / 100 < max(abs(x).max() for (x,), _ in calls) < limit
        assert max(x.size for (x,), _ in calls) <= 100


@pytest.mark.parametrize("option", [{"ranks": 2}, {"multiple_of": 8}, {"operands": "row"}])
def test_options_for_elementwise_shapes_are_refused(option):
    with pytest.raises(eo.Error, match="takes no .* dims"):
        eo.sweep(ADD_RMS_NORM, norm_kernel, **option)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dtypes": [()]}, "needs a dtype"),
        ({"dtypes": [("float16", "float32")]}, "a case has one dtype"),
        ({"shapes": [(3, 5)]}, "N may not be 5"),
        ({"max_elements": 3}, "the smallest case of copy needs 4"),
        ({"ids": ["copy.float32.N=4.contiguous.normal0"]}, "should be M=...+N=..."),
        ({"ids": ["copy.float32.M=-1+N=4.contiguous.normal0"]}, "M may not be -1"),
        ({"ids": ["copy.float32.M=1+N=4.contiguous.hard0"]}, "accepted are normal"),
    ],
)
def test_options_that_do_not_fit_the_signature_are_refused(options, message):
    with pytest.raises(eo.Error, match=re.escape(message)):
        eo.cases(copy_of({"x": "M N"}, dims={"N": 4}), **options)


def test_a_reference_that_is_nowhere_defined_is_no_pass():
    reference = eo.Reference(lambda x: x * np.nan, inputs={"x": "N"}, outputs={"out": "N"})
    with pytest.raises((eo.Error, AssertionError), match="NaN"):
        eo.assert_conforms(reference, lambda x, out: out.fill(np.nan), **SMOKE)


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ({"inputs": {"x": "M N+"}}, "gives x the shape \"M N+\": 'N+' is not an axis"),
        ({"inputs": {"x": "M + N"}}, "'+' is not an axis"),
        ({"inputs": {"x": "__import__('os')"}}, "is not an axis"),
        ({"inputs": {"x": "M N/2"}}, "'N/2' is not an axis"),
        ({"inputs": {"x": "M N " * 9}}, "more than 16 axes"),
        ({"inputs": {"x": ("M", "N")}}, "x is ('M', 'N')"),
        ({"inputs": {"x y": "M N"}}, "the name 'x y'"),
        ({"inputs": {"x": eo.Arg("M N", range=(2, 1))}}, "the range (2, 1)"),
        ({"inputs": {"x": "M N", "i": eo.Index("M", "V")}}, 'below "V", but no input\'s shape'),
        ({"inputs": {"x": "M N", "i": eo.Index("M", "N", dtype="float32")}}, "integer dtype"),
        ({"inputs": {"x": "M N", "i": eo.Index("M", "N", -1, dtype="uint8")}}, "sentinel -1"),
        ({"outputs": {"out": "M K"}}, '"M K", but no input\'s shape has K'),
        ({"outputs": {"x": "N M"}}, 'writes x in place, so the output "N M"'),
        ({"outputs": {}}, "has 0 outputs"),
        ({"outputs": None}, "outputs is None"),
        ({"outputs": {"out": "N M"}}, 'for out, which is "N M"'),
        ({"outputs": {"a": "M N", "b": "M"}}, "must return a tuple of tensors: a, b"),
        ({"dims": {"K": 4}}, "has 'K' in dims, which is in no shape"),
        ({"dims": {"N": []}}, "gives N no size"),
        ({"dims": {"N": [4, 2**62]}}, "gives N the size 4611686018427387904"),
        ({"dims": {"N": 3}, "inputs": {"x": "M N", "y": "N-3"}}, "the axis N-3 of y is 0"),
        ({"scalars": {"x": [1]}}, "has the name x twice"),
        ({"scalars": {"eps": []}}, "the scalar eps 0 values"),
        ({"scalars": {"eps": [(1, 2)]}}, "the scalar eps has (1, 2)"),
        ({"prepare": lambda x: {"y": x}}, "for 'y'"),
        ({"prepare": lambda x: {"x": x[0]}}, 'for x, which is "M N"'),
        ({"broadcast": True}, "takes no broadcast"),
        ({"inputs": 1}, "inputs must be a dict"),
    ],
)
def test_a_bad_signature_is_quoted(declared, message):
    keywords = {"inputs": {"x": "M N"}, "outputs": {"out": "M N"}} | declared
    with pytest.raises(eo.Error, match=re.escape(message)):
        eo.sweep(eo.Reference(lambda x, *_: x, **keywords), lambda x, out: x, **SMOKE)


# References that are not elementwise, and have no signature, get the same rows.


def rms_norm(x, weight, eps=1e-6):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + eps) * weight


def softmax(x, subtracts=True):
    powers = np.exp(x - x.max(-1, keepdims=True) if subtracts else x)
    return powers / powers.sum(-1, keepdims=True)


@pytest.mark.parametrize("eps", [1e-6, 0, 1e-3])
def test_a_norm_needs_the_right_eps(eps):
    def kernel(x, weight, out):
        out[...] = rms_norm(x.astype(np.float32), weight.astype(np.float32), np.float32(eps))

    shapes = [[(3, 64), (64,)], [(17, 1000), (1000,)]]
    reference = eo.Reference(rms_norm, elementwise=False)
    report = eo.sweep(reference, kernel, dtypes=["float16"], shapes=shapes, accept="ulp:1")
    assert report.passed == (eps == 1e-6), report


@pytest.mark.parametrize("subtracts", [True, False])
@pytest.mark.parametrize("effort", ["smoke", "standard"])
def test_a_softmax_needs_its_maximum(subtracts, effort):
    def kernel(x, out):
        out[...] = softmax(x.astype(np.float32), subtracts)

    reference = eo.Reference(softmax, elementwise=False)
    options = {"dtypes": ["float16"], "shapes": [(17, 1000)], "effort": effort}
    assert eo.sweep(reference, kernel, accept="ulp:1", **options).passed == subtracts


def test_a_kernel_that_writes_only_nan_fails_a_reduction():
    reference = eo.Reference(softmax, elementwise=False)
    assert not eo.sweep(reference, lambda x, out: out.fill(np.nan), shapes=[(3, 999)], **SMOKE)
    case = eo.generate(reference, "float32", (3, 999))
    assert not eo.check(reference, case.inputs, np.full((3, 999), np.nan, np.float32))
