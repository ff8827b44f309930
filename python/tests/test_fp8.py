"""The four fp8 dtypes. Every expected value comes from ml_dtypes."""

import json
import subprocess

import ml_dtypes
import numpy as np
import pytest
from support import FP8, bits, command, from_bits

import exactops as eo

pytestmark = [
    pytest.mark.parametrize("name", FP8),
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
]


def every_value(name):
    return from_bits(np.arange(256 ** np.dtype(name).itemsize), name)


def saturated(values, name):
    largest = float(ml_dtypes.finfo(name).max)
    return np.clip(values.astype(np.float32), -largest, largest).astype(name)


def cast_to(name):
    return eo.Reference(lambda x: x, result_dtype=name, name="cast")


def run(*words):
    result = subprocess.run([command(), *words], capture_output=True, text=True, check=False)
    return result.returncode, result.stdout + result.stderr


def test_all_256_values_widen_exactly(name):
    x = every_value(name)
    report = eo.check(cast_to("float64"), [x], x.astype(np.float64))
    assert report, report


@pytest.mark.parametrize("source", ["float16", "bfloat16"])
def test_every_16_bit_value_narrows_to_nearest_even_and_saturates(name, source):
    x = every_value(source)
    report = eo.check(cast_to(name), [x], saturated(x, name))
    assert report, report
    assert not eo.check(cast_to(name), [x], x.astype(np.float32).astype(name))


def test_a_double_beside_a_tie_is_rounded_once(name):
    values = every_value(name)[:128]
    values = values[np.isfinite(values.astype(np.float32))]
    ties = (values[:-1].astype(np.float64) + values[1:].astype(np.float64)) / 2
    assert eo.check(cast_to(name), [np.nextafter(ties, 0)], values[:-1])
    assert eo.check(cast_to(name), [np.nextafter(ties, np.inf)], values[1:])


def test_only_a_nan_matches_other_bits(name):
    x = every_value(name)
    expected, actual = (each.ravel() for each in np.meshgrid(x, x))
    nans = int(np.isnan(x.astype(np.float32)).sum())
    assert eo.compare(expected, actual).mismatches == 256 * 255 - nans * (nans - 1)


def test_neighbours_are_one_ulp_apart(name):
    ascending = np.unique(every_value(name).astype(np.float32))
    x = ascending[np.isfinite(ascending)].astype(name)
    assert eo.compare(x[1:], x[:-1], accept="ulp:1")
    assert eo.compare(x[:1], x[-1:]).max_ulp == len(x) - 1
    for special in (np.nan, np.inf):
        other = np.float32([special]).astype(name)
        for tolerance in ("ulp:1000", "close:1,1e9"):
            for finite in (x[-1:], np.zeros(1, name)):
                assert not eo.compare(finite, other, accept=tolerance)
                assert not eo.compare(other, finite, accept=tolerance)


def test_hard_data_has_the_edges_and_ordinary_data_has_none(name):
    def generated(data):
        return eo.generate(cast_to("float32"), [name], [(5000,)], data=data).inputs[0]

    info = ml_dtypes.finfo(name)
    edges = [0, -0.0, np.nan, np.inf, info.max, info.min, info.tiny, info.smallest_subnormal]
    assert set(bits(np.float32(edges).astype(name))) <= set(bits(generated("hard")))
    sizes = abs(generated("ordinary").astype(np.float32))
    assert ((sizes >= 1 / 8) & (sizes < 4)).all()


def multiply(a, b, out):
    out[...] = saturated(a.astype(np.float32) * b.astype(np.float32), out.dtype)


def test_a_right_kernel_passes_a_sweep(name):
    product = eo.Reference(lambda a, b: a * b, broadcast=True)
    eo.assert_conforms(product, multiply, dtypes=[name], layouts="all", effort="smoke")
    eo.assert_conforms(product, multiply, dtypes=[name], shapes=[(70_000,)])


def test_finite_data_is_finite(name):
    def kernel(a, b, out):
        assert np.isfinite(np.float32([a, b])).all()
        multiply(a, b, out)

    eo.assert_conforms(lambda a, b: a * b, kernel, dtypes=[name], data="finite", effort="smoke")


def test_faulty_kernels_fail_a_sweep(name):
    def overflows(a, b, out):
        out[...] = (a.astype(np.float32) * b.astype(np.float32)).astype(name)

    def skips_the_tail(a, b, out):
        whole = out.size // 8 * 8
        multiply(*(each.reshape(-1)[:whole] for each in (a, b, out)))

    def flushes(a, b, out):
        multiply(a, b, out)
        wide = out.astype(np.float32)
        out[...] = np.where(abs(wide) < float(ml_dtypes.finfo(name).tiny), wide * 0, wide)

    def causes(kernel, **options):
        shapes = [(67,), (5, 999)]
        report = eo.sweep(lambda a, b: a * b, kernel, dtypes=[name], shapes=shapes, **options)
        assert not report
        return list(report.causes)

    assert causes(overflows) == []
    assert causes(skips_the_tail, accept="close:1,1e9") == ["unwritten"]
    assert causes(flushes) == ["flush-subnormals"]


def test_allowing_a_lost_sign_of_zero_does_not_accept_zero_for_a_nan(name):
    nan = np.float32([np.nan]).astype(name)
    assert not eo.compare(nan, np.zeros(1, name), allow=["lost-zero-sign"])


def test_the_five_operators_refuse(name):
    x = np.ones(2, name)
    for call in (
        lambda: eo.mul(x, x),
        lambda: eo.eye((2, 2), name),
        lambda: eo.sweep("inv", eo.inv, dtypes=[name]),
        lambda: eo.generate("interleaved_mrope", [name], [(3, 1, 4)], sections=(2, 1, 1)),
    ):
        with pytest.raises(eo.Error, match=f"{name}, and no operator takes fp8"):
            call()


def test_a_file_that_ml_dtypes_saved(name, tmp_path):
    file = tmp_path / "x.npy"
    np.save(file, np.float32([1.5, -224, np.nan]).astype(name))
    status, text = run("show", file)
    if name != "float8_e5m2":
        assert status == 2 and f"@{name}" in text
        status, text = run("show", f"{file}@{name}")
    assert status == 0
    assert text.split()[:5] == [name, "[3]", "1.5", "-224", "nan"]
    copy = tmp_path / "copy.npy"
    copy.write_bytes(file.read_bytes())
    assert run("compare", f"{file}@{name}", copy)[0] == 0


def test_a_case_gives_the_dtype_of_its_npy_files(name, tmp_path):
    [case, *_] = ids = eo.write_suite(lambda a, b: a * b, tmp_path, dtypes=[name], shapes=[(300,)])
    for each in ids:
        a, b = (np.load(tmp_path / each / f"input_{k}.npy").view(name) for k in (0, 1))
        multiply(a, b, out := np.empty_like(a))
        np.save(tmp_path / each / "actual.npy", out)
    status, text = run("check", tmp_path)
    assert status == 0, text
    # ml_dtypes saves only float8_e5m2 as <f1, so a mix-up with that dtype is certain.
    other = "float8_e4m3fn" if name == "float8_e5m2" else "float8_e5m2"
    np.save(tmp_path / case / "actual.npy", np.load(tmp_path / case / "golden.npy").view(other))
    assert run("check", tmp_path / case)[0] == 2


def test_safetensors_names_the_dtype(name, tmp_path):
    options = {"dtypes": [name], "shapes": [(9,)], "effort": "smoke", "format": "safetensors"}
    file = tmp_path / eo.write_suite(lambda x: -x, tmp_path, **options)[0] / "golden.safetensors"
    data = file.read_bytes()
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    codes = ["F8_E4M3", "F8_E5M2", "F8_E4M3FNUZ", "F8_E5M2FNUZ"]
    assert header["golden"]["dtype"] == codes[FP8.index(name)]
    assert run("show", file)[1].startswith(f"{name} [9]")
